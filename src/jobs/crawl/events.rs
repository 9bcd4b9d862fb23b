//! What a site's crawl reports.

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::{
    base::{Code, Error},
    convert::{Dropped, Page},
    crawl::{Reason, Summary, Visited},
};

/// One line of a crawl's stream.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "CrawlEvent")]
pub enum SiteEvent {
    Page(CrawledPage),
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

impl SiteEvent {
    pub(super) fn without_markdown(mut self) -> Self {
        if let Self::Page(CrawledPage::Succeeded(page)) = &mut self {
            page.markdown = String::new();
        }
        self
    }
}

impl From<CrawledPage> for SiteEvent {
    fn from(page: CrawledPage) -> Self {
        Self::Page(page)
    }
}

/// A page of a crawl. `success` tells which kind.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum CrawledPage {
    Succeeded(SucceededPage),
    Failed(FailedPage),
}

/// A page that gave Markdown.
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SucceededPage {
    /// The address after redirects.
    url: String,
    /// How many links away from the start it is.
    depth: u32,
    /// How many links it has.
    links_discovered: usize,
    #[schemars(extend("const" = true))]
    success: bool,
    /// The title, without the site's name.
    title: String,
    /// The content, as in its file. It is empty with `markdown: false`.
    markdown: String,
    /// Where it was saved, when the crawl has an `output`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    file_path: Option<String>,
    /// With `explain`: what was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Dropped>")]
    dropped: Option<Vec<Dropped>>,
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

impl CrawledPage {
    pub(super) fn succeeded(visited: &Visited, page: Page, file_path: Option<String>) -> Self {
        Self::Succeeded(SucceededPage {
            url: visited.url.to_string(),
            depth: visited.depth,
            links_discovered: visited.links_discovered,
            success: true,
            title: page.title,
            markdown: page.markdown,
            file_path,
            dropped: page.dropped,
        })
    }

    pub(super) fn failed(url: Url, depth: u32, Error { code, message, .. }: Error) -> Self {
        let url = url.into();
        Self::Failed(FailedPage {
            url,
            depth,
            links_discovered: 0,
            success: false,
            error: message,
            code,
        })
    }
}
