//! A coordinator's end of the queue.

use std::sync::{Arc, Mutex, Weak};

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};
use url::Url;

use super::protocol::{Payload, Report, WORKERS_OWN, decode, pack};
use crate::{
    base::{Code, Error, Job, Result, blocking},
    corpus::StoreJournal,
    crawl::{Answer, CrawlOptions, Journal, Observation, Outcome, RequestCause},
    jobs::sync::{event::SyncEvent, options::SyncOptions, unit::Unit},
    url::digest,
};

/// The way back from a queue to the runs that wait for it. What comes after a run's end is dropped.
#[derive(Default)]
pub struct Relay(Mutex<HashMap<String, Weak<QueuedRun>>>);

struct QueuedRun {
    journal: Arc<StoreJournal>,
    outcomes: mpsc::Sender<Vec<Outcome>>,
    state: Mutex<QueueState>,
    has_ended: Notify,
}

#[derive(Default)]
struct QueueState {
    /// The units that have yet to end, each with its sources' starts, which fail if it does.
    open: HashMap<usize, Vec<(usize, Url)>>,
    /// For each unit and attempt, the number of the report that is due.
    due: HashMap<(usize, u32), u32>,
    /// The first attempt to get a page at a source's address stands.
    read: HashSet<(usize, u128)>,
    given_up: Vec<Outcome>,
    fault: Option<Error>,
}

impl Relay {
    /// Hands out the units, and waits until each has ended or been given up.
    pub(in crate::jobs::sync) async fn run(
        &self,
        (run_id, options, may_be_private): (&str, &SyncOptions, bool),
        units: Vec<Unit>,
        journal: Arc<StoreJournal>,
        outcomes: mpsc::Sender<Vec<Outcome>>,
        job: &Job,
    ) -> Result<()> {
        let starts = |unit: &Unit| {
            unit.crawls
                .iter()
                .flat_map(|it| it.starts.iter().map(|url| (it.source, url.clone())))
                .collect()
        };
        let state = QueueState {
            open: units.iter().map(starts).enumerate().collect(),
            ..QueueState::default()
        };
        let run = Arc::new(QueuedRun {
            journal,
            outcomes,
            state: state.into(),
            has_ended: Notify::new(),
        });
        self.0.lock().unwrap().retain(|_, run| run.strong_count() > 0);
        self.0.lock().unwrap().insert(run_id.into(), Arc::downgrade(&run));
        let (Value::Object(mut options), usual) =
            (json!(options.crawl), json!(CrawlOptions::default()))
        else {
            unreachable!("options are structs")
        };
        options
            .retain(|name, value| *value != usual[name] && !WORKERS_OWN.contains(&name.as_str()));
        for (number, unit) in units.into_iter().enumerate() {
            let (host, tier, journal, options) =
                (unit.host.clone(), unit.tier, run.journal.clone(), options.clone());
            let payload = blocking(move || {
                let (pages, carried) = Default::default();
                pack(
                    Payload { number, unit, options, may_be_private, pages, journal: carried },
                    &journal,
                )
            });
            job.emit(&SyncEvent::Unit {
                run_id,
                number,
                host: &host,
                tier,
                payload: payload.await?,
            })
            .await;
        }
        run.has_ended.notified().await;
        let QueueState { given_up, fault, .. } = std::mem::take(&mut *run.state.lock().unwrap());
        let _ = run.outcomes.send(given_up).await;
        fault.map_or(Ok(()), Err)
    }

    /// Returns whether the report's unit needs nothing more.
    pub async fn deliver(&self, run_id: &str, report: &str) -> Result<bool> {
        let Some(run) = self.find(run_id) else { return Ok(true) };
        let Report { unit, attempt, number, mut observations, notes, is_last } = decode(report)?;
        {
            let QueueState { open, due, read, .. } = &mut *run.state.lock().unwrap();
            let Some(starts) = open.get(&unit) else { return Ok(true) };
            // Once Redis has lost a report, the attempt cannot be whole.
            let due = due.entry((unit, attempt)).or_default();
            if *due != number {
                return Ok(false);
            }
            *due += 1;
            let sources: HashSet<_> = starts.iter().map(|(source, _)| *source).collect();
            observations.retain(|(it, _)| {
                let key = (it.source, digest(&it.address));
                sources.contains(&it.source)
                    && if it.page().is_some() { read.insert(key) } else { !read.contains(&key) }
            });
        }
        let mut outcomes: Vec<_> = notes.into_iter().map(Outcome::Note).collect();
        for (observation, content) in observations {
            let observation = Observation { content, ..observation };
            if !run.journal.is_replay(&observation)
                && let Err(error) = run.journal.record(&observation).await
            {
                run.fail(error);
                return Ok(true);
            }
            outcomes.push(Outcome::Observed(observation.into()));
        }
        let _ = run.outcomes.send(outcomes).await;
        run.change(|state| _ = is_last && state.open.remove(&unit).is_some());
        Ok(is_last)
    }

    /// No more reports of the unit will come. If it has not ended, its starts count as errors.
    pub fn give_up(&self, run_id: &str, unit: usize, message: String) {
        let Some(run) = self.find(run_id) else { return };
        let failed = |(source, address)| {
            let answer = Answer::Failed(Error::new(Code::Queue, message.clone()));
            Outcome::Observed(
                Observation::unsent(source, address, RequestCause::Named, answer).into(),
            )
        };
        run.change(|state| {
            state.given_up.extend(state.open.remove(&unit).into_iter().flatten().map(failed))
        });
    }

    pub fn abort(&self, run_id: &str, message: String) {
        self.find(run_id).inspect(|run| run.fail(Error::new(Code::Queue, message)));
    }

    fn find(&self, run_id: &str) -> Option<Arc<QueuedRun>> {
        self.0.lock().unwrap().get(run_id)?.upgrade()
    }
}

impl QueuedRun {
    /// Fails the run, unless every unit has ended.
    fn fail(&self, error: Error) {
        self.change(|state| {
            if !std::mem::take(&mut state.open).is_empty() {
                state.fault = Some(error);
            }
        });
    }

    fn change(&self, change: impl FnOnce(&mut QueueState)) {
        let mut state = self.state.lock().unwrap();
        change(&mut state);
        if state.open.is_empty() {
            self.has_ended.notify_one();
        }
    }
}
