//! Local files as if a server gave them, so that one crawl and one store serve folders too.

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use ignore::WalkBuilder;
use reqwest::{
    StatusCode,
    header::{ETAG, HeaderMap},
};
use url::Url;

use super::{Response, body};
use crate::base::{Code, Error, Result};

/// Some disks keep times to two seconds, so a file this new can change again and keep its time.
const SETTLING_TIME: Duration = Duration::from_secs(2);

/// The folders and files that the user has named. Nothing else on the disk is read.
#[derive(Clone, Default)]
pub struct LocalRoots(Vec<PathBuf>);

/// What a walk of the roots found.
#[derive(Default)]
pub struct LocalListing {
    /// Each with how many names lead to it from its root, in the order of those names.
    pub files: Vec<(Url, u32)>,
    /// Symbolic links, which are never followed.
    pub links: Vec<Url>,
    /// The folders that could not be listed.
    pub failures: Vec<(Url, Error)>,
}

impl LocalRoots {
    pub fn new<'a>(urls: impl IntoIterator<Item = &'a Url>) -> Self {
        Self(
            urls.into_iter()
                .filter(|url| url.scheme() == "file")
                .filter_map(|url| url.to_file_path().ok())
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Obeys `.gitignore`, and leaves out hidden files and the job's own `output`.
    pub fn list(&self, output: Option<&Path>) -> LocalListing {
        let (mut listing, output) =
            (LocalListing::default(), output.and_then(|it| it.canonicalize().ok()));
        let address = |path: &Path| Url::from_file_path(path).expect("the roots are absolute");
        for root in &self.0 {
            // Outside a repository, the `.gitignore` of a folder above means nothing for this one.
            let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
            let output = output.clone();
            let mut walk = WalkBuilder::new(root);
            walk.git_global(false)
                .parents(is_in_repository)
                .require_git(is_in_repository)
                .sort_by_file_name(Ord::cmp);
            walk.filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                let is_output =
                    is_folder && output.is_some() && entry.path().canonicalize().ok() == output;
                !(is_output || is_hidden(&entry.file_name().to_string_lossy()))
            });
            for entry in walk.build() {
                match entry {
                    Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                        listing.links.push(address(entry.path()))
                    }
                    Ok(entry) if entry.path().is_file() => {
                        listing.files.push((address(entry.path()), entry.depth() as u32))
                    }
                    Ok(_) => {}
                    Err(cause) => {
                        let path = failed_path(&cause).unwrap_or(root);
                        let failure = |cause| (address(path), Error::io("read", path, cause));
                        listing.failures.extend(cause.io_error().map(innermost).map(failure));
                    }
                }
            }
        }
        listing
    }

    /// `known` is the tag of the copy that is stored. This waits for the disk.
    pub(super) fn read(
        &self,
        url: Url,
        known: Option<String>,
        max_bytes: usize,
    ) -> Result<Response> {
        let path = url.to_file_path().ok().filter(|path| self.holds(path)).ok_or_else(|| {
            let message =
                format!("{url} is not among the files that were named, so it is not read.");
            Error::new(Code::InvalidUrl, message)
        })?;
        let failed = |cause: io::Error| Error::io("read", &path, &cause);
        let metadata = fs::metadata(&path).map_err(failed)?;
        // Reading a pipe or a device may never end.
        if !metadata.is_file() {
            return Err(failed(io::Error::other("it is not a file")));
        }
        body::check_size(&url, metadata.len() as usize, max_bytes, true)?;
        let tag = tag_of(&metadata);
        let (status, body) = match tag.is_some() && tag == known {
            true => (StatusCode::NOT_MODIFIED, Vec::new()),
            false => (StatusCode::OK, fs::read(&path).map_err(failed)?),
        };
        let headers =
            HeaderMap::from_iter(tag.map(|tag| (ETAG, tag.parse().expect("it is ASCII"))));
        Ok(Response { url, status, headers, body })
    }

    /// Whether it is within a root and not hidden there, as it is spelled and wherever links lead.
    fn holds(&self, path: &Path) -> bool {
        let is_within = |path: &Path, root: &Path| {
            let is_plain = |name| matches!(name, Component::Normal(name) if !is_hidden(&name.to_string_lossy()));
            path.strip_prefix(root).is_ok_and(|rest| rest.components().all(is_plain))
        };
        self.0.iter().filter(|root| is_within(path, root)).any(|root| {
            match (path.canonicalize(), root.canonicalize()) {
                (Ok(path), Ok(root)) => is_within(&path, &root),
                // Reading it will say why it is not there.
                _ => true,
            }
        })
    }
}

/// Office's lock files are hidden only on Windows.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$")
}

fn failed_path(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}

fn tag_of(metadata: &fs::Metadata) -> Option<String> {
    let modified = metadata.modified().ok()?;
    // Copying and unpacking can set a file's time back, but not the time of its last change.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32)
    };
    #[cfg(not(unix))]
    let changed = modified;
    let is_coarse =
        changed.duration_since(UNIX_EPOCH).ok()?.subsec_nanos().is_multiple_of(10_000_000);
    let settling = if is_coarse { SETTLING_TIME } else { SETTLING_TIME / 100 };
    let nanos = |time: std::time::SystemTime| {
        time.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos()
    };
    (changed.elapsed().ok()? > settling)
        .then(|| format!("{:x}-{:x}-{:x}", metadata.len(), nanos(modified), nanos(changed)))
}

/// The system's own error, without the walker's wrapping, which repeats the path.
fn innermost(error: &io::Error) -> &io::Error {
    std::error::Error::source(error).and_then(|it| it.downcast_ref()).unwrap_or(error)
}
