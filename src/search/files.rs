//! Search's databases, all of which can be built again, and what a process keeps of them.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::Duration,
};

use rusqlite::Connection;

use super::progress::Progress;
use crate::base::{Error, Result, database};

/// Nothing if it is missing or damaged.
pub(super) fn open_existing(path: &Path, schema: &str) -> Option<Connection> {
    let is_file = path.symlink_metadata().is_ok_and(|file| file.is_file());
    is_file.then(|| database::open_to_read(path, &[schema]).ok()).flatten()
}

/// Replaces one that is damaged.
pub(super) fn open_or_replace(path: &Path, schema: &str) -> Result<Connection> {
    database::open(path, &[schema]).or_else(|error| {
        fs::remove_file(path).map_err(|_| error)?;
        database::open(path, &[schema])
    })
}

/// Waits for whoever else is writing the database, so that searches that start together build it
/// once. The lock holds until the file is dropped.
pub(super) fn take_lock(database: &Path, progress: &Progress) -> Result<File> {
    let path = database.with_extension("lock");
    let unwritable = |cause| Error::io("write", &path, &cause);
    let lock = File::options().append(true).create(true).open(&path).map_err(unwritable)?;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(cause)) => return Err(unwritable(cause)),
            Err(TryLockError::WouldBlock) => progress.check()?,
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// The value that was last loaded, which spares a process's next search from loading it again.
pub(super) struct LastUsed<T>(Mutex<Option<(String, Arc<T>)>>);

impl<T> LastUsed<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn get_or_load(&self, key: &str, load: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let slot = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Another value is dropped first, so that two are never in memory.
        slot().take_if(|(known, _)| known != key);
        if let Some((_, value)) = slot().as_ref().filter(|(known, _)| known == key) {
            return Ok(value.clone());
        }
        let value = Arc::new(load()?);
        *slot() = Some((key.into(), value.clone()));
        Ok(value)
    }
}
