//! The index on disk: the chunks, an inverted index of their terms, and a catalog of what ranking
//! needs to know of every chunk and page.

mod catalog;
mod document;
mod postings;
mod role;
mod update;

use std::{fs, path::Path, sync::Arc};

use rusqlite::Connection;
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

pub(super) use self::{
    catalog::{Catalog, ChunkFacts, PageFacts},
    document::{Passage, linked_page},
    postings::Posting,
    role::{Role, is_about_releases},
};
use super::{
    collection::Collection,
    files::{LastUsed, open_existing, open_or_replace, take_lock},
    progress::Progress,
};
use crate::{
    base::{Code, Error, Result, database, database::from_json},
    output::{CACHE, make_cache},
};

/// Raise this when the schema, the chunks or the terms change. It is in the file's name, so an
/// index that another version built is never read.
const VERSION: u32 = 3;
const SCHEMA: &str = include_str!("schema.sql");

static CATALOG: LastUsed<Catalog> = LastUsed::new();

/// The index as it was at one moment, whatever other searches write meanwhile.
pub(super) struct Index {
    database: Connection,
    /// Differs after every update.
    pub generation: String,
    pub catalog: Arc<Catalog>,
}

impl Index {
    /// The collection's index, brought up to date. In a folder that cannot be written, it is built
    /// in memory for this one search.
    pub fn current(collection: &mut Collection, progress: &Progress) -> Result<Self> {
        let path = collection.database(&match collection.within() {
            "" => VERSION.to_string(),
            within => format!("{VERSION}-{:016x}", xxh3_64(within.as_bytes())),
        });
        let stamp = collection.stamp();
        let is_current = |database: &Connection| -> Result<bool> {
            database.execute_batch("BEGIN")?;
            let known = database.query_row("SELECT stamp FROM state", [], |row| row.get(0))?;
            Ok(stamp.is_some() && stamp == known)
        };
        if let Some(database) = open_existing(&path, SCHEMA)
            && is_current(&database)?
        {
            return Self::of(database);
        }
        let lock = make_cache(&collection.root).and_then(|_| take_lock(&path, progress)).ok();
        progress.check()?;
        let database = match &lock {
            Some(_) => open_or_replace(&path, SCHEMA)?,
            None => database::open(Path::new(":memory:"), &[SCHEMA])?,
        };
        if !is_current(&database)? {
            database.execute_batch("COMMIT")?;
            remove_older_versions(&collection.root);
            update::run(&database, collection, stamp.as_deref(), progress)?;
            database.execute_batch("BEGIN")?;
        }
        Self::of(database)
    }

    /// `database` is in a transaction, which lasts as long as it does.
    fn of(database: Connection) -> Result<Self> {
        let generation: String =
            database.query_row("SELECT generation FROM state", [], |row| row.get(0))?;
        let catalog = CATALOG.get_or_load(&generation, || {
            database.query_row("SELECT bytes FROM catalog", [], |row| {
                Ok(decode(row.get_ref(0)?.as_bytes()?))
            })?
        })?;
        Ok(Self { database, generation, catalog })
    }

    /// Every chunk that has the term, or that others link to by it.
    pub fn postings(&self, term: &str) -> Result<Vec<Posting>> {
        let mut postings = postings::read(&self.database, term)?;
        postings.retain(|posting| self.catalog.chunk(posting.chunk).is_some());
        Ok(postings)
    }

    pub fn passage(&self, chunk: usize) -> Result<Passage> {
        const FIND: &str = "SELECT title, heading_path, fragments, text FROM chunks WHERE id = ?";
        Ok(self.database.prepare_cached(FIND)?.query_row([chunk as i64], |row| {
            let (heading_path, fragments) = (from_json(row, 1)?, from_json(row, 2)?);
            Ok(Passage { title: row.get(0)?, heading_path, fragments, text: row.get(3)? })
        })?)
    }
}

/// Removes the indexes of words, which hold the text of pages. The next search builds one again.
pub fn remove_indexes(root: &Path) {
    remove_versions(root, VERSION);
}

fn remove_older_versions(root: &Path) {
    remove_versions(root, VERSION - 1);
}

/// A file that stays, as one in use does on Windows, costs only its space.
fn remove_versions(root: &Path, newest: u32) {
    let version = |name: &str| name.strip_prefix("search-")?.split(['-', '.']).next()?.parse().ok();
    for file in fs::read_dir(root.join(CACHE)).into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if version(&name).is_some_and(|version: u32| version <= newest) && name.contains(".sqlite")
        {
            let _ = fs::remove_file(file.path());
        }
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the index's types serialise")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let message = "The search index is damaged. Delete the folder's .cache/search-* files.";
    postcard::from_bytes(bytes).map_err(|_| Error::new(Code::Io, message))
}
