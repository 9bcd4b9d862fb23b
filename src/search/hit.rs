//! A search result.

use schemars::JsonSchema;
use serde::Serialize;

use super::SearchOptions;
use crate::{
    base::Result,
    markdown::{PartOptions, excerpt, unlink},
    text::estimate_tokens,
};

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

/// Brings the hits within the options' budget, which counts their addresses and headings too.
pub(super) fn fit(mut hits: Vec<Hit>, options: &SearchOptions) -> Result<Vec<Hit>> {
    if !options.links {
        hits.iter_mut().for_each(|hit| hit.text = unlink(&hit.text));
    }
    let (Some(budget), Some(first)) = (options.max_tokens, hits.first_mut()) else {
        return Ok(hits);
    };
    let labels = |hit: &Hit| {
        estimate_tokens(&format!("{}\n{}\n{}", hit.title, hit.heading_path.join(" > "), hit.url))
    };
    if labels(first) + estimate_tokens(&first.text) > budget {
        let room = budget.saturating_sub(labels(first)).max(budget.div_ceil(2));
        let part = PartOptions { max_tokens: Some(room), ..PartOptions::default() };
        first.text = excerpt(&first.text, &[], None, &part)?.markdown.trim_end().into();
    }
    let mut spent = 0;
    let fitting = hits.iter().take_while(|hit| {
        spent += labels(hit) + estimate_tokens(&hit.text);
        spent <= budget
    });
    hits.truncate(fitting.count().max(1));
    Ok(hits)
}
