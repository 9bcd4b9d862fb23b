//! Has a run's units crawled, here or beyond a queue, and brings the stored pages up to date.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    event::SyncEvent,
    options::SyncOptions,
    queue::Relay,
    results::RunResults,
    sources::Sources,
    unit::{Unit, plan_units},
    worker::{Past, Worker},
};
use crate::{
    base::{Job, Result, blocking},
    corpus::{Durability, PageStore, StoreJournal, Update},
    crawl::{Baseline, Outcome},
    fetch::Access,
    url::digest,
};

/// How long a tier runs alone before the next one starts beside it.
const HEAD_START: Duration = Duration::from_secs(1);
/// A run that is killed loses at most this much work.
const FLUSH_GAP: Duration = Duration::from_millis(50);
const FLUSHES_A_REPORT: usize = 5;
const MAX_UNREAD_BATCHES: usize = 16;

pub struct Executor {
    pub options: SyncOptions,
    pub access: Access,
    pub relay: Option<Arc<Relay>>,
}

impl Executor {
    pub async fn update(
        &self,
        run_id: &str,
        sources: &Arc<Sources>,
        store: &Arc<PageStore>,
        job: &Job,
    ) -> Result<RunResults> {
        let is_fresh = self.options.fresh;
        let (own_sources, own_store) = (sources.clone(), store.clone());
        let (journal, units) = blocking(move || {
            let baseline = Arc::new(Baseline::new(
                own_store.pages(|page, name| own_sources.owner(page, name))?,
            ));
            let units = plan_units(&own_sources, &baseline, is_fresh);
            Ok((
                Arc::new(StoreJournal::open(own_store, baseline, Durability::Batched, is_fresh)?),
                units,
            ))
        })
        .await?;
        let baseline = journal.baseline.clone();
        let update = Update::new(Some(store.clone()), baseline.clone(), sources.names(), is_fresh);
        let (sender, mut outcomes) = mpsc::channel(MAX_UNREAD_BATCHES);
        let crawling = async {
            match &self.relay {
                Some(relay) => {
                    relay
                        .run(
                            (run_id, &self.options, self.access.private),
                            units,
                            journal,
                            sender,
                            job,
                        )
                        .await
                }
                None => {
                    self.work_here(units, Past { baseline: baseline.clone(), journal }, sender)
                        .await
                }
            }
        };
        let (mut results, seen) = (RunResults::default(), AtomicUsize::new(0));
        let reconciling = async {
            let mut batches = Vec::new();
            while outcomes.recv_many(&mut batches, MAX_UNREAD_BATCHES).await > 0 {
                let batch: Vec<_> = batches.drain(..).flatten().collect();
                seen.fetch_add(batch.len(), Relaxed);
                update.observe(batch).await?.into_iter().for_each(|it| results.add(it, sources));
            }
            Ok(())
        };
        tokio::select! {
            ended = async { tokio::try_join!(crawling, reconciling) } => ended.map(drop)?,
            Err(error) = keep_flushing(store, &seen, job) => return Err(error),
        }
        update.finish().await?.into_iter().for_each(|it| results.add(it, sources));
        // A page has left the manifest if no source reaches it.
        let orphans = baseline
            .pages
            .iter()
            .filter(|page| page.source.is_none())
            .map(|page| &page.capture.url);
        orphans
            .filter(|url| !results.confirmed.contains(&digest(url)))
            .for_each(|url| store.remove(url));
        let store = store.clone();
        blocking(move || store.flush().map(|()| results)).await
    }

    async fn work_here(
        &self,
        units: Vec<Unit>,
        past: Past,
        outcomes: mpsc::Sender<Vec<Outcome>>,
    ) -> Result<()> {
        let SyncOptions { crawl, credentials, host_concurrency, store, .. } = &self.options;
        // A new one for each run, so that robots.txt is read again.
        let mut worker = Worker::new(crawl.clone(), credentials, self.access.clone())?;
        worker.store = Some(store.folder()?.into());
        let worker = Arc::new(worker);
        let (mut tasks, mut tier) = (JoinSet::new(), 0);
        for unit in units {
            if std::mem::replace(&mut tier, unit.tier) < unit.tier {
                timeout(HEAD_START, wait_until_at_most(&mut tasks, 0)).await.unwrap_or(Ok(()))?;
            }
            wait_until_at_most(&mut tasks, usize::from(host_concurrency.get()) - 1).await?;
            let (worker, past, outcomes) = (worker.clone(), past.clone(), outcomes.clone());
            tasks.spawn(async move { worker.work(unit, past, outcomes).await });
        }
        wait_until_at_most(&mut tasks, 0).await
    }
}

async fn wait_until_at_most(tasks: &mut JoinSet<Result<()>>, limit: usize) -> Result<()> {
    while tasks.len() > limit {
        tasks.join_next().await.transpose()?.transpose()?;
    }
    Ok(())
}

/// Also tells how many addresses have been `seen`.
async fn keep_flushing(
    store: &Arc<PageStore>,
    seen: &AtomicUsize,
    job: &Job,
) -> Result<Infallible> {
    loop {
        for _ in 0..FLUSHES_A_REPORT {
            sleep(FLUSH_GAP).await;
            let store = store.clone();
            blocking(move || store.flush()).await?;
        }
        job.emit(&SyncEvent::Progress { pages: seen.load(Relaxed) }).await;
    }
}
