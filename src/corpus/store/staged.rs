//! What a run has observed, kept until it ends so that another can resume it.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{PageStore, lock, staged_key, sweep};
use crate::{
    base::{Result, database::from_json, to_json},
    convert::content_hash,
    crawl::{Content, Observation},
};

impl PageStore {
    /// The observations of the run that this one resumes, and the keys of the pages that it found
    /// unchanged. After a day they are too old to stand unchecked, and with `is_fresh` none does.
    pub(in crate::corpus) fn unfinished_run(
        &self,
        is_fresh: bool,
    ) -> Result<(Vec<Observation>, String)> {
        const EXPIRE: [&str; 2] = [
            "DELETE FROM staged WHERE run = ?1 AND (?2 OR at < unixepoch() - 86400)",
            "DELETE FROM unchanged WHERE run = ?1 AND (?2 OR at < unixepoch() - 86400)",
        ];
        const ALL: &str =
            "SELECT observation FROM staged WHERE run = ? AND observation IS NOT NULL";
        const KEYS: &str =
            "SELECT coalesce(group_concat(keys, ''), '') FROM unchanged WHERE run = ?";
        EXPIRE.into_iter().for_each(|sql| self.execute(sql, (self.run.clone(), is_fresh)));
        self.flush()?;
        let mut observations = Vec::new();
        self.each_row(ALL, [&self.run], |row| from_json(row, 0).map(|it| observations.push(it)))?;
        Ok((observations, self.row(KEYS, [&self.run], |row| row.get(0))?.unwrap_or_default()))
    }

    /// Whether a run has begun and not ended.
    pub fn has_unfinished_run(&self) -> Result<bool> {
        const FIND: &str = "SELECT 1 FROM staged WHERE run = ? AND observation IS NOT NULL";
        Ok(self.row(FIND, [&self.run], |_| Ok(()))?.is_some())
    }

    pub(in crate::corpus) fn stage(&self, observation: &Observation) {
        let key = staged_key(observation);
        // A row for each would be a tenth of the work of a run that finds nothing new.
        if observation.is_reused && observation.redirects.is_empty() && observation.page().is_some()
        {
            return lock(&self.unchanged).extend([&key, "\n"]);
        }
        self.stage_as(key, Some(to_json(observation)), observation.content.clone());
    }

    /// Keeps `content` until the run ends.
    pub(in crate::corpus) fn stage_as(
        &self,
        key: String,
        observation: Option<String>,
        content: Option<Arc<Content>>,
    ) {
        const STAGE: &str = "REPLACE INTO staged VALUES (?, ?, unixepoch(), ?, ?, ?, ?, ?)";
        let run = self.run.clone();
        let Some(content) = content else {
            const NONE: Option<&str> = None;
            return self.execute(STAGE, (run, key, observation, NONE, NONE, NONE, NONE));
        };
        let (details, anchors) = (to_json(&content.details), to_json(&content.anchors));
        let hashes = [&content.markdown, &anchors].map(|text| content_hash(text));
        self.write(
            content.markdown.len() + anchors.len() + content.links.len() + 512,
            move |database| {
                let mut keep =
                    database.prepare_cached("INSERT OR IGNORE INTO texts VALUES (?, ?)")?;
                for text in hashes.iter().zip([&content.markdown, &anchors]) {
                    keep.execute(text)?;
                }
                let [markdown, anchors] = &hashes;
                let row = (run, key, observation, details, markdown, anchors, &content.links);
                database.prepare_cached(STAGE)?.execute(row).map(drop)
            },
        );
    }

    /// Keeps a text of a view's own until the run ends, and returns its hash.
    pub fn hold_text(&self, markdown: String) -> Result<String> {
        let hash = content_hash(&markdown);
        self.stage_as(hash.clone(), None, Some(Content { markdown, ..Content::default() }.into()));
        self.flush().map(|()| hash)
    }

    pub(in crate::corpus) fn staged_content(
        &self,
        observation: &Observation,
    ) -> Result<Option<Content>> {
        self.content_in("staged WHERE (run, key)", [&*self.run, &staged_key(observation)])
    }

    pub(in crate::corpus) fn staged_links(&self, key: &str) -> Result<Option<String>> {
        const FIND: &str = "SELECT links FROM staged WHERE (run, key) = (?, ?) AND links NOT NULL";
        self.row(FIND, [&self.run, key], |row| row.get(0))
    }

    /// Call once the views are written. The next run then asks again, in place of resuming.
    pub fn end_run(&self) -> Result<()> {
        lock(&self.unchanged).clear();
        for sql in ["DELETE FROM staged WHERE run = ?", "DELETE FROM unchanged WHERE run = ?"] {
            self.execute(sql, (self.run.clone(),));
        }
        if self.may_have_garbage.swap(false, Relaxed) {
            self.write(0, sweep);
        }
        self.flush()
    }
}
