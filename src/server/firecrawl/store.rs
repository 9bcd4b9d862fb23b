//! The results of crawls and batches, which wait on disk until they expire.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    base::{
        Code, Error, Result, blocking,
        database::{self, from_json},
        to_json,
    },
    output::feed::{LEASES, Lease, is_held},
};

const FILE: &str = "scrapes.sqlite";
const MIGRATIONS: &[&str] = &["
    CREATE TABLE jobs (
      id         TEXT PRIMARY KEY,
      kind       TEXT NOT NULL,    -- JSON, as is the status
      url        TEXT NOT NULL,    -- where it starts
      status     TEXT NOT NULL,
      error      TEXT,
      total      INTEGER NOT NULL, -- how many pages it was given, if it is a batch
      completed  INTEGER NOT NULL,
      expires_at INTEGER           -- Unix time, once it has ended
    );
    CREATE INDEX jobs_by_expiry ON jobs (expires_at);
    CREATE TABLE documents (
      job      TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
      number   INTEGER NOT NULL,
      document TEXT NOT NULL,
      PRIMARY KEY (job, number)
    );
    CREATE TABLE failures (
      job     TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
      failure TEXT NOT NULL
    );
    CREATE INDEX failures_by_job ON failures (job)"];

/// A page of results ends once it is this large.
const MAX_PAGE_BYTES: usize = 10 << 20;
const MAX_LISTED_FAILURES: u32 = 10_000;
pub const STOPPED: &str = "The server stopped before the job ended. Its pages so far are kept.";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    Crawl,
    BatchScrape,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum JobStatus {
    Scraping,
    Completed,
    Failed,
    Cancelled,
}

pub struct StoredJob {
    pub status: JobStatus,
    pub error: Option<String>,
    pub total: u32,
    pub completed: u32,
    pub expires_at: Timestamp,
}

/// A page that gave no document.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct PageError {
    pub id: String,
    #[schemars(with = "String")]
    pub timestamp: Timestamp,
    pub url: String,
    pub code: Code,
    pub error: String,
}

/// Any number of servers may share one.
pub struct JobStore {
    database: Connection,
    leases: PathBuf,
    keep_seconds: i64,
    max_bytes: u64,
}

/// The store, used off the threads that do network I/O.
#[derive(Clone)]
pub struct SharedStore(Arc<Mutex<JobStore>>);

impl SharedStore {
    /// `folder` is a sync store's. This waits for the disk.
    pub fn open(folder: &Path, keep_seconds: i64, max_bytes: u64) -> Result<Self> {
        let database = database::open(&folder.join(FILE), MIGRATIONS)?;
        // An expired page may have been read with a client's credentials.
        database.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        let store = JobStore { database, leases: folder.join(LEASES), keep_seconds, max_bytes };
        Ok(Self(Arc::new(store.into())))
    }

    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut JobStore) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.0.clone();
        blocking(move || work(&mut store.lock().unwrap_or_else(|poisoned| poisoned.into_inner())))
            .await
    }
}

impl JobStore {
    /// `None` if the store is full. The job counts as running for as long as its lease is held.
    pub fn begin(&self, id: &str, kind: JobKind, url: &str, total: u32) -> Result<Option<Lease>> {
        self.sweep()?;
        if self.is_full()? {
            return Ok(None);
        }
        let lease = Lease::take(self.leases.join(id))?;
        let job = (id, to_json(&kind), url, to_json(&JobStatus::Scraping), total);
        self.database.execute("INSERT INTO jobs VALUES (?, ?, ?, ?, NULL, ?, 0, NULL)", job)?;
        Ok(Some(lease))
    }

    /// Gives the number of the job's documents. Fails once the job has ended, or the store is full.
    pub fn add(&mut self, id: &str, documents: &[String], failures: &[PageError]) -> Result<u32> {
        const COUNT: &str = "
            UPDATE jobs SET completed = completed + ? WHERE id = ? AND expires_at IS NULL
            RETURNING completed";
        if self.is_full()? {
            let message = format!(
                "The stored results have reached {} bytes. A higher --max-result-bytes admits more.",
                self.max_bytes
            );
            return Err(Error::new(Code::TooLarge, message));
        }
        let write = self.database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let added = documents.len() as u32;
        let count = write.query_row(COUNT, (added, id), |row| row.get(0)).optional()?;
        let count: u32 =
            count.ok_or_else(|| Error::new(Code::Aborted, "The job was cancelled."))?;
        for (number, document) in (count - added..).zip(documents) {
            let mut insert = write.prepare_cached("INSERT INTO documents VALUES (?, ?, ?)")?;
            insert.execute((id, number, document))?;
        }
        for failure in failures {
            let mut insert = write.prepare_cached("INSERT INTO failures VALUES (?, ?)")?;
            insert.execute((id, to_json(failure)))?;
        }
        write.commit()?;
        Ok(count)
    }

