//! The addresses still to visit, in the order found, each once.

use std::collections::VecDeque;

use foldhash::HashSet;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use super::{Outcome, Plan, Reason, duplicates::Duplicates, scope::Scope};
use crate::url::{as_link, drop_tracking, is_web};

const MAX_ADDRESS: usize = 2000;
const MAX_SEGMENTS: usize = 32;
/// How often one path segment or query parameter may stand in an address.
const MAX_REPEATS: usize = 3;

/// Endings that are never a page, so that asking would waste a request.
const FILE_ENDINGS: &str = "7z aac apk avi avif bmp bz2 css deb dmg doc docx eot epub exe flac gif gz \
    ico iso jar jpeg jpg m4a mkv mov mp3 mp4 msi odt ogg otf pdf png ppt pptx rar rpm svg tar tgz tif \
    tiff ttf wasm wav webm webp whl woff woff2 xls xlsx xz zip zst";

#[derive(Debug, Clone)]
pub struct CrawlRequest {
    pub url: Url,
    pub origin: Origin,
}

/// How an address was come by.
#[derive(Debug, Clone, Copy, Default)]
pub struct Origin {
    pub depth: u32,
    /// Of the page that linked to it: a digest of its body, and how many folders deep it is.
    pub body: u64,
    pub folders: usize,
    /// How many distinct pages were known by then.
    pub originals: u32,
    /// How many duplicates led here, with no new page between.
    pub run: u8,
    /// It came by way of so many duplicates that it is not worth asking for.
    pub is_barren: bool,
    /// Nothing links to it any more, and it is asked for only to learn whether it is gone.
    pub is_recheck: bool,
}

/// Addresses found together.
#[derive(Default)]
pub struct Outlinks {
    pub links: Vec<String>,
    pub origin: Origin,
    /// They are from a repeated body, which may be a soft 404.
    pub are_doubtful: bool,
}

#[derive(Default)]
pub struct Frontier {
    queue: VecDeque<CrawlRequest>,
    /// Digests, so that a large site's addresses are not all held twice.
    seen: HashSet<u128>,
    /// Outlinks that wait until all else is done, when more is known of them.
    postponed: Vec<Outlinks>,
}

impl Frontier {
    pub fn start_at(&mut self, url: Url) {
        if self.mark_seen(url.as_str()) {
            self.queue.push_back(CrawlRequest { url, origin: Origin::default() });
        }
    }

    /// Returns whether the address was new.
    pub fn mark_seen(&mut self, link: &str) -> bool {
        self.seen.insert(digest(link))
    }

    pub fn pop(&mut self) -> Option<CrawlRequest> {
        self.queue.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn has_seen(&self, link: &str) -> bool {
        self.seen.contains(&digest(link))
    }

    /// Queues the new addresses that belong to the crawl, and returns why the others do not.
    pub fn add(&mut self, mut outlinks: Outlinks, plan: &Plan, scope: &Scope) -> Vec<Outcome> {
        let is_doubtful = outlinks.are_doubtful;
        let waiting = outlinks.links.extract_if(.., |link| is_doubtful || link.ends_with(".md"));
        let links: Vec<_> = waiting.filter(|link| !self.has_seen(link)).collect();
        if !links.is_empty() {
            self.postponed.push(Outlinks { links, ..outlinks });
        }
        let admit = |link| self.admit(link, outlinks.origin, plan, scope, |_| false);
        outlinks.links.into_iter().filter_map(admit).collect()
    }

    /// Adds the postponed outlinks, less those of a soft 404 and the Markdown twins of known pages.
    /// `None` if there were none.
    pub fn add_postponed(
        &mut self,
        known: &Duplicates,
        plan: &Plan,
        scope: &Scope,
    ) -> Option<Vec<Outcome>> {
        let postponed =
            Some(std::mem::take(&mut self.postponed)).filter(|outlinks| !outlinks.is_empty())?;
        let is_twin = |url: &Url| plan.skip_copies && known.has_html_twin(url);
        let mut skipped = Vec::new();
        for Outlinks { links, origin, are_doubtful } in postponed {
            if !(are_doubtful && known.is_soft_404(origin.body)) {
                let admit = |link| self.admit(link, origin, plan, scope, is_twin);
                skipped.extend(links.into_iter().filter_map(admit));
            }
        }
        Some(skipped)
    }

    fn admit(
        &mut self,
        link: String,
        origin: Origin,
        plan: &Plan,
        scope: &Scope,
        is_twin: impl Fn(&Url) -> bool,
    ) -> Option<Outcome> {
        if !self.mark_seen(&link) {
            return None;
        }
        let mut url = Url::parse(&link).ok().filter(is_web).map(as_link)?;
        if plan.strip_query {
            url.set_query(None);
        }
        drop_tracking(&mut url);
        if url.as_str() != link && !self.mark_seen(url.as_str()) {
            return None;
        }
        let reason = if !scope.contains(&url) {
            Reason::Scope
        } else if is_file(&url) {
            Reason::Type
        } else if is_twin(&url) {
            Reason::Duplicate
        } else if plan.depth.is_some_and(|deepest| origin.depth > deepest) {
            Reason::Depth
        } else if origin.is_barren || is_crawler_trap(&url) {
            Reason::Limit
        } else {
            self.queue.push_back(CrawlRequest { url, origin });
            return None;
        };
        (!origin.is_recheck).then(|| Outcome::Skipped { url: url.into(), reason })
    }
}

pub fn digest(link: &str) -> u128 {
    xxh3_128(link.as_bytes())
}

pub fn is_file(url: &Url) -> bool {
    let Some((_, ending)) = url.path().rsplit_once('.') else { return false };
    // A wiki's page about a file is named after it: /wiki/File:Map.png.
    !url.path().contains(':')
        && FILE_ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
}

/// Whether the address looks as if each page made a longer one.
fn is_crawler_trap(url: &Url) -> bool {
    let repeats = |parts: &[&str]| {
        parts.iter().any(|part| parts.iter().filter(|other| *other == part).count() > MAX_REPEATS)
    };
    let segments: Vec<_> = url.path().split('/').skip(1).collect();
    let parameters: Vec<_> = url.query().unwrap_or_default().split('&').collect();
    url.as_str().len() > MAX_ADDRESS
        || segments.len() > MAX_SEGMENTS
        || repeats(&segments)
        || repeats(&parameters)
}
