//! Pages that need their scripts run. The browser itself lives outside Rust.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fetcher, Response};
use crate::error::Result;

/// When and how a browser is used.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RenderOptions {
    /// When to use a browser: "auto" is only for a page that is an empty shell without one.
    #[schemars(title = "when")]
    pub render: Render,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Render {
    #[default]
    Auto,
    Never,
    Always,
}

pub trait Browser: Send + Sync {
    /// The document once its scripts have run. Whatever they request goes through `fetcher`.
    fn render<'a>(
        &'a self,
        document: Response,
        fetcher: &'a Arc<Fetcher>,
        options: &'a RenderOptions,
    ) -> BoxFuture<'a, Result<Response>>;
}
