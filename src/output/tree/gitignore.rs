//! Keeping the default output folder out of git.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::Path,
};

use crate::base::{Error, Result};

/// Adds `cyte/` to `./.gitignore`, if that is where the crawl goes and the line is not there.
pub fn cover_default(output: &Path) -> Result<()> {
    if output.strip_prefix(".").unwrap_or(output) != Path::new("cyte") {
        return Ok(());
    }
    let path = Path::new(".gitignore");
    cover(path, output).map_err(|cause| Error::io("write", path, &cause))
}

fn cover(path: &Path, output: &Path) -> io::Result<()> {
    let bytes = match path.symlink_metadata() {
        Ok(found) if found.is_file() => fs::read(path)?,
        Ok(_) => return cover_from_inside(output),
        Err(_) => Vec::new(),
    };
    let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
    if encoding != encoding_rs::UTF_8 {
        return cover_from_inside(output);
    }
    if text.lines().any(|line| line.trim_end().trim_matches('/') == "cyte") {
        return Ok(());
    }
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let opening = if text.is_empty() || text.ends_with('\n') { "" } else { ending };
    let mut file = File::options().append(true).create(true).open(path)?;
    file.write_all(format!("{opening}cyte/{ending}").as_bytes())
}

/// git reads no `.gitignore` that is a link or in UTF-16, so a line in one would do nothing.
fn cover_from_inside(output: &Path) -> io::Result<()> {
    match File::create_new(output.join(".gitignore")) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created?.write_all(b"*\n"),
    }
}
