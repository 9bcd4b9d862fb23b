//! The history of change tracking: runs, and every version of every record.
//!
//! A version holds from one run until another, so a snapshot costs only what changed, and the
//! change feed is the difference of two snapshots: no second account is kept that could disagree.

mod lease;
mod prune;
mod run;
mod runs;
mod sightings;
mod versions;

use std::{
    fs,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, Transaction, TransactionBehavior};
use sha2::{Digest, Sha256};

pub use self::{
    prune::Pruned,
    run::{Counters, Failure, Problem, Run, Status},
    runs::{Entry, OpenRun},
    sightings::Sighting,
    versions::{Cause, Changes, Pair, Version},
};
use crate::base::{Code, Error, Result, database};

pub const DEFAULT_FOLDER: &str = ".cyte";
pub const FILE: &str = "history.sqlite";
const LEASES: &str = "leases";
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// One connection to a store. Any number of processes may have one.
pub struct History {
    folder: PathBuf,
    database: Connection,
}

impl History {
    pub fn exists(folder: &Path) -> bool {
        folder.join(FILE).is_file()
    }

    /// Opens the store, making it if need be.
    pub fn create(folder: &Path) -> Result<Self> {
        let unwritable = |cause| Error::io("write to", folder, &cause);
        // A folder that was there already may hold files that belong in git.
        let is_ours = !folder.exists();
        fs::create_dir_all(folder.join(LEASES)).map_err(unwritable)?;
        if is_ours {
            fs::write(folder.join(".gitignore"), "*\n").map_err(unwritable)?;
        }
        Self::connect(folder)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        if !Self::exists(folder) {
            let message = format!(
                "{} holds no history. Run cyte sync first, or name the folder with --store.",
                folder.display()
            );
            return Err(Error::new(Code::NotFound, message));
        }
        Self::connect(folder)
    }

    fn connect(folder: &Path) -> Result<Self> {
        let database = database::open(&folder.join(FILE), MIGRATIONS)?;
        let history = Self { folder: folder.into(), database };
        history.fail_killed_runs()?;
        Ok(history)
    }

    /// From now on it reads the store as it is at this moment, whatever is committed or pruned.
    pub fn freeze(self) -> Result<Self> {
        self.database.execute_batch("BEGIN")?;
        Ok(self)
    }

    /// Commits all that `work` writes, or none of it.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction =
            Transaction::new_unchecked(&self.database, TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Stores a text unless it is there, and returns its hash. It is safe from pruning while the
    /// run `seq` is open.
    pub fn keep_text(&self, seq: i64, body: &str) -> Result<String> {
        const KEEP: &str = "INSERT INTO texts VALUES (?1, ?2, ?3)
                            ON CONFLICT DO UPDATE SET held_by = ?2 WHERE held_by < ?2";
        let hash = hex::encode(Sha256::digest(body));
        self.database.prepare_cached(KEEP)?.execute((&hash, seq, body))?;
        Ok(hash)
    }

    pub fn text(&self, hash: &str) -> Result<String> {
        let mut find = self.database.prepare_cached("SELECT body FROM texts WHERE hash = ?")?;
        Ok(find.query_row([hash], |row| row.get(0))?)
    }
}
