//! The one crawl loop. It takes a `Plan` and yields `Outcome`s, and does not know who reads them.

mod discovery;
mod duplicates;
mod engine;
mod frontier;
mod journal;
mod memory;
mod options;
mod outcome;
mod plan;
mod reorder;
mod report;
mod roots;
mod scope;
mod sitemap;
mod summary;
mod visit;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub use self::{
    journal::Journal,
    memory::{Footprint, Memory, Recollection, Visit},
    options::CrawlOptions,
    outcome::{Outcome, Reason, Visited},
    plan::Plan,
    roots::Roots,
    scope::Area,
    summary::Summary,
};
use crate::base::Result;

/// How far the crawl may run ahead of its reader.
const UNREAD_OUTCOMES: usize = 16;

/// A crawl under way. Dropping it stops the crawl.
pub struct Crawl {
    outcomes: mpsc::Receiver<Outcome>,
    engine: Option<AbortOnDropHandle<Result<()>>>,
    tally: summary::Tally,
}

impl Crawl {
    pub fn start(plan: Plan) -> Self {
        let (sender, outcomes) = mpsc::channel(UNREAD_OUTCOMES);
        let tally = summary::Tally::new(&plan);
        let engine = AbortOnDropHandle::new(tokio::spawn(engine::run(plan, sender)));
        Self { outcomes, engine: Some(engine), tally }
    }

    /// The next outcome, or `None` at the end. A failed page is an outcome; an error ends the job.
    pub async fn next(&mut self) -> Result<Option<Outcome>> {
        let outcome = self.outcomes.recv().await;
        match (&outcome, &mut self.engine) {
            (Some(outcome), _) => self.tally.count(outcome),
            (None, Some(engine)) => {
                let ending = engine.await;
                self.engine = None;
                ending??;
            }
            (None, None) => {}
        }
        Ok(outcome)
    }

    /// Stops the crawl, and waits until it has let go of its plan, so that its folder can be used again.
    pub async fn stop(mut self) {
        self.engine = None;
        while self.outcomes.recv().await.is_some() {}
    }

    /// What the outcomes so far add up to.
    pub fn summary(&self) -> Summary {
        self.tally.summary(self.engine.is_none())
    }
}
