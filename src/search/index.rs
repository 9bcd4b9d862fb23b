//! The index on disk: chunks in SQLite, their terms in FTS5. It can always be built again.

use std::{collections::HashMap, fs, io, path::Path, sync::mpsc, thread, time::Duration};

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior::Immediate};
use tokio_util::sync::CancellationToken;

use super::{
    collection::Collection,
    document::{IndexedChunk, PageVersion, SearchDocument},
};
use crate::{
    base::{Code, Error, Result, database, to_json},
    output::make_cache,
    text::Analyzer,
};

/// Raise this when the schema, the chunks or the terms change. It is in the file's name, so an
/// index that another version built is never read.
pub(super) const VERSION: u32 = 2;
/// A build that is stopped loses no more than this.
const CHUNKS_PER_COMMIT: usize = 10_000;

/// `Analyzer` has made the terms, so FTS5 only has to split at spaces.
const SCHEMA: &str = r#"
    CREATE TABLE state (stamp TEXT, chunks INTEGER NOT NULL);
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, version TEXT NOT NULL,
        url TEXT NOT NULL, title TEXT NOT NULL, chunks INTEGER NOT NULL);
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, page INTEGER NOT NULL,
        heading_path TEXT NOT NULL, fragments TEXT NOT NULL, text TEXT NOT NULL);
    CREATE INDEX chunks_by_page ON chunks (page);
    CREATE VIRTUAL TABLE terms USING fts5 (
        above, heading, body, content = '', contentless_delete = 1,
        tokenize = "ascii tokenchars '!#$%&*+-./:<=>?@\^_|~'");
    CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, row);
    INSERT INTO terms (terms, rank) VALUES ('hashsize', 16777216);
    INSERT INTO state VALUES (NULL, 0);
"#;

/// The collection's index, brought up to date. In a folder that cannot be written, it is built in
/// memory for this one search.
pub(super) fn current(collection: &mut Collection, stop: &CancellationToken) -> Result<Connection> {
    let path = collection.index_path(VERSION);
    let stamp = collection.stamp();
    if let Ok(index) = open_existing(&path)
        && stamp.is_some()
        && stamp == stamp_of(&index)?
    {
        return Ok(index);
    }
    // The lock makes searches that start together build the index once.
    let lock = make_cache(&collection.root).ok().and_then(|_| take_lock(&path, stop).ok());
    let mut index = match &lock {
        Some(_) => open_or_replace(&path)?,
        None => database::open(Path::new(":memory:"), &[SCHEMA])?,
    };
    if stamp.is_none() || stamp != stamp_of(&index)? {
        update(&mut index, collection, stop)?;
        index.execute("UPDATE state SET stamp = ?", [stamp])?;
    }
    Ok(index)
}

fn open_existing(path: &Path) -> Result<Connection> {
    fs::metadata(path).map_err(|cause| Error::io("read", path, &cause))?;
    database::open(path, &[SCHEMA])
}

/// Replaces a corrupt index, which can always be rebuilt.
fn open_or_replace(path: &Path) -> Result<Connection> {
    database::open(path, &[SCHEMA]).or_else(|error| {
        fs::remove_file(path).map_err(|_| error)?;
        database::open(path, &[SCHEMA])
    })
}

fn take_lock(index: &Path, stop: &CancellationToken) -> io::Result<fs::File> {
    let lock = fs::File::options().append(true).create(true).open(index.with_extension("lock"))?;
    loop {
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) if !stop.is_cancelled() => {
                thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome.map(|()| lock).map_err(io::Error::from),
        }
    }
}

fn stamp_of(index: &Connection) -> Result<Option<String>> {
    Ok(index.query_row("SELECT stamp FROM state", [], |row| row.get(0))?)
}

/// Indexes what is new or changed, and forgets what is gone.
fn update(
    index: &mut Connection,
    collection: &mut Collection,
    stop: &CancellationToken,
) -> Result<()> {
    let mut known: HashMap<String, String> = (index.prepare("SELECT key, version FROM pages")?)
        .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect::<Result<_, _>>()?;
    let mut pending = collection.list()?;
    pending.retain(|page| known.remove(&page.key).as_ref() != Some(&page.version));

    thread::scope(|scope| {
        // One thread reads and analyses pages while this one writes them.
        let (sender, prepared) = mpsc::sync_channel(8);
        scope.spawn(move || {
            let mut analyzer = Analyzer::default();
            pending.into_iter().try_for_each(|page| {
                let read = collection.read(&page).map(|document| {
                    document.map(|document| (document.indexed_chunks(&mut analyzer), document))
                });
                sender.send((page, read)).ok()
            })
        });

        let mut transaction = Transaction::new_unchecked(index, Immediate)?;
        transaction.execute("UPDATE state SET stamp = NULL", [])?;
        known.keys().try_for_each(|key| remove(&transaction, key))?;
        let mut uncommitted = 0;
        for (page, read) in prepared {
            if stop.is_cancelled() {
                return Err(Error::new(Code::Aborted, "The search was stopped."));
            }
            remove(&transaction, &page.key)?;
            let Some((indexed_chunks, document)) = read? else { continue };
            insert(&transaction, &page, &document, &indexed_chunks)?;
            uncommitted += indexed_chunks.len();
            if uncommitted >= CHUNKS_PER_COMMIT {
                transaction.commit()?;
                (transaction, uncommitted) = (Transaction::new_unchecked(index, Immediate)?, 0);
            }
        }
        transaction.execute("UPDATE state SET chunks = (SELECT count(*) FROM chunks)", [])?;
        Ok(transaction.commit()?)
    })
}

fn remove(index: &Connection, key: &str) -> Result<()> {
    let mut find = index.prepare_cached("SELECT id FROM pages WHERE key = ?")?;
    let Some(page) = find.query_row([key], |row| row.get::<_, i64>(0)).optional()? else {
        return Ok(());
    };
    for statement in [
        "DELETE FROM terms WHERE rowid IN (SELECT id FROM chunks WHERE page = ?)",
        "DELETE FROM chunks WHERE page = ?",
        "DELETE FROM pages WHERE id = ?",
    ] {
        index.prepare_cached(statement)?.execute([page])?;
    }
    Ok(())
}

fn insert(
    index: &Connection,
    listed: &PageVersion,
    document: &SearchDocument,
    indexed_chunks: &[IndexedChunk],
) -> Result<()> {
    let row =
        (&listed.key, &listed.version, &document.url, &document.title, indexed_chunks.len() as i64);
    let page =
        index.prepare_cached("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(row)?;
    let mut add_chunk = index.prepare_cached("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)")?;
    let mut add_terms = index
        .prepare_cached("INSERT INTO terms (rowid, above, heading, body) VALUES (?, ?, ?, ?)")?;
    for IndexedChunk { heading_path, text, fragments, terms: [above, heading, body] } in
        indexed_chunks
    {
        let chunk = add_chunk.insert((page, to_json(heading_path), to_json(fragments), text))?;
        add_terms.execute((chunk, above, heading, body))?;
    }
    Ok(())
}
