//! A folder's `.cache/`, which other programs may use too, and the database in it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{
    base::{Code, Error, Result, database},
    corpus::PageStore,
};

pub const CACHE: &str = ".cache";
pub const DRAFTS: &str = "cyte-drafts";
pub const LOCK: &str = "lock";
pub const STATE: &str = "state.sqlite";
/// How the names of cyte's own entries begin.
const OWN_NAMES: [&str; 5] = [DRAFTS, LOCK, STATE, crate::llm::CACHE_FILE, "search-"];

const MIGRATIONS: &[&str] = &[
    include_str!("state-1.sql"),
    concat!(
        "ALTER TABLE pages RENAME TO pages_1;",
        include_str!("../corpus/schema.sql"),
        include_str!("state-2.sql")
    ),
    include_str!("../corpus/schema-3.sql"),
];

/// Makes the cache if need be, and keeps cyte's part of it out of git. A symbolic link is refused:
/// the folder may be a stranger's repository, and the link lead anywhere.
pub fn make_cache(root: &Path) -> Result<PathBuf> {
    let cache = root.join(CACHE);
    let unwritable = |cause: io::Error| Error::io("write to", root, &cause);
    let refuse_link = |path: &Path| match path.is_symlink() {
        true => Err(Error::new(
            Code::Io,
            format!(
                "{} is a symbolic link, which cyte does not write through. Remove it.",
                path.display()
            ),
        )),
        false => Ok(()),
    };
    refuse_link(&cache)?;
    fs::create_dir_all(&cache).map_err(unwritable)?;
    let mut is_shared = false;
    for entry in fs::read_dir(&cache).map_err(unwritable)? {
        let entry = entry.map_err(unwritable)?;
        match OWN_NAMES.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name)) {
            true => refuse_link(&entry.path())?,
            false => is_shared = true,
        }
    }
    let ignore = cache.join(".gitignore");
    if ignore.symlink_metadata().is_err() {
        let own = OWN_NAMES.iter().chain(&[".gitignore"]).map(|name| format!("/{name}*\n"));
        fs::write(ignore, if is_shared { own.collect() } else { "*\n".to_owned() })
            .map_err(unwritable)?;
    }
    Ok(cache)
}

/// Crawls with one `run` resume each other.
pub fn open_store(root: &Path, run: &str) -> Result<PageStore> {
    PageStore::open(|| database::open(&root.join(CACHE).join(STATE), MIGRATIONS), "", run)
}

/// The store, if cyte has made one there. A run may be under way, or the folder be read-only.
pub fn read_store(root: &Path) -> Result<Option<PageStore>> {
    let path = root.join(CACHE).join(STATE);
    let connect = || database::open_to_read(&path, MIGRATIONS);
    path.is_file().then(|| PageStore::open(connect, "", "")).transpose()
}
