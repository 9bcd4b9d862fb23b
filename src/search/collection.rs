//! The pages in a folder: its Markdown files, or the records of a sync store.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use xxhash_rust::xxh3::xxh3_64;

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

/// A page, before it is read.
#[derive(Clone)]
pub(super) struct PageVersion {
    pub key: String,
    /// Changes whenever the page does.
    pub version: String,
}

pub(super) struct Collection {
    /// The folder as the user would write it.
    pub name: String,
    /// The top of the crawl, bundle or store.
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
        if let Some(folder) = folder {
            return Self::open(folder);
        }
        let mut usual = USUAL_FOLDERS.iter().map(|name| Self::open(&Path::new(".").join(name)));
        let is_empty = |error: &Error| error.code == Code::NotFound;
        let found = usual.find(|opened| !opened.as_ref().is_err_and(is_empty));
        found.unwrap_or_else(|| Err(nothing_in("./cyte, ./bundle or ./.cyte")))
    }

    fn open(asked: &Path) -> Result<Self> {
        let name = asked.display().to_string();
        let root = fs::canonicalize(asked).ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| nothing_in(&name))?;
        if History::exists(&root) {
            return Ok(Self { name, pages: Pages::Records(History::read(&root)?), root });
        }
        let saved = SavedPages::find(&root)?;
        let files = map_parallel(&saved.files, |_, (path, _)| {
            let file = fs::metadata(saved.root.join(path)).ok();
            Ok(file.map(|file| PageVersion { key: path.clone(), version: file_version(&file) }))
        })?;
        match files.into_iter().flatten().collect::<Vec<_>>() {
            files if files.is_empty() => Err(nothing_in(&name)),
            files => Ok(Self { name, root: saved.root.clone(), pages: Pages::Files(saved, files) }),
        }
    }

    /// The folder within the root that was asked for, with its closing slash, or nothing.
    pub fn within(&self) -> &str {
        match &self.pages {
            Pages::Files(saved, _) => &saved.within,
            Pages::Records(_) => "",
        }
    }

    /// The path of one of search's databases.
    pub fn database(&self, name: &str) -> PathBuf {
        self.root.join(CACHE).join(format!("search-{name}.sqlite"))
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
            stamp += &file_version(&file);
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
    pub fn read(&self, PageVersion { key, .. }: &PageVersion) -> Result<Option<SavedPage>> {
        match &self.pages {
            Pages::Files(saved, _) => {
                let index = saved.files.binary_search_by(|(path, _)| path.cmp(key));
                saved.read(key, index.ok().and_then(|index| saved.files[index].1.as_deref()))
            }
            Pages::Records(history) => history.current_record(key),
        }
    }
}

pub(super) fn file_version(file: &fs::Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("{} {};", file.len(), modified.unwrap_or_default().as_nanos())
}

fn nothing_in(folder: &str) -> Error {
    let advice =
        "Run `cyte crawl <url>` first, or name the folder of a crawl, a bundle or a sync store.";
    Error::new(Code::NotFound, format!("There are no pages to search in {folder}. {advice}"))
}
