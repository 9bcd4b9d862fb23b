//! The pages in a folder: those of a crawl or bundle, those of a sync store, or Markdown files.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    document::{PageVersion, SearchDocument},
    files,
};
use crate::{
    base::{Code, Error, Result, database::from_json},
    corpus::{CACHE, Folder, STATE, history},
};

/// Where `crawl`, `okf` and `sync` write by default.
const USUAL_FOLDERS: [&str; 3] = ["cyte", "bundle", history::DEFAULT_FOLDER];
/// A file changed more recently than this may change again within its clock's tick.
const SETTLED: Duration = Duration::from_millis(50);

pub(super) struct Collection {
    root: PathBuf,
    kind: Kind,
}

enum Kind {
    /// `within` is the folder asked for, as a prefix of the saved paths.
    Crawl {
        within: String,
        folder: Option<Folder>,
    },
    Sync(Option<Connection>),
    Files(Vec<PageVersion>),
}

impl Collection {
    pub fn find(folder: Option<&Path>) -> Result<Self> {
        let usual = || USUAL_FOLDERS.iter().map(Path::new).find(|folder| folder.is_dir());
        let Some(asked) = folder.or_else(usual) else {
            return Err(nothing_in("./cyte, ./bundle or ./.cyte"));
        };
        let root = fs::canonicalize(asked).ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| nothing_in(asked.display()))?;
        if root.join(history::FILE).is_file() {
            return Ok(Self { root, kind: Kind::Sync(None) });
        }
        if let Some(crawl) =
            root.ancestors().find(|folder| folder.join(CACHE).join(STATE).is_file())
        {
            let names = root.components().skip(crawl.components().count());
            let within = names.map(|name| format!("{}/", name.as_os_str().display())).collect();
            return Ok(Self { root: crawl.into(), kind: Kind::Crawl { within, folder: None } });
        }
        match files::list(&root)? {
            files if files.is_empty() => Err(nothing_in(asked.display())),
            files => Ok(Self { root, kind: Kind::Files(files) }),
        }
    }

    pub fn index_path(&self, version: u32) -> PathBuf {
        let part = match &self.kind {
            Kind::Crawl { within, .. } if !within.is_empty() => {
                format!("-{:016x}", xxh3_64(within.as_bytes()))
            }
            _ => String::new(),
        };
        self.root.join(CACHE).join(format!("search-{version}{part}.sqlite"))
    }

    /// Something cheap that differs after any change, or nothing if a change may be under way.
    pub fn stamp(&self) -> Option<String> {
        let database = match &self.kind {
            Kind::Crawl { .. } => &format!("{CACHE}/{STATE}"),
            Kind::Sync(_) => history::FILE,
            Kind::Files(files) => {
                let all: String = files.iter().flat_map(|f| [&*f.key, &f.version, "\n"]).collect();
                return Some(format!("{:x}", xxh3_64(all.as_bytes())));
            }
        };
        let mut stamp = String::new();
        for name in [database, &format!("{database}-wal")] {
            // A reader leaves an empty log.
            let Some(file) = fs::metadata(self.root.join(name)).ok().filter(|f| f.len() > 0) else {
                continue;
            };
            if SystemTime::now()
                .duration_since(file.modified().ok()?)
                .is_ok_and(|age| age < SETTLED)
            {
                return None;
            }
            stamp += &files::version(&file);
        }
        Some(stamp)
    }

    pub fn list(&mut self) -> Result<Vec<PageVersion>> {
        match &mut self.kind {
            Kind::Crawl { within, folder } => {
                *folder = Folder::existing(&self.root)?;
                let Some(folder) = folder else { return Ok(Vec::new()) };
                let saved = folder.saved_pages()?.into_iter();
                (saved.filter(|page| page.path.starts_with(&**within)))
                    .map(|page| {
                        let hash = folder.content_hash(&page.source)?.unwrap_or_default();
                        Ok(PageVersion {
                            key: page.source,
                            version: format!("{hash} {}", page.url),
                        })
                    })
                    .collect()
            }
            Kind::Sync(store) => {
                let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
                let opened = Connection::open_with_flags(self.root.join(history::FILE), flags)?;
                let mut list =
                    store.insert(opened).prepare("SELECT key, version FROM current_pages")?;
                let rows = list.query_map([], |row| {
                    Ok(PageVersion { key: row.get(0)?, version: row.get(1)? })
                })?;
                Ok(rows.collect::<Result<_, _>>()?)
            }
            Kind::Files(files) => Ok(files.clone()),
        }
    }

    /// Nothing if the page has gone since it was listed.
    pub fn read(&self, page: &PageVersion) -> Result<Option<SearchDocument>> {
        match &self.kind {
            Kind::Crawl { folder: Some(folder), .. } => {
                Ok(folder.content(&page.key)?.map(|content| SearchDocument {
                    url: content.page.url,
                    title: content.page.title,
                    markdown: content.page.markdown,
                    anchors: content.anchors,
                }))
            }
            Kind::Sync(Some(store)) => {
                const FIND: &str =
                    "SELECT url, title, markdown, anchors FROM current_pages WHERE key = ?";
                let read = |row: &rusqlite::Row| {
                    let (url, title, markdown) = (row.get(0)?, row.get(1)?, row.get(2)?);
                    Ok(SearchDocument { url, title, markdown, anchors: from_json(row, 3)? })
                };
                Ok(store.prepare_cached(FIND)?.query_row([&page.key], read).optional()?)
            }
            Kind::Files(_) => files::read(&self.root.join(&page.key)),
            _ => Ok(None),
        }
    }
}

fn nothing_in(folder: impl std::fmt::Display) -> Error {
    let advice =
        "Run `cyte crawl <url>` first, or name the folder of a crawl, a bundle or a sync store.";
    Error::new(Code::NotFound, format!("There are no pages to search in {folder}. {advice}"))
}
