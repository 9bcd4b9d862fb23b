//! A run's records: the stored pages, set against the last snapshot.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    history::{Cause, Changes, Counters, History, NumberedRun, Run, RunFailure, Version},
    naming::{canonical, record_id, section_path},
};
use crate::{
    base::{Result, to_json},
    corpus::{PageRow, PageStore},
    markdown::headings,
    url::{digest, route},
};

const MAX_FAILURES: usize = 100;

const REASONS: [(Cause, &str); 3] = [
    (
        Cause::Extractor,
        "with cyte's extractor or its options, which differ from the last run's. \
         That is no sign that the site changed",
    ),
    (Cause::Model, "only in who wrote them: the pages are the same"),
    (Cause::Manifest, "only in their source_id: the pages are the same"),
];

/// The manifest's source that a page belongs to.
pub struct RecordSource<'a> {
    pub id: &'a str,
    pub seed: Option<&'a Url>,
    /// The lower wins where two pages have one canonical address.
    pub rank: usize,
    /// Not so for JSON, where every character is data.
    pub is_prose: bool,
}

/// Who writes this run's records.
#[derive(Clone)]
pub struct Writing {
    /// `None` for the local extractor.
    pub model: Option<String>,
    /// Whether unchanged records that another wrote are written again.
    pub is_thorough: bool,
}

/// A run that is ready to commit, once any model has written its drafts.
pub struct Snapshot {
    pub drafts: Vec<Draft>,
    pub notes: Vec<String>,
    /// How many unchanged records keep the words of another writer.
    pub spared: usize,
    /// Canonical addresses.
    pub deleted: Vec<String>,
    writing: Writing,
}

/// A page's record, at first as the local extractor writes it.
pub struct Draft {
    pub version: Version,
    /// The title and section path that this model gave the page, if its heading is still the same.
    /// Every chunk repeats them, so new wording would have the whole page embedded again.
    pub labels: Option<Box<(String, String)>>,
    is_prose: bool,
    rank: usize,
    state: DraftState,
}

enum DraftState {
    New,
    Updated,
    /// The record stays, and only its source changes.
    Reassigned,
    Unchanged,
    /// It came out the same under other settings, which are noted.
    Remade,
    /// The page is unchanged, and this run's writer may replace this record of another's.
    Rewritable(Box<Version>),
    /// The run did not confirm the page, so any record stays as it is.
    Unconfirmed {
        has_record: bool,
    },
}

impl Draft {
    /// Whether a model may write it.
    pub fn is_open(&self) -> bool {
        self.is_prose
            && matches!(
                self.state,
                DraftState::New | DraftState::Updated | DraftState::Rewritable(_)
            )
    }

    fn of(
        page: PageRow,
        manifest_id: &str,
        source: Option<RecordSource>,
        is_confirmed: bool,
    ) -> Option<Self> {
        let url = Url::parse(&page.url).ok()?;
        let seed = source.as_ref().and_then(|source| source.seed).unwrap_or(&url);
        let (url, section_path) = (canonical(&url), section_path(&route::within(&url, seed)));
        let last_section = || section_path.rsplit('/').next().unwrap_or_default().to_owned();
        let RecordSource { id, rank, is_prose, .. } = source.unwrap_or(RecordSource {
            id: "",
            rank: usize::MAX,
            is_prose: false,
            seed: None,
        });
        let version = Version {
            record_id: record_id(manifest_id, &url),
            url,
            source_id: id.into(),
            title: Some(page.details.title)
                .filter(|title| !title.is_empty())
                .unwrap_or_else(last_section),
            section_path,
            lang: page.details.lang,
            content: page.markdown.clone(),
            hash: page.markdown,
            anchors: Some(page.anchors),
            shaping: page.settings.conversion(),
            writer: None,
            cause: Cause::Site,
            data: page.details.structured.and_then(|it| it.data).map(|data| to_json(&data).into()),
        };
        let state = if is_confirmed {
            DraftState::New
        } else {
            DraftState::Unconfirmed { has_record: false }
        };
        Some(Self { version, labels: None, is_prose, rank, state })
    }
}

