//! The little of a page that must be known before any concept can be written.

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::boilerplate::{self, Edges};
use crate::{
    crawl::{Capture, Content},
    markdown::{self, Fragments, Heading},
};

/// How many headings are kept to describe and tag the page by.
const TOPICS: usize = 12;

pub struct PageSummary {
    pub url: Url,
    /// Whether its text was read back from its concept, since the cache lacked it.
    pub is_from_file: bool,
    /// The `Last-Modified` header.
    pub last_modified: Option<Box<str>>,
    pub hash: String,
    pub edges: Edges,
    /// The text of its first headings, less the title.
    pub topics: Vec<String>,
    /// Digests of its own description and keywords, which some sites repeat on every page.
    pub blurbs: [u64; 2],
    pub fragments: Fragments,
}

impl PageSummary {
    pub fn of(page: &Capture, content: &Content) -> Self {
        let markdown = &content.markdown;
        let headings = markdown::headings(markdown);
        let is_topic =
            |heading: &&Heading| matches!(heading.level, 2 | 3) && heading.text.len() < 100;
        let description = content.details.description.as_deref().unwrap_or_default();
        Self {
            url: page.url.clone(),
            is_from_file: content.details.is_from_file,
            last_modified: page.last_modified.clone(),
            hash: page.content_hash.clone(),
            edges: boilerplate::edges(markdown, &headings),
            topics: headings
                .iter()
                .filter(is_topic)
                .take(TOPICS)
                .map(|heading| heading.text.clone())
                .collect(),
            blurbs: [digest(description), digest(&content.details.keywords.join(","))],
            fragments: Fragments::new(&headings, &content.anchors),
        }
    }
}

fn digest(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
