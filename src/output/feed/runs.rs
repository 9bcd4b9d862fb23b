//! Listing and pruning runs.

use std::{num::NonZeroU32, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{
    base::{Result, options::invalid},
    output::feed::history::{History, Pruned, Run},
};

pub const DEFAULT_STORE: &str = ".cyte";

/// Where the history is.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StoreOptions {
    /// The folder that holds the history.
    #[default(DEFAULT_STORE.into())]
    #[schemars(title = "folder")]
    pub store: String,
}

impl StoreOptions {
    pub fn folder(&self) -> Result<&Path> {
        let folder = Some(Path::new(&self.store)).filter(|_| !self.store.is_empty());
        folder.ok_or_else(|| invalid("store", "expected a folder"))
    }
}

/// The options of `runs`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RunsOptions {
    #[serde(flatten)]
    pub store: StoreOptions,
    /// Consider only the runs of this manifest.
    #[schemars(title = "id")]
    pub manifest_id: Option<String>,
}

/// The options of `pruneRuns`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PruneOptions {
    #[serde(flatten)]
    pub runs: RunsOptions,
    /// How many completed runs of each manifest pruning keeps.
    #[default(NonZeroU32::new(10).unwrap())]
    pub keep: NonZeroU32,
}

/// Newest first. A folder with no history has no runs.
pub fn runs(options: &RunsOptions) -> Result<Vec<Run>> {
    let folder = options.store.folder()?;
    if !History::exists(folder) {
        return Ok(Vec::new());
    }
    let entries = History::read(folder)?.runs(options.manifest_id.as_deref())?;
    Ok(entries.into_iter().map(|entry| entry.run).collect())
}

pub fn prune(PruneOptions { runs, keep }: &PruneOptions) -> Result<Pruned> {
    History::open(runs.store.folder()?)?.prune(runs.manifest_id.as_deref(), *keep)
}
