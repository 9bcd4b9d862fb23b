//! Bindings for `search` and `chunk`.

use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    base::{options, to_json},
    markdown::{self, Chunk, ChunkOptions},
    search::{self, Hit, SearchOptions, SemanticOptions, Signals},
    text,
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<SemanticOptions>("SemanticOptions");
    catalog.options::<SearchOptions>("SearchOptions");
    catalog.options::<ChunkOptions>("ChunkOptions");
    catalog.result::<Hit>();
    catalog.result::<Chunk>();
}

#[napi(catch_unwind)]
pub fn search(query: String, options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |job, _| async move {
        job.unless_stopped(search::search(query, options::read(&options)?)).await
    })
}

#[napi(catch_unwind)]
pub fn search_reporting(
    query: String,
    is_by_words: bool,
    options: String,
    grant: Grant,
) -> JobHandle {
    let signals = if is_by_words { Signals::WordsOnly } else { Signals::AsChosen };
    JobHandle::start(grant, |job, _| async move {
        let options = options::read(&options)?;
        job.unless_stopped(search::search_reporting(query, options, signals, Some(job.clone())))
            .await
    })
}

#[napi(catch_unwind)]
pub fn check_semantic_options(options: String) -> napi::Result<()> {
    Ok(options::read::<SemanticOptions>(&options)?.check()?)
}

#[napi(catch_unwind)]
pub fn chunk(markdown: String, options: String) -> napi::Result<String> {
    let options: ChunkOptions = options::read(&options)?;
    if options.max_tokens == 0 {
        return Err(options::invalid("maxTokens", "expected a whole number, 1 or more").into());
    }
    Ok(to_json(&markdown::chunk(&markdown, &options)))
}

#[napi(catch_unwind)]
pub fn estimate_tokens(text: String) -> f64 {
    text::estimate_tokens(&text) as f64
}
