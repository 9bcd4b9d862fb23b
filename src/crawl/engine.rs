//! The loop: start visits, report them in order, queue what they lead to.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until, timeout_at},
};
use url::Url;

use super::{
    coverage::Coverage,
    discovery::{self, Listing},
    duplicates::DupeFilter,
    frontier::Frontier,
    observation::{Answer, Observation, Reason, RequestCause},
    outcome::Outcome,
    plan::Plan,
    reorder::{ReorderBuffer, Seq},
    request::{CrawlRequest, Outlinks, Referrer},
    scope::Scope,
    visit::{Visit, Visitor},
};
use crate::{
    base::Result,
    url::{UrlKey, digest},
};

/// The least time between a stored page's 404 and the request that confirms it.
const CONFIRMATION_DELAY: Duration = Duration::from_secs(1);
/// How many stored pages are tried when the start has failed, before the site counts as down.
const PROBES: usize = 3;

/// `None` for an address at which a page has been seen already.
type Visited = Box<(CrawlRequest, Option<Visit>)>;

enum Finished {
    Visit(Seq, Visited),
    Discovery(Seq, Listing, Referrer),
}

struct Engine {
    visitor: Arc<Visitor>,
    frontier: Frontier,
    reorder: ReorderBuffer<Visited>,
    tasks: JoinSet<Result<Finished>>,
    duplicates: DupeFilter,
    coverage: Coverage,
    /// The pages that count toward the limit so far.
    pages: usize,
    /// Stored pages that have answered 404 or 410 once, and when the last of them did.
    missing: (Vec<CrawlRequest>, Instant),
}

pub async fn run(plan: Plan, outcomes: mpsc::Sender<Outcome>) -> Result<()> {
    let mut engine = Engine {
        visitor: Arc::new(Visitor { plan, scope: OnceLock::new(), outcomes }),
        frontier: Frontier::default(),
        reorder: ReorderBuffer::new(),
        tasks: JoinSet::new(),
        duplicates: DupeFilter::default(),
        coverage: Coverage::default(),
        pages: 0,
        missing: (Vec::new(), Instant::now()),
    };
    if engine.begin().await? {
        engine.drain_and_confirm().await?;
        engine.revisit().await?;
    }
    Ok(())
}

impl Engine {
    /// Visits the start, which settles the scope. Returns whether there is more to do.
    async fn begin(&mut self) -> Result<bool> {
        let visitor = self.visitor.clone();
        let plan = &visitor.plan;
        if let Some(roots) = &plan.roots {
            let named = plan.reader.fetcher.named();
            let starts = plan.more_starts.iter().chain([&named]);
            visitor.scope.get_or_init(|| Scope::beneath(roots, starts, plan.extent, &plan.globs));
        }
        let (request, visit) = self.visit_start().await?;
        let (named, (start, links)) = (request.url.clone(), &visit);
        // A stored start that is diverted, as to a login, must not take the scope along.
        let stays = !plan.is_fresh && self.is_stored_and_diverted(start);
        let landing = start.page().map(|page| if stays { &named } else { &page.url }.clone());
        let feeds = start.page().map(|page| page.feeds.to_vec()).unwrap_or_default();
        if landing.is_some() || plan.own_pages().next().is_some() {
            let links = links.iter().map(String::as_str).chain(plan.own_pages().map(Url::as_str));
            let centre = landing.as_ref().unwrap_or(&named);
            visitor.scope.get_or_init(|| Scope::around(centre, links, plan.extent, &plan.globs));
        }
        if let Some((url, scope)) = landing.clone().zip(visitor.scope.get()) {
            self.coverage.has_start_moved =
                plan.roots.is_none() && UrlKey::of(&url) != UrlKey::of(&named);
            self.frontier.mark_seen(url.as_str());
            self.emit(Outcome::Started { url: url.clone(), scope: scope.describe() }).await;
            self.emit_all(discovery::delay_note(&visitor, &url).await).await;
        }
        self.frontier.mark_seen(named.as_str());
        plan.more_starts.iter().for_each(|url| self.frontier.start_at(url.clone()));
        let seq = self.reorder.reserve();
        let outlinks = self.report(request, Some(visit)).await;
        self.reorder.set_outlinks(seq, outlinks);
        if plan.sitemaps && plan.depth != Some(0) && (landing.is_some() || plan.roots.is_some()) {
            // Where the start redirects, the sitemaps are only as good as the page that it leads to.
            let page = landing.as_ref().filter(|_| self.coverage.has_start_moved).map(digest);
            let referrer =
                Referrer { cause: RequestCause::Linked, depth: 1, page, ..Referrer::default() };
            let (seq, visitor) = (self.reorder.reserve(), visitor.clone());
            self.tasks.spawn(async move {
                let listing = discovery::list(&visitor, &landing.unwrap_or(named), feeds).await?;
                Ok(Finished::Discovery(seq, listing, referrer))
            });
        }
        Ok(visitor.scope.get().is_some())
    }

