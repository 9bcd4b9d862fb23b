//! Who does a run's units: tasks of this process, or a queue's workers by way of JavaScript.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use foldhash::HashMap;
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    Event,
    ledger::{Findings, Ledger},
};
use crate::{
    base::{Code, Error, Job, Result, options::invalid},
    fetch::Access,
    jobs::sync::{
        SyncOptions,
        unit::{self, Unit},
        work::Worker,
    },
};

/// How long a tier has to itself before the next one starts beside it.
const HEAD_START: Duration = Duration::from_secs(1);
const PROGRESS_GAP: Duration = Duration::from_millis(250);

pub enum Executor {
    Local(Access),
    Queue(Arc<Relay>),
}

impl Executor {
    /// Fails now on options that would fail every run.
    pub fn new(options: &SyncOptions, relay: Arc<Relay>, access: Access) -> Result<Self> {
        if options.queue.is_some() && options.requests.fetch.has_credentials() {
            let problem = "headers and cookies never go into a queue; give them to cyte worker";
            return Err(invalid("queue", problem));
        }
        Worker::new(&options.requests, options.walk.delay, access.clone())?;
        Ok(if options.queue.is_some() { Self::Queue(relay) } else { Self::Local(access) })
    }

    pub async fn perform(
        &self,
        options: &SyncOptions,
        run_id: &str,
        units: Vec<Unit>,
        ledger: Arc<Ledger>,
        job: &Job,
    ) -> Result<Findings> {
        let handing_out = async {
            match self {
                Self::Local(access) => work_here(options, access, units, &ledger).await?,
                Self::Queue(relay) => relay.hand_out(run_id, units, &ledger, job).await,
            }
            Ok(())
        };
        tokio::select! {
            findings = ledger.close() => findings,
            Err(error) = handing_out => Err(error),
            never = show_progress(&ledger, job) => never,
        }
    }
}

async fn work_here(
    options: &SyncOptions,
    access: &Access,
    units: Vec<Unit>,
    ledger: &Arc<Ledger>,
) -> Result<()> {
    // A new one for each run, so that robots.txt is read again.
    let worker = Arc::new(Worker::new(&options.requests, options.walk.delay, access.clone())?);
    let (mut tasks, mut tier) = (JoinSet::new(), 0);
    for unit in units {
        if std::mem::replace(&mut tier, unit.tier) < unit.tier {
            timeout(HEAD_START, reduce(&mut tasks, 0)).await.unwrap_or(Ok(()))?;
        }
        reduce(&mut tasks, usize::from(options.host_concurrency.get()) - 1).await?;
        let (worker, ledger) = (worker.clone(), ledger.clone());
        tasks.spawn(async move {
            let (number, ledger) = (unit.number, &ledger);
            let record = |report| async move { _ = ledger.record(report).await };
            if let Err(error) = worker.work(unit, record).await {
                ledger.give_up(number, &error);
            }
        });
    }
    reduce(&mut tasks, 0).await
}

async fn reduce(tasks: &mut JoinSet<()>, most: usize) -> Result<()> {
    while tasks.len() > most {
        tasks.join_next().await.transpose()?;
    }
    Ok(())
}

async fn show_progress(ledger: &Ledger, job: &Job) -> Result<Findings> {
    loop {
        sleep(PROGRESS_GAP).await;
        job.emit(&Event::Progress { pages: ledger.progress() }).await;
    }
}

/// The way back from a queue to the runs that wait for it. What comes after a run's end is dropped.
#[derive(Default)]
pub struct Relay(Mutex<HashMap<String, Weak<Ledger>>>);

impl Relay {
    async fn hand_out(&self, run_id: &str, units: Vec<Unit>, ledger: &Arc<Ledger>, job: &Job) {
        {
            let mut ledgers = self.0.lock().unwrap();
            ledgers.retain(|_, ledger| ledger.strong_count() > 0);
            ledgers.insert(run_id.into(), Arc::downgrade(ledger));
        }
        for unit in units {
            let (number, host, tier) = (unit.number, &unit.host, unit.tier);
            job.emit(&Event::Unit { run_id, number, host, tier, payload: unit::encode(&unit) })
                .await;
        }
    }

    /// Returns whether the report's unit needs nothing more.
    pub async fn deliver(&self, run_id: &str, report: &str) -> Result<bool> {
        let Some(ledger) = self.ledger(run_id) else { return Ok(true) };
        Ok(ledger.record(unit::decode(report)?).await)
    }

    /// No more reports of the unit will come. If it has not ended, its pages count as errors.
    pub fn give_up(&self, run_id: &str, unit: usize, message: String) {
        if let Some(ledger) = self.ledger(run_id) {
            ledger.give_up(unit, &Error::new(Code::Queue, message));
        }
    }

    pub fn abort(&self, run_id: &str, message: String) {
        if let Some(ledger) = self.ledger(run_id) {
            ledger.abort(Error::new(Code::Queue, message));
        }
    }

    fn ledger(&self, run_id: &str) -> Option<Arc<Ledger>> {
        self.0.lock().unwrap().get(run_id)?.upgrade()
    }
}
