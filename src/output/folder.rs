//! An output folder, and the one record of which files in it are cyte's. Nothing else is changed
//! or removed, and a file that someone has edited is never lost.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use url::Url;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{
    cache::{self, CACHE, DRAFTS, LOCK},
    records::{FileRecord, FileRecords},
};
use crate::{
    base::{Code, Error, Result},
    corpus::PageStore,
};

/// In the name of an edited file that has been set aside.
pub const EDITED: &str = ".edited";

pub struct Folder {
    root: PathBuf,
    pub store: Arc<PageStore>,
    pub records: FileRecords,
    /// Whether an edited file is set aside even though cyte has nothing new for it.
    resets_edits: bool,
    set_aside: Mutex<Vec<String>>,
    drafts: AtomicU64,
    /// The system lets go of it when the process dies.
    _lock: File,
}

/// A file to write. Its path is relative to the folder, with forward slashes.
pub struct NewFile<'a> {
    pub path: &'a str,
    pub url: Option<&'a str>,
    pub bytes: &'a [u8],
}

/// What is at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Occupant {
    None,
    /// As cyte wrote it, but perhaps for its line endings. It has this hash, if that is known.
    Ours(Option<u64>),
    Edited,
    /// Someone else's file, a folder, or a symbolic link anywhere on the way.
    Foreign,
}

