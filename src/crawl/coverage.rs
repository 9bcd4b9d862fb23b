//! What a crawl has covered, and so which stored pages it has yet to ask for.

use foldhash::HashSet;

use super::{
    baseline::StoredPage,
    observation::{Answer, Observation, Reason, RequestCause},
    outcome::Outcome,
    plan::Plan,
    scope::Scope,
};
use crate::url::digest;

#[derive(Default)]
pub struct Coverage {
    /// Whether the site has given a page, or said that one is gone.
    pub is_site_up: bool,
    /// Whether it has at least given an error status.
    pub has_status: bool,
    pub is_at_page_limit: bool,
    /// Whether the start led somewhere else, so that its stored pages may be outside the scope.
    pub has_start_moved: bool,
    /// Whether some page in scope may have been missed.
    has_gaps: bool,
    has_page: bool,
    /// The stored pages that have been asked for or landed on.
    met: HashSet<u128>,
    /// Of the pages that are not stored.
    new_identities: HashSet<u64>,
}

impl Coverage {
    pub fn add(&mut self, outcome: &Outcome, plan: &Plan) {
        match outcome {
            Outcome::Observed(observation) => self.observe(observation, plan),
            Outcome::Skipped { reason: Reason::Limit | Reason::Depth, .. }
            | Outcome::Warning(_) => {
                self.has_gaps = true;
            }
            _ => {}
        }
    }

    fn observe(&mut self, observation: &Observation, Plan { baseline, .. }: &Plan) {
        let is_stored = baseline.reached_by(&observation.address).is_some();
        self.met.extend(is_stored.then(|| digest(&observation.address)));
        match &observation.answer {
            Answer::Page(page) => {
                (self.is_site_up, self.has_page) = (true, true);
                match baseline.at(&page.url) {
                    Some(_) => _ = self.met.insert(digest(&page.url)),
                    None if baseline.pages.is_empty() => {}
                    None => self.new_identities.extend(page.identities()),
                }
            }
            Answer::Gone(_) => self.is_site_up = true,
            Answer::Failed(error) => {
                self.has_status |= error.status.is_some() || !observation.redirects.is_empty();
                // A page that fails hides those that only it links to.
                self.has_gaps |= is_stored;
            }
            Answer::Skipped(_) => {
                self.has_status |= observation.cause == RequestCause::Named;
                // A site that has moved for good is asked for every page, as one that is gone is.
                self.is_site_up |= observation.target().is_some() && !observation.is_diverted();
            }
            Answer::Unreached => {}
        }
    }

    /// Whether a page that the crawl did not come across is one that the site no longer leads to.
    pub fn is_complete(&self) -> bool {
        self.has_page && !self.has_gaps
    }

    pub fn unmet<'a>(&self, plan: &'a Plan) -> impl Iterator<Item = &'a StoredPage> {
        let pages = plan.revisits.iter().map(|&index| &plan.baseline.pages[index]);
        pages.filter(|page| !self.met.contains(&digest(&page.capture.url)))
    }

    /// A page that the options leave out is not asked for. Outside the scope, or in another crawl,
    /// a page is asked for only on a sign that it has moved here.
    pub fn should_revisit(&self, page: &StoredPage, plan: &Plan, scope: &Scope) -> bool {
        let is_own = page.source.is_some();
        let has_turned_up =
            || page.capture.identities().any(|it| self.new_identities.contains(&it));
        let is_allowed = plan.depth.is_none_or(|limit| page.depth <= limit)
            && scope.globs.admit(&page.capture.url);
        is_allowed
            && (is_own && (self.has_start_moved || scope.contains(&page.capture.url))
                || has_turned_up())
    }
}
