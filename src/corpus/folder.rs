//! An output folder: its files, its `.cache/`, and the record of which files cyte wrote.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use rusqlite::{Connection, OptionalExtension};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::{Code, Error, Result, database};

pub const CACHE: &str = ".cache";
pub const STATE: &str = "state.sqlite";
const MIGRATIONS: &[&str] = &[include_str!("state.sql")];

pub struct Folder {
    root: PathBuf,
    state: Mutex<Connection>,
    drafts: AtomicU64,
    /// Held while a run writes. The system lets go of it when the process dies.
    _lock: Option<File>,
}

/// A file that cyte wrote for an address.
#[derive(Debug, Clone)]
pub struct Saved {
    /// The address after redirects.
    pub url: String,
    /// The address as it was requested, which is its key among the stored pages.
    pub source: String,
    /// Where the crawl that last reached it began.
    pub start: String,
    /// Relative to the folder, with forward slashes.
    pub path: String,
}

impl Folder {
    /// Opens the folder for one run, making it if need be.
    pub fn lock(root: &Path) -> Result<Self> {
        let cache = root.join(CACHE);
        let unwritable = |cause| Error::io("write to", root, &cause);
        fs::create_dir_all(&cache).map_err(unwritable)?;
        let lock = File::create(cache.join("lock")).map_err(unwritable)?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::Error(cause) => unwritable(cause),
            TryLockError::WouldBlock => {
                let advice = "Wait for it to end, or choose another --output.";
                Error::new(
                    Code::Locked,
                    format!("Another cyte run is using {}. {advice}", root.display()),
                )
            }
        })?;
        let drafts = cache.join("drafts");
        unless_missing(fs::remove_dir_all(&drafts)).map_err(unwritable)?;
        fs::create_dir(drafts).map_err(unwritable)?;
        let folder = Self::open(root, Some(lock))?;
        folder.write(&format!("{CACHE}/.gitignore"), b"*\n")?;
        Ok(folder)
    }

    /// Opens the folder to read it, if cyte has written there. A run may be under way.
    pub fn existing(root: &Path) -> Result<Option<Self>> {
        root.join(CACHE).join(STATE).exists().then(|| Self::open(root, None)).transpose()
    }

    fn open(root: &Path, lock: Option<File>) -> Result<Self> {
        let state = database::open(&root.join(CACHE).join(STATE), MIGRATIONS)?.into();
        Ok(Self { root: root.into(), state, drafts: 0.into(), _lock: lock })
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Where a job keeps a file of its own, out of git's sight.
    pub fn cache_path(&self, name: &str) -> PathBuf {
        self.root.join(CACHE).join(name)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, Connection> {
        self.state.lock().unwrap()
    }

    /// Writes a file whole or not at all, and leaves it be if it holds these bytes already.
    /// Returns whether it changed.
    pub fn write(&self, relative: &str, bytes: &[u8]) -> Result<bool> {
        let path = self.path(relative);
        let is_same_size = fs::metadata(&path).is_ok_and(|old| old.len() == bytes.len() as u64);
        if is_same_size && fs::read(&path).is_ok_and(|old| old == bytes) {
            return Ok(false);
        }
        // Drafts are in the cache, so that a killed run leaves none among the pages.
        let draft = self.cache_path(&format!("drafts/{}", self.drafts.fetch_add(1, Relaxed)));
        fs::write(&draft, bytes)
            .and_then(|()| path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(|cause| Error::io("write", &path, &cause))?;
        Ok(true)
    }

    /// Removes a file if it is there, and the folders that this leaves empty.
    pub fn remove(&self, relative: &str) -> Result<()> {
        let path = self.path(relative);
        unless_missing(fs::remove_file(&path))
            .map_err(|cause| Error::io("remove", &path, &cause))?;
        let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.root);
        // Only an empty folder can be removed this way, so the first failure is the end.
        let _ = parents.try_for_each(fs::remove_dir);
        Ok(())
    }

    /// The path that this address has, or else the first of `choices` that no other address has,
    /// even on a disk that ignores case.
    pub fn place(&self, url: &str, choices: impl IntoIterator<Item = String>) -> Result<String> {
        if let Some(saved) = self.saved(url)? {
            return Ok(saved.path);
        }
        let state = self.state();
        let mut taken = state.prepare_cached("SELECT 1 FROM files WHERE folded = ?")?;
        for path in choices {
            if !taken.exists([fold(&path)])? {
                return Ok(path);
            }
        }
        Err(Error::new(Code::Io, format!("Cannot find a free file name for {url}.")))
    }

    /// Writes a file and records it as cyte's. Returns whether it changed.
    pub fn save(&self, file: &Saved, bytes: &[u8]) -> Result<bool> {
        const RECORD: &str = "
            INSERT INTO files (url, source, start, path, folded, hash) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT (url) DO UPDATE SET source = ?2, start = ?3, path = ?4, folded = ?5, hash = ?6
            WHERE (source, start, path, hash) != (?2, ?3, ?4, ?6)";
        let Saved { url, source, start, path } = file;
        let changed = self.write(path, bytes)?;
        self.state().prepare_cached(RECORD)?.execute((
            url,
            source,
            start,
            path,
            fold(path),
            hash(bytes),
        ))?;
        Ok(changed)
    }

    pub fn saved(&self, url: &str) -> Result<Option<Saved>> {
        const FIND: &str = "SELECT url, source, start, path FROM files WHERE url = ?";
        Ok(self.state().prepare_cached(FIND)?.query_row([url], read_saved).optional()?)
    }

    /// The file at this path, in any letter case.
    pub fn saved_at(&self, path: &str) -> Result<Option<Saved>> {
        const FIND: &str = "SELECT url, source, start, path FROM files WHERE folded = ?";
        Ok(self.state().prepare_cached(FIND)?.query_row([fold(path)], read_saved).optional()?)
    }

    /// Every saved page, in the order of their paths.
    pub fn saved_pages(&self) -> Result<Vec<Saved>> {
        const LIST: &str = "SELECT url, source, start, path FROM files
            WHERE source IN (SELECT source FROM pages) ORDER BY path";
        Ok(self.state().prepare(LIST)?.query_map([], read_saved)?.collect::<Result<_, _>>()?)
    }

    /// Forgets an address and removes its file, unless someone has edited that since.
    pub fn discard(&self, url: &str) -> Result<Option<Saved>> {
        let Some(saved) = self.saved(url)? else { return Ok(None) };
        let on_disk = fs::read(self.path(&saved.path)).ok().map(|bytes| hash(&bytes));
        let is_ours = "SELECT 1 FROM files WHERE url = ? AND hash = ?";
        if self.state().prepare(is_ours)?.exists((url, on_disk))? {
            self.remove(&saved.path)?;
        }
        self.forget(url)?;
        Ok(Some(saved))
    }

    /// Forgets an address, and leaves its file.
    pub fn forget(&self, url: &str) -> Result<()> {
        self.state().execute("DELETE FROM files WHERE url = ?", [url])?;
        Ok(())
    }

    /// Removes a folder with all that is in it, whoever wrote that.
    pub fn clear(&self, relative: &str) -> Result<()> {
        let path = self.path(relative);
        unless_missing(fs::remove_dir_all(&path))
            .map_err(|cause| Error::io("remove", &path, &cause))?;
        self.state().execute("DELETE FROM files WHERE instr(path, ? || '/') = 1", [relative])?;
        Ok(())
    }
}

fn read_saved(row: &rusqlite::Row) -> rusqlite::Result<Saved> {
    Ok(Saved { url: row.get(0)?, source: row.get(1)?, start: row.get(2)?, path: row.get(3)? })
}

/// A path as macOS and Windows compare it.
pub fn fold(path: &str) -> String {
    path.to_uppercase().to_lowercase().nfc().collect()
}

fn hash(bytes: &[u8]) -> i64 {
    xxh3_64(bytes).cast_signed()
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
