//! The loop: start visits, report them in order, queue what they lead to.

use std::sync::{Arc, OnceLock};

use tokio::{sync::mpsc, task::JoinSet, time::timeout_at};

use super::{
    Area, Footprint, Outcome, Plan, Reason, Roots,
    discovery::{self, Listing},
    frontier::{CrawlRequest, Frontier, Origin, Outlinks},
    reorder::{ReorderBuffer, Seq},
    report::Reporter,
    scope::Scope,
    visit::{Read, VisitError, Visitor},
};
use crate::base::Result;

type Answer = (CrawlRequest, Result<Read, VisitError>);

enum Finished {
    Visit(Seq, Box<Answer>),
    Discovery(Seq, Listing),
}

struct Engine {
    visitor: Arc<Visitor>,
    frontier: Frontier,
    reorder: ReorderBuffer<Box<Answer>>,
    reporter: Reporter,
    tasks: JoinSet<Result<Finished>>,
}

pub async fn run(plan: Plan, outcomes: mpsc::Sender<Outcome>) -> Result<()> {
    let mut engine = Engine {
        reporter: Reporter::new(&plan, outcomes.clone()),
        visitor: Arc::new(Visitor { plan, scope: OnceLock::new(), outcomes }),
        frontier: Frontier::default(),
        reorder: ReorderBuffer::new(),
        tasks: JoinSet::new(),
    };
    if engine.begin().await? {
        engine.drain().await?;
        engine.recheck().await?;
    }
    Ok(())
}

impl Engine {
    /// Visits the start, which settles the scope. Returns whether there is more to do.
    async fn begin(&mut self) -> Result<bool> {
        let visitor = self.visitor.clone();
        let plan = &visitor.plan;
        if let Area::Beneath(roots) = &plan.area {
            let starts = Roots::new(plan.more_starts.iter().chain([&plan.reader.fetcher.named()]));
            visitor.scope.get_or_init(|| Scope::beneath(roots.clone(), starts, plan.globs.clone()));
        }
        let (url, answer) = loop {
            let url = plan.reader.fetcher.named();
            let answer = visitor.visit(&url).await?;
            // It differs once a bare domain has fallen back to http.
            if plan.reader.fetcher.named() == url {
                break (url, answer);
            }
        };
        self.frontier.mark_seen(url.as_str());
        let request = CrawlRequest { url: url.clone(), origin: Origin::default() };
        let start = answer.as_ref().ok().map(|read| *read.footprint.clone());
        if let (Area::Around(extent), Some(Footprint { url, links, .. })) = (&plan.area, &start) {
            visitor.scope.get_or_init(|| Scope::around(url, links, *extent, plan.globs.clone()));
        }
        let Some(scope) = visitor.scope.get() else {
            self.reporter.visit(request, answer).await;
            return Ok(false);
        };
        let (landing, feeds) = start.map_or((url, Vec::new()), |start| (start.url, start.feeds));
        self.reporter
            .emit(Outcome::Started { url: landing.clone(), scope: scope.describe() })
            .await;
        self.reporter.emit_all(discovery::delay_note(&visitor, &landing).await).await;
        self.frontier.mark_seen(landing.as_str());
        plan.more_starts.iter().for_each(|url| self.frontier.start_at(url.clone()));
        let seq = self.reorder.reserve();
        let outlinks = self.reporter.visit(request, answer).await;
        self.reorder.set_outlinks(seq, outlinks);
        if plan.sitemaps && plan.depth != Some(0) {
            let (seq, visitor) = (self.reorder.reserve(), visitor.clone());
            let listing = async move { discovery::list(&visitor, &landing, feeds).await };
            self.tasks.spawn(async move { Ok(Finished::Discovery(seq, listing.await?)) });
        }
        Ok(true)
    }

