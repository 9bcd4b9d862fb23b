//! The pages that a folder's crawls have read, and how far an unfinished run has come.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::Folder;
use crate::{
    base::{Result, database::from_json, to_json},
    convert::Page,
    markdown::Anchor,
};

/// What is kept of a page. `page.links` is empty: the crawl keeps links for itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub page: Page,
    pub anchors: Vec<Anchor>,
    pub keywords: Vec<String>,
}

impl Folder {
    /// The last good content of an address as it was requested.
    pub fn content(&self, source: &str) -> Result<Option<Content>> {
        let state = self.state();
        let mut find =
            state.prepare_cached("SELECT details, markdown FROM pages WHERE source = ?")?;
        let read = |row: &rusqlite::Row| {
            let content: Content = from_json(row, 0)?;
            Ok(Content { page: Page { markdown: row.get(1)?, ..content.page }, ..content })
        };
        Ok(find.query_row([source], read).optional()?)
    }

    /// That content's hash, without reading the content.
    pub fn content_hash(&self, source: &str) -> Result<Option<String>> {
        let state = self.state();
        let mut find = state.prepare_cached("SELECT hash FROM pages WHERE source = ?")?;
        Ok(find.query_row([source], |row| row.get(0)).optional()?)
    }

    /// What a crawl with these settings noted about the page.
    pub fn footprint<T: DeserializeOwned>(
        &self,
        source: &str,
        settings: &str,
    ) -> Result<Option<T>> {
        const FIND: &str = "SELECT footprint FROM pages WHERE source = ? AND settings = ?";
        let state = self.state();
        let mut find = state.prepare_cached(FIND)?;
        Ok(find.query_row([source, settings], |row| from_json(row, 0)).optional()?)
    }

    /// Keeps a page and marks its step as done, in one commit.
    pub fn keep_page(
        &self,
        step: Step<impl Serialize>,
        settings: &str,
        footprint: &impl Serialize,
        content: &mut Content,
    ) -> Result<()> {
        const KEEP: &str = "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?)";
        // The Markdown has a column of its own, which spares escaping it.
        let markdown = std::mem::take(&mut content.page.markdown);
        let (footprint, details) = (to_json(footprint), to_json(content));
        content.page.markdown = markdown;
        let Page { content_hash, markdown, .. } = &content.page;
        let mut state = self.state();
        let transaction = state.transaction()?;
        let row = (step.source, settings, content_hash, footprint, details, markdown);
        transaction.prepare_cached(KEEP)?.execute(row)?;
        step.insert(&transaction)?;
        Ok(transaction.commit()?)
    }

    pub fn keep_step(&self, step: Step<impl Serialize>) -> Result<()> {
        step.insert(&self.state())
    }

    /// The result of a step that `run` has done. After a day it is too old to stand unchecked.
    pub fn step<T: DeserializeOwned>(&self, run: &str, source: &str) -> Result<Option<T>> {
        const FIND: &str =
            "SELECT result FROM steps WHERE run = ? AND source = ? AND at > unixepoch() - 86400";
        let state = self.state();
        let mut find = state.prepare_cached(FIND)?;
        Ok(find.query_row([run, source], |row| from_json(row, 0)).optional()?)
    }

    pub fn end_run(&self, run: &str) -> Result<()> {
        const END: &str = "DELETE FROM steps WHERE run = ? OR at < unixepoch() - 86400";
        self.state().execute(END, [run])?;
        Ok(())
    }

    /// Makes every page be fetched in full again. Its content stays until that has succeeded.
    pub fn distrust_pages(&self) -> Result<()> {
        Ok(self.state().execute_batch("DELETE FROM steps; UPDATE pages SET settings = ''")?)
    }
}

/// One thing that an unfinished run has done.
pub struct Step<'a, T> {
    pub run: &'a str,
    pub source: &'a str,
    pub result: T,
}

impl<T: Serialize> Step<'_, T> {
    fn insert(&self, state: &Connection) -> Result<()> {
        let mut insert =
            state.prepare_cached("REPLACE INTO steps VALUES (?, ?, unixepoch(), ?)")?;
        insert.execute((self.run, self.source, to_json(&self.result)))?;
        Ok(())
    }
}
