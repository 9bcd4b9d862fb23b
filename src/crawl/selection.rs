//! Whether a page that has been fetched is one that the user means, by what it says of itself.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    copies,
    duplicates::DupeFilter,
    editions::Editions,
    hints::PageHints,
    observation::{Capture, Observation, Reason},
    plan::Plan,
    scope::Scope,
};
use crate::url::{UrlKey, as_link};

#[derive(Default)]
pub struct PageFilter {
    /// Not so if the start has the mark itself, as every page of a preview or an intranet does.
    obeys_noindex: bool,
    obeys_nofollow: bool,
    /// How many pages have each title.
    titles: HashMap<u32, u32>,
    /// See `copies::later_page`.
    later_pages: HashSet<u128>,
}

pub enum Verdict {
    Keep,
    /// It is the same as the page that it names as canonical.
    Secondary,
    /// `then` is the page to take in its place. Only a `Noindex` page's links are followed.
    Skip {
        reason: Reason,
        then: Option<Url>,
    },
    /// It can be judged only once the rest is crawled, and `first` with it.
    Defer {
        first: Option<Url>,
    },
}

/// What a verdict rests on.
pub struct CrawlState<'a> {
    pub plan: &'a Plan,
    pub scope: &'a Scope,
    pub duplicates: &'a DupeFilter,
    pub editions: &'a Editions,
}

impl PageFilter {
    pub fn new(plan: &Plan, PageHints { declared, .. }: &PageHints) -> Self {
        let obeys_noindex = plan.respect_noindex && !declared.is_noindex;
        Self {
            obeys_noindex,
            obeys_nofollow: obeys_noindex && !declared.is_nofollow,
            ..Self::default()
        }
    }

    pub fn follows_links_of(&self, hints: &PageHints) -> bool {
        !(self.obeys_nofollow && hints.declared.is_nofollow)
    }

    pub fn add_page(&mut self, url: &Url, hints: &PageHints) {
        self.later_pages.extend(copies::later_page(url));
        if !is_print(url) {
            *self.titles.entry(hints.title).or_default() += 1;
        }
    }

    /// For a page that a link led to. With `is_last_call`, it is not deferred.
    pub fn judge(
        &self,
        observation: &Observation,
        page: &Capture,
        hints: &PageHints,
        is_last_call: bool,
        state: CrawlState,
    ) -> Verdict {
        let CrawlState { plan, scope, duplicates, editions } = state;
        let canonical =
            canonical_of(observation, page, hints, plan).filter(|url| scope.contains(url));
        let is_settled = |url: &Url| is_last_call || duplicates.has_address(url.as_str());
        match &canonical {
            Some(url) if !is_settled(url) => return Verdict::Defer { first: canonical },
            Some(url)
                if duplicates.is_copy(page) && editions.title_at(url) == Some(hints.title) =>
            {
                return Verdict::Secondary;
            }
            _ => {}
        }
        // A stored page stays until --fresh, and a notice in its place may well be noindex.
        let is_stored = [&observation.address, &page.url]
            .iter()
            .any(|url| plan.baseline.reached_by(url).is_some());
        let skip = |reason| Verdict::Skip { reason, then: None };
        let is_view = |url: &Url| {
            let Some(title) = editions.title_at(url) else { return false };
            // Whatever else its address has, the first sight of a list's page 2 is that page.
            let is_new_page =
                copies::later_page(&page.url).is_some_and(|it| !self.later_pages.contains(&it));
            !is_new_page
                && copies::is_view(&page.url, url, title == hints.title, hints.has_refinements)
        };
        if is_stored && !plan.is_fresh {
            Verdict::Keep
        } else if canonical.as_ref().is_some_and(is_view)
            || hints.is_stub && copies::is_named(&page.url, "search")
        {
            skip(Reason::Duplicate)
        } else if let Some(original) =
            editions.original_of(&page.url, hints).filter(|url| scope.contains(url))
        {
            Verdict::Skip { reason: Reason::Language, then: Some(original.clone()) }
        } else if editions.is_translation(&page.url, hints) {
            skip(Reason::Language)
        } else if self.obeys_noindex && hints.declared.is_noindex {
            skip(Reason::Noindex)
        } else if is_print(&page.url) {
            // A print page has the title of the page that it prints, and a page about printing its own.
            match self.titles.get(&hints.title) {
                Some(1) => skip(Reason::Duplicate),
                None if !is_last_call && copies::is_named(&page.url, "print") => {
                    Verdict::Defer { first: None }
                }
                _ => Verdict::Keep,
            }
        } else {
            Verdict::Keep
        }
    }
}

fn is_print(url: &Url) -> bool {
    copies::is_named(url, "print") || url.path().contains("/print/")
}

/// The page's canonical address, if that is another one. A mere respelling is not worth a request,
/// as the server mostly redirects it back, unless it drops an `index.html`.
fn canonical_of(
    observation: &Observation,
    page: &Capture,
    hints: &PageHints,
    plan: &Plan,
) -> Option<Url> {
    let canonical = as_link(hints.declared.canonical.clone()?);
    let canonical = plan.reader.fetcher.secrets().hide(&canonical).into_owned();
    let drops_index = page.url.path().contains("/index.") && !canonical.path().contains("/index.");
    let is_other = drops_index || UrlKey::of(&canonical) != UrlKey::of(&page.url);
    // A hash-routed application has one head for all its pages.
    (is_other && canonical != observation.address && page.url.fragment().is_none())
        .then_some(canonical)
}
