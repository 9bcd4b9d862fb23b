//! The one crawl loop. It takes a `Plan` and yields `Outcome`s. It writes nothing, and does not
//! know who reads them.

mod baseline;
mod calendar;
mod copies;
mod coverage;
mod discovery;
mod duplicates;
mod editions;
mod engine;
mod frontier;
mod hints;
mod logout;
mod observation;
mod omissions;
mod options;
mod outcome;
mod plan;
mod reorder;
mod request;
mod roots;
mod scope;
mod selection;
mod settings;
mod signed_links;
mod sitemap;
mod url_filter;
mod visit;

use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

pub use self::{
    baseline::{Baseline, Journal, StoredPage},
    observation::{
        Answer, Capture, Content, Details, NoticeSigns, Observation, Reason, RequestCause,
    },
    options::{CrawlOptions, Extent},
    outcome::Outcome,
    plan::Plan,
    roots::Roots,
    scope::is_beneath,
    settings::Settings,
    sitemap::{Sitemap, SitemapCache},
    url_filter::UrlFilter,
};
use crate::base::Result;

/// How far the crawl may run ahead of its reader.
const MAX_UNREAD: usize = 16;

/// A crawl under way. Dropping it stops the crawl.
pub struct Crawl {
    outcomes: mpsc::Receiver<Outcome>,
    engine: Option<AbortOnDropHandle<Result<()>>>,
}

impl Crawl {
    pub fn start(plan: Plan) -> Self {
        let (sender, outcomes) = mpsc::channel(MAX_UNREAD);
        let engine = AbortOnDropHandle::new(tokio::spawn(engine::run(plan, sender)));
        Self { outcomes, engine: Some(engine) }
    }

    /// The outcomes that are ready, or `None` at the end. A failed page is an outcome; an error
    /// ends the job.
    pub async fn next(&mut self) -> Result<Option<Vec<Outcome>>> {
        let mut outcomes = Vec::new();
        if self.outcomes.recv_many(&mut outcomes, MAX_UNREAD).await > 0 {
            return Ok(Some(outcomes));
        }
        if let Some(engine) = self.engine.take() {
            engine.await??;
        }
        Ok(None)
    }

    /// Stops the crawl, and waits until it has let go of its journal.
    pub async fn stop(&mut self) {
        self.engine = None;
        while self.outcomes.recv().await.is_some() {}
    }
}
