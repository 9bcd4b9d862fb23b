//! From bytes to Markdown, links and metadata. Nothing here does I/O.

mod content;
mod declarations;
mod decode;
mod dom;
#[cfg(test)]
mod fixture_tests;
mod html;
mod interstitial;
mod links;
mod markup;
mod metadata;
mod pdf;
mod plain;
mod refresh;
#[cfg(test)]
mod tests;
mod text;
#[cfg(any(test, feature = "training"))]
mod training;
mod types;
mod writer;

use sha2::{Digest, Sha256};
use url::Url;

pub use self::{
    declarations::{Declarations, Relation},
    decode::is_readable,
    refresh::Refresh,
    types::*,
};
use self::{decode::InputFormat, dom::Selector, links::Resolver, writer::Style};
use crate::{base::Result, text::estimate_tokens};

/// Rises whenever the same bytes may give other Markdown, so that stored results are not mistaken
/// for current ones.
pub const EXTRACTOR_VERSION: u32 = 2;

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
    /// The `Content-Type` header. Without one, the bytes are read as HTML.
    pub content_type: Option<&'a str>,
}

impl Source<'_> {
    /// The name of the document in error messages.
    fn subject(&self) -> &str {
        self.url.map_or("The input", Url::as_str)
    }
}

/// `ExtractOptions`, checked once and ready for any number of pages on any thread.
pub struct Extractor {
    options: ExtractOptions,
    select: Option<Selector>,
    remove: Option<Selector>,
    style: Style,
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
            style: Style { links: options.links, images: options.images, anchors: false },
            options: options.clone(),
            model: content::MODEL,
        })
    }

    /// Also fills `Extraction::anchors`.
    pub fn with_anchors(mut self) -> Self {
        self.style.anchors = true;
        self
    }

    /// Fails with `UNSUPPORTED_CONTENT` for a binary body, `TOO_LARGE` past a stated limit, and
    /// `NOT_FOUND` if `select` matches nothing.
    pub fn extract(&self, source: Source) -> Result<Extraction> {
        let mut extraction = if source.bytes.starts_with(b"%PDF-") {
            self.write_converted(pdf::read(source.bytes, 1..=u32::MAX, source.subject())?, source)?
        } else {
            match decode::decode(source)? {
                (InputFormat::Html, text) => self.read_html(&text, source)?,
                (InputFormat::Text, text) => {
                    let text = plain::with_absolute_links(text, source);
                    let page = plain::read(&text, &mut Resolver::new(source.url, None));
                    Extraction { page, ..Extraction::default() }
                }
            }
        };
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
}
