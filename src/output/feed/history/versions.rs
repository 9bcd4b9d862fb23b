//! The versions of records: committing a run's, and comparing two snapshots.

use foldhash::HashMap;
use rusqlite::Row;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{History, NumberedRun, Run, Status};
use crate::base::{Code, Error, Result, database::from_json, to_json};

/// A record as it stood for a while. `hash`, `content` and `anchors` name texts.
#[derive(Debug, Clone)]
pub struct Version {
    pub url: String,
    pub record_id: String,
    pub source_id: String,
    pub title: String,
    pub section_path: String,
    pub lang: Option<String>,
    /// The local extraction.
    pub hash: String,
    /// What is exported.
    pub content: String,
    pub anchors: Option<String>,
    /// A digest of the extractor's version and options.
    pub shaping: String,
    /// The model, if one wrote the content.
    pub writer: Option<String>,
    pub cause: Cause,
    /// Its `fields`, as JSON.
    pub data: Option<Box<str>>,
}

/// What changed, when a record is updated.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "UpdateCause")]
pub enum Cause {
    /// The page's content.
    Site,
    /// cyte's extractor or its options. The page may have changed too.
    Extractor,
    /// Only the model that writes the record.
    Model,
    /// Only the source that the page belongs to.
    Manifest,
}

/// One record in an earlier snapshot and in a later one. It is in at least one of them.
pub struct Pair {
    pub before: Option<Version>,
    pub after: Option<Version>,
}

/// All that a run writes.
#[derive(Default)]
pub struct Changes<'a> {
    /// New records, and those that replace a version.
    pub versions: Vec<&'a Version>,
    /// Canonical addresses.
    pub deleted: &'a [String],
    /// The records that stay although the run did not confirm them.
    pub unconfirmed: Vec<&'a str>,
    /// The records that came out the same under another shaping or writer, which is noted.
    pub remade: Vec<&'a Version>,
}

impl Pair {
    pub fn latest(&self) -> &Version {
        self.after.as_ref().or(self.before.as_ref()).expect("it is in one snapshot")
    }
}

impl Version {
    /// Whether a reader of exports could not tell the two apart.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.hash, &self.content, &self.data) == (&other.hash, &other.content, &other.data)
            && self.has_labels_of(other)
    }

    /// Compares what each of a record's chunks repeats.
    pub fn has_labels_of(&self, other: &Self) -> bool {
        (&self.source_id, &self.title, &self.section_path)
            == (&other.source_id, &other.title, &other.section_path)
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            url: row.get(2)?,
            record_id: row.get(3)?,
            source_id: row.get(4)?,
            title: row.get(5)?,
            section_path: row.get(6)?,
            hash: row.get(7)?,
            content: row.get(8)?,
            anchors: row.get(9)?,
            shaping: row.get(10)?,
            writer: row.get(11)?,
            cause: from_json(row, 12)?,
            data: row.get(13)?,
            lang: row.get(14)?,
        })
    }
}

impl History {
    /// Visits each record of either snapshot, in the order of their addresses.
    pub fn compare(
        &self,
        manifest_id: &str,
        (before, after): (i64, i64),
        mut visit: impl FnMut(Pair) -> Result<()>,
    ) -> Result<()> {
        const BOTH: &str = "
            SELECT since <= ?2 AND coalesce(until > ?2, true) AS was,
                   since <= ?3 AND coalesce(until > ?3, true) AS stands,
                   url, record_id, source_id, title, section_path,
                   hash, content, anchors, shaping, writer, cause, data, lang
            FROM versions WHERE manifest_id = ?1 AND (was OR stands) ORDER BY url, since";
        let mut both = self.database.prepare(BOTH)?;
        let mut rows = both.query((manifest_id, before, after))?;
        // An ended version, until the next row shows whether another replaced it.
        let mut ended: Option<Version> = None;
        while let Some(row) = rows.next()? {
            let version = Version::read(row)?;
            if let Some(deleted) = ended.take_if(|ended| ended.url != version.url) {
                visit(Pair { before: Some(deleted), after: None })?;
            }
            match (row.get(0)?, row.get(1)?) {
                (_, false) => ended = Some(version),
                (true, _) => visit(Pair { before: Some(version.clone()), after: Some(version) })?,
                (false, _) => visit(Pair { before: ended.take(), after: Some(version) })?,
            }
        }
        ended.map_or(Ok(()), |deleted| visit(Pair { before: Some(deleted), after: None }))
    }