impl Snapshot {
    /// `confirmed` are digests of the pages that the run accepted. `source_of` gets a source's name
    /// in the store.
    pub fn new<'a>(
        history: &History,
        NumberedRun { seq, run }: &NumberedRun,
        store: &PageStore,
        confirmed: &HashSet<u128>,
        source_of: impl Fn(&str) -> Option<RecordSource<'a>>,
        writing: Writing,
    ) -> Result<Self> {
        // Growing would hold two copies of a large run's drafts for a moment.
        let mut drafts = Vec::<Draft>::with_capacity(store.page_count()?);
        let (mut places, mut notes) = (HashMap::default(), Vec::new());
        store.each_page(|page| {
            let (source, is_confirmed) =
                (source_of(&page.source), confirmed.contains(&digest(&page.url)));
            let Some(draft) = Draft::of(page, &run.manifest_id, source, is_confirmed) else {
                return;
            };
            let place = *places.entry(digest(&draft.version.url)).or_insert(drafts.len());
            let Some(rival) = drafts.get_mut(place) else { return drafts.push(draft) };
            if rival.version.hash != draft.version.hash {
                notes.push(format!(
                    "Two pages have the canonical address {}, so only one has a record.",
                    draft.version.url
                ));
            }
            if draft.rank < rival.rank {
                *rival = draft;
            }
        })?;
        let mut snapshot = Self { drafts, notes, spared: 0, deleted: Vec::new(), writing };
        history.compare(&run.manifest_id, (0, *seq), |pair| {
            let Some(record) = pair.after else { return Ok(()) };
            match places.get(&digest(&record.url)) {
                Some(&place) => return snapshot.compare(history, place, record),
                None => snapshot.deleted.push(record.url),
            }
            Ok(())
        })?;
        Ok(snapshot)
    }

    fn compare(&mut self, history: &History, place: usize, record: Version) -> Result<()> {
        let (Draft { version, labels, is_prose, state, .. }, model) =
            (&mut self.drafts[place], &self.writing.model);
        if let DraftState::Unconfirmed { has_record } = state {
            *has_record = true;
            return Ok(());
        }
        let is_reshaped = record.shaping != version.shaping;
        if record.hash != version.hash || record.data != version.data {
            let heading = |hash| {
                history.text(hash).map(|text| headings(&text).into_iter().next().map(|it| it.text))
            };
            if model.is_some()
                && record.writer == *model
                && heading(&record.hash)? == heading(&version.hash)?
            {
                *labels = Some((record.title, record.section_path).into());
            }
            version.cause = if is_reshaped { Cause::Extractor } else { Cause::Site };
            *state = DraftState::Updated;
            return Ok(());
        }
        let is_reassigned = record.source_id != version.source_id;
        let has_other_writer = *is_prose && record.writer != *model && !is_reassigned;
        let (source_id, shaping) = (version.source_id.clone(), version.shaping.clone());
        let record = Version { source_id, shaping, ..record };
        if has_other_writer && self.writing.is_thorough {
            (version.cause, *state) = (Cause::Model, DraftState::Rewritable(record.into()));
            return Ok(());
        }
        self.spared += usize::from(has_other_writer);
        (*version, *state) = match is_reassigned {
            true => (Version { cause: Cause::Manifest, ..record }, DraftState::Reassigned),
            false => (record, if is_reshaped { DraftState::Remade } else { DraftState::Unchanged }),
        };
        Ok(())
    }

    /// `failures` are in order, each page once.
    pub fn commit(
        mut self,
        history: &History,
        entry: &NumberedRun,
        mut failures: Vec<RunFailure>,
    ) -> Result<Run> {
        let mut changes = Changes { deleted: &self.deleted, ..Changes::default() };
        let mut counters = Counters::default();
        for Draft { version, state, .. } in &self.drafts {
            let (counter, list, version) = match state {
                DraftState::New => (&mut counters.new, Some(&mut changes.versions), version),
                DraftState::Updated | DraftState::Reassigned => {
                    (&mut counters.updated, Some(&mut changes.versions), version)
                }
                DraftState::Unchanged => (&mut counters.unchanged, None, version),
                // An unchanged page's record gives way only to other words from this run's writer.
                DraftState::Rewritable(record) if version.writer != self.writing.model => {
                    (&mut counters.unchanged, Some(&mut changes.remade), &**record)
                }
                DraftState::Rewritable(record) if !version.is_like(record) => {
                    (&mut counters.updated, Some(&mut changes.versions), version)
                }
                DraftState::Remade | DraftState::Rewritable(_) => {
                    (&mut counters.unchanged, Some(&mut changes.remade), version)
                }
                DraftState::Unconfirmed { has_record } => {
                    changes.unconfirmed.extend(has_record.then_some(&*version.url));
                    continue;
                }
            };
            *counter += 1;
            list.into_iter().for_each(|list| list.push(version));
        }
        counters.fetched = counters.new + counters.updated + counters.unchanged;
        (counters.deleted, counters.errors) = (self.deleted.len() as u32, failures.len() as u32);
        failures.truncate(MAX_FAILURES);
        let mut reprocessed = 0;
        for (cause, why) in REASONS {
            let count = changes.versions.iter().filter(|version| version.cause == cause).count();
            reprocessed += count as u32;
            self.notes.extend(
                (count > 0).then(|| format!("{count} of the updated records changed {why}.")),
            );
        }
        let run = Run { counters, reprocessed, failures, notes: self.notes, ..entry.run.clone() };
        history.commit(NumberedRun { seq: entry.seq, run }, &changes)
    }
}
