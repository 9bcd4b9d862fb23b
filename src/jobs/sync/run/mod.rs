//! Runs: each waits for its turn, has its units done, and commits whole or not at all.

mod collapse;
mod executor;
mod fingerprints;
mod ledger;
mod planning;
mod reach;
mod rewriting;
mod settlement;
mod sightings;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde::Serialize;
use tokio::{
    sync::{Notify, Semaphore},
    time::timeout,
};

pub use self::executor::Relay;
use self::{
    executor::Executor, ledger::Ledger, rewriting::Rewriter, settlement::Settlement,
    sightings::Sightings,
};
use super::{Manifest, SyncOptions};
use crate::{
    base::{Code, Error, Job, Result, blocking},
    convert::Extractor,
    corpus::history::{Entry, History, OpenRun, Run},
    fetch::Access,
    url::{is_private, literal_ip},
};

/// How often a waiting run looks for the end of another process's.
const TURN_POLL: Duration = Duration::from_millis(200);

/// What JavaScript hears while runs go on.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Event<'a> {
    Note {
        text: String,
    },
    Progress {
        pages: usize,
    },
    Rewriting {
        pages: usize,
        total: usize,
    },
    /// Work for the queue. Its reports come back through the `Relay`.
    Unit {
        run_id: &'a str,
        number: usize,
        host: &'a str,
        tier: u8,
        payload: String,
    },
    Ended {
        run: &'a Run,
    },
    Listening {
        url: String,
    },
}

/// Makes runs in one store.
pub struct Tracker {
    pub history: Shared,
    options: Arc<SyncOptions>,
    executor: Executor,
    access: Access,
    slots: Semaphore,
    run_ended: Notify,
}

/// A run that has its id and its place in line.
pub struct Accepted {
    manifest: Arc<Manifest>,
    open: OpenRun,
}

/// One connection for all of a process's runs, used off the threads that do network I/O.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<History>>);

impl Shared {
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&History) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let history = self.0.clone();
        // A panic rolls its transaction back, so the connection stays good.
        blocking(move || work(&history.lock().unwrap_or_else(|poisoned| poisoned.into_inner())))
            .await
    }
}

impl Accepted {
    pub fn run(&self) -> &Run {
        &self.open.entry.run
    }
}

impl Tracker {
    /// At most `slots` runs work at once.
    pub async fn open(
        options: SyncOptions,
        slots: usize,
        relay: Arc<Relay>,
        access: Access,
    ) -> Result<Self> {
        Extractor::new(&options.walk.extract())?;
        options.model.provider_mode()?;
        let executor = Executor::new(&options, relay, access.clone())?;
        let folder = options.store.folder()?.to_owned();
        let history = blocking(move || History::create(&folder)).await?;
        Ok(Self {
            history: Shared(Arc::new(history.into())),
            options: options.into(),
            executor,
            access,
            slots: Semaphore::new(slots),
            run_ended: Notify::new(),
        })
    }

    pub async fn accept(&self, manifest: Manifest) -> Result<Accepted> {
        if !self.access.private {
            refuse_private(&manifest)?;
        }
        let begin = |history: &History| {
            let open = history.begin(&manifest.manifest_id, manifest.revision, &manifest)?;
            Ok(Accepted { manifest: manifest.into(), open })
        };
        self.history.with(begin).await
    }

    /// Gives the run however it ended. If `stop` comes before the commit, it fails with that error.
    pub async fn run(
        &self,
        Accepted { manifest, open }: Accepted,
        job: &Job,
        stop: impl Future<Output = Error>,
    ) -> Result<Run> {
        let settlement = tokio::select! {
            biased;
            error = stop => Err(error),
            settlement = self.prepare(manifest, &open.entry, job) => settlement,
        };
        let end = move |history: &History| {
            let committed =
                settlement.and_then(|settlement| settlement.commit(history, &open.entry));
            Ok(committed.unwrap_or_else(|error| history.fail(&open.entry, error)))
        };
        let run = self.history.with(end).await?;
        self.run_ended.notify_waiters();
        job.emit(&Event::Ended { run: &run }).await;
        Ok(run)
    }

    async fn prepare(
        &self,
        manifest: Arc<Manifest>,
        entry: &Entry,
        job: &Job,
    ) -> Result<Settlement> {
        self.await_turn(entry, job).await?;
        // Taken after the turn, or runs that wait could hold every slot.
        let _slot = self.slots.acquire().await;
        let (options, may_be_private) = (self.options.clone(), self.access.private);
        let plan = move |history: &History| {
            let sightings = Sightings::load(history, manifest)?;
            Ok((planning::units(history, &sightings, &options, may_be_private)?, sightings))
        };
        let (units, sightings) = self.history.with(plan).await?;
        let ledger = Arc::new(Ledger::new(self.history.clone(), entry.seq, &units));
        let mut findings =
            self.executor.perform(&self.options, &entry.run.run_id, units, ledger, job).await?;
        if !self.options.fresh {
            collapse::distrust(&sightings, &mut findings);
        }
        let rewriter = Rewriter::new(&self.options, &self.access, &self.history, entry.seq).await?;
        let (seq, writer) = (entry.seq, rewriter.name());
        let reach =
            move |history: &History| Settlement::reach(history, seq, sightings, findings, writer);
        let mut settlement = self.history.with(reach).await?;
        rewriter.rewrite(&mut settlement, job).await?;
        Ok(settlement)
    }

    async fn await_turn(&self, entry: &Entry, job: &Job) -> Result<()> {
        let mut has_said_so = false;
        loop {
            let (ended, waiting) = (self.run_ended.notified(), entry.clone());
            let ahead = self.history.with(move |history| history.run_ahead_of(&waiting)).await?;
            let Some(ahead) = ahead else { return Ok(()) };
            if !std::mem::replace(&mut has_said_so, true) {
                let text =
                    format!("Waiting for {}, an earlier run of this manifest.", ahead.run_id);
                job.emit(&Event::Note { text }).await;
            }
            let _ = timeout(TURN_POLL, ended).await;
        }
    }
}

/// A name that leads to a private address is refused later, when it is looked up.
fn refuse_private(manifest: &Manifest) -> Result<()> {
    let private = manifest.addresses().find(|(_, url)| literal_ip(url).is_some_and(is_private));
    private.map_or(Ok(()), |(field, url)| {
        let message = format!(
            "Refused manifest: {field}: {url} is a private address. --allow-private admits those."
        );
        Err(Error::new(Code::PrivateAddress, message))
    })
}
