//! The options of `search`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{
    base::{Result, options::invalid},
    fetch::ConnectionOptions,
};

const MAX_HITS: usize = 1000;

/// Where to search, and how much to give.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchOptions {
    /// A crawl or a folder within one, a bundle, a sync store or any folder of Markdown. By
    /// default, the first of ./cyte, ./bundle and ./.cyte that has pages.
    #[schemars(title = "folder")]
    pub folder: Option<PathBuf>,
    /// Search only the pages beneath this address, such as docs.python.org/3/library.
    #[schemars(title = "url")]
    pub site: Option<String>,
    /// The most hits to give.
    #[default(10)]
    #[schemars(title = "n", range(min = 1, max = MAX_HITS))]
    pub limit: usize,
    /// Give only the hits that fit in this many tokens. The first is cut short if need be.
    #[schemars(title = "n", range(min = 1))]
    pub max_tokens: Option<usize>,
    /// Keep the addresses of links and images in the passages.
    #[default(true)]
    pub links: bool,
    #[serde(flatten)]
    pub semantic: SemanticOptions,
}

/// Whether passages are ranked by meaning too, and by which model.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SemanticOptions {
    /// Rank by meaning too, with a local model that is downloaded once. The folder remembers the
    /// choice, until it is turned off.
    pub semantic: Option<bool>,
    /// Another model: its name on Hugging Face or at the endpoint, or a folder with its ONNX files.
    #[schemars(title = "name or folder")]
    pub embedding_model: Option<String>,
    /// Send the passages and queries to this OpenAI-compatible API, in place of a local model.
    #[schemars(title = "url")]
    pub embedding_url: Option<String>,
    /// The key for that API. OpenAI's own, or the one at OPENAI_BASE_URL, gets OPENAI_API_KEY.
    #[schemars(title = "key")]
    pub embedding_key: Option<String>,
    #[serde(flatten)]
    pub connection: ConnectionOptions,
}

impl SearchOptions {
    pub(super) fn check(&self) -> Result<()> {
        if !(1..=MAX_HITS).contains(&self.limit) {
            return Err(invalid("limit", format!("expected a whole number from 1 to {MAX_HITS}")));
        } else if self.max_tokens == Some(0) {
            return Err(invalid("maxTokens", "expected a whole number, 1 or more"));
        }
        self.semantic.check()
    }
}
