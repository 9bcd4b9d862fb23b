//! The accepted pages, in SQLite, with each text once.

mod staged;

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use rusqlite::{Connection, OptionalExtension, Params, Row, TransactionBehavior::Immediate};
use url::Url;

use crate::{
    base::{Code, Error, Result, database::from_json, to_json},
    crawl::{Answer, Capture, Content, Details, Observation, RequestCause, Settings, StoredPage},
    url::digest,
};

type Write = Box<dyn FnOnce(&Connection) -> rusqlite::Result<()> + Send>;

/// One collection of a database. Writes are queued, and `flush` commits them in order.
pub struct PageStore {
    collection: Arc<str>,
    /// Runs with one name resume each other.
    run: Arc<str>,
    writer: Mutex<Connection>,
    /// Apart from the writer, so that a read never waits for a commit.
    reader: Mutex<Connection>,
    /// With roughly their size.
    queued: Mutex<(Vec<Write>, usize)>,
    /// The keys for the next row of `unchanged`.
    unchanged: Mutex<String>,
    may_have_garbage: AtomicBool,
}

/// An accepted page, with the hashes of its texts.
pub struct PageRow {
    pub url: String,
    pub source: String,
    pub settings: Settings,
    pub details: Details,
    pub markdown: String,
    pub anchors: String,
}

impl PageStore {
    pub fn open(
        connect: impl Fn() -> Result<Connection>,
        collection: &str,
        run: &str,
    ) -> Result<Self> {
        let (writer, reader) = (connect()?.into(), connect()?.into());
        let (queued, unchanged, may_have_garbage) = Default::default();
        Ok(Self {
            collection: collection.into(),
            run: run.into(),
            writer,
            reader,
            queued,
            unchanged,
            may_have_garbage,
        })
    }

    /// Queues a write of about `bytes`. Views use it for their own tables.
    pub fn write(
        &self,
        bytes: usize,
        write: impl FnOnce(&Connection) -> rusqlite::Result<()> + Send + 'static,
    ) {
        let mut queued = lock(&self.queued);
        queued.0.push(Box::new(write));
        queued.1 += bytes;
    }

    pub fn execute(&self, sql: &'static str, values: impl Params + Send + 'static) {
        self.write(256, move |database| database.prepare_cached(sql)?.execute(values).map(drop));
    }

    pub fn queued_bytes(&self) -> usize {
        lock(&self.queued).1 + lock(&self.unchanged).len()
    }

    /// Whoever waits here for another's commit finds their own writes done by it too.
    pub fn flush(&self) -> Result<()> {
        let mut writer = lock(&self.writer);
        let keys = std::mem::take(&mut *lock(&self.unchanged));
        if !keys.is_empty() {
            self.execute(
                "INSERT INTO unchanged VALUES (?, unixepoch(), ?)",
                (self.run.clone(), keys),
            );
        }
        let (writes, _) = std::mem::take(&mut *lock(&self.queued));
        if !writes.is_empty() {
            let transaction = writer.transaction_with_behavior(Immediate)?;
            writes.into_iter().try_for_each(|write| write(&transaction))?;
            transaction.commit()?;
        }
        Ok(())
    }

    /// Reads what has been flushed.
    pub fn each_row(
        &self,
        sql: &str,
        values: impl Params,
        mut visit: impl FnMut(&Row) -> rusqlite::Result<()>,
    ) -> Result<()> {
        let reader = lock(&self.reader);
        let mut statement = reader.prepare_cached(sql)?;
        statement.query_map(values, |row| visit(row))?.try_for_each(|visited| Ok(visited?))
    }