    /// Returns whether the job was still running. The first end stands.
    pub fn end(&self, id: &str, status: JobStatus, error: Option<&str>) -> Result<bool> {
        const END: &str = "
            UPDATE jobs SET status = ?, error = ?, expires_at = unixepoch() + ?
            WHERE id = ? AND expires_at IS NULL";
        Ok(self.database.execute(END, (to_json(&status), error, self.keep_seconds, id))? > 0)
    }

    pub fn job(&self, id: &str) -> Result<StoredJob> {
        const FIND: &str = "
            SELECT status, error, total, completed, coalesce(expires_at, unixepoch() + ?) AS expiry
            FROM jobs WHERE id = ? AND expiry >= unixepoch()";
        self.fail_killed_jobs()?;
        let job = self.database.prepare_cached(FIND)?.query_row((self.keep_seconds, id), |row| {
            Ok(StoredJob {
                status: from_json(row, 0)?,
                error: row.get(1)?,
                total: row.get(2)?,
                completed: row.get(3)?,
                expires_at: Timestamp::from_second(row.get(4)?).unwrap_or(Timestamp::MAX),
            })
        });
        let unknown =
            || Error::new(Code::NotFound, "There is no such job, or its results have expired.");
        job.optional()?.ok_or_else(unknown)
    }

    /// Up to `limit` from number `skip` on, and fewer if they are large.
    pub fn documents(&self, id: &str, skip: u32, limit: u32) -> Result<Vec<Box<RawValue>>> {
        const SOME: &str =
            "SELECT document FROM documents WHERE job = ? AND number >= ? ORDER BY number LIMIT ?";
        let mut some = self.database.prepare_cached(SOME)?;
        let mut rows = some.query((id, skip, limit))?;
        let (mut documents, mut bytes) = (Vec::new(), 0);
        while bytes < MAX_PAGE_BYTES
            && let Some(row) = rows.next()?
        {
            let document: Box<RawValue> = from_json(row, 0)?;
            bytes += document.get().len();
            documents.push(document);
        }
        Ok(documents)
    }

    pub fn failures(&self, id: &str) -> Result<Vec<PageError>> {
        const ALL: &str = "SELECT failure FROM failures WHERE job = ? ORDER BY rowid LIMIT ?";
        let mut all = self.database.prepare_cached(ALL)?;
        let failures = all.query_map((id, MAX_LISTED_FAILURES), |row| from_json(row, 0))?;
        Ok(failures.collect::<Result<_, _>>()?)
    }

    /// The id, kind and start of each job that has not ended.
    pub fn running(&self) -> Result<Vec<(String, JobKind, String)>> {
        const RUNNING: &str = "SELECT id, kind, url FROM jobs WHERE expires_at IS NULL";
        let mut running = self.database.prepare_cached(RUNNING)?;
        let jobs =
            running.query_map((), |row| Ok((row.get(0)?, from_json(row, 1)?, row.get(2)?)))?;
        Ok(jobs.collect::<Result<_, _>>()?)
    }

    /// Removes what has expired.
    pub fn sweep(&self) -> Result<()> {
        self.fail_killed_jobs()?;
        self.database.execute("DELETE FROM jobs WHERE expires_at < unixepoch()", ())?;
        Ok(())
    }

    fn fail_killed_jobs(&self) -> Result<()> {
        for (id, ..) in self.running()? {
            let lease = self.leases.join(&id);
            if !is_held(&lease)? {
                self.end(&id, JobStatus::Failed, Some(STOPPED))?;
                // A file that stays is unlocked, which says the same.
                let _ = std::fs::remove_file(lease);
            }
        }
        Ok(())
    }

    fn is_full(&self) -> Result<bool> {
        const USED: &str = "
            SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        let used: i64 = self.database.prepare_cached(USED)?.query_row((), |row| row.get(0))?;
        Ok(used as u64 >= self.max_bytes)
    }
}
