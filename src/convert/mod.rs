//! From bytes to Markdown, links and metadata. Nothing here reads the network or the disk.

mod content;
mod declarations;
mod decode;
mod delimited;
mod dom;
mod embedded;
#[cfg(test)]
mod fixture_tests;
mod format;
mod html;
mod interstitial;
mod isolated;
mod links;
mod markup;
mod metadata;
mod mhtml;
mod notebook;
mod office;
mod openapi;
mod pdf;
mod plain;
mod refresh;
mod resources;
mod sniff;
mod structured;
#[cfg(test)]
mod tests;
mod text;
#[cfg(any(test, feature = "training"))]
mod training;
mod types;
mod writer;

use std::{borrow::Cow, ops::RangeInclusive};

use sha2::{Digest, Sha256};
use url::Url;

#[cfg(feature = "fuzzing")]
#[allow(unused_imports, reason = "only the fuzz target reads a PDF in its own process")]
pub use self::pdf::read as read_pdf;
pub use self::{
    declarations::{Declarations, Relation},
    format::{Format, Kind},
    isolated::serve as serve_as_child,
    refresh::Refresh,
    resources::{Resource, Resources},
    structured::{Fields, Forms, PageMetadata, StructureOptions, Structured, Table},
    types::*,
};
use self::{
    dom::Selector,
    links::Resolver,
    markup::{Converted, Markup},
    structured::FieldMatcher,
    writer::Style,
};
use crate::{
    base::{Result, options::invalid},
    text::estimate_tokens,
    url::file_name,
};

/// The version of the converter for HTML. See `Format::version`.
const EXTRACTOR_VERSION: u32 = 3;

/// SHA-256, in hex.
pub fn content_hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// A document as it arrived.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bytes: &'a [u8],
    /// The address after redirects. Without one, relative links stay as they are.
    pub url: Option<&'a Url>,
    /// The `Content-Type` header.
    pub content_type: Option<&'a str>,
    /// A file's name or path, which counts before the address's.
    pub name: Option<&'a str>,
    pub resources: &'a Resources,
}

impl<'a> Source<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, url: None, content_type: None, name: None, resources: Resources::NONE }
    }

    /// The name of the document in error messages.
    fn subject(&self) -> &'a str {
        self.url.map(Url::as_str).or(self.name).unwrap_or("The input")
    }

    fn file_name(&self) -> Option<Cow<'a, str>> {
        let own = self.name.and_then(|name| name.rsplit(['/', '\\']).next());
        own.map(Cow::from).or(self.url.map(file_name)).filter(|name| !name.is_empty())
    }
}

/// `ExtractOptions`, checked once and ready for any number of pages on any thread.
pub struct Extractor {
    options: ExtractOptions,
    select: Option<Selector>,
    remove: Option<Selector>,
    fields: Option<FieldMatcher>,
    style: Style,
    pages: Option<RangeInclusive<u32>>,
    model: content::Model<'static>,
}

impl Extractor {
    /// Fails with `INVALID_OPTION` for a selector that cannot be read.
    pub fn new(options: &ExtractOptions) -> Result<Self> {
        let selector = |name, css: &Option<String>| {
            css.as_deref().map(|css| Selector::parse(name, css)).transpose()
        };
        Ok(Self {
            select: selector("select", &options.select)?,
            remove: selector("remove", &options.remove)?,
            fields: options.structure.fields.matcher(),
            style: Style { links: options.links, images: options.images, anchors: false },
            pages: None,
            options: options.clone(),
            model: content::MODEL,
        })
    }

    /// Also fills `Extraction::anchors`.
    pub fn with_anchors(mut self) -> Self {
        self.style.anchors = true;
        self
    }

    /// Reads only these pages of a PDF, and refuses any other format.
    pub fn with_pages(self, pages: Option<RangeInclusive<u32>>) -> Self {
        Self { pages, ..self }
    }

    /// Fails with `UNSUPPORTED_CONTENT` for a format that no converter reads, `TOO_LARGE` past a
    /// stated limit, and `NOT_FOUND` if `select` matches nothing.
    pub fn extract(&self, source: Source) -> Result<Extraction> {
        let (format, _) = Format::of(source)?;
        if self.pages.is_some() && format != Format::Pdf {
            return Err(invalid("pages", format!("{} is not a PDF", source.subject())));
        }
        let mut extraction = Extraction { format, ..self.convert(format, source)? };
        self.finish_structure(&mut extraction, source);
        let Extraction { page, anchors, .. } = &mut extraction;
        page.url = source.url.map(Url::to_string).unwrap_or_default();
        page.content_hash = content_hash(&page.markdown);
        // Markdown that passes through may have frontmatter of its own.
        if self.options.frontmatter && !page.markdown.starts_with("---\n") {
            let frontmatter = metadata::frontmatter(page);
            page.markdown.insert_str(0, &frontmatter);
            anchors.iter_mut().for_each(|anchor| anchor.offset += frontmatter.len());
        }
        page.tokens = estimate_tokens(&page.markdown);
        Ok(extraction)
    }

    fn convert(&self, format: Format, source: Source) -> Result<Extraction> {
        let (text, subject) = (|| decode::text(source), source.subject());
        let converted = match format {
            Format::Html => return self.read_page(source),
            Format::Mhtml => return self.read_mhtml(source),
            Format::Markdown | Format::Text => {
                let text = plain::with_absolute_links(
                    text(),
                    source.url.filter(|_| format == Format::Markdown),
                );
                let mut page = plain::read(&text, &mut Resolver::new(source.url, None));
                page.structured =
                    self.structure_of_text(&text, format == Format::Markdown, source)?;
                return Ok(Extraction { page, ..Extraction::default() });
            }
            Format::Code => {
                let (mut body, text) = (Markup::default(), text());
                body.code_block(
                    format::language(source).or_else(|| sniff::is_json(&text).then_some("json")),
                    &text,
                );
                Converted { body, ..Converted::default() }
            }
            Format::Csv => delimited::read(&text(), subject)?,
            Format::Notebook => notebook::read(&text(), subject)?,
            Format::OpenApi => {
                openapi::read(&text(), source.resources.base.as_ref().or(source.url), source)?
            }
            Format::Office | Format::Pdf => {
                let all = 1..=self.options.max_pdf_pages.unwrap_or(u32::MAX);
                isolated::read(format, source, self.pages.clone().unwrap_or(all))?
            }
        };
        self.write_converted(converted, source)
    }
}
