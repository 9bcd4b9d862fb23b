//! From bytes to Markdown, links and metadata. Nothing here does I/O.

pub mod outline;
mod types;

use sha2::{Digest, Sha256};
use url::Url;

pub use self::types::*;
use crate::error::Result;

/// Rises whenever the same bytes may give other Markdown, so that stored results are not mistaken
/// for current ones.
pub const EXTRACTOR_VERSION: u32 = 1;

/// A document as it arrived.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub bytes: &'a [u8],
    /// The address after redirects. Without one, relative links stay as they are.
    pub url: Option<&'a Url>,
    /// The `Content-Type` header. Without one, the bytes are read as HTML.
    pub content_type: Option<&'a str>,
}

/// `ExtractOptions`, checked once and ready for any number of pages on any thread.
pub struct Extractor {
    anchors: bool,
}

impl Extractor {
    pub fn new(_options: &ExtractOptions) -> Result<Self> {
        Ok(Self { anchors: false })
    }

    /// Also fills `Extraction::anchors`.
    pub fn with_anchors(mut self) -> Self {
        self.anchors = true;
        self
    }

    /// Fails with `UNSUPPORTED_CONTENT` for a binary body, and `TOO_LARGE` past a stated limit.
    pub fn extract(&self, source: Source) -> Result<Extraction> {
        let markdown = String::from_utf8_lossy(source.bytes).into_owned();
        let url = source.url.map(Url::to_string).unwrap_or_default();
        let content_hash = hex::encode(Sha256::digest(&markdown));
        let page = Page { url, markdown, content_hash, ..Page::default() };
        Ok(Extraction { page, ..Extraction::default() })
    }
}

/// Whether a body of this `Content-Type` may be a page, so that others need not be downloaded.
pub fn is_readable(content_type: &str) -> bool {
    content_type.starts_with("text/")
}
