//! Beginning, failing and finding runs.

use std::{fs, path::PathBuf};

use rusqlite::{OptionalExtension, Params};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    History, LEASES, Run,
    lease::{self, Lease},
};
use crate::base::{Code, Error, Result, database::from_json, to_json};

/// A run, and its place among all the store's runs.
#[derive(Clone)]
pub struct NumberedRun {
    pub seq: i64,
    pub run: Run,
}

/// A run under way. If this is dropped before the run ends, the run reads `failed`.
pub struct OpenRun {
    pub entry: NumberedRun,
    _lease: Lease,
}

impl History {
    /// Records the manifest and puts a run of it in line. Refuses an older revision.
    pub fn begin(&self, id: &str, revision: u64, manifest: &impl Serialize) -> Result<OpenRun> {
        let run = Run::begin(id, revision);
        let lease = Lease::take(self.lease_path(&run))?;
        self.write(|| {
            const SEEN: &str = "SELECT revision FROM manifests WHERE manifest_id = ?";
            let seen =
                self.database.query_row(SEEN, [id], |row| row.get::<_, i64>(0)).optional()?;
            if let Some(seen) = seen.filter(|&seen| seen > revision as i64) {
                let message = format!(
                    "Invalid manifest: revision: {revision} is older than {seen}, which the store \
                     has seen for \"{id}\". To go back, give the older sources a higher revision."
                );
                return Err(Error::new(Code::InvalidManifest, message));
            }
            let definition = (id, revision as i64, to_json(manifest));
            self.database.execute("REPLACE INTO manifests VALUES (?, ?, ?)", definition)?;
            let row = (&run.run_id, id, to_json(&run));
            self.database.execute("INSERT INTO runs VALUES (NULL, ?, ?, 'running', ?)", row)?;
            let entry = NumberedRun { seq: self.database.last_insert_rowid(), run };
            Ok(OpenRun { entry, _lease: lease })
        })
    }

    /// A run of the same manifest that came first and has yet to end.
    pub fn run_ahead_of(&self, NumberedRun { seq, run }: &NumberedRun) -> Result<Option<Run>> {
        const AHEAD: &str =
            "WHERE manifest_id = ? AND state = 'running' AND seq < ? ORDER BY seq DESC LIMIT 1";
        while let Some(ahead) = self.select(AHEAD, (&run.manifest_id, seq))?.pop() {
            if self.is_alive(&ahead)? {
                return Ok(Some(ahead.run));
            }
        }
        Ok(None)
    }

    /// If even this cannot be written, the run reads `failed` once its lease has lapsed.
    pub fn fail(&self, entry: &NumberedRun, error: Error) -> Run {
        let run = entry.run.clone().failed(error);
        let _ = self.record_failure(entry.seq, &run);
        run
    }

    fn record_failure(&self, seq: i64, run: &Run) -> Result<()> {
        // The run may have committed since it was read.
        const FAIL: &str =
            "UPDATE runs SET state = 'failed', run = ? WHERE seq = ? AND state = 'running'";
        self.database.execute(FAIL, (to_json(run), seq))?;
        Ok(())
    }

    pub fn fail_killed_runs(&self) -> Result<()> {
        let open = self.select("WHERE state = 'running'", ())?;
        open.iter().try_for_each(|entry| self.is_alive(entry).map(drop))
    }

    /// Fails the run if its process has died.
    fn is_alive(&self, entry: &NumberedRun) -> Result<bool> {
        let path = self.lease_path(&entry.run);
        let is_held = lease::is_held(&path)?;
        if !is_held {
            let message = "The run's process ended before it did. Nothing was changed: sync again.";
            let run = entry.run.clone().failed(Error::new(Code::Aborted, message));
            self.record_failure(entry.seq, &run)?;
            let _ = fs::remove_file(path);
        }
        Ok(is_held)
    }

    fn lease_path(&self, run: &Run) -> PathBuf {
        self.folder.join(LEASES).join(&run.run_id)
    }

    pub fn run(&self, run_id: &str) -> Result<NumberedRun> {
        let run_id = run_id.trim().to_ascii_lowercase();
        self.select("WHERE run_id = ?", [&run_id])?.pop().ok_or_else(|| {
            let message = format!(
                "There is no run {run_id:?}, or it has been pruned. cyte runs lists those there are."
            );
            Error::new(Code::NotFound, message)
        })
    }

    /// The runs of one manifest or of all, newest first.
    pub fn runs(&self, manifest_id: Option<&str>) -> Result<Vec<NumberedRun>> {
        self.select("WHERE ?1 IS NULL OR manifest_id = ?1 ORDER BY seq DESC", [manifest_id])
    }

    /// The newest run whose snapshot is final, since it and all before it have ended.
    pub fn latest_settled(
        &self,
        manifest_id: Option<&str>,
        up_to: i64,
    ) -> Result<Option<NumberedRun>> {
        const LATEST: &str = "WHERE (?1 IS NULL OR manifest_id = ?1) AND seq <= ?2 AND NOT EXISTS (
                                SELECT 1 FROM runs open WHERE open.manifest_id = runs.manifest_id
                                AND open.state = 'running' AND open.seq <= runs.seq)
                              ORDER BY seq DESC LIMIT 1";
        Ok(self.select(LATEST, (manifest_id, up_to))?.pop())
    }

    /// The run that made the snapshot which stood at `seq`.
    pub fn last_commit(&self, manifest_id: &str, seq: i64) -> Result<Option<NumberedRun>> {
        const LAST: &str =
            "WHERE manifest_id = ? AND state = 'committed' AND seq <= ? ORDER BY seq DESC LIMIT 1";
        Ok(self.select(LAST, (manifest_id, seq))?.pop())
    }

    pub(super) fn select(&self, clauses: &str, values: impl Params) -> Result<Vec<NumberedRun>> {
        let mut find =
            self.database.prepare_cached(&format!("SELECT seq, run FROM runs {clauses}"))?;
        let read =
            |row: &rusqlite::Row| Ok(NumberedRun { seq: row.get(0)?, run: from_json(row, 1)? });
        Ok(find.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    /// The newest revision seen of each manifest.
    pub fn manifests<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut all =
            self.database.prepare("SELECT definition FROM manifests ORDER BY manifest_id")?;
        Ok(all.query_map((), |row| from_json(row, 0))?.collect::<Result<_, _>>()?)
    }
}
