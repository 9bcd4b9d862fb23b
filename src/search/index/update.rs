//! Brings the index in line with its collection: adds what is new or changed, and forgets what is
//! gone.

use std::{
    sync::{Mutex, mpsc},
    thread,
};

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::{Passage, catalog::Catalog, document::Document, encode, postings::Segment};
use crate::{
    base::{Result, map_parallel, to_json},
    search::{
        collection::{Collection, PageVersion},
        progress::Progress,
    },
};

/// A build that is stopped loses no more than this.
const CHUNKS_PER_COMMIT: u32 = 20_000;
/// Pages are analysed together until they have this much Markdown.
const BATCH_BYTES: usize = 1 << 20;

/// Each page with its document, or with none if it has gone since it was listed.
type Batch = Vec<(PageVersion, Option<Document>)>;

pub(super) fn run(
    database: &Connection,
    collection: &mut Collection,
    stamp: Option<&str>,
    progress: &Progress,
) -> Result<()> {
    let mut writer = Writer::begin(database)?;
    let pending = writer.remove_outdated(collection.list()?)?;
    thread::scope(|scope| {
        // Other threads read and analyse pages while this one writes them.
        let (sender, batches) = mpsc::sync_channel(1);
        scope.spawn(move || analyse(collection, pending, |batch| sender.send(batch).is_ok()));
        for batch in batches {
            progress.check()?;
            for (page, document) in batch? {
                document.map_or(Ok(()), |document| writer.add(&page, document))?;
            }
        }
        writer.finish(stamp)
    })
}

/// Hands over one batch after another, for as long as `send` takes them.
fn analyse(collection: &Collection, pages: Vec<PageVersion>, send: impl Fn(Result<Batch>) -> bool) {
    // A thread borrows a set of analyzers, whose cached stems then serve the next page.
    let idle = Mutex::new(Vec::new());
    let mut pages = pages.into_iter().peekable();
    while pages.peek().is_some() {
        let mut next_batch = || {
            let (mut listed, mut read, mut bytes) = (Vec::new(), Vec::new(), 0);
            while let Some(page) = pages.next_if(|_| bytes < BATCH_BYTES) {
                let saved = collection.read(&page)?;
                bytes += saved.as_ref().map_or(0, |saved| saved.markdown.len());
                listed.push(page);
                read.push(saved);
            }
            let documents = map_parallel(&read, |_, saved| {
                let mut analyzers = idle.lock().unwrap().pop().unwrap_or_default();
                let document = saved.as_ref().map(|saved| Document::new(saved, &mut analyzers));
                idle.lock().unwrap().push(analyzers);
                Ok(document)
            })?;
            Ok(listed.into_iter().zip(documents).collect())
        };
        if !send(next_batch()) {
            return;
        }
    }
}

/// Always in a transaction, which is rolled back if the database is closed before `finish`.
struct Writer<'a> {
    database: &'a Connection,
    segment: Segment,
    /// The first chunk of the segment.
    committed: u32,
    next_chunk: u32,
}

impl<'a> Writer<'a> {
    fn begin(database: &'a Connection) -> Result<Self> {
        // The text of a page that is gone should not stay readable in the file's free space.
        database.execute_batch(
            "PRAGMA secure_delete = FAST; BEGIN IMMEDIATE; UPDATE state SET stamp = NULL",
        )?;
        let next_chunk =
            database.query_row("SELECT next_chunk FROM state", [], |row| row.get(0))?;
        Ok(Self { database, segment: Segment::default(), committed: next_chunk, next_chunk })
    }

    /// Removes the pages that have changed or gone, and returns those that are to be added. A
    /// removed chunk's postings stay, so once most are such, the index starts again from nothing.
    fn remove_outdated(&mut self, listed: Vec<PageVersion>) -> Result<Vec<PageVersion>> {
        let mut all = self.database.prepare("SELECT key, version FROM pages")?;
        let mut outdated: HashMap<String, String> =
            all.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let mut pending = listed.clone();
        pending.retain(|page| {
            let is_current = outdated.get(&page.key) == Some(&page.version);
            !is_current || outdated.remove(&page.key).is_none()
        });
        outdated.keys().try_for_each(|key| self.remove(key))?;
        const LIVE: &str = "SELECT coalesce(sum(chunks), 0) FROM pages";
        let live: u32 = self.database.query_row(LIVE, [], |row| row.get(0))?;
        if live >= self.next_chunk.div_ceil(2) {
            return Ok(pending);
        }
        self.database
            .execute_batch("DELETE FROM pages; DELETE FROM chunks; DELETE FROM postings")?;
        (self.committed, self.next_chunk) = (0, 0);
        Ok(listed)
    }

    fn remove(&self, key: &str) -> Result<()> {
        const PAGE: &str = "DELETE FROM pages WHERE key = ? RETURNING first_chunk, chunks";
        const CHUNKS: &str = "DELETE FROM chunks WHERE id >= ?1 AND id < ?1 + ?2";
        let mut page = self.database.prepare_cached(PAGE)?;
        if let Some(ids) = page.query_row([key], |row| <(u32, u32)>::try_from(row)).optional()? {
            self.database.prepare_cached(CHUNKS)?.execute(ids)?;
        }
        Ok(())
    }

    fn add(&mut self, page: &PageVersion, document: Document) -> Result<()> {
        let Document { profile, passages, links } = document;
        let (count, profile, links) = (passages.len() as u32, encode(&profile), encode(&links));
        let row = (&page.key, &page.version, self.next_chunk, count, profile, links);
        self.database
            .prepare_cached("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        let mut insert =
            self.database.prepare_cached("INSERT INTO chunks VALUES (?, ?, ?, ?, ?)")?;
        for (Passage { title, heading_path, text, fragments }, terms) in passages {
            let id = self.next_chunk;
            insert.execute((id, title, to_json(&heading_path), to_json(&fragments), text))?;
            self.segment.add(id, terms);
            self.next_chunk += 1;
        }
        if self.next_chunk - self.committed >= CHUNKS_PER_COMMIT {
            self.write_segment()?;
            self.database.execute_batch("COMMIT; BEGIN IMMEDIATE")?;
        }
        Ok(())
    }

    fn write_segment(&mut self) -> Result<()> {
        std::mem::take(&mut self.segment).write(self.database, self.committed)?;
        self.database.execute("UPDATE state SET next_chunk = ?", [self.next_chunk])?;
        self.committed = self.next_chunk;
        Ok(())
    }

    fn finish(mut self, stamp: Option<&str>) -> Result<()> {
        const FINISH: &str = "UPDATE state SET stamp = ?, generation = hex(randomblob(16))";
        self.write_segment()?;
        Catalog::rebuild(self.database, self.next_chunk)?;
        self.database.execute(FINISH, [stamp])?;
        Ok(self.database.execute_batch("COMMIT")?)
    }
}
