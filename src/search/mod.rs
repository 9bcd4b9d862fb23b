//! Searching what was crawled, offline.
//!
//! The first search of a folder builds its index, and later ones add only what has changed, so a
//! crawl pays nothing for it.

mod candidates;
mod collection;
mod document;
mod hit;
mod index;
mod rank;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use tokio_util::sync::CancellationToken;

use self::collection::Collection;
pub use self::hit::Hit;
use crate::base::{Result, blocking, options::invalid};

const MAX_HITS: usize = 1000;

/// Where to search, and how much to give.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchOptions {
    /// A crawl or a folder within one, a bundle, a sync store or any folder of Markdown. By
    /// default, the first there is of ./cyte, ./bundle and ./.cyte.
    #[schemars(title = "folder")]
    pub folder: Option<PathBuf>,
    /// The most hits to give.
    #[default(10)]
    #[schemars(title = "n", range(min = 1, max = MAX_HITS))]
    pub limit: usize,
}

/// The passages that match best, the best first. Any text is a valid query.
pub async fn search(query: String, options: SearchOptions) -> Result<Vec<Hit>> {
    if !(1..=MAX_HITS).contains(&options.limit) {
        return Err(invalid("limit", format!("expected a whole number from 1 to {MAX_HITS}")));
    }
    // Dropping this future stops a build of the index.
    let stop = CancellationToken::new();
    let _stop_on_drop = stop.clone().drop_guard();
    blocking(move || {
        let mut collection = Collection::find(options.folder.as_deref())?;
        rank::best_hits(&index::current(&mut collection, &stop)?, &query, options.limit)
    })
    .await
}
