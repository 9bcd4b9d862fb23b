//! A search result.

use schemars::JsonSchema;
use serde::Serialize;

/// A passage that matches a query.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// The page's address, with the anchor nearest to the match.
    pub url: String,
    /// The page's title.
    pub title: String,
    /// The headings above the passage, outermost first.
    pub heading_path: Vec<String>,
    /// The passage, as Markdown of at most 400 tokens.
    pub text: String,
    /// Higher is better. Only the scores of one search can be compared.
    pub score: f64,
}