    pub fn row<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(lock(&self.reader).prepare_cached(sql)?.query_row(values, read).optional()?)
    }

    pub fn page_count(&self) -> Result<usize> {
        const COUNT: &str = "SELECT count(*) FROM pages WHERE collection = ?";
        Ok(self.row(COUNT, [&self.collection], |row| row.get::<_, u32>(0))?.unwrap_or_default()
            as usize)
    }

    /// The accepted pages. `source_of` gets each with the name of its source, and gives its number.
    pub fn pages(
        &self,
        source_of: impl Fn(&StoredPage, &str) -> Option<usize>,
    ) -> Result<Vec<StoredPage>> {
        const ALL: &str =
            "SELECT source, via, depth, settings, capture FROM pages WHERE +collection = ?";
        let mut pages = Vec::with_capacity(self.page_count()?);
        self.each_row(ALL, [&self.collection], |row| {
            let (via, depth) = (row.get(1)?, row.get(2)?);
            let (settings, capture) = (from_json(row, 3)?, from_json(row, 4)?);
            let name = row.get_ref(0)?.as_str()?;
            let mut page = StoredPage {
                source: None,
                source_name: digest(name) as u32,
                via,
                depth,
                settings,
                capture,
            };
            page.source = source_of(&page, name);
            pages.push(page);
            Ok(())
        })?;
        Ok(pages)
    }

    /// Visits the accepted pages, oldest first.
    pub fn each_page(&self, mut visit: impl FnMut(PageRow)) -> Result<()> {
        const ALL: &str = "SELECT url, source, settings, details, markdown, anchors FROM pages
                           WHERE +collection = ? ORDER BY rowid";
        self.each_row(ALL, [&self.collection], |row| {
            let (url, source, markdown, anchors) =
                (row.get(0)?, row.get(1)?, row.get(4)?, row.get(5)?);
            let (settings, details) = (from_json(row, 2)?, from_json(row, 3)?);
            visit(PageRow { url, source, settings, details, markdown, anchors });
            Ok(())
        })
    }

    /// An accepted page's content, less its links.
    pub fn content(&self, url: &str) -> Result<Option<Content>> {
        self.content_in("pages WHERE (collection, url)", [&self.collection, url])
    }

    /// As `content`, for a page that must be there.
    pub fn expect_content(&self, url: &Url) -> Result<Content> {
        self.content(url.as_str())?.ok_or_else(|| lost(url))
    }

    fn content_in(&self, table: &str, key: [&str; 2]) -> Result<Option<Content>> {
        let find = format!(
            "SELECT details, (SELECT body FROM texts WHERE hash = markdown),
                    (SELECT body FROM texts WHERE hash = anchors)
             FROM {table} = (?, ?) AND details IS NOT NULL"
        );
        self.row(&find, key, |row| {
            let (details, markdown, anchors) =
                (from_json(row, 0)?, row.get(1)?, from_json(row, 2)?);
            Ok(Content { details, markdown, anchors, links: String::new() })
        })
    }

    /// The links of an accepted page, one a line.
    pub fn links(&self, url: &Url) -> Result<Option<String>> {
        const FIND: &str =
            "SELECT links FROM pages WHERE (collection, url) = (?, ?) AND links NOT NULL";
        self.row(FIND, [&self.collection, url.as_str()], |row| row.get(0))
    }

    pub fn text(&self, hash: &str) -> Result<String> {
        read_text(&lock(&self.reader), hash)
    }

    /// Makes a staged page the stored one. With `keeps_text`, the stored Markdown stays.
    pub(super) fn accept(&self, observation: &Observation, source: Arc<str>, keeps_text: bool) {
        const ACCEPT: &str = "
            INSERT INTO pages SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, details, markdown, anchors, links
            FROM staged WHERE (run, key) = (?8, ?9) AND details IS NOT NULL
            ON CONFLICT DO UPDATE SET
              via = iif(?11, via, ?3), source = ?4, depth = ?5, settings = ?6, capture = ?7,
              details = excluded.details, links = excluded.links,
              markdown = iif(?10, markdown, excluded.markdown), anchors = iif(?10, anchors, excluded.anchors)";
        let page = observation.page().expect("only a page is accepted");
        let (url, via, keeps_via) = route_of(observation);
        let (settings, capture) = (to_json(&observation.settings), to_json(page));
        let (collection, run, key) =
            (self.collection.clone(), self.run.clone(), staged_key(observation));
        self.execute(
            ACCEPT,
            (
                collection,
                url,
                via,
                source,
                observation.depth,
                settings,
                capture,
                run,
                key,
                keeps_text,
                keeps_via,
            ),
        );
    }

    /// Notes how a stored page was reached that needed no download, if that is news.
    pub(super) fn confirm(&self, observation: &Observation, source: Arc<str>, stored: &StoredPage) {
        const CONFIRM: &str = "
            UPDATE pages SET via = iif(?6, via, ?3), source = ?4, depth = ?5
            WHERE (collection, url) = (?1, ?2)";
        let (url, via, keeps_via) = route_of(observation);
        let now = (via.as_deref(), digest(&*source) as u32, observation.depth);
        if now != (stored.via.as_deref(), stored.source_name, stored.depth) {
            self.execute(
                CONFIRM,
                (self.collection.clone(), url, via, source, observation.depth, keeps_via),
            );
        }
    }

    /// Stores a page that is known only by its file. It is downloaded in full when next asked for.
    pub fn restore(&self, capture: Capture, source: &str, mut content: Content) {
        content.details.is_from_file = true;
        let (url, cause) = (capture.url.clone(), RequestCause::Revisit);
        let answer = Answer::Page(capture.into());
        let observation =
            Observation { depth: 1, ..Observation::unsent(usize::MAX, url, cause, answer) };
        self.stage_as(staged_key(&observation), None, Some(content.into()));
        self.accept(&observation, source.into(), false);
        self.note_garbage();
    }

    pub fn remove(&self, url: &Url) {
        const REMOVE: &str = "DELETE FROM pages WHERE (collection, url) = (?, ?)";
        self.execute(REMOVE, (self.collection.clone(), url.to_string()));
        self.note_garbage();
    }

    pub(super) fn note_garbage(&self) {
        self.may_have_garbage.store(true, Relaxed);
    }
}

pub fn read_text(database: &Connection, hash: &str) -> Result<String> {
    let mut find = database.prepare_cached("SELECT body FROM texts WHERE hash = ?")?;
    Ok(find.query_row([hash], |row| row.get(0))?)
}

/// Deletes the texts that nothing refers to. Each database has its own view of those in use.
pub fn sweep(database: &Connection) -> rusqlite::Result<()> {
    // A page that a site has withdrawn should not stay readable in the file's free space.
    database.execute_batch(
        "PRAGMA secure_delete = ON;
         DELETE FROM texts WHERE hash NOT IN (SELECT hash FROM texts_in_use WHERE hash IS NOT NULL);
         PRAGMA secure_delete = OFF",
    )
}

/// The page's address, any that redirected to it, and whether the stored one of those stands.
fn route_of(
    observation @ Observation { address, cause, .. }: &Observation,
) -> (String, Option<String>, bool) {
    let url = &observation.page().expect("only a page is stored").url;
    (
        url.to_string(),
        (address != url).then(|| address.to_string()),
        *cause == RequestCause::Revisit,
    )
}

pub(super) fn staged_key(Observation { source, address, .. }: &Observation) -> String {
    format!("{source} {address}")
}

pub(super) fn lost(url: &Url) -> Error {
    Error::new(Code::Io, format!("The store has lost {url}. Try --fresh."))
}

/// A panic rolls its transaction back, so what the lock guards stays good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
