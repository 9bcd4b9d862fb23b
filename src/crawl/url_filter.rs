//! Rules on addresses that globs cannot state, which clients of the HTTP API may give.

use regex::RegexSet;
use url::Url;

use super::scope::is_beneath;
use crate::url::same_site;

#[derive(Debug, Clone, Default)]
pub struct UrlFilter {
    pub include: Option<RegexSet>,
    pub exclude: Option<RegexSet>,
    /// Whether they are matched against the whole address, and not its path.
    pub reads_whole_url: bool,
    pub max_segments: Option<usize>,
    /// On this address's own site, only what is beneath it.
    pub confined_to: Option<Url>,
}

impl UrlFilter {
    pub(super) fn admits(&self, url: &Url) -> bool {
        let text = if self.reads_whole_url { url.as_str() } else { url.path() };
        let segments = || url.path().split('/').filter(|part| !part.is_empty()).count();
        self.include.as_ref().is_none_or(|patterns| patterns.is_match(text))
            && self.exclude.as_ref().is_none_or(|patterns| !patterns.is_match(text))
            && self.max_segments.is_none_or(|max| segments() <= max)
            && self.confined_to.as_ref().is_none_or(|it| !same_site(it, url) || is_beneath(url, it))
    }
}
