//! Telling a new page from one already reported.

use foldhash::HashSet;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Footprint,
    frontier::{Origin, Outlinks, digest},
};

/// Past so many duplicates with no new page between, as in an empty calendar, links are not followed.
const MAX_RUN: u8 = 8;
/// Nor are they once duplicates outnumber other pages by so many. They do not count toward the page
/// limit, so a session id in every link would otherwise keep a crawl going for ever.
const MAX_SURPLUS: u32 = 100;

#[derive(Default)]
pub struct Duplicates {
    addresses: HashSet<u128>,
    bodies: HashSet<u64>,
    contents: HashSet<u64>,
    /// Bodies whose own links led to the same body again, a folder deeper.
    soft_404s: HashSet<u64>,
    originals: u32,
    copies: u32,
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
    pub fn judge(
        &mut self,
        page: Footprint,
        origin: Origin,
        skip_copies: bool,
    ) -> (bool, Outlinks) {
        if !self.addresses.insert(digest(page.url.as_str())) {
            return (false, Outlinks::default());
        }
        let body = xxh3_64(page.body_hash.as_bytes());
        let is_same_body = !self.bodies.insert(body);
        let is_copy = !self.contents.insert(xxh3_64(page.content_hash.as_bytes())) || is_same_body;
        let folders = page.url.path().matches('/').count();
        if is_same_body && origin.body == body && folders > origin.folders {
            self.soft_404s.insert(body);
        }
        *(if is_copy { &mut self.copies } else { &mut self.originals }) += 1;
        // A list's pages may read alike, and yet each lead to a new one.
        let is_fruitless = is_copy && self.originals == origin.originals;
        let run = if is_fruitless { origin.run.saturating_add(1) } else { 0 };
        let is_barren = run >= MAX_RUN || is_copy && self.copies > self.originals + MAX_SURPLUS;
        let outlinks = Outlinks {
            links: page.links,
            origin: Origin {
                depth: origin.depth + 1,
                body,
                folders,
                originals: self.originals,
                run,
                is_barren: is_barren && skip_copies,
                is_recheck: false,
            },
            // Two versions of a manual can share an index page, whose links then still differ.
            are_doubtful: is_same_body,
        };
        (!(is_copy && skip_copies), outlinks)
    }
}
