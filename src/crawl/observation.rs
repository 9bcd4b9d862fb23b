//! What one request showed. What that means for a stored page is for `corpus` to decide.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::settings::Settings;
use crate::{
    base::Error,
    convert::{Dropped, Structured},
    fetch::Redirect,
    markdown::Anchor,
    url::UrlKey,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observation {
    /// Which of the job's sources asked. A crawl has one, and a manifest many.
    pub source: usize,
    /// As it was requested.
    pub address: Url,
    pub depth: u32,
    /// A digest of the address of the page that linked to it.
    pub parent: Option<u128>,
    pub cause: RequestCause,
    pub settings: Settings,
    pub redirects: Vec<Redirect>,
    pub answer: Answer,
    /// Whether the page needed no download, thanks to a 304 or to an unfinished run's journal.
    pub is_reused: bool,
    /// Whether it is a copy of the page that it names as canonical, which was observed before it.
    pub is_secondary: bool,
    /// Whether it was skipped for being a document.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_document: bool,
    /// What was downloaded. It is dropped once the store has it.
    #[serde(skip)]
    pub content: Option<Arc<Content>>,
}

/// Why an address was requested.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum RequestCause {
    /// The user named it.
    #[default]
    Named,
    Linked,
    /// It is a stored page that the crawl did not come across.
    Revisit,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Answer {
    Page(Box<Capture>),
    /// 404 or 410. For a stored page, it has been asked twice.
    Gone(Error),
    Failed(Error),
    /// The address, or the last of its redirects, is not for this crawl.
    Skipped(Reason),
    /// It is a stored page that a complete `--fresh` crawl did not reach.
    Unreached,
}

/// What is held in memory of a page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Capture {
    /// The address after redirects.
    pub url: Url,
    pub content_hash: String,
    /// 0 if unknown.
    #[serde(default)]
    pub body_hash: u64,
    /// Of its `fields`, or 0 if it has none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub data_hash: u64,
    pub etag: Option<Box<str>>,
    pub last_modified: Option<Box<str>>,
    #[serde(default)]
    pub link_count: u32,
    /// An identity of the text that this one replaced although it shared little with it, or 0.
    #[serde(default)]
    pub displaced: u64,
    /// Unix time, or 0 if unknown.
    #[serde(default)]
    pub downloaded_at: u32,
    #[serde(default)]
    pub signs: NoticeSigns,
}

fn is_zero(hash: &u64) -> bool {
    *hash == 0
}

/// What a page has, besides its text, that a login form or an error screen would.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct NoticeSigns {
    pub password_field: bool,
    pub late_refresh: bool,
    pub failed_requests: u16,
}

/// The rest of a page, which waits on disk.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub markdown: String,
    pub anchors: Vec<Anchor>,
    /// As `PageLinks::to_text` gives them.
    pub links: String,
    pub details: Details,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub title: String,
    pub description: Option<String>,
    pub lang: Option<String>,
    pub keywords: Vec<String>,
    pub tokens: usize,
    pub dropped: Option<Vec<Dropped>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured: Option<Box<Structured>>,
    /// Whether the text was read back from the page's file, since the store had lost it.
    pub is_from_file: bool,
}

/// Why an address was not saved.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "SkipReason")]
pub enum Reason {
    /// robots.txt forbids it.
    Robots,
    /// It is outside the scope or the globs.
    Scope,
    /// It is another page again, by its address, its content or its canonical link, or a generated
    /// copy such as a print page.
    Duplicate,
    /// It is not a page.
    Type,
    /// It is past the page limit, or part of an endless run of addresses.
    Limit,
    /// It is too many links away from the start.
    Depth,
    /// It asks not to be indexed.
    Noindex,
    /// It is of another version than the start.
    Version,
    /// It is in another language than the start.
    Language,
}

impl Observation {
    /// Of an address that got `answer` without a request.
    pub fn unsent(source: usize, address: Url, cause: RequestCause, answer: Answer) -> Self {
        let (depth, parent, settings, redirects, is_reused, is_secondary, is_document, content) =
            Default::default();
        Self {
            source,
            address,
            depth,
            parent,
            cause,
            settings,
            redirects,
            answer,
            is_reused,
            is_secondary,
            is_document,
            content,
        }
    }

    pub(super) fn skipped(self, reason: Reason) -> Self {
        Self { answer: Answer::Skipped(reason), content: None, ..self }
    }

    pub fn page(&self) -> Option<&Capture> {
        match &self.answer {
            Answer::Page(capture) => Some(capture),
            _ => None,
        }
    }

    /// Where the redirects ended, if there were any.
    pub fn target(&self) -> Option<&Url> {
        self.redirects.last().map(|hop| &hop.to)
    }

    /// Whether a temporary hop led away from the page that was asked for. One that ends at a
    /// respelling of its address, or back at it with a cookie, does not.
    pub fn is_diverted(&self) -> bool {
        self.redirects.iter().any(|hop| !hop.is_permanent || leads_back(&hop.to, &self.address))
            && self.page().is_none_or(|page| UrlKey::of(&page.url) != UrlKey::of(&self.address))
    }
}

/// Whether `target` is told to return to `address`, as a login is, whatever status led there.
fn leads_back(target: &Url, address: &Url) -> bool {
    const NAMES: [&str; 6] = ["next", "return", "redirect", "continue", "callback", "came_from"];
    target.query_pairs().any(|(name, value)| {
        NAMES.iter().any(|start| name.to_ascii_lowercase().starts_with(start))
            && value.contains(address.path())
    })
}

impl Capture {
    /// Of a page that is known only by its text.
    pub fn of_text(url: Url, content_hash: String) -> Self {
        let (body_hash, etag, last_modified, link_count, displaced, downloaded_at, signs) =
            Default::default();
        Self {
            url,
            content_hash,
            body_hash,
            data_hash: 0,
            etag,
            last_modified,
            link_count,
            displaced,
            downloaded_at,
            signs,
        }
    }

    /// Two pages are copies if they share one of these. The same body gives other Markdown in
    /// another folder, where its relative links lead elsewhere.
    pub fn identities(&self) -> impl Iterator<Item = u64> + use<> {
        let content = xxhash_rust::xxh3::xxh3_64(self.content_hash.as_bytes()) ^ self.data_hash;
        [content, self.body_hash].into_iter().filter(|&identity| identity != 0)
    }
}
