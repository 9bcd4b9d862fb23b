//! The options of every fetch.

use std::{collections::BTreeMap, num::NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::{Actions, RenderOptions, storage_state::StorageSource};
use crate::{
    base::options::{List, Seconds},
    convert::ExtractOptions,
};

/// How requests are made.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FetchOptions {
    /// Send a "Name: value" header, to the origin that you named only.
    #[schemars(title = "line")]
    pub header: Headers,
    /// Send "name=value" cookies, to the origin that you named only.
    #[schemars(title = "pairs")]
    pub cookie: List,
    /// Start from the cookies and local storage in this Playwright storage state or cookies.txt.
    #[schemars(title = "file")]
    pub storage_state: Option<StorageSource>,
    /// The User-Agent header.
    #[default(concat!("cyte/", env!("CARGO_PKG_VERSION")).into())]
    #[schemars(title = "text")]
    pub user_agent: String,
    /// Seconds allowed for one request, body included.
    #[default(Seconds(30.0))]
    #[schemars(title = "seconds")]
    pub timeout: Seconds,
    /// How often a request is tried again after a transient failure.
    #[default(3)]
    pub retries: u8,
    /// The largest body accepted, after decompression.
    #[default(NonZeroUsize::new(32 << 20).unwrap())]
    pub max_bytes: NonZeroUsize,
    #[serde(flatten)]
    pub connection: ConnectionOptions,
}

/// How other hosts are reached.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ConnectionOptions {
    /// An HTTP or SOCKS proxy, in place of those in HTTPS_PROXY and HTTP_PROXY.
    #[schemars(title = "url")]
    pub proxy: Option<String>,
    /// Also trust the certificate authorities in this PEM file.
    #[schemars(title = "path")]
    pub ca_file: List,
}

impl FetchOptions {
    pub fn add_headers(&mut self, added: impl IntoIterator<Item = (String, String)>) {
        let line = |(name, value): (String, String)| format!("{name}: {value}");
        let mut lines = match std::mem::take(&mut self.header) {
            Headers::Lines(lines) => lines.items().to_vec(),
            Headers::Pairs(pairs) => pairs.into_iter().map(line).collect(),
        };
        lines.extend(added.into_iter().map(line));
        self.header = Headers::Lines(List::Many(lines));
    }

    /// Whether there are headers or cookies, which go to whichever origin is named.
    pub fn has_headers(&self) -> bool {
        let has_header = match &self.header {
            Headers::Lines(lines) => !lines.items().is_empty(),
            Headers::Pairs(pairs) => !pairs.is_empty(),
        };
        has_header || !self.cookie.items().is_empty()
    }
}

#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Headers {
    #[default]
    Lines(List),
    Pairs(BTreeMap<String, String>),
}

/// How a page is fetched, and what is kept of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReadOptions {
    #[serde(flatten)]
    pub extract: ExtractOptions,
    #[serde(flatten)]
    pub render: RenderOptions,
    #[serde(flatten)]
    pub fetch: FetchOptions,
}

impl ReadOptions {
    pub fn has_credentials(&self) -> bool {
        let Self { fetch, render, .. } = self;
        fetch.has_headers() || fetch.storage_state.is_some() || render.actions.has_values()
    }

    pub fn without_credentials(mut self) -> Self {
        let FetchOptions { header, cookie, storage_state, .. } = FetchOptions::default();
        self.fetch = FetchOptions { header, cookie, storage_state, ..self.fetch };
        if self.render.actions.has_values() {
            self.render.actions = Actions::default();
        }
        self
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Delay {
    #[default]
    Auto,
    #[serde(untagged)]
    Milliseconds(u32),
}
