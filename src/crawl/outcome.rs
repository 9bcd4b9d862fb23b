//! What a crawl tells its reader.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{base::Error, corpus::Content};

pub enum Outcome {
    /// The start page has answered, at `url`, and fixed the scope. Its `Page` follows.
    Started {
        url: Url,
        scope: String,
    },
    Page(Box<Visited>),
    Failed {
        url: Url,
        depth: u32,
        error: Error,
    },
    Skipped {
        url: String,
        reason: Reason,
    },
    /// The address has no page any more: it answered 404 or 410, or has moved for good.
    Gone(Url),
    /// In a dry run, an address that would be fetched.
    Found {
        url: Url,
        depth: u32,
    },
    /// Something that the user should know.
    Note(String),
    /// A sitemap could not be read, so pages may have been missed.
    Warning(String),
}

pub struct Visited {
    /// The address as it was requested.
    pub source: Url,
    /// The address after redirects.
    pub url: Url,
    pub depth: u32,
    pub links_discovered: usize,
    /// `None` when what the plan's memory holds for `source` is still right.
    pub content: Option<Content>,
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
    /// It is another page again, by final address or by content.
    Duplicate,
    /// It is not a page.
    Type,
    /// It is past the page limit, or part of an endless run of addresses.
    Limit,
    /// It is too many links away from the start.
    Depth,
}
