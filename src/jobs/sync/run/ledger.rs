//! Recording reports, whatever their order and however often a unit runs.
//!
//! A unit's findings are those of its first attempt to arrive whole. Attempts are never mixed: only
//! within one does a page's absence mean anything. Texts go to the store at once, where nothing
//! refers to them until the run commits.

use std::{collections::BTreeMap, sync::Mutex};

use foldhash::{HashMap, HashSet};
use tokio::sync::Notify;
use url::Url;

use super::Shared;
use crate::{
    base::{Error, Result, to_json},
    corpus::history::{History, Sighting},
    jobs::sync::{
        naming::canonical,
        unit::{Ending, Finding, Reading, Report, Text, Unit, Verdict},
    },
};

pub struct Ledger {
    history: Shared,
    seq: i64,
    state: Mutex<State>,
    closed: Notify,
}

struct State {
    /// By their numbers, the units that have yet to end.
    open: HashMap<usize, OpenUnit>,
    findings: Findings,
    fault: Option<Error>,
}

struct OpenUnit {
    /// Each source's starts, which are what fails if the unit does.
    starts: Vec<(usize, Url)>,
    attempts: HashMap<u32, Attempt>,
}

#[derive(Default)]
struct Attempt {
    reports: BTreeMap<u32, Vec<Noted>>,
    /// With the number of its report, which is the last.
    ending: Option<(u32, Ending)>,
}

/// What all units found.
#[derive(Default)]
pub struct Findings {
    pub noted: Vec<Noted>,
    pub incomplete: HashSet<usize>,
    pub notes: Vec<String>,
    pub sitemaps: Vec<(usize, String, bool)>,
}

/// A finding whose texts are in the store.
pub struct Noted {
    pub source: usize,
    pub address: Url,
    pub verdict: Verdict<Box<Staged>>,
}

pub struct Staged {
    url: String,
    shaping: String,
    links: Option<String>,
    footprint: String,
    /// The title, and the hashes of the Markdown and the anchors, unless they are as they were.
    text: Option<[String; 3]>,
}

impl Ledger {
    pub fn new(history: Shared, seq: i64, units: &[Unit]) -> Self {
        let open = |unit: &Unit| {
            let starts = unit
                .walks
                .iter()
                .flat_map(|walk| walk.starts.iter().map(|start| (walk.source, start.clone())));
            (unit.number, OpenUnit { starts: starts.collect(), attempts: HashMap::default() })
        };
        let (open, findings) = (units.iter().map(open).collect(), Findings::default());
        let state = State { open, findings, fault: None }.into();
        Self { history, seq, state, closed: Notify::new() }
    }

    /// Returns whether the unit needs no more reports.
    pub async fn record(&self, Report { unit, attempt, number, findings, ending }: Report) -> bool {
        if !self.state.lock().unwrap().open.contains_key(&unit) {
            return true;
        }
        let seq = self.seq;
        let stage = move |history: &History| {
            let stage = |finding| Noted::stage(history, seq, finding);
            history.write(|| findings.into_iter().map(stage).collect())
        };
        let noted = match self.history.with(stage).await {
            Ok(noted) => noted,
            Err(error) => {
                self.abort(error);
                return true;
            }
        };
        self.change(|State { open, findings, .. }| {
            let Some(OpenUnit { attempts, .. }) = open.get_mut(&unit) else { return true };
            let attempt = attempts.entry(attempt).or_default();
            attempt.reports.insert(number, noted);
            attempt.ending = attempt.ending.take().or(ending.map(|ending| (number, ending)));
            let is_whole = |(last, _): &mut (u32, _)| attempt.reports.len() > *last as usize;
            let Some((_, ending)) = attempt.ending.take_if(is_whole) else { return false };
            findings.noted.extend(std::mem::take(&mut attempt.reports).into_values().flatten());
            findings.incomplete.extend(ending.incomplete);
            findings.notes.extend(ending.notes);
            findings.sitemaps.extend(ending.sitemaps);
            open.remove(&unit);
            true
        })
    }

    /// Counts the unit's starts as errors, unless it has ended.
    pub fn give_up(&self, unit: usize, error: &Error) {
        self.change(|State { open, findings, .. }| {
            for (source, address) in open.remove(&unit).into_iter().flat_map(|unit| unit.starts) {
                findings.incomplete.insert(source);
                findings.noted.push(Noted {
                    source,
                    address,
                    verdict: Verdict::Failed(error.clone()),
                });
            }
        });
    }

    /// Fails the run, unless every unit has ended.
    pub fn abort(&self, error: Error) {
        self.change(|state| {
            if !std::mem::take(&mut state.open).is_empty() {
                state.fault = Some(error);
            }
        });
    }

    /// How many addresses have been reported so far.
    pub fn progress(&self) -> usize {
        let state = self.state.lock().unwrap();
        let size = |attempt: &Attempt| attempt.reports.values().map(Vec::len).sum::<usize>();
        let open = state.open.values().filter_map(|unit| unit.attempts.values().map(size).max());
        state.findings.noted.len() + open.sum::<usize>()
    }

    /// Waits until every unit has ended.
    pub async fn close(&self) -> Result<Findings> {
        self.closed.notified().await;
        let mut state = self.state.lock().unwrap();
        state.fault.take().map_or_else(|| Ok(std::mem::take(&mut state.findings)), Err)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock().unwrap();
        let result = change(&mut state);
        if state.open.is_empty() {
            self.closed.notify_one();
        }
        result
    }
}

impl Noted {
    fn stage(
        history: &History,
        seq: i64,
        Finding { source, address, verdict }: Finding,
    ) -> Result<Self> {
        let verdict = match verdict {
            Verdict::Read(reading) => Verdict::Read(Staged::new(history, seq, *reading)?.into()),
            Verdict::Same => Verdict::Same,
            Verdict::Gone(error) => Verdict::Gone(error),
            Verdict::Failed(error) => Verdict::Failed(error),
        };
        Ok(Self { source, address, verdict })
    }
}

impl Staged {
    fn new(history: &History, seq: i64, reading: Reading) -> Result<Self> {
        let Reading { shaping, mut footprint, was_followed, text } = reading;
        let keep = |body: &str| history.keep_text(seq, body);
        let links = std::mem::take(&mut footprint.links);
        let keep_all = |Text { title, markdown, anchors }| -> Result<_> {
            Ok([title, keep(&markdown)?, keep(&to_json(&anchors))?])
        };
        Ok(Self {
            url: canonical(&footprint.url),
            shaping,
            links: was_followed.then(|| keep(&links.join("\n"))).transpose()?,
            footprint: to_json(&footprint),
            text: text.map(keep_all).transpose()?,
        })
    }

    /// The hash of its text, if the site has changed that since `earlier`.
    pub fn replacement_of(&self, earlier: &Sighting) -> Option<&str> {
        let [_, hash, _] = self.text.as_ref()?;
        (self.shaping == earlier.shaping && *hash != earlier.hash).then_some(hash)
    }

    /// `None` if it leans on an earlier sighting that is not there.
    pub fn sighting(
        self,
        source_id: String,
        address: String,
        earlier: Option<&Sighting>,
    ) -> Option<Sighting> {
        let Self { url, shaping, links, footprint, text } = self;
        let earlier =
            || earlier.map(|old| [&old.title, &old.hash, &old.anchors].map(String::clone));
        let [title, hash, anchors] = text.or_else(earlier)?;
        Some(Sighting { source_id, address, url, shaping, title, hash, anchors, links, footprint })
    }
}
