//! The loop: start visits, report them in order, queue what they lead to.

mod folder;
mod report;
mod start;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use foldhash::HashSet;
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};

use self::report::Deferred;
use super::{
    coverage::Coverage,
    discovery::Listing,
    duplicates::DupeFilter,
    frontier::Frontier,
    observation::{Answer, Observation, Reason, RequestCause},
    omissions::Omissions,
    outcome::Outcome,
    plan::Plan,
    reorder::{ReorderBuffer, Seq},
    request::{CrawlRequest, Outlinks, Referrer},
    selection::PageFilter,
    visit::{Visit, Visitor},
};
use crate::{base::Result, url::digest};

/// The least time between a stored page's 404 and the request that confirms it.
const CONFIRMATION_DELAY: Duration = Duration::from_secs(1);
/// How many stored pages are tried when the start has failed, before the site counts as down.
const PROBES: usize = 3;

/// `None` for an address at which a page has been seen already.
type Visited = Box<(CrawlRequest, Option<Visit>)>;

enum Finished {
    Visit(Seq, Visited),
    /// With the places in line for its changed pages, and for all.
    Discovery {
        changed: Option<Seq>,
        all: Seq,
        listing: Listing,
        referrer: Referrer,
    },
}

struct Engine {
    visitor: Arc<Visitor>,
    frontier: Frontier,
    reorder: ReorderBuffer<Visited>,
    tasks: JoinSet<Result<Finished>>,
    duplicates: DupeFilter,
    filter: PageFilter,
    deferred: Vec<Deferred>,
    /// The links that have been labelled as a logout, which an earlier run may have stored.
    logouts: HashSet<u128>,
    coverage: Coverage,
    omissions: Omissions,
    /// The pages that count toward the limit so far.
    pages: usize,
    /// Stored pages that have answered 404 or 410 once, and when the last of them did.
    missing: (Vec<CrawlRequest>, Instant),
}

pub async fn run(mut plan: Plan, outcomes: mpsc::Sender<Outcome>) -> Result<()> {
    let (roots, more_starts) = (plan.roots.take(), std::mem::take(&mut plan.more_starts));
    let mut engine = Engine {
        visitor: Arc::new(Visitor { plan, scope: OnceLock::new(), outcomes }),
        frontier: Frontier::default(),
        reorder: ReorderBuffer::new(),
        tasks: JoinSet::new(),
        duplicates: DupeFilter::default(),
        filter: PageFilter::default(),
        deferred: Vec::new(),
        logouts: HashSet::default(),
        coverage: Coverage::default(),
        omissions: Omissions::default(),
        pages: 0,
        missing: (Vec::new(), Instant::now()),
    };
    if engine.visitor.plan.is_local() {
        engine.crawl_folder(more_starts).await?;
    } else if engine.begin(roots, more_starts).await? {
        engine.drain_and_confirm().await?;
        engine.revisit().await?;
    }
    let notes = engine.omissions.notes(&engine.frontier.editions);
    engine.emit_all(notes.into_iter().map(Outcome::Note)).await;
    Ok(())
}

impl Engine {
    /// A deploy can take a page away for a moment, so a stored page's 404 is asked for twice.
    async fn drain_and_confirm(&mut self) -> Result<()> {
        self.drain().await?;
        while !self.missing.0.is_empty() {
            self.pause_after(self.missing.1).await;
            self.pages -= self.missing.0.len();
            self.frontier.extend(self.missing.0.drain(..));
            self.drain().await?;
        }
        Ok(())
    }

    fn needs_confirming(&self, request: &CrawlRequest, observation: &Observation) -> bool {
        matches!(observation.answer, Answer::Gone(_))
            && !request.referrer.is_second_try
            && !observation.is_diverted()
            && self.visitor.plan.baseline.reached_by(&request.url).is_some()
    }

    async fn pause_after(&self, missing_since: Instant) {
        if self.visitor.plan.waits_to_retry {
            sleep_until(missing_since + CONFIRMATION_DELAY).await;
        }
    }

    /// Asks for the stored pages that the crawl did not come across.
    async fn revisit(&mut self) -> Result<()> {
        let visitor = self.visitor.clone();
        let (plan, scope) = (&visitor.plan, visitor.scope());
        let unmet: Vec<_> = self.coverage.unmet(plan).collect();
        if plan.is_fresh && self.coverage.is_complete() {
            for page in unmet.into_iter().filter(|page| page.source.is_some()) {
                let (url, cause) = (page.capture.url.clone(), RequestCause::Revisit);
                let observation = Observation::unsent(plan.source, url, cause, Answer::Unreached);
                self.emit(Outcome::Observed(observation.into())).await;
            }
            return Ok(());
        }
        let Coverage { is_site_up, has_status, is_at_page_limit, .. } = self.coverage;
        if is_at_page_limit || !(is_site_up || has_status) {
            return Ok(());
        }
        let due = unmet.into_iter().filter(|page| {
            self.coverage.should_revisit(page, plan, scope)
                && !self.logouts.contains(&digest(&page.capture.url))
        });
        let mut requests = due.collect::<Vec<_>>().into_iter().map(|page| CrawlRequest {
            url: page.capture.url.clone(),
            signed: None,
            referrer: Referrer {
                cause: RequestCause::Revisit,
                depth: page.depth,
                ..Default::default()
            },
        });
        if !is_site_up {
            self.frontier.extend(requests.by_ref().take(PROBES));
            self.drain_and_confirm().await?;
        }
        if self.coverage.is_site_up {
            self.frontier.extend(requests);
            self.drain_and_confirm().await?;
        }
        Ok(())
    }

