//! The options of runs and of workers.

use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{
    base::options::List,
    crawl::CrawlOptions,
    fetch::{FetchOptions, RenderOptions},
    jobs::webhook::WebhookOptions,
    llm::ModelOptions,
    output::feed::StoreOptions,
};

/// The options of `sync`. A limit on pages holds for each source on each host.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = CrawlOptions::hide_page_extras)]
pub struct SyncOptions {
    #[serde(flatten)]
    pub store: StoreOptions,
    /// Hand the fetching to the workers on this Redis or Valkey server.
    #[schemars(title = "url")]
    pub queue: Option<String>,
    /// How many hosts are fetched at once, when there is no queue.
    #[default(NonZeroU16::new(8).unwrap())]
    pub host_concurrency: NonZeroU16,
    /// Download every page, accept even what looks like an outage, and drop what nothing links to.
    pub fresh: bool,
    /// Also rewrite the unchanged records that another model wrote, or that none did.
    pub rewrite: bool,
    #[serde(flatten)]
    pub webhook: WebhookOptions,
    #[serde(flatten)]
    pub model: ModelOptions,
    #[serde(flatten)]
    pub credentials: CredentialOptions,
    #[serde(flatten)]
    pub crawl: CrawlOptions,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CredentialOptions {
    /// An origin that may receive the headers, cookies and typed values, or "*" for any that a manifest names.
    #[schemars(title = "origin")]
    pub credentials_for: List,
}

/// The options of `cyte worker`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkerOptions {
    /// How many hosts this worker fetches at once.
    #[default(NonZeroU16::new(8).unwrap())]
    pub concurrency: NonZeroU16,
    #[serde(flatten)]
    pub credentials: CredentialOptions,
    #[serde(flatten)]
    pub render: RenderOptions,
    #[serde(flatten)]
    pub fetch: FetchOptions,
}
