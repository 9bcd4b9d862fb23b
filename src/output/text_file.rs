//! Reading a file that a person may have edited.

use std::{fs, io::ErrorKind, path::Path};

use crate::base::{Error, Result};

/// Less any BOM, and with Unix line endings. Nothing if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause)),
        Ok(bytes) => Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))),
    }
}
