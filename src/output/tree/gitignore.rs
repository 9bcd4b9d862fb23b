//! Keeping the default output folder out of git.

use std::{
    fs::OpenOptions,
    io::{self, Read, Write},
    path::Path,
};

use crate::base::{Error, Result};

/// Adds `cyte/` to `./.gitignore`, if that is where the crawl goes and the line is not there.
pub fn cover_default(output: &Path) -> Result<()> {
    if output.strip_prefix(".").unwrap_or(output) != Path::new("cyte") {
        return Ok(());
    }
    let path = Path::new(".gitignore");
    append_line(path).map_err(|cause| Error::io("write", path, &cause))
}

fn append_line(path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    if text.lines().any(|line| line.trim_end().trim_matches('/') == "cyte") {
        return Ok(());
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let opening = if text.is_empty() || text.ends_with('\n') { "" } else { ending };
    file.write_all(format!("{opening}cyte/{ending}").as_bytes())
}
