//! Searching what was crawled: by words, and by meaning where that is asked for.
//!
//! The first search of a folder builds its index, and later ones add only what has changed, so a
//! crawl pays nothing for it.

mod collection;
mod files;
mod hit;
mod index;
mod options;
mod progress;
mod rank;
mod semantic;

use tokio_util::sync::CancellationToken;

use self::{
    collection::Collection,
    index::Index,
    progress::{Progress, SearchEvent},
};
pub use self::{
    hit::Hit,
    index::remove_indexes,
    options::{SearchOptions, SemanticOptions},
};
use crate::base::{Job, Result, blocking};

/// Whether a search may wait for a model.
#[derive(Clone, Copy, PartialEq)]
pub enum Signals {
    /// Those that the options and the folder call for.
    AsChosen,
    /// Words alone, and the folder's choice stays as it is.
    WordsOnly,
}

/// The passages that match best, the best first. Any text is a valid query.
pub async fn search(query: String, options: SearchOptions) -> Result<Vec<Hit>> {
    search_reporting(query, options, Signals::AsChosen, None).await
}

/// As `search`, and emits `SearchEvent`s to the job.
pub async fn search_reporting(
    query: String,
    options: SearchOptions,
    signals: Signals,
    job: Option<Job>,
) -> Result<Vec<Hit>> {
    options.check()?;
    // Dropping this future stops whatever is being built.
    let stop = CancellationToken::new();
    let _stop_on_drop = stop.clone().drop_guard();
    let progress = Progress::new(stop, job);
    blocking(move || {
        let mut collection = Collection::find(options.folder.as_deref())?;
        progress.report(&SearchEvent::Folder { path: collection.name.clone() });
        let index = Index::current(&mut collection, &progress)?;
        let pages = index.catalog.pages_of(options.site.as_deref(), &collection.name)?;
        let similarities = match signals {
            Signals::AsChosen => {
                semantic::similarities(&query, &collection, &index, &options.semantic, &progress)?
            }
            Signals::WordsOnly => None,
        };
        let hits = rank::best_hits(&index, &query, &pages, similarities, options.limit)?;
        hit::fit(hits, &options)
    })
    .await
}
