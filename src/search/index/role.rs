//! Tells the text of a manual from its indexes, tables of contents and release notes, which
//! mention everything and explain little.

use serde::{Deserialize, Serialize};

use crate::text::{compound_words, is_listed, words};

/// The share of a chunk's text that must be links for it to be navigation. Few chunks come near
/// it from either side.
const MIN_NAVIGATION_SHARE: f64 = 0.6;
/// With no spaces, as in an address.
const RELEASE_TITLES: [&str; 7] = [
    "changelog",
    "releasenotes",
    "releasehistory",
    "versionhistory",
    "revisionhistory",
    "whatsnew",
    "whatisnew",
];
/// The words that may stand beside a version in the heading of its notes.
const RELEASE_WORDS: &str = "release released version changes new in";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Text,
    Navigation,
    ReleaseNotes,
}

impl Role {
    /// `headings` are the page's title and those above the chunk.
    pub(super) fn of<'a>(
        link_share: f64,
        url: &str,
        mut headings: impl Iterator<Item = &'a str>,
    ) -> Self {
        let is_title = |name: &str| RELEASE_TITLES.contains(&&*letters(name));
        // Of a file on the disk, only the last names are the site's own.
        let mut names = url.rsplit('/').take(3).filter_map(|name| name.split('.').next());
        if link_share >= MIN_NAVIGATION_SHARE {
            Self::Navigation
        } else if names.any(is_title) || headings.any(|it| has_release_title(it) || is_release(it))
        {
            Self::ReleaseNotes
        } else {
            Self::Text
        }
    }
}

/// Whether a query asks about a version, or about what has changed.
pub fn is_about_releases(query: &str) -> bool {
    let query = query.to_lowercase();
    has_release_title(&query)
        || compound_words(&query, &['.']).any(|word| version_parts(word) > 1)
        || words(&query).any(|word| is_listed("changed changes released deprecated", word))
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

fn has_release_title(text: &str) -> bool {
    let letters = letters(text);
    RELEASE_TITLES.iter().any(|title| letters.contains(title))
}

/// Whether a heading is a version and little else: "Release 15.2", "v2.0" or "1.4.0 (2024-05-01)".
fn is_release(heading: &str) -> bool {
    let heading = heading.split('(').next().unwrap_or_default().to_lowercase();
    let tokens: Vec<_> = compound_words(&heading, &['.']).collect();
    // A section's own number may be "E.3".
    let is_word = |token: &&&str| token.chars().filter(|c| c.is_alphabetic()).count() > 1;
    let words: Vec<_> = tokens.iter().filter(is_word).collect();
    let is_version = |token: &&str| match version_parts(token) {
        0 | 1 => false,
        2 => !words.is_empty() || token.starts_with('v'),
        _ => true,
    };
    // "5.1.2. Changes" is a numbered section, so a version comes after the words.
    let mut after_words = tokens.iter().rev().take_while(|token| !is_word(token));
    words.iter().all(|word| is_listed(RELEASE_WORDS, word)) && after_words.any(is_version)
}

/// 3 for `v1.2.0`, and 0 for a word.
fn version_parts(token: &str) -> usize {
    let parts = token.strip_prefix('v').unwrap_or(token).split('.');
    let is_number = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
    if parts.clone().all(is_number) { parts.count() } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_release_notes_from_numbered_sections() {
        let role = |url, heading| Role::of(0.0, url, [heading].into_iter());
        for heading in ["E.3. Release 15.2", "v2.0", "[1.4.0] - 2024-05-01", "What’s New In X 3"]
        {
            assert_eq!(role("https://a.test/a", heading), Role::ReleaseNotes, "{heading}");
        }
        for heading in ["5.1. More on Lists", "5.1.2. Changes", "3.1", "Release a lock", "TLS 1.3"]
        {
            assert_eq!(role("https://a.test/a", heading), Role::Text, "{heading}");
        }
        assert_eq!(role("https://a.test/release-notes/2.html", "Fixes"), Role::ReleaseNotes);
        assert!(is_about_releases("new in 3.11") && !is_about_releases("make a new list"));
    }
}
