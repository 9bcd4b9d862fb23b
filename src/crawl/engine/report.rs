//! What becomes of a visit: the reader is told of it, and its links are chosen.

use futures_util::{StreamExt, stream};
use tokio::time::Instant;
use url::Url;

use super::Engine;
use crate::{
    base::Result,
    crawl::{
        hints::{PageHints, PageLinks},
        observation::{Answer, Observation, Reason, RequestCause},
        outcome::Outcome,
        request::{CrawlRequest, Outlinks},
        selection::{CrawlState, Verdict},
        visit::Visit,
    },
    url::digest,
};

/// A visit that is judged once the rest is crawled. A page that is to be kept is fetched again.
pub(super) type Deferred = (CrawlRequest, Observation, PageHints);

impl Engine {
    /// Returns the links to follow. `visit` is `None` if the address has given a page already.
    pub(super) async fn report(
        &mut self,
        mut request: CrawlRequest,
        visit: Option<Visit>,
    ) -> Outlinks {
        let Some((mut observation, links)) = visit else {
            self.emit(Outcome::Skipped { url: request.url.into(), reason: Reason::Duplicate })
                .await;
            return Outlinks::default();
        };
        if self.needs_confirming(&request, &observation) {
            request.referrer.is_second_try = true;
            self.missing.0.push(request);
            self.missing.1 = Instant::now();
            self.pages += 1;
            return Outlinks::default();
        }
        let beside = |url: Option<Url>| Outlinks {
            links: url.into_iter().map(String::from).collect(),
            referrer: request.referrer,
            ..Outlinks::default()
        };
        let mut outlinks =
            match self.verdict(&request, &observation, &links, request.referrer.is_last_call) {
                Verdict::Defer { first } => {
                    let outlinks = beside(first);
                    // A stored page's new text is compared with its old, even if it is a copy.
                    observation
                        .content
                        .take_if(|_| self.visitor.plan.baseline.reached_by(&request.url).is_none());
                    self.deferred.push((request, observation, links.hints));
                    return outlinks;
                }
                Verdict::Skip { reason, then } => {
                    let outlinks = if reason == Reason::Noindex {
                        self.follow(&request, &observation, links, false)
                    } else {
                        beside(then)
                    };
                    observation = observation.skipped(reason);
                    outlinks
                }
                verdict => {
                    observation.is_secondary = matches!(verdict, Verdict::Secondary);
                    self.follow(&request, &observation, links, true)
                }
            };
        if request.referrer.cause == RequestCause::Revisit {
            outlinks.links.clear();
        }
        self.emit(Outcome::Observed(observation.into())).await;
        outlinks
    }

    fn verdict(
        &mut self,
        request: &CrawlRequest,
        observation: &Observation,
        links: &PageLinks,
        is_last_call: bool,
    ) -> Verdict {
        let is_linked = request.referrer.cause == RequestCause::Linked;
        let Some(page) = observation.page().filter(|_| is_linked) else { return Verdict::Keep };
        let editions = &mut self.frontier.editions;
        if !is_last_call && editions.is_in_doubt(&page.url, links) {
            return Verdict::Defer { first: None };
        }
        let (plan, scope) = (&self.visitor.plan, self.visitor.scope());
        let state = CrawlState { plan, scope, duplicates: &self.duplicates, editions };
        self.filter.judge(observation, page, &links.hints, is_last_call, state)
    }

    /// Counts the observation, and returns its links.
    fn follow(
        &mut self,
        request: &CrawlRequest,
        observation: &Observation,
        PageLinks { mut urls, hints }: PageLinks,
        is_kept: bool,
    ) -> Outlinks {
        let Some(page) = observation.page() else {
            self.pages +=
                usize::from(matches!(observation.answer, Answer::Gone(_) | Answer::Failed(_)));
            return Outlinks::default();
        };
        // A diversion says nothing for its target, which is asked for if a page links to it.
        if !self.is_stored_and_diverted(observation) && !self.duplicates.add_address(&page.url) {
            return Outlinks::default();
        }
        if !self.filter.follows_links_of(&hints) {
            urls.clear();
        }
        let (is_copy, mut outlinks) =
            self.duplicates.add(page, &hints, is_kept, urls, request.referrer);
        self.pages += usize::from(is_kept && !is_copy);
        if self.visitor.plan.follows_links() {
            let editions = &mut self.frontier.editions;
            if is_kept {
                editions.add_page(&page.url, Some(hints.title));
                self.filter.add_page(&page.url, &hints);
            }
            let scope = self.visitor.scope();
            let translations = editions
                .translations_of(&page.url, &hints)
                .into_iter()
                .map(|url| (url, Reason::Language));
            let pages =
                translations.chain(hints.declared.search.map(|url| (url, Reason::Duplicate)));
            let pages = pages
                .filter(|(url, _)| scope.contains(url))
                .map(|(url, reason)| (url.into(), reason));
            self.logouts.extend(hints.logouts.iter().map(digest));
            outlinks.left_out =
                hints.logouts.into_iter().map(|url| (url, Reason::Scope)).chain(pages).collect();
        }
        outlinks
    }

    /// With the frontier empty, takes up the next of what has waited for that. Returns whether
    /// anything had.
    pub(super) async fn resume_postponed(&mut self) -> Result<bool> {
        let visitor = self.visitor.clone();
        let (plan, scope) = (&visitor.plan, visitor.scope());
        if !self.deferred.is_empty() {
            for deferred in std::mem::take(&mut self.deferred) {
                self.settle(deferred).await;
            }
        } else if let Some(skipped) = self.frontier.add_postponed(&self.duplicates, plan, scope) {
            self.emit_all(skipped).await;
        } else {
            self.sample_editions().await?;
            let released = self.frontier.editions.decide();
            if released.is_empty() {
                return Ok(false);
            }
            let skipped: Vec<_> =
                released.into_iter().filter_map(|it| self.frontier.route(it)).collect();
            self.emit_all(skipped).await;
        }
        Ok(true)
    }

    async fn settle(&mut self, (mut request, observation, hints): Deferred) {
        // Its canonical address may have redirected back to it.
        if observation.page().is_some_and(|page| self.duplicates.has_address(page.url.as_str())) {
            return;
        }
        let outcome = match self.verdict(
            &request,
            &observation,
            &PageLinks { urls: Vec::new(), hints },
            true,
        ) {
            // A page whose links matter is fetched again, as one that is kept is.
            Verdict::Skip { reason, then: None } if reason != Reason::Noindex => {
                Some(Outcome::Observed(observation.skipped(reason).into()))
            }
            Verdict::Secondary => {
                Some(Outcome::Observed(Observation { is_secondary: true, ..observation }.into()))
            }
            _ => {
                request.referrer.is_last_call = true;
                self.frontier.route(request)
            }
        };
        self.emit_all(outcome).await;
    }

    async fn sample_editions(&mut self) -> Result<()> {
        let visitor = &*self.visitor;
        while let wanted @ [_, ..] = &self.frontier.editions.wanted_samples()[..]
            && !visitor.plan.dry_run
        {
            let visits: Vec<_> = wanted.iter().map(|(request, _)| visitor.visit(request)).collect();
            let mut visits =
                stream::iter(visits).buffered(visitor.plan.concurrency).zip(stream::iter(wanted));
            while let Some((visit, (request, key))) = visits.next().await {
                self.frontier.editions.add_sample(key, request.url.clone(), visit?.1);
            }
        }
        Ok(())
    }
}
