//! The history of change tracking: runs, and every version of every record.
//!
//! A version holds from one run until another, so a snapshot costs only what changed, and the
//! change feed is the difference of two snapshots: no second account is kept that could disagree.

mod lease;
mod prune;
mod run;
mod runs;
mod versions;

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior};

pub use self::{
    lease::{Lease, is_held},
    prune::Pruned,
    run::{Counters, Problem, Run, RunFailure, Status},
    runs::{NumberedRun, OpenRun},
    versions::{Cause, Changes, Pair, Version},
};
use crate::{
    base::{Code, Error, Result, database},
    corpus::{PageStore, read_text},
    output::saved::SavedPage,
};

const FILE: &str = "history.sqlite";
pub const LEASES: &str = "leases";
const MIGRATIONS: &[&str] = &[
    include_str!("history-1.sql"),
    concat!(include_str!("../../../corpus/schema.sql"), include_str!("history-2.sql")),
    concat!(include_str!("../../../corpus/schema-3.sql"), include_str!("history-3.sql")),
];

/// One connection to a store. Any number of processes may have one.
pub struct History {
    folder: PathBuf,
    database: Connection,
    /// When the file last changed, if it is read without the locks that keep a snapshot whole.
    unlocked_at: Option<SystemTime>,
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
        Self::connect(folder, true, database::open)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        Self::connect(folder, false, database::open)
    }

    /// As `open`, but the store may be one that cannot be written.
    pub fn read(folder: &Path) -> Result<Self> {
        Self::connect(folder, false, database::open_to_read)
    }

    fn connect(
        folder: &Path,
        is_new: bool,
        open: fn(&Path, &[&str]) -> Result<Connection>,
    ) -> Result<Self> {
        if !Self::exists(folder) && !is_new {
            let message = format!(
                "{} holds no history. Run cyte sync first, or name the folder with --store.",
                folder.display()
            );
            return Err(Error::new(Code::NotFound, message));
        }
        let [file, log] = Self::files(folder);
        let (modified, database) = (modified(&file), open(&file, MIGRATIONS)?);
        let is_read_only = database::is_read_only(&database)?;
        if is_read_only {
            // A killed run is then marked as failed in this copy, which hides the real table.
            database.execute_batch("CREATE TEMP TABLE runs AS SELECT * FROM main.runs")?;
        }
        let unlocked_at = modified.filter(|_| is_read_only && !log.exists());
        let history = Self { folder: folder.into(), database, unlocked_at };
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

    /// The database and its log.
    pub fn files(folder: &Path) -> [PathBuf; 2] {
        [folder.join(FILE), folder.join(format!("{FILE}-wal"))]
    }

    /// Fails if another user's run has written to a store that this one can only read.
    pub fn check_undisturbed(&self) -> Result<()> {
        match self.unlocked_at.is_none_or(|then| Some(then) == modified(&self.folder.join(FILE))) {
            true => Ok(()),
            false => Err(Error::new(
                Code::Locked,
                "The store changed while it was being read. Try again.",
            )),
        }
    }

    /// A manifest's pages, on connections of their own.
    pub fn page_store(&self, manifest_id: &str) -> Result<PageStore> {
        PageStore::open(
            || database::open(&self.folder.join(FILE), MIGRATIONS),
            manifest_id,
            manifest_id,
        )
    }

    pub fn text(&self, hash: &str) -> Result<String> {
        read_text(&self.database, hash)
    }

    /// The id of each current record, with something that changes whenever it does.
    pub fn current_records(&self) -> Result<Vec<(String, String)>> {
        let mut all = self.database.prepare("SELECT key, version FROM current_pages")?;
        Ok(all.query_map((), |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub fn current_record(&self, id: &str) -> Result<Option<SavedPage>> {
        const FIND: &str =
            "SELECT url, title, markdown, anchors, lang FROM current_pages WHERE key = ?";
        let read = |row: &Row| {
            let (url, title, markdown) = (row.get(0)?, row.get(1)?, row.get(2)?);
            Ok(SavedPage {
                url,
                title,
                description: None,
                lang: row.get(4)?,
                markdown,
                anchors: database::from_json(row, 3)?,
            })
        };
        Ok(self.database.prepare_cached(FIND)?.query_row([id], read).optional()?)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}
