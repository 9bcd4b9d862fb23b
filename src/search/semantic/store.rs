//! A folder's vectors, by model and by the content of their chunks. They outlast the index of
//! words, and serve every folder within the root.

use std::{fs::File, path::PathBuf};

use foldhash::HashSet;
use rusqlite::Connection;

use super::matrix::{Matrix, Vector};
use crate::{
    base::Result,
    output::make_cache,
    search::{
        collection::Collection,
        files::{open_existing, open_or_replace, take_lock},
        progress::Progress,
    },
};

/// Raise its number when the schema or the form of a vector changes.
const NAME: &str = "vectors-1";
const SCHEMA: &str = "
    CREATE TABLE choices (within TEXT PRIMARY KEY, choice TEXT NOT NULL);
    CREATE TABLE vectors (model TEXT, content INTEGER, vector BLOB NOT NULL, UNIQUE (model, content))";

pub(super) struct VectorStore<'a> {
    collection: &'a Collection,
    path: PathBuf,
}

/// The one writer of the vectors, for as long as it is held.
pub(super) struct VectorWriter {
    database: Connection,
    is_whole_folder: bool,
    _lock: File,
}

impl<'a> VectorStore<'a> {
    pub fn new(collection: &'a Collection) -> Self {
        Self { collection, path: collection.database(NAME) }
    }

    /// What was last chosen for this folder, or else for the nearest one around it.
    pub fn choice(&self) -> Option<String> {
        const NEAREST: &str =
            "SELECT choice FROM choices WHERE within = substr(?, 1, length(within))
                               ORDER BY length(within) DESC";
        let database = open_existing(&self.path, SCHEMA)?;
        let choice = database.query_row(NEAREST, [self.collection.within()], |row| row.get(0));
        choice.ok().filter(|choice: &String| !choice.is_empty())
    }

    /// An empty choice is for words alone. The vectors stay, in case it is changed back.
    pub fn set_choice(&self, choice: &str) -> Result<()> {
        if self.choice().unwrap_or_default() != choice {
            let row = (self.collection.within(), choice);
            self.open_to_write()?.execute("REPLACE INTO choices VALUES (?, ?)", row)?;
        }
        Ok(())
    }

    /// Fills in the rows whose vectors are stored. Returns how many vectors `keep_only` could drop.
    pub fn load(&self, model: &str, matrix: &mut Matrix) -> Result<usize> {
        let Some(database) = open_existing(&self.path, SCHEMA) else { return Ok(0) };
        // With the plus, the table is read straight through and not by way of its index.
        let mut all = database.prepare("SELECT content, vector FROM vectors WHERE +model = ?")?;
        let is_used = all.query_map([model], |row| {
            Ok(matrix.set(row.get::<_, i64>(0)?.cast_unsigned(), row.get_ref(1)?.as_bytes()?))
        })?;
        let unused =
            is_used.map(|it| it.map(|is_used| usize::from(!is_used))).sum::<Result<_, _>>()?;
        Ok(if self.collection.within().is_empty() { unused } else { 0 })
    }

    pub fn lock(&self, progress: &Progress) -> Result<VectorWriter> {
        let (database, is_whole_folder) =
            (self.open_to_write()?, self.collection.within().is_empty());
        Ok(VectorWriter { database, is_whole_folder, _lock: take_lock(&self.path, progress)? })
    }

    fn open_to_write(&self) -> Result<Connection> {
        make_cache(&self.collection.root)?;
        open_or_replace(&self.path, SCHEMA)
    }
}

impl VectorWriter {
    /// Drops the vectors, of any model, of all other content. A folder within the root knows only
    /// its own, and drops none.
    pub fn keep_only(&self, contents: &HashSet<u64>) -> Result<()> {
        if !self.is_whole_folder {
            return Ok(());
        }
        let mut all = self.database.prepare("SELECT rowid, content FROM vectors")?;
        let rows: Vec<(i64, i64)> =
            all.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let transaction = self.database.unchecked_transaction()?;
        for (row, _) in rows.iter().filter(|(_, it)| !contents.contains(&it.cast_unsigned())) {
            transaction.prepare_cached("DELETE FROM vectors WHERE rowid = ?")?.execute([row])?;
        }
        Ok(transaction.commit()?)
    }

    pub fn add(&self, model: &str, vectors: &[(u64, Vector)]) -> Result<()> {
        let transaction = self.database.unchecked_transaction()?;
        for (content, vector) in vectors {
            let row = (model, content.cast_signed(), vector.bytes());
            transaction.prepare_cached("REPLACE INTO vectors VALUES (?, ?, ?)")?.execute(row)?;
        }
        Ok(transaction.commit()?)
    }
}
