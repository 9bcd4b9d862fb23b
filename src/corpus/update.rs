//! One run against the store: outcomes go in, and decisions come out, committed.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use url::Url;

use super::{
    decision::Decision,
    journal::{Durability, StoreJournal},
    reconcile::{Reconciler, Texts},
    store::{PageStore, lost},
    summary::{Summary, Tally},
};
use crate::{
    base::{Result, blocking},
    convert::Extractor,
    crawl::{Baseline, Content, Crawl, CrawlOptions, Observation, Outcome, Plan, StoredPage},
};

/// Decisions are handed over a few at a time, since a job loads each one's text.
const MAX_BATCH: usize = 32;

#[derive(Clone)]
pub struct Update {
    reconciler: Arc<Mutex<Reconciler>>,
    /// A crawl that saves nothing has none, and then an empty baseline.
    store: Option<Arc<PageStore>>,
    baseline: Arc<Baseline>,
    /// The names under which the sources' pages are stored.
    sources: Arc<[Arc<str>]>,
}

impl Update {
    pub fn new(
        store: Option<Arc<PageStore>>,
        baseline: Arc<Baseline>,
        sources: impl Iterator<Item = String>,
        is_fresh: bool,
    ) -> Self {
        let reconciler = Arc::new(Reconciler::new(baseline.clone(), is_fresh).into());
        Self { reconciler, store, baseline, sources: sources.map(Arc::from).collect() }
    }

    pub async fn observe(&self, outcomes: Vec<Outcome>) -> Result<Vec<Decision>> {
        self.decide(|reconciler, texts| {
            let mut decisions = Vec::with_capacity(outcomes.len());
            for outcome in outcomes {
                decisions.push(match outcome {
                    Outcome::Observed(observation) => {
                        decisions.extend(reconciler.observe(observation, texts)?);
                        continue;
                    }
                    Outcome::Started { url, scope } => Decision::Started { url, scope },
                    Outcome::Skipped { url, reason } => {
                        Decision::Skip { url, reason, refused: None }
                    }
                    Outcome::Found { url, depth } => Decision::Found { url, depth },
                    Outcome::Note(note) | Outcome::Warning(note) => Decision::Note(note),
                });
            }
            Ok(decisions)
        })
        .await
    }

    pub async fn finish(&self) -> Result<Vec<Decision>> {
        self.decide(Reconciler::finish).await
    }

    async fn decide(
        &self,
        step: impl FnOnce(&mut Reconciler, &dyn Texts) -> Result<Vec<Decision>> + Send + 'static,
    ) -> Result<Vec<Decision>> {
        let update = self.clone();
        let work = move || {
            let decisions = step(&mut update.reconciler.lock().unwrap(), &update)?;
            decisions.iter().for_each(|decision| update.commit(decision));
            Ok(decisions)
        };
        if self.store.is_some() { blocking(work).await } else { work() }
    }

    fn commit(&self, decision: &Decision) {
        match (decision, &self.store) {
            (Decision::Accept { observation, keeps_text }, Some(store)) => {
                let source = self.sources[observation.source].clone();
                let stored = observation.page().and_then(|page| self.baseline.at(&page.url));
                match stored.filter(|_| observation.is_reused) {
                    Some(index) => store.confirm(observation, source, &self.baseline.pages[index]),
                    None => store.accept(observation, source, *keeps_text),
                }
            }
            (Decision::Remove { url, .. }, Some(store)) => store.remove(url),
            _ => {}
        }
    }

    /// A text may still be among the queued writes.
    fn read(
        &self,
        url: &Url,
        find: impl Fn(&PageStore) -> Result<Option<Content>>,
    ) -> Result<Arc<Content>> {
        let store = self.store.as_ref().expect("only stored pages are compared");
        let found = match find(store)? {
            None => store.flush().and_then(|()| find(store))?,
            found => found,
        };
        found.map(Arc::new).ok_or_else(|| lost(url))
    }
}

impl Texts for Update {
    fn stored(&self, url: &Url) -> Result<Arc<Content>> {
        self.read(url, |store| store.content(url.as_str()))
    }

    fn staged(&self, observation: &Observation) -> Result<Arc<Content>> {
        self.read(&observation.address, |store| store.staged_content(observation))
    }
}

/// The crawl of one site, for `crawl` and `okf`.
pub struct SiteUpdate {
    crawl: Crawl,
    update: Update,
    tally: Tally,
    ready: VecDeque<Decision>,
    has_ended: bool,
}

/// Where a site's pages are kept.
pub struct SiteStore {
    pub store: Arc<PageStore>,
    /// The name under which they are stored.
    pub source: String,
    pub pages: Vec<StoredPage>,
}

impl SiteUpdate {
    /// With a store, this waits for the disk.
    pub fn start(mut plan: Plan, options: &CrawlOptions, site: Option<SiteStore>) -> Result<Self> {
        let (mut store, mut source) = (None, None);
        if let Some(site) = site {
            plan.revisits = (0..site.pages.len()).collect();
            plan.baseline = Baseline::new(site.pages).into();
            plan.reader.convert = Arc::new(Extractor::new(&options.read.extract)?.with_anchors());
            let (baseline, durability) = (plan.baseline.clone(), Durability::EachPage);
            let journal =
                StoreJournal::open(site.store.clone(), baseline, durability, plan.is_fresh)?;
            plan.journal = Some(Arc::new(journal));
            (store, source) = (Some(site.store), Some(site.source));
        }
        let update = Update::new(store, plan.baseline.clone(), source.into_iter(), plan.is_fresh);
        let (tally, ready) = (Tally::new(&plan), VecDeque::new());
        Ok(Self { crawl: Crawl::start(plan), update, tally, ready, has_ended: false })
    }

    /// The next few decisions, or `None` at the end.
    pub async fn next(&mut self) -> Result<Option<Vec<Decision>>> {
        while self.ready.is_empty() && !self.has_ended {
            let outcomes = self.crawl.next().await?;
            let is_last = outcomes.is_none();
            self.ready.extend(match outcomes {
                Some(outcomes) => self.update.observe(outcomes).await?,
                None => self.update.finish().await?,
            });
            self.has_ended = is_last;
        }
        let batch: Vec<_> = self.ready.drain(..self.ready.len().min(MAX_BATCH)).collect();
        batch.iter().for_each(|decision| self.tally.count(decision));
        Ok(Some(batch).filter(|batch| !batch.is_empty()))
    }

    /// Stops the crawl if it is still going, and says what its decisions add up to.
    pub async fn end(mut self) -> Summary {
        self.crawl.stop().await;
        self.tally.summary(self.has_ended && self.ready.is_empty())
    }
}
