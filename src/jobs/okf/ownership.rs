//! Which files of the folder are cyte's to write and remove.

use std::collections::BTreeSet;

use super::{layout, workspace::Workspace};
use crate::{
    base::{Result, to_json},
    corpus::{CACHE, Folder},
};

/// Lists the files of a run that is writing. If that run is killed before its manifest names them,
/// the next must not take them for the user's.
const CLAIMS: &str = "claims.json";

pub struct Ownership<'a> {
    folder: &'a Folder,
    ours: BTreeSet<String>,
}

impl<'a> Ownership<'a> {
    pub fn read(workspace: &'a Workspace) -> Self {
        let folder = &*workspace.folder;
        let claims = std::fs::read(folder.cache_path(CLAIMS)).unwrap_or_default();
        let mut ours: BTreeSet<String> = serde_json::from_slice(&claims).unwrap_or_default();
        ours.retain(|path| layout::is_concept(path) || layout::is_companion(path));
        ours.extend(workspace.entries().iter().map(|entry| entry.path.clone()));
        ours.extend(workspace.earlier.iter().flat_map(|manifest| manifest.files.clone()));
        Self { folder, ours }
    }

    /// Whether nothing of the user's is at this path, or where one of its folders must go. A
    /// symbolic link counts as the user's, since it could lead out of the bundle.
    pub fn may_write(&self, path: &str) -> bool {
        let kind =
            |path| self.folder.path(path).symlink_metadata().ok().map(|found| found.file_type());
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.all(|folder| kind(folder).is_none_or(|kind| kind.is_dir()))
            && kind(path).is_none_or(|kind| kind.is_file() && self.ours.contains(path))
    }

    /// Call before writing any of `paths`.
    pub fn claim(&self, paths: &BTreeSet<&str>) -> Result<()> {
        let all: Vec<_> =
            self.ours.iter().map(String::as_str).chain(paths.iter().copied()).collect();
        self.folder.write(&format!("{CACHE}/{CLAIMS}"), to_json(&all).as_bytes()).map(drop)
    }

    /// Removes cyte's files, other than those to `keep`.
    pub fn sweep(&self, keep: impl Fn(&str) -> bool) -> Result<()> {
        let mut stale = self.ours.iter().filter(|path| !keep(path) && self.may_write(path));
        stale.try_for_each(|path| self.folder.remove(path))
    }

    /// Call once the manifest is written.
    pub fn settle(self) -> Result<()> {
        self.folder.remove(&format!("{CACHE}/{CLAIMS}"))
    }
}
