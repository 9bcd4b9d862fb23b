//! What extraction takes and gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use url::Url;

use super::{Format, StructureOptions, Structured, declarations::Declarations, refresh::Refresh};
use crate::{base::Error, markdown::Anchor};

/// What to keep of a page.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtractOptions {
    /// Keep only the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub select: Option<String>,
    /// Drop the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub remove: Option<String>,
    /// Keep the whole page, menus and footers too.
    pub full: bool,
    /// Keep links in the Markdown.
    #[default(true)]
    pub links: bool,
    /// Keep images in the Markdown.
    #[default(true)]
    pub images: bool,
    /// Open the Markdown with the page's metadata as YAML.
    pub frontmatter: bool,
    /// Report what was dropped from the page, and why.
    pub explain: bool,
    #[serde(flatten)]
    pub structure: StructureOptions,
    /// Only the HTTP API sets this. Unlike `--pages`, it lets other formats pass.
    #[serde(skip)]
    pub max_pdf_pages: Option<u32>,
    /// Let `select` and `remove` narrow `Page::links` too. A crawl follows every link, so only
    /// `links` sets this.
    #[serde(skip)]
    pub narrows_links: bool,
}

/// One page as Markdown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// The address after redirects.
    pub url: String,
    /// The title, without the site's name.
    pub title: String,
    /// The content as GitHub-flavoured Markdown, opening with the title as an H1.
    pub markdown: String,
    /// Every link of the page, navigation too, in order, each once.
    pub links: Vec<Link>,
    /// The page's own summary.
    pub description: Option<String>,
    /// The language, as a tag such as `en-GB`.
    pub lang: Option<String>,
    /// Who wrote it.
    pub author: Option<String>,
    /// When it was published, in ISO 8601.
    pub published: Option<String>,
    /// SHA-256 of the Markdown less any frontmatter, in hex.
    pub content_hash: String,
    /// An estimate of the Markdown's length in model tokens.
    pub tokens: usize,
    /// With `explain`: what was left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Dropped>")]
    pub dropped: Option<Vec<Dropped>>,
    /// What could not be read, such as the scanned pages of a PDF.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(flatten)]
    pub structured: Structured,
}

/// A link from a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    /// Its text, else its label, title, image text or last path segment.
    pub title: String,
    /// The absolute address, less its fragment.
    pub url: String,
    /// Internal is the same host and port, ignoring `www.` and the scheme.
    #[serde(rename = "type")]
    pub kind: LinkType,
}

/// Whether a link stays on its page's site.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkType {
    Internal,
    External,
}

/// A part of the page that is not in the Markdown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Dropped {
    /// The element, written like a CSS selector.
    pub element: String,
    /// Why it was left out.
    pub reason: String,
    /// The start of its text.
    pub text: String,
}

/// A page, with the facts about its document that crawling and indexing need.
#[derive(Debug, Default)]
pub struct Extraction {
    pub page: Page,
    pub format: Format,
    /// The files to load, after which converting again gives more.
    pub missing: Vec<Url>,
    /// `NEEDS_JAVASCRIPT` or `BLOCKED`, if the document is an interstitial. Its links are still valid.
    pub interstitial: Option<Error>,
    pub refresh: Option<Refresh>,
    pub has_password_field: bool,
    pub declared: Declarations,
    /// The `src` of each `<frame>` and same-site `<iframe>`, whose documents are pages too.
    pub frames: Vec<Url>,
    /// The page's own keywords and article tags.
    pub keywords: Vec<String>,
    /// The anchors within the content, in order.
    pub anchors: Vec<Anchor>,
}
