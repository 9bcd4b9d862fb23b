//! What a site's crawl reports.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    base::Code,
    convert::{Dropped, Structured},
    corpus::{PageFailure, Summary},
    crawl::{Observation, Reason},
};

/// One line of a crawl's stream.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "CrawlEvent")]
pub enum SiteEvent<'a> {
    Page(CrawledPage<'a>),
    Summary(Summary),
    /// Only with `verbose`.
    Skipped {
        url: String,
        reason: Reason,
    },
    /// Only with `dryRun`.
    Found {
        url: String,
        depth: u32,
    },
}

/// A page of a crawl. `success` tells which kind.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum CrawledPage<'a> {
    Succeeded(SucceededPage<'a>),
    Failed(FailedPage),
}

/// A page that gave Markdown.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SucceededPage<'a> {
    /// The address after redirects.
    url: &'a str,
    /// How many links away from the start it is.
    depth: u32,
    /// How many links it has.
    links_discovered: usize,
    #[schemars(extend("const" = true))]
    success: bool,
    /// The title, without the site's name.
    title: &'a str,
    /// The content, as in its file but for `localLinks`. It is empty with `markdown: false`.
    markdown: &'a str,
    /// The page's own summary.
    description: Option<&'a str>,
    /// The language, as a tag such as `en-GB`.
    lang: Option<&'a str>,
    /// SHA-256 of the Markdown as it was extracted, less any frontmatter, in hex.
    content_hash: &'a str,
    /// An estimate of the Markdown's length in model tokens.
    tokens: usize,
    /// Where it was saved, when the crawl has an `output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    file_path: Option<String>,
    /// With `explain`: what was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Dropped>")]
    dropped: Option<&'a [Dropped]>,
    /// What could not be read, such as the end of an endless list.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(flatten)]
    structured: Cow<'a, Structured>,
}

/// A page that gave an error.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailedPage {
    /// The address as it was linked.
    url: String,
    /// How many links away from the start it is.
    depth: u32,
    #[schemars(extend("const" = 0))]
    links_discovered: usize,
    #[schemars(extend("const" = false))]
    success: bool,
    /// The cause, and what to try.
    error: String,
    /// The cause, for programs.
    code: Code,
}

impl<'a> SucceededPage<'a> {
    /// `data` is a model's.
    pub(super) fn new(
        observation: &'a Observation,
        file_path: Option<String>,
        has_markdown: bool,
        data: Option<Value>,
    ) -> Self {
        let (page, content) =
            observation.page().zip(observation.content.as_ref()).expect("it is accepted");
        let mut structured =
            content.details.structured.as_deref().map(Cow::Borrowed).unwrap_or_default();
        if let Some(data) = data {
            structured.to_mut().data = Some(data.into());
        }
        Self {
            url: page.url.as_str(),
            depth: observation.depth,
            links_discovered: page.link_count as usize,
            success: true,
            title: &content.details.title,
            markdown: if has_markdown { &content.markdown } else { "" },
            description: content.details.description.as_deref(),
            lang: content.details.lang.as_deref(),
            content_hash: &page.content_hash,
            tokens: content.details.tokens,
            file_path,
            dropped: content.details.dropped.as_deref(),
            notes: &content.details.notes,
            structured,
        }
    }
}

impl From<PageFailure> for FailedPage {
    fn from(PageFailure { address, depth, error, .. }: PageFailure) -> Self {
        let (url, code) = (address.into(), error.code);
        Self { url, depth, links_discovered: 0, success: false, error: error.message, code }
    }
}