    /// Works until the frontier is empty or the page limit is met.
    async fn drain(&mut self) -> Result<()> {
        let visitor = self.visitor.clone();
        let (plan, scope) = (&visitor.plan, visitor.scope.get().expect("the start settled it"));
        loop {
            while let Some((seq, answer)) = self.reorder.pop() {
                let mut outlinks = self.reporter.visit(answer.0, answer.1).await;
                outlinks.links.retain(|link| !self.frontier.has_seen(link));
                self.reorder.set_outlinks(seq, outlinks);
            }
            while let Some(outlinks) = self.reorder.pop_outlinks() {
                let skipped = self.frontier.add(outlinks, plan, scope);
                self.reporter.emit_all(skipped).await;
            }
            self.start_visits().await;
            if self.is_at_limit() && self.reorder.unreported() == 0 && !self.frontier.is_empty() {
                break;
            }
            if !self.tasks.is_empty() {
                self.await_task().await?;
            } else if let Some(skipped) =
                self.frontier.add_postponed(&self.reporter.duplicates, plan, scope)
            {
                self.reporter.emit_all(skipped).await;
            } else {
                break;
            }
        }
        self.tasks.abort_all();
        while let Some(CrawlRequest { url, .. }) = self.frontier.pop() {
            self.reporter.emit(Outcome::Skipped { url: url.into(), reason: Reason::Limit }).await;
        }
        Ok(())
    }

    /// Asks for the pages saved earlier that this crawl did not come across, and tells which are gone.
    async fn recheck(&mut self) -> Result<()> {
        let saved = self.visitor.with_memory(|memory| memory.saved_before()).await?;
        let saved = saved.unwrap_or_default();
        if !self.reporter.is_partial {
            let is_unmet = |link: &&String| !self.reporter.duplicates.has_address(link);
            let links = saved.iter().filter(is_unmet).cloned().collect();
            let origin = Origin { is_recheck: true, ..Origin::default() };
            let seq = self.reorder.reserve();
            self.reorder.set_outlinks(seq, Outlinks { links, origin, are_doubtful: false });
            self.reporter.pages = 0;
            self.drain().await?;
        }
        self.reporter.losses(&saved).await;
        Ok(())
    }

    /// Each open request holds a place, so the limit is exact.
    fn is_at_limit(&self) -> bool {
        let taken = self.reporter.pages + self.reorder.unreported();
        self.visitor.plan.max_pages.is_some_and(|most| taken >= most as usize)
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
            let is_known = self.reporter.duplicates.has_address(request.url.as_str());
            self.tasks.spawn(async move {
                let answer = match is_known {
                    true => Err(VisitError::Skipped(Reason::Duplicate)),
                    false => visitor.visit(&request.url).await?,
                };
                Ok(Finished::Visit(seq, Box::new((request, answer))))
            });
        }
    }

    async fn await_task(&mut self) -> Result<()> {
        let finished = match self.reorder.deadline() {
            Some(deadline) => timeout_at(deadline, self.tasks.join_next()).await.unwrap_or(None),
            None => self.tasks.join_next().await,
        };
        match finished.transpose()?.transpose()? {
            Some(Finished::Visit(seq, answer)) => {
                let content = answer.1.as_ref().ok().and_then(|read| read.content.as_ref());
                let bytes = content.map_or(0, |content| content.page.markdown.len());
                self.reorder.finish(seq, answer, bytes);
            }
            Some(Finished::Discovery(seq, Listing { links, warnings, notes })) => {
                self.reporter.emit_all(notes.into_iter().map(Outcome::Note)).await;
                self.reporter.emit_all(warnings.into_iter().map(Outcome::Warning)).await;
                let origin = Origin { depth: 1, ..Origin::default() };
                self.reorder.set_outlinks(seq, Outlinks { links, origin, are_doubtful: false });
            }
            None => {}
        }
        Ok(())
    }

    /// What a dry run does in place of a visit.
    async fn list(&mut self, CrawlRequest { url, origin }: CrawlRequest) {
        if self.visitor.robots_allow(&url).await == Ok(true) {
            self.reporter.emit(Outcome::Found { url, depth: origin.depth }).await;
        } else {
            self.reporter.emit(Outcome::Skipped { url: url.into(), reason: Reason::Robots }).await;
        }
    }
}
