//! Telling a new page from one already reported.

use foldhash::HashSet;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Footprint,
    frontier::{Leads, Origin, digest},
};

/// Past so many duplicates in a row, as in an empty calendar, links are no longer followed.
const LONGEST_RUN: u8 = 8;
/// Nor are they once duplicates outnumber other pages by so many. They do not count toward the page
/// limit, so a session id in every link would otherwise keep a crawl going for ever.
const MOST_SURPLUS: isize = 100;

#[derive(Default)]
pub struct Duplicates {
    addresses: HashSet<u128>,
    bodies: HashSet<u64>,
    contents: HashSet<u64>,
    /// Bodies whose own links led to the same body again.
    soft_404s: HashSet<u64>,
    /// Duplicates less other pages.
    surplus: isize,
}

impl Duplicates {
    pub fn has_address(&self, url: &str) -> bool {
        self.addresses.contains(&digest(url))
    }

    pub fn is_soft_404(&self, body: u64) -> bool {
        self.soft_404s.contains(&body)
    }

    /// Whether `page.md` has been reported as `page`, `page/` or `page.html`.
    pub fn has_html_twin(&self, url: &Url) -> bool {
        let Some(stem) = url.as_str().strip_suffix(".md") else { return false };
        let stem = stem.trim_end_matches(".html").trim_end_matches("/index");
        let is_known = |ending| self.has_address(&format!("{stem}{ending}"));
        ["", "/", ".html", "/index.html"].into_iter().any(is_known)
    }

    /// Whether the page is new, and which of its links to follow.
    pub fn judge(&mut self, page: Footprint, origin: Origin, skip_copies: bool) -> (bool, Leads) {
        if !self.addresses.insert(digest(page.url.as_str())) {
            return (false, Leads::default());
        }
        let body = xxh3_64(page.body_hash.as_bytes());
        let is_same_body = !self.bodies.insert(body);
        let is_copy = !self.contents.insert(xxh3_64(page.content_hash.as_bytes())) || is_same_body;
        let duplicates = if is_copy { origin.duplicates.saturating_add(1) } else { 0 };
        if is_same_body && origin.linked_from == body {
            self.soft_404s.insert(body);
        }
        self.surplus += if is_copy { 1 } else { -1 };
        let is_barren = duplicates >= LONGEST_RUN || is_copy && self.surplus > MOST_SURPLUS;
        let leads = Leads {
            links: if is_barren && skip_copies { Vec::new() } else { page.links },
            origin: Origin {
                depth: origin.depth + 1,
                linked_from: body,
                duplicates,
                is_recheck: false,
            },
            // Two versions of a manual can share an index page, whose links then still differ.
            are_doubtful: is_same_body,
        };
        (!(is_copy && skip_copies), leads)
    }
}
