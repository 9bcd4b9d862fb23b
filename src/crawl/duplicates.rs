//! The pages seen so far, and which of their links are worth following. Copies of a page do not
//! count toward the page limit, so their links must not keep a crawl going for ever.

use foldhash::HashSet;
use url::Url;

use super::{
    hints::PageHints,
    observation::{Capture, RequestCause},
    request::{Outlinks, Referrer},
};
use crate::url::digest;

/// Past so many duplicates with no new page between, links are not followed.
const MAX_STREAK: u8 = 8 * COPY_WEIGHT;
/// A calendar's empty page counts as a third of a copy, since events may be months apart.
const COPY_WEIGHT: u8 = 3;
/// Nor are they once duplicates outnumber other pages by so many.
const MAX_SURPLUS: u32 = 100;

#[derive(Default)]
pub struct DupeFilter {
    addresses: HashSet<u128>,
    identities: HashSet<u64>,
    /// Bodies whose own links led to the same body again, a folder deeper.
    soft_404s: HashSet<u64>,
    /// The fingerprints of dated pages.
    calendar: HashSet<u64>,
    originals: u32,
    copies: u32,
}

impl DupeFilter {
    /// Notes that a page has been seen at the address. Returns whether that is news.
    pub fn add_address(&mut self, url: &Url) -> bool {
        self.addresses.insert(digest(url))
    }

    pub fn has_address(&self, url: &str) -> bool {
        self.addresses.contains(&digest(url))
    }

    pub fn is_soft_404(&self, body: u64) -> bool {
        self.soft_404s.contains(&body)
    }

    /// Whether `page.md` has been seen as `page`, `page/` or `page.html`.
    pub fn has_html_twin(&self, url: &Url) -> bool {
        let Some(stem) = url.as_str().strip_suffix(".md") else { return false };
        let stem = stem.trim_end_matches(".html").trim_end_matches("/index");
        let is_known = |ending| self.has_address(&format!("{stem}{ending}"));
        ["", "/", ".html", "/index.html"].into_iter().any(is_known)
    }

    pub fn is_copy(&self, page: &Capture) -> bool {
        page.identities().any(|identity| self.identities.contains(&identity))
    }

    /// Returns whether the page is a copy of an earlier one, and its links to follow. One that is not
    /// kept counts as a copy.
    pub fn add(
        &mut self,
        page: &Capture,
        hints: &PageHints,
        is_kept: bool,
        links: Vec<String>,
        from: Referrer,
    ) -> (bool, Outlinks) {
        let body = page.body_hash;
        let is_same_body = self.identities.contains(&body);
        let is_copy = !is_kept || self.is_copy(page);
        let is_empty = is_copy || hints.calendar.is_some_and(|words| !self.calendar.insert(words));
        self.identities.extend(page.identities().filter(|_| is_kept));
        let folders = page.url.path().matches('/').count() as u32;
        if is_same_body && from.body == body && folders > from.folders {
            self.soft_404s.insert(body);
        }
        *(if is_empty { &mut self.copies } else { &mut self.originals }) += 1;
        // A list's pages may read alike, and yet each lead to a new one.
        let found_nothing = is_empty && self.originals == from.originals;
        let streak = if found_nothing {
            from.duplicate_streak.saturating_add(if is_copy { COPY_WEIGHT } else { 1 })
        } else {
            0
        };
        let referrer = Referrer {
            cause: RequestCause::Linked,
            depth: from.depth + 1,
            page: Some(digest(&page.url)),
            body,
            folders,
            originals: self.originals,
            duplicate_streak: streak,
            is_dead_end: streak >= MAX_STREAK
                || is_empty && self.copies > self.originals + MAX_SURPLUS,
            ..Referrer::default()
        };
        // Two versions of a manual can share an index page, whose links then still differ.
        (is_copy, Outlinks { links, referrer, are_doubtful: is_same_body, left_out: Vec::new() })
    }
}
