//! A crawl's memory in its output folder.
//!
//! No frontier is stored. A resumed crawl starts again from the top, and the journal answers for
//! every address already done, so it makes the same choices as an unbroken one.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::{CrawlOptions, Memory, Plan, Recollection, Visit, Visited};
use crate::{
    base::{Code, Error, Result, to_json},
    convert::{EXTRACTOR_VERSION, Extractor},
    corpus::{Content, Folder, Saved, Step},
    fetch::retry,
};

pub struct Journal {
    folder: Arc<Folder>,
    start: String,
    /// Results are reused only under the same settings.
    settings: String,
    run: String,
}

impl Journal {
    /// Becomes the plan's memory. With `fresh`, nothing from earlier runs is reused.
    pub fn attach(
        plan: &mut Plan,
        folder: Arc<Folder>,
        options: &CrawlOptions,
        fresh: bool,
    ) -> Result<Arc<Self>> {
        if fresh {
            folder.distrust_pages()?;
        }
        let (read, fetch) = (&options.read, &options.read.fetch);
        let visitor =
            (&fetch.header, &fetch.cookie, plan.reader.fetcher.login(), &fetch.user_agent);
        let shaping = (EXTRACTOR_VERSION, &read.extract, &read.render, fetch.max_bytes, visitor);
        // Enough bits to notice a change, and too few to confirm a guess at a credential.
        let settings = format!("{:08x}", xxh3_64(to_json(&shaping).as_bytes()) >> 32);
        let start = plan.reader.fetcher.named().to_string();
        let run = format!("{:016x}", xxh3_64(format!("{settings} {start}").as_bytes()));
        let journal = Arc::new(Self { folder, start, settings, run });
        plan.reader.convert = Arc::new(Extractor::new(&read.extract)?.with_anchors());
        plan.memory = Some(journal.clone());
        Ok(journal)
    }

    /// The page's content, whether it was just downloaded or not.
    pub fn take_content(&self, page: &mut Visited) -> Result<Content> {
        let lost =
            || Error::new(Code::Io, format!("The store has lost {}. Try --fresh.", page.url));
        match page.content.take() {
            Some(content) => Ok(content),
            None => self.folder.content(page.source.as_str())?.ok_or_else(lost),
        }
    }

    /// The record of the page's file at `path`.
    pub fn file_for(&self, page: &Visited, path: String) -> Saved {
        let (url, source) = (page.url.to_string(), page.source.to_string());
        Saved { url, source, start: self.start.clone(), path }
    }

    /// Call once all is written. The next run then checks every page again, in place of resuming.
    pub fn end(&self) -> Result<()> {
        self.folder.end_run(&self.run)
    }
}

impl Memory for Journal {
    fn recall(&self, source: &str) -> Result<Option<Recollection>> {
        let footprint = || self.folder.footprint(source, &self.settings);
        // A page's step is null, since the page holds the rest.
        Ok(match self.folder.step::<Option<Visit>>(&self.run, source)? {
            Some(Some(visit)) => Some(Recollection::Done(visit)),
            Some(None) => footprint()?.map(Visit::Read).map(Recollection::Done),
            None => footprint()?.map(Recollection::Earlier),
        })
    }

    fn remember(&self, source: &str, visit: &Visit, content: Option<&mut Content>) -> Result<()> {
        let step =
            |result: Option<&Visit>| Step { run: &self.run, source, result: result.cloned() };
        match (visit, content) {
            (Visit::Read(footprint), Some(content)) => {
                self.folder.keep_page(step(None), &self.settings, footprint, content)
            }
            (Visit::Read(_), None) => self.folder.keep_step(step(None)),
            (Visit::Failed(error), _) if !is_permanent(error) => Ok(()),
            _ => self.folder.keep_step(step(Some(visit))),
        }
    }

    fn saved_before(&self) -> Result<Vec<String>> {
        let saved = self.folder.saved_pages()?.into_iter();
        Ok(saved.filter(|file| file.start == self.start).map(|file| file.url).collect())
    }
}

/// Whether a resumed run would only get the same failure again.
fn is_permanent(error: &Error) -> bool {
    match (error.code, error.status.and_then(|status| status.try_into().ok())) {
        (Code::HttpStatus, Some(status)) => !retry::is_transient(status),
        (code, _) => {
            matches!(code, Code::UnsupportedContent | Code::TooLarge | Code::TooManyRedirects)
        }
    }
}