    async fn visit_start(&self) -> Result<(CrawlRequest, Visit)> {
        let fetcher = &self.visitor.plan.reader.fetcher;
        let mut request = CrawlRequest { url: fetcher.named(), referrer: Referrer::default() };
        loop {
            let visit = self.visitor.visit(&request).await?;
            if fetcher.named() != request.url {
                // A bare domain has fallen back to http.
                request.url = fetcher.named();
            } else if self.needs_confirming(&request, &visit.0) {
                request.referrer.is_second_try = true;
                self.pause_after(Instant::now()).await;
            } else {
                return Ok((request, visit));
            }
        }
    }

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
        let (plan, scope) = (&visitor.plan, visitor.scope.get().expect("the start settled it"));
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
        let due = unmet.into_iter().filter(|page| self.coverage.should_revisit(page, plan, scope));
        let mut requests = due.collect::<Vec<_>>().into_iter().map(|page| CrawlRequest {
            url: page.capture.url.clone(),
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
        let (plan, scope) = (&visitor.plan, visitor.scope.get().expect("the start settled it"));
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
            } else if let Some(skipped) = self.frontier.add_postponed(&self.duplicates, plan, scope)
            {
                self.emit_all(skipped).await;
            } else {
                break;
            }
        }
        self.tasks.shutdown().await;
        while let Some(CrawlRequest { url, .. }) = self.frontier.pop() {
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
            let Some(request) = self.frontier.pop() else { break };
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
            Some(Finished::Discovery(seq, Listing { links, warnings, notes }, referrer)) => {
                self.emit_all(notes.into_iter().map(Outcome::Note)).await;
                self.emit_all(warnings.into_iter().map(Outcome::Warning)).await;
                self.reorder.set_outlinks(seq, Outlinks { links, referrer, are_doubtful: false });
            }
            None => {}
        }
        Ok(())
    }

    /// Tells the reader how a visit went, and returns the links to follow from it.
    async fn report(&mut self, mut request: CrawlRequest, visit: Option<Visit>) -> Outlinks {
        let mut outlinks = Outlinks::default();
        let Some((observation, links)) = visit else {
            self.emit(Outcome::Skipped { url: request.url.into(), reason: Reason::Duplicate })
                .await;
            return outlinks;
        };
        if self.needs_confirming(&request, &observation) {
            request.referrer.is_second_try = true;
            self.missing.0.push(request);
            self.missing.1 = Instant::now();
            self.pages += 1;
            return outlinks;
        }
        match &observation.answer {
            // A diversion says nothing for its target, which is asked for if a page links to it.
            Answer::Page(page)
                if self.is_stored_and_diverted(&observation)
                    || self.duplicates.add_address(&page.url) =>
            {
                let is_copy;
                (is_copy, outlinks) = self.duplicates.add(page, links, request.referrer);
                self.pages += usize::from(!is_copy);
            }
            Answer::Gone(_) | Answer::Failed(_) => self.pages += 1,
            _ => {}
        }
        if request.referrer.cause == RequestCause::Revisit {
            outlinks.links.clear();
        }
        self.emit(Outcome::Observed(observation.into())).await;
        outlinks
    }

    fn is_stored_and_diverted(&self, observation: &Observation) -> bool {
        observation.is_diverted() && self.visitor.plan.baseline.at(&observation.address).is_some()
    }

    /// What a dry run does in place of a visit.
    async fn list(&mut self, CrawlRequest { url, referrer }: CrawlRequest) {
        if self.visitor.robots_allow(&url).await == Ok(true) {
            self.pages += 1;
            self.emit(Outcome::Found { url, depth: referrer.depth }).await;
        } else {
            self.emit(Outcome::Skipped { url: url.into(), reason: Reason::Robots }).await;
        }
    }

    async fn emit(&mut self, outcome: Outcome) {
        self.coverage.add(&outcome, &self.visitor.plan);
        // Only a dropped `Crawl` refuses it, and that ends the crawl too.
        let _ = self.visitor.outcomes.send(outcome).await;
    }

    async fn emit_all(&mut self, outcomes: impl IntoIterator<Item = Outcome, IntoIter: Send>) {
        for outcome in outcomes {
            self.emit(outcome).await;
        }
    }
}
