//! Telling a run that is under way from one that was killed, by a lock that dies with its process.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use crate::base::{Error, Result};

pub struct Lease {
    path: PathBuf,
    _lock: File,
}

impl Lease {
    pub fn take(path: PathBuf) -> Result<Self> {
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Self { _lock: lock.map_err(|cause| Error::io("lock", &path, &cause))?, path })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A file that stays is unlocked, which says the same.
        let _ = fs::remove_file(&self.path);
    }
}

pub fn is_held(path: &Path) -> Result<bool> {
    // A shared lock, so that two who ask at once do not take each other for the holder.
    match File::open(path).map_err(TryLockError::Error).and_then(|file| file.try_lock_shared()) {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(cause)) if cause.kind() == ErrorKind::NotFound => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::io("read", path, &cause)),
    }
}
