//! The pages in a folder: its Markdown files, or the records of a sync store.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use xxhash_rust::xxh3::xxh3_64;

use super::document::{PageVersion, SearchDocument};
use crate::{
    base::{Code, Error, Result, map_parallel},
    output::{
        CACHE, SavedPage, SavedPages,
        feed::{DEFAULT_STORE, History},
    },
};

/// Where `crawl`, `okf` and `sync` write by default.
const USUAL_FOLDERS: [&str; 3] = ["cyte", "bundle", DEFAULT_STORE];
/// A file changed more recently than this may change again within its clock's tick.
const SETTLED: Duration = Duration::from_millis(50);

pub(super) struct Collection {
    pub root: PathBuf,
    pages: Pages,
}

enum Pages {
    /// With the version of each file that is there.
    Files(SavedPages, Vec<PageVersion>),
    Records(History),
}

impl Collection {
    pub fn find(folder: Option<&Path>) -> Result<Self> {
        let usual = || USUAL_FOLDERS.iter().map(Path::new).find(|folder| folder.is_dir());
        let Some(asked) = folder.or_else(usual) else {
            return Err(nothing_in("./cyte, ./bundle or ./.cyte"));
        };
        let root = fs::canonicalize(asked).ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| nothing_in(asked.display()))?;
        if History::exists(&root) {
            return Ok(Self { pages: Pages::Records(History::read(&root)?), root });
        }
        let saved = SavedPages::find(&root)?;
        let files = map_parallel(&saved.files, |_, (path, _)| {
            let file = fs::metadata(saved.root.join(path)).ok();
            Ok(file.map(|file| PageVersion { key: path.clone(), version: version(&file) }))
        })?;
        match files.into_iter().flatten().collect::<Vec<_>>() {
            files if files.is_empty() => Err(nothing_in(asked.display())),
            files => Ok(Self { root: saved.root.clone(), pages: Pages::Files(saved, files) }),
        }
    }

    pub fn index_path(&self, version: u32) -> PathBuf {
        let part = match &self.pages {
            Pages::Files(SavedPages { within, .. }, _) if !within.is_empty() => {
                format!("-{:016x}", xxh3_64(within.as_bytes()))
            }
            _ => String::new(),
        };
        self.root.join(CACHE).join(format!("search-{version}{part}.sqlite"))
    }

    /// Something cheap that differs after any change, or nothing if a change may be under way.
    pub fn stamp(&self) -> Option<String> {
        if let Pages::Files(_, files) = &self.pages {
            let all: String = files.iter().flat_map(|it| [&*it.key, &it.version]).collect();
            return Some(format!("{:x}", xxh3_64(all.as_bytes())));
        }
        let mut stamp = String::new();
        for path in History::files(&self.root) {
            // A reader leaves an empty log.
            let Some(file) = fs::metadata(path).ok().filter(|file| file.len() > 0) else {
                continue;
            };
            if SystemTime::now()
                .duration_since(file.modified().ok()?)
                .is_ok_and(|age| age < SETTLED)
            {
                return None;
            }
            stamp += &version(&file);
        }
        Some(stamp)
    }

    pub fn list(&self) -> Result<Vec<PageVersion>> {
        Ok(match &self.pages {
            Pages::Files(_, files) => files.clone(),
            Pages::Records(history) => {
                let records = history.current_records()?.into_iter();
                records.map(|(key, version)| PageVersion { key, version }).collect()
            }
        })
    }

    /// Nothing if the page has gone since it was listed.
    pub fn read(&self, PageVersion { key, .. }: &PageVersion) -> Result<Option<SearchDocument>> {
        let page = match &self.pages {
            Pages::Files(saved, _) => {
                let index = saved.files.binary_search_by(|(path, _)| path.cmp(key));
                saved.read(key, index.ok().and_then(|index| saved.files[index].1.as_deref()))?
            }
            Pages::Records(history) => history.current_record(key)?,
        };
        Ok(page.map(|SavedPage { url, title, markdown, anchors, .. }| SearchDocument {
            url,
            title,
            markdown,
            anchors,
        }))
    }
}

fn version(file: &fs::Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("{} {};", file.len(), modified.unwrap_or_default().as_nanos())
}

fn nothing_in(folder: impl std::fmt::Display) -> Error {
    let advice =
        "Run `cyte crawl <url>` first, or name the folder of a crawl, a bundle or a sync store.";
    Error::new(Code::NotFound, format!("There are no pages to search in {folder}. {advice}"))
}