    /// For the snapshot at `seq`: when a record, given by its address, was last confirmed.
    pub fn as_of(&self, manifest_id: &str, seq: i64) -> Result<impl Fn(&str) -> String + use<>> {
        let (seq, time) = self
            .last_commit(manifest_id, seq)?
            .map_or_else(Default::default, |commit| (commit.seq, commit.run.started_at));
        let mut find = self.database.prepare("SELECT url, as_of FROM unconfirmed WHERE run = ?")?;
        let rows = find.query_map([seq], |row| row.try_into())?;
        let older: HashMap<String, String> = rows.collect::<Result<_, _>>()?;
        Ok(move |url: &str| older.get(url).unwrap_or(&time).clone())
    }

    /// Ends the run and makes its snapshot, both or neither.
    pub fn commit(&self, NumberedRun { seq, run }: NumberedRun, changes: &Changes) -> Result<Run> {
        const END: &str =
            "UPDATE runs SET state = 'committed', run = ? WHERE seq = ? AND state = 'running'";
        let is_clean = run.counters.errors == 0;
        let run = run.ended(if is_clean { Status::Completed } else { Status::CompletedWithErrors });
        // A power cut must not undo a commit that an index has already been fed.
        self.database.pragma_update(None, "synchronous", "FULL")?;
        let committed = self.write(|| {
            self.apply(&run.manifest_id, seq, changes)?;
            if self.database.execute(END, (to_json(&run), seq))? == 0 {
                let message = "The run lost its lease in the store's folder. Sync again.";
                return Err(Error::new(Code::Locked, message));
            }
            Ok(run)
        });
        self.database.pragma_update(None, "synchronous", "NORMAL")?;
        committed
    }

    fn apply(&self, id: &str, seq: i64, changes: &Changes) -> Result<()> {
        const CURRENT: &str = "WHERE manifest_id = ? AND url = ? AND until IS NULL";
        let note = format!("UPDATE versions SET shaping = ?, writer = ? {CURRENT}");
        for Version { shaping, writer, url, .. } in &changes.remade {
            self.database.prepare_cached(&note)?.execute((shaping, writer, id, url))?;
        }
        let mut end = self.database.prepare(&format!("UPDATE versions SET until = ? {CURRENT}"))?;
        for url in changes.deleted.iter().chain(changes.versions.iter().map(|new| &new.url)) {
            end.execute((seq, id, url))?;
        }
        changes.versions.iter().try_for_each(|version| self.add(id, seq, version))?;
        let as_of = self.as_of(id, seq)?;
        let mut keep = self.database.prepare("INSERT INTO unconfirmed VALUES (?, ?, ?)")?;
        for url in &changes.unconfirmed {
            keep.execute((seq, url, as_of(url)))?;
        }
        Ok(())
    }

    fn add(&self, manifest_id: &str, seq: i64, version: &Version) -> Result<()> {
        const ADD: &str =
            "INSERT INTO versions VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.database.prepare_cached(ADD)?.execute((
            manifest_id,
            &version.url,
            seq,
            &version.record_id,
            &version.source_id,
            &version.title,
            &version.section_path,
            &version.hash,
            &version.content,
            &version.anchors,
            &version.shaping,
            &version.writer,
            to_json(&version.cause),
            &version.data,
            &version.lang,
        ))?;
        Ok(())
    }
}
