//! The options of runs and of workers.

use std::{num::NonZeroU16, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{
    base::{
        Result,
        options::{List, invalid},
    },
    convert::ExtractOptions,
    corpus::history::DEFAULT_FOLDER,
    fetch::{Delay, FetchOptions, RenderOptions},
    llm::ModelOptions,
};

/// Where the history is.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct StoreOptions {
    /// The folder that holds the history.
    #[default(DEFAULT_FOLDER.into())]
    #[schemars(title = "folder")]
    pub store: String,
}

/// The options of `sync`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncOptions {
    #[serde(flatten)]
    pub store: StoreOptions,
    /// Hand the fetching to the workers on this Redis or Valkey server.
    #[schemars(title = "url")]
    pub queue: Option<String>,
    /// How many hosts are fetched at once, when there is no queue.
    #[default(NonZeroU16::new(8).unwrap())]
    pub host_concurrency: NonZeroU16,
    /// Download every page, and accept even a change that looks like an outage.
    pub fresh: bool,
    /// Also rewrite the unchanged records that another model wrote, or that none did.
    pub rewrite: bool,
    #[serde(flatten)]
    pub model: ModelOptions,
    #[serde(flatten)]
    pub walk: WalkOptions,
    #[serde(flatten)]
    pub requests: RequestOptions,
}

/// What a unit of work carries to whichever process does it. Nothing here is secret.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WalkOptions {
    /// The most pages that a source follows on one host. 0 is no limit.
    #[default(10_000)]
    pub max_pages: u32,
    /// Find a followed source's pages in sitemaps, feeds and llms.txt too.
    #[default(true)]
    pub sitemap: bool,
    /// Obey robots.txt.
    #[default(true)]
    pub respect_robots: bool,
    /// The least gap between request starts to one host. "auto" follows what the host can take.
    #[schemars(title = "ms")]
    pub delay: Delay,
    /// How many requests to one host may be open at once.
    #[default(NonZeroU16::new(8).unwrap())]
    pub concurrency: NonZeroU16,
    /// Keep only the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub select: Option<String>,
    /// Drop the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub remove: Option<String>,
}

/// How the process that fetches makes its requests.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestOptions {
    /// An origin that may receive the headers and cookies, or "*" for any that a manifest names.
    #[schemars(title = "origin")]
    pub credentials_for: List,
    #[serde(flatten)]
    pub render: RenderOptions,
    #[serde(flatten)]
    pub fetch: FetchOptions,
}

/// The options of `cyte worker`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkerOptions {
    /// How many hosts this worker fetches at once.
    #[default(NonZeroU16::new(8).unwrap())]
    pub concurrency: NonZeroU16,
    #[serde(flatten)]
    pub requests: RequestOptions,
}

impl StoreOptions {
    pub fn folder(&self) -> Result<&Path> {
        let folder = Some(Path::new(&self.store)).filter(|_| !self.store.is_empty());
        folder.ok_or_else(|| invalid("store", "expected a folder"))
    }
}

impl WalkOptions {
    pub fn extract(&self) -> ExtractOptions {
        let (select, remove) = (self.select.clone(), self.remove.clone());
        ExtractOptions { select, remove, ..ExtractOptions::default() }
    }
}
