//! What a page gives besides its Markdown: metadata, tables, fields, and other forms of its content.

mod fields;
mod forms;
mod metadata;
mod tables;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) use self::fields::FieldMatcher;
pub use self::{
    fields::Fields,
    forms::{Forms, WantedForms},
    metadata::PageMetadata,
    tables::Table,
};
use super::{
    Extraction, Extractor, Source,
    dom::{Dom, DomNode},
    html,
    links::Resolver,
    markup::Markup,
};
use crate::base::{Code, Error, Result};

/// Merged cells and nested lists repeat text, so a small page could otherwise fill the memory.
const MAX_DATA_BYTES: usize = 64 << 20;

/// Which data to take from a page.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StructureOptions {
    /// Also give the page's canonical address, image, meta tags and JSON-LD.
    pub metadata: bool,
    /// Also give the page's tables, as rows of text.
    pub tables: bool,
    /// Also give data by CSS. A field is a selector, {select, attr}, or {each, fields} for a list.
    pub fields: Fields,
    /// Only the HTTP API asks for these.
    #[serde(skip)]
    pub forms: WantedForms,
}

/// The data that was asked for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Structured {
    /// With `metadata`: what the page says about itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "PageMetadata")]
    pub metadata: Option<Box<PageMetadata>>,
    /// With `tables`: its tables of data, in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Table>")]
    pub tables: Option<Vec<Table>>,
    /// With `fields` or `schema`: the values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Value")]
    pub data: Option<Box<Value>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub forms: Option<Box<Forms>>,
}

impl StructureOptions {
    fn needs_tree(&self) -> bool {
        self.tables || self.needs_all_attributes() || self.forms.text || self.forms.images
    }

    pub(super) fn needs_all_attributes(&self) -> bool {
        self.fields.is_set() || self.forms.html
    }
}

impl Extractor {
    /// Fields are of the whole document, so call this before anything is dropped.
    pub(super) fn read_fields(
        &self,
        document: &Dom,
        resolver: &mut Resolver,
        source: Source,
    ) -> Result<Option<Box<Value>>> {
        let Some(fields) = &self.fields else { return Ok(None) };
        let data = fields.read(document.root(), resolver, &mut Budget::default());
        data.map(|data| Some(data.into())).ok_or_else(|| too_large("fields", source))
    }

    /// The tables beneath `roots` that have not been dropped.
    pub(super) fn read_tables(
        &self,
        roots: &[DomNode],
        source: Source,
    ) -> Result<Option<Vec<Table>>> {
        let read = || tables::read(roots).ok_or_else(|| too_large("tables", source));
        self.options.structure.tables.then(read).transpose()
    }

    /// All of it at once, for a document that has no boilerplate and no head.
    pub(super) fn structure_of(&self, document: &Dom, source: Source) -> Result<Structured> {
        let (resolver, roots) = (&mut Resolver::new(source.url, None), [document.root()]);
        Ok(Structured {
            metadata: None,
            data: self.read_fields(document, resolver, source)?,
            tables: self.read_tables(&roots, source)?,
            forms: self.options.structure.forms.write(&roots, None, resolver),
        })
    }

    /// Markdown passes through with no tree, so it gets one only if that is needed.
    pub(super) fn structure_of_text(
        &self,
        text: &str,
        is_markdown: bool,
        source: Source,
    ) -> Result<Structured> {
        let options = &self.options.structure;
        if !options.needs_tree() {
            return Ok(Structured::default());
        }
        let mut markup = Markup::default();
        if is_markdown {
            markup.markdown(text, 1)
        } else {
            markup.code_block(None, text)
        }
        self.structure_of(
            &html::parse(&markup.into_html(), options.needs_all_attributes(), source)?,
            source,
        )
    }

    /// Adds the parts that every format has alike.
    pub(super) fn finish_structure(&self, extraction: &mut Extraction, source: Source) {
        let (Extraction { page, declared, .. }, options) = (extraction, &self.options.structure);
        if options.metadata {
            let metadata = page.structured.metadata.get_or_insert_default();
            metadata.canonical = declared.canonical.as_ref().map(|url| url.to_string());
            metadata.content_type = source.content_type.map(String::from);
        }
        if options.forms.links {
            let links = page.links.iter().map(|link| link.url.clone()).collect();
            page.structured.forms.get_or_insert_default().links = Some(links);
        }
    }
}

/// What may still be spent on one page's data.
struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_DATA_BYTES)
    }
}

impl Budget {
    fn spend(&mut self, amount: usize) -> Option<()> {
        self.0 = self.0.checked_sub(amount)?;
        Some(())
    }

    fn keep(&mut self, text: String) -> Option<String> {
        self.spend(text.len() + size_of::<String>()).map(|()| text)
    }
}

fn too_large(what: &str, source: Source) -> Error {
    let message = format!(
        "The {what} of {} come to more than {MAX_DATA_BYTES} bytes. Ask for less of the page.",
        source.subject()
    );
    Error::new(Code::TooLarge, message)
}
