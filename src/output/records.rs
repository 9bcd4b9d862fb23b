//! The files that cyte wrote in a folder: held in memory, and written through to its store.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::{base::Result, corpus::PageStore, url::digest};

/// The name of a page's file in a crawl's tree.
pub const TREE_PAGE: &str = "index.md";
pub const LLMS_FILES: [&str; 2] = ["llms.txt", "llms-full.txt"];

#[derive(Clone, PartialEq)]
pub struct FileRecord {
    pub path: Box<str>,
    /// Of its page or image.
    pub url: Option<Box<str>>,
    /// Of the bytes that cyte wrote, if they are known.
    pub hash: Option<u64>,
    /// Of those before, which a killed run may not have replaced.
    pub previous: Option<u64>,
}

impl FileRecord {
    /// The address of its page, if it is one of a crawl's tree. A bundle's `index.md` has none.
    pub fn tree_page(&self) -> Option<&str> {
        self.url.as_deref().filter(|_| self.path.rsplit('/').next() == Some(TREE_PAGE))
    }
}

pub struct FileRecords {
    store: Arc<PageStore>,
    index: Mutex<RecordIndex>,
}

#[derive(Default)]
struct RecordIndex {
    /// By a digest of the folded path.
    files: HashMap<u128, FileRecord>,
    by_url: HashMap<u128, u128>,
}

impl RecordIndex {
    fn insert(&mut self, record: FileRecord) {
        let key = key(&record.path);
        self.by_url.extend(record.url.as_ref().map(|url| (digest(url), key)));
        self.files.insert(key, record);
    }
}

impl FileRecords {
    pub fn load(store: Arc<PageStore>) -> Result<Self> {
        let mut index = RecordIndex::default();
        each_record(&store, |record| index.insert(record))?;
        Ok(Self { store, index: index.into() })
    }

    pub fn get(&self, path: &str) -> Option<FileRecord> {
        self.index
            .lock()
            .unwrap()
            .files
            .get(&key(path))
            .filter(|record| *record.path == *path)
            .cloned()
    }

    /// Whether a file of cyte's has the path, even on a disk that ignores case.
    pub fn is_taken(&self, path: &str) -> bool {
        self.index.lock().unwrap().files.contains_key(&key(path))
    }

    pub fn path_of(&self, url: &str) -> Option<String> {
        let index = self.index.lock().unwrap();
        let record = index.files.get(index.by_url.get(&digest(url))?)?;
        (record.url.as_deref() == Some(url)).then(|| record.path.to_string())
    }

    /// Those whose paths begin so, in order.
    pub fn beneath(&self, start: &str) -> Vec<FileRecord> {
        self.find(|record| record.path.starts_with(start))
    }

    pub fn find(&self, test: impl Fn(&FileRecord) -> bool) -> Vec<FileRecord> {
        let mut found: Vec<_> =
            self.index.lock().unwrap().files.values().filter(|it| test(it)).cloned().collect();
        found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        found
    }

    /// Keeps the path from other addresses until its file is written.
    pub fn reserve(&self, path: &str, url: &str) {
        let record =
            FileRecord { path: path.into(), url: Some(url.into()), hash: Some(0), previous: None };
        self.index.lock().unwrap().insert(record);
    }

    pub fn set(&self, record: FileRecord) {
        let is_same = |known: FileRecord| (&known.url, known.hash) == (&record.url, record.hash);
        if record.previous.is_none() && self.get(&record.path).is_some_and(is_same) {
            return;
        }
        let FileRecord { path, url, hash, previous } = record.clone();
        let row = (path, url, hash.map(u64::cast_signed), previous.map(u64::cast_signed));
        self.store.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row);
        self.index.lock().unwrap().insert(record);
    }

    /// Takes a file for cyte's on other evidence. With no hash, it is taken as unedited.
    pub fn adopt(&self, path: &str, url: Option<&str>, hash: Option<u64>) {
        let previous =
            self.get(path).and_then(|known| known.hash).filter(|&known| Some(known) != hash);
        self.set(FileRecord { path: path.into(), url: url.map(Box::from), hash, previous });
    }

    pub fn forget(&self, path: &str) {
        if self.get(path).is_some() {
            self.index.lock().unwrap().files.remove(&key(path));
            self.store.execute("DELETE FROM files WHERE path = ?", (path.to_owned(),));
        }
    }
}

pub fn each_record(store: &PageStore, mut visit: impl FnMut(FileRecord)) -> Result<()> {
    store.each_row("SELECT path, url, hash, previous FROM files", (), |row| {
        let hash =
            |column| row.get::<_, Option<i64>>(column).map(|hash| hash.map(i64::cast_unsigned));
        visit(FileRecord {
            path: row.get(0)?,
            url: row.get(1)?,
            hash: hash(2)?,
            previous: hash(3)?,
        });
        Ok(())
    })
}

/// A path as macOS and Windows compare it.
pub fn fold(path: &str) -> String {
    if path.is_ascii() {
        return path.to_ascii_lowercase();
    }
    path.to_uppercase().to_lowercase().nfc().collect()
}

fn key(path: &str) -> u128 {
    digest(fold(path))
}
