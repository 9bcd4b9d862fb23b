//! The chunks to upsert and to delete, so that an index holds one version of a record in place of
//! another.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    base::Result,
    markdown::{Chunk, ChunkOptions, chunk},
    output::feed::history::{History, Pair, Version},
};

/// One step in keeping an index of chunks. It holds nothing that changes with the rest of the page.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum ChunkChange<'a> {
    Upsert {
        /// The record's id and the chunk's, so that two pages with the same text do not collide.
        id: String,
        /// The record that it is part of.
        record_id: &'a str,
        /// The record's address.
        canonical_url: &'a str,
        /// The record's source.
        source_id: &'a str,
        /// The record's title.
        title: &'a str,
        /// The record's place in its site.
        section_path: &'a str,
        /// The headings above the text, outermost first.
        heading_path: &'a [String],
        /// Markdown.
        text: &'a str,
        /// An estimate of the text's length in model tokens.
        tokens: usize,
    },
    Delete {
        /// The id that an earlier upsert gave.
        id: String,
        /// The record that it was part of.
        record_id: &'a str,
        /// The record's address.
        canonical_url: &'a str,
    },
}

/// Upserts come first, so that a page is never missing from an index that is being fed.
pub fn changes(
    history: &History,
    pair: Pair,
    options: &ChunkOptions,
    mut emit: impl FnMut(&ChunkChange) -> Result<()>,
) -> Result<()> {
    let chunks = |version: &Option<Version>| -> Result<Vec<Chunk>> {
        let text = version.as_ref().map(|version| history.text(&version.content)).transpose()?;
        Ok(text.map(|text| chunk(&text, options)).unwrap_or_default())
    };
    let (before, after) = (chunks(&pair.before)?, chunks(&pair.after)?);
    let (had, has) = (ids(&before), ids(&after));
    let latest @ Version { record_id, url: canonical_url, source_id, title, section_path, .. } =
        pair.latest();
    let is_labelled_alike = pair.before.as_ref().is_some_and(|before| before.has_labels_of(latest));
    let id = |chunk: &Chunk| format!("{record_id}-{}", chunk.id);
    for chunk in after.iter().filter(|chunk| !(is_labelled_alike && had.contains(&*chunk.id))) {
        emit(&ChunkChange::Upsert {
            id: id(chunk),
            record_id,
            canonical_url,
            source_id,
            title,
            section_path,
            heading_path: &chunk.heading_path,
            text: &chunk.text,
            tokens: chunk.tokens,
        })?;
    }
    let mut dropped = before.iter().filter(|chunk| !has.contains(&*chunk.id));
    dropped.try_for_each(|chunk| {
        emit(&ChunkChange::Delete { id: id(chunk), record_id, canonical_url })
    })
}

fn ids(chunks: &[Chunk]) -> HashSet<&str> {
    chunks.iter().map(|chunk| &*chunk.id).collect()
}