impl Folder {
    /// Opens the folder for one run, making it if need be.
    pub fn lock(root: &Path, run: &str, resets_edits: bool) -> Result<Self> {
        let cache = cache::make_cache(root)?;
        let unwritable = |cause| Error::io("write to", root, &cause);
        let lock =
            File::options().append(true).create(true).open(cache.join(LOCK)).map_err(unwritable)?;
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
        unless_missing(fs::remove_dir_all(cache.join(DRAFTS))).map_err(unwritable)?;
        fs::create_dir(cache.join(DRAFTS)).map_err(unwritable)?;
        let store = Arc::new(cache::open_store(root, run)?);
        let records = FileRecords::load(store.clone())?;
        let (set_aside, drafts) = Default::default();
        Ok(Self { root: root.into(), store, records, resets_edits, set_aside, drafts, _lock: lock })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// Whether a file can go there, at no loss to anyone.
    pub fn may_write(&self, path: &str) -> bool {
        self.file_at(path).is_some_and(|exists| !exists || self.records.get(path).is_some())
    }

    /// Whether a file is there that holds just these bytes, so that it may as well be cyte's.
    pub fn holds(&self, path: &str, bytes: &[u8]) -> bool {
        self.file_at(path) == Some(true) && self.matching(path, &[xxh3_64(bytes)]).is_some()
    }

    /// Whether a plain file is there. `None` if something else is, or is in the way.
    fn file_at(&self, path: &str) -> Option<bool> {
        for end in path.match_indices('/').map(|(end, _)| end).chain([path.len()]) {
            let Ok(found) = self.path(&path[..end]).symlink_metadata() else { return Some(false) };
            if !if end == path.len() { found.is_file() } else { found.is_dir() } {
                return None;
            }
        }
        Some(true)
    }

    pub fn occupant(&self, path: &str) -> Occupant {
        self.occupant_beside(path, None)
    }

    /// A file that already has the `wanted` hash counts as cyte's.
    fn occupant_beside(&self, path: &str, wanted: Option<u64>) -> Occupant {
        match self.file_at(path) {
            None => return Occupant::Foreign,
            Some(false) => return Occupant::None,
            Some(true) => {}
        }
        let record = self.records.get(path);
        let known = record.iter().flat_map(|record| [record.hash, record.previous]).chain([wanted]);
        match (self.matching(path, &known.flatten().collect::<Vec<_>>()), record) {
            (Some(hash), _) => Occupant::Ours(Some(hash)),
            (None, Some(FileRecord { hash: None, .. })) => Occupant::Ours(None),
            (None, Some(_)) => Occupant::Edited,
            (None, None) => Occupant::Foreign,
        }
    }

    /// The one of `hashes` that the file has, as it is or without the line endings that git adds.
    fn matching(&self, path: &str, hashes: &[u64]) -> Option<u64> {
        let hash_of = |drops_returns| hash_file(&self.path(path), drops_returns).ok();
        [false, true].into_iter().filter_map(hash_of).find(|hash| hashes.contains(hash))
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write_all(&[NewFile { path, url: None, bytes }])
    }

    /// As `write`, for a file that a job can do without. Returns a note if the path is not cyte's.
    pub fn write_if_ours(&self, path: &str, bytes: &[u8]) -> Result<Option<String>> {
        match self.may_write(path) || self.holds(path, bytes) {
            true => self.write(path, bytes).map(|()| None),
            false => Ok(Some(not_ours(path))),
        }
    }

    /// Writes each file whole or not at all, and leaves alone one that would not change. The record
    /// is committed first, so that a killed run leaves no file that passes for the user's.
    pub fn write_all(&self, files: &[NewFile]) -> Result<()> {
        let mut due = Vec::new();
        for file @ NewFile { path, url, bytes } in files {
            due.extend(self.claim(path, *url, xxh3_64(bytes))?.then_some(file));
        }
        if !due.is_empty() {
            self.store.flush()?;
        }
        due.into_iter().try_for_each(|NewFile { path, bytes, .. }| {
            let draft = self.draft();
            fs::write(&draft, bytes)
                .and_then(|()| self.put(&draft, path))
                .map_err(self.unwritable(path))
        })
    }

    /// As `write`, for a file that may not fit in memory.
    pub fn write_parts(
        &self,
        path: &str,
        parts: impl Iterator<Item = Result<String>>,
    ) -> Result<()> {
        let (draft, mut hash) = (self.draft(), Xxh3::new());
        let mut file = BufWriter::new(File::create(&draft).map_err(self.unwritable(path))?);
        for part in parts {
            let part = part?;
            hash.update(part.as_bytes());
            file.write_all(part.as_bytes()).map_err(self.unwritable(path))?;
        }
        file.flush().map_err(self.unwritable(path))?;
        drop(file);
        let is_due = self.claim(path, None, hash.digest())?;
        self.store.flush()?;
        if is_due { self.put(&draft, path) } else { fs::remove_file(draft) }
            .map_err(self.unwritable(path))
    }

    /// Records the file as cyte's. Returns whether it has to be written.
    fn claim(&self, path: &str, url: Option<&str>, hash: u64) -> Result<bool> {
        let recorded = self.records.get(path).and_then(|record| record.hash);
        let (previous, is_due) = match self.occupant_beside(path, Some(hash)) {
            Occupant::None => (None, true),
            Occupant::Ours(found) if found == Some(hash) => (None, false),
            Occupant::Ours(found) => {
                (found.or_else(|| hash_file(&self.path(path), false).ok()), true)
            }
            Occupant::Edited if recorded == Some(hash) && !self.resets_edits => (None, false),
            Occupant::Edited => self.set_aside(path).map(|()| (None, true))?,
            Occupant::Foreign => {
                let path = self.path(path);
                let message = format!(
                    "Cannot write {}: something that cyte did not make is in the way. Move it.",
                    path.display()
                );
                return Err(Error::new(Code::Io, message));
            }
        };
        self.records.set(FileRecord {
            path: path.into(),
            url: url.map(Box::from),
            hash: Some(hash),
            previous,
        });
        Ok(is_due)
    }

    fn set_aside(&self, path: &str) -> Result<()> {
        let (stem, ending) = path.rsplit_once('.').unwrap_or((path, ""));
        let numbers =
            std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        let mut names = numbers.map(|number| format!("{stem}{EDITED}{number}.{ending}"));
        let name =
            names.find(|name| self.file_at(name) == Some(false)).expect("the names never end");
        fs::rename(self.path(path), self.path(&name)).map_err(self.unwritable(&name))?;
        self.set_aside.lock().unwrap().push(name);
        Ok(())
    }

    /// Drafts are in the cache, so that a killed run leaves none among the pages.
    fn draft(&self) -> PathBuf {
        self.path(&format!("{CACHE}/{DRAFTS}/{}", self.drafts.fetch_add(1, Relaxed)))
    }

    fn put(&self, draft: &Path, path: &str) -> io::Result<()> {
        let path = self.path(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(draft, path)
    }

    /// Removes a file of cyte's, and the folders that this leaves empty. One that someone has
    /// edited becomes theirs.
    pub fn remove(&self, relative: &str) -> Result<()> {
        if let Occupant::Ours(_) = self.occupant(relative) {
            let path = self.path(relative);
            unless_missing(fs::remove_file(&path))
                .map_err(|cause| Error::io("remove", &path, &cause))?;
            let mut parents = path.ancestors().skip(1).take_while(|parent| *parent != self.root);
            // Only an empty folder can be removed this way, so the first failure is the end.
            let _ = parents.try_for_each(fs::remove_dir);
        }
        self.records.forget(relative);
        Ok(())
    }

    /// For `--clean`: removes a folder with all that is in it, whoever wrote that.
    pub fn clear(&self, relative: &str) -> Result<()> {
        let path = self.path(relative);
        unless_missing(fs::remove_dir_all(&path))
            .map_err(|cause| Error::io("remove", &path, &cause))?;
        self.records
            .beneath(&format!("{relative}/"))
            .iter()
            .for_each(|file| self.records.forget(&file.path));
        Ok(())
    }

    /// Names the edited files that had to make way.
    pub fn note(&self) -> Option<String> {
        const MAX_NAMED: usize = 10;
        let mut names = self.set_aside.lock().unwrap().clone();
        names.sort();
        let count = Some(names.len()).filter(|&count| count > 0)?;
        let more = if count > MAX_NAMED { ", and more" } else { "" };
        let names = names[..count.min(MAX_NAMED)].join(", ");
        Some(format!(
            "Files that you edited, kept beside their new versions: {count} ({names}{more})."
        ))
    }

    pub fn no_place_for(&self, url: &Url) -> Error {
        let advice = "Move away the file or link that stands where its folder goes.";
        Error::new(Code::Io, format!("Cannot place {url} in {}. {advice}", self.root.display()))
    }

    fn unwritable(&self, path: &str) -> impl Fn(io::Error) -> Error {
        move |cause| Error::io("write", &self.path(path), &cause)
    }
}

pub fn not_ours(path: &str) -> String {
    format!("{path} is not cyte's, so it was left as it is.")
}

fn hash_file(path: &Path, drops_returns: bool) -> io::Result<u64> {
    let (mut file, mut hash) = (BufReader::with_capacity(64 << 10, File::open(path)?), Xxh3::new());
    while let bytes @ [_, ..] = file.fill_buf()? {
        match drops_returns {
            true => bytes.split(|&byte| byte == b'\r').for_each(|part| hash.update(part)),
            false => hash.update(bytes),
        }
        let length = bytes.len();
        file.consume(length);
    }
    Ok(hash.digest())
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|cause| if cause.kind() == ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}