    /// Works until the frontier is empty or the page limit is met.
    async fn drain(&mut self) -> Result<()> {
        let visitor = self.visitor.clone();
        let (plan, scope) = (&visitor.plan, visitor.scope());
        loop {
            while let Some((seq, visited)) = self.reorder.pop() {
                let mut outlinks = self.report(visited.0, visited.1).await;
                outlinks.links.retain(|link| !self.frontier.has_seen(link));
                self.reorder.set_outlinks(seq, outlinks);
            }
            while let Some(outlinks) = self.reorder.pop_outlinks() {
                let skipped = self.frontier.add(outlinks, plan, scope);
                self.emit_all(skipped).await;
            }
            self.start_visits().await;
            if self.is_at_limit() && self.reorder.unreported() == 0 && !self.frontier.is_empty() {
                break;
            }
            if !self.tasks.is_empty() {
                self.await_task().await?;
            } else if !self.resume_postponed().await? {
                break;
            }
        }
        self.tasks.shutdown().await;
        while let Some(CrawlRequest { url, .. }) = self.frontier.pop(&self.visitor.plan) {
            self.coverage.is_at_page_limit = true;
            self.emit(Outcome::Skipped { url: url.into(), reason: Reason::Limit }).await;
        }
        Ok(())
    }

    /// Each open request holds a place, so the limit is exact.
    fn is_at_limit(&self) -> bool {
        let taken = self.pages + self.reorder.unreported();
        self.visitor.plan.max_pages.is_some_and(|limit| taken >= limit as usize)
    }

    async fn start_visits(&mut self) {
        let concurrency = self.visitor.plan.concurrency;
        while self.reorder.running() < concurrency && !self.reorder.is_full() && !self.is_at_limit()
        {
            let Some(request) = self.frontier.pop(&self.visitor.plan) else { break };
            if self.visitor.plan.dry_run {
                self.list(request).await;
                continue;
            }
            let (seq, visitor) = (self.reorder.begin(request.url.clone()), self.visitor.clone());
            let is_known = self.duplicates.has_address(request.url.as_str());
            self.tasks.spawn(async move {
                let visit = if is_known { None } else { Some(visitor.visit(&request).await?) };
                Ok(Finished::Visit(seq, Box::new((request, visit))))
            });
        }
    }

    async fn await_task(&mut self) -> Result<()> {
        let finished = match self.reorder.deadline() {
            Some(deadline) => timeout_at(deadline, self.tasks.join_next()).await.unwrap_or(None),
            None => self.tasks.join_next().await,
        };
        match finished.transpose()?.transpose()? {
            Some(Finished::Visit(seq, visited)) => {
                let content = visited.1.as_ref().and_then(|(it, _)| it.content.as_ref());
                let bytes = content.map_or(0, |content| content.markdown.len());
                self.reorder.finish(seq, visited, bytes);
            }
            Some(Finished::Discovery { changed, all, listing, referrer }) => {
                let Listing { links, changed: first, warnings, notes } = listing;
                self.emit_all(notes.into_iter().map(Outcome::Note)).await;
                self.emit_all(warnings.into_iter().map(Outcome::Warning)).await;
                for (seq, links) in changed.zip(Some(first)).into_iter().chain([(all, links)]) {
                    self.reorder
                        .set_outlinks(seq, Outlinks { links, referrer, ..Outlinks::default() });
                }
            }
            None => {}
        }
        Ok(())
    }

    fn is_stored_and_diverted(&self, observation: &Observation) -> bool {
        observation.is_diverted() && self.visitor.plan.baseline.at(&observation.address).is_some()
    }

    /// What a dry run does in place of a visit.
    async fn list(&mut self, CrawlRequest { url, referrer, .. }: CrawlRequest) {
        if self.visitor.robots_allow(&url).await == Ok(true) {
            self.pages += 1;
            self.frontier.editions.add_page(&url, None);
            self.emit(Outcome::Found { url, depth: referrer.depth }).await;
        } else {
            self.emit(Outcome::Skipped { url: url.into(), reason: Reason::Robots }).await;
        }
    }

    async fn emit(&mut self, outcome: Outcome) {
        self.coverage.add(&outcome, &self.visitor.plan);
        self.omissions.add(&outcome, &self.visitor.plan);
        // Only a dropped `Crawl` refuses it, and that ends the crawl too.
        let _ = self.visitor.outcomes.send(outcome).await;
    }

    async fn emit_all(&mut self, outcomes: impl IntoIterator<Item = Outcome, IntoIter: Send>) {
        for outcome in outcomes {
            self.emit(outcome).await;
        }
    }
}
