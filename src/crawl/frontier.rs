//! The addresses still to visit, in the order found, each once.

use std::collections::VecDeque;

use foldhash::HashSet;
use url::Url;

use super::{
    copies,
    duplicates::DupeFilter,
    editions::{Editions, Routing},
    observation::Reason,
    outcome::Outcome,
    plan::Plan,
    request::{CrawlRequest, Outlinks, Referrer},
    scope::Scope,
};
use crate::{
    convert::Kind,
    url::{as_link, digest, drop_tracking, is_web},
};

const MAX_ADDRESS_BYTES: usize = 2000;
const MAX_SEGMENTS: usize = 32;
/// How often one path segment or query parameter may stand in an address.
const MAX_REPEATS: usize = 3;

#[derive(Default)]
pub struct Frontier {
    pub editions: Editions,
    /// The addresses that the user named, which come first.
    starts: VecDeque<Url>,
    queue: VecDeque<CrawlRequest>,
    /// Digests, so that a large site's addresses are not all held twice.
    seen: HashSet<u128>,
    /// Outlinks that wait until all else is done, when more is known of them.
    postponed: Vec<Outlinks>,
}

impl Frontier {
    pub fn start_at(&mut self, mut starts: Vec<Url>, plan: &Plan) {
        starts.retain(|url| self.mark_seen(plan.reader.fetcher.secrets().hide(url).as_str()));
        self.starts = starts.into();
    }

    /// Queues requests whether or not their addresses have been seen.
    pub fn extend(&mut self, requests: impl IntoIterator<Item = CrawlRequest>) {
        self.queue.extend(requests);
    }

    /// Returns whether the address was new.
    pub fn mark_seen(&mut self, link: &str) -> bool {
        self.seen.insert(digest(link))
    }

    pub fn pop(&mut self, plan: &Plan) -> Option<CrawlRequest> {
        let start =
            |url| CrawlRequest::new(url, Referrer::default(), plan.reader.fetcher.secrets());
        self.starts.pop_front().map(start).or_else(|| self.queue.pop_front())
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty() && self.queue.is_empty()
    }

    pub fn has_seen(&self, link: &str) -> bool {
        self.seen.contains(&digest(link))
    }

    /// Queues the new addresses that belong to the crawl, and returns why the others do not.
    pub fn add(&mut self, mut outlinks: Outlinks, plan: &Plan, scope: &Scope) -> Vec<Outcome> {
        let secrets = plan.reader.fetcher.secrets();
        let leave_out = |(link, reason): (String, Reason)| {
            let url = secrets.hide(&Url::parse(&link).ok()?).to_string();
            (self.mark_seen(&link) && (url == link || self.mark_seen(&url)))
                .then_some(Outcome::Skipped { url, reason })
        };
        let mut skipped: Vec<_> = outlinks.left_out.drain(..).filter_map(leave_out).collect();
        let is_doubtful = outlinks.are_doubtful;
        let waiting = outlinks.links.extract_if(.., |link| is_doubtful || link.ends_with(".md"));
        let links: Vec<_> = waiting.filter(|link| !self.has_seen(link)).collect();
        if !links.is_empty() {
            self.postponed.push(Outlinks { links, left_out: Vec::new(), ..outlinks });
        }
        let admit = |link| self.admit(link, outlinks.referrer, plan, scope, |_| false);
        skipped.extend(outlinks.links.into_iter().filter_map(admit));
        skipped
    }

    /// Adds the postponed outlinks, less those of a soft 404 and the Markdown twins of known pages.
    /// `None` if there were none.
    pub fn add_postponed(
        &mut self,
        known: &DupeFilter,
        plan: &Plan,
        scope: &Scope,
    ) -> Option<Vec<Outcome>> {
        let postponed =
            Some(std::mem::take(&mut self.postponed)).filter(|outlinks| !outlinks.is_empty())?;
        let is_twin = |url: &Url| known.has_html_twin(url);
        let mut skipped = Vec::new();
        for Outlinks { links, referrer, are_doubtful, .. } in postponed {
            if !(are_doubtful && known.is_soft_404(referrer.body)) {
                let admit = |link| self.admit(link, referrer, plan, scope, is_twin);
                skipped.extend(links.into_iter().filter_map(admit));
            }
        }
        Some(skipped)
    }

    fn admit(
        &mut self,
        link: String,
        referrer: Referrer,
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
        let request = CrawlRequest::new(url, referrer, plan.reader.fetcher.secrets());
        let url = &request.url;
        if url.as_str() != link && !self.mark_seen(url.as_str()) {
            return None;
        }
        let reason = if !scope.contains(url) {
            Reason::Scope
        } else if Kind::of_link(url).is_none_or(|kind| kind > plan.linked) {
            Reason::Type
        } else if is_twin(url) || copies::is_generated(url) && !scope.is_in_copies {
            Reason::Duplicate
        } else if plan.depth.is_some_and(|deepest| referrer.depth > deepest) {
            Reason::Depth
        } else if referrer.is_dead_end || is_crawler_trap(url) {
            Reason::Limit
        } else {
            return self.route(request);
        };
        Some(Outcome::Skipped { url: request.url.into(), reason })
    }

    /// Queues the request, unless it is or may be of another version or language.
    pub fn route(&mut self, request: CrawlRequest) -> Option<Outcome> {
        match self.editions.route(request) {
            Routing::Take(request) => self.queue.push_back(request),
            Routing::Leave(url, reason) => {
                return Some(Outcome::Skipped { url: url.into(), reason });
            }
            Routing::Held => {}
        }
        None
    }
}

/// Whether the address looks as if each page made a longer one.
fn is_crawler_trap(url: &Url) -> bool {
    let repeats = |parts: &[&str]| {
        parts.iter().any(|part| parts.iter().filter(|other| *other == part).count() > MAX_REPEATS)
    };
    let segments: Vec<_> = url.path().split('/').skip(1).collect();
    let parameters: Vec<_> = url.query().unwrap_or_default().split('&').collect();
    url.as_str().len() > MAX_ADDRESS_BYTES
        || segments.len() > MAX_SEGMENTS
        || repeats(&segments)
        || repeats(&parameters)
}
