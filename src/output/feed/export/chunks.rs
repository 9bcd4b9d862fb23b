//! The chunks to upsert and to delete, so that an index holds one version of a record in place of
//! another.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    base::Result,
    markdown::{Anchor, AnchorIndex, Chunk, ChunkOptions, address_with, chunk},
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
        /// The fragment that leads to where the text starts, without its `#`. In a PDF, `page=N`.
        anchor: Option<&'a str>,
        /// The record's address with that fragment.
        url: String,
        /// The language that the page declares, as a tag such as `en-GB`.
        lang: Option<&'a str>,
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
    let chunks = |version: &Option<Version>| match version {
        Some(version) => anchored_chunks(history, version, options),
        None => Ok(Vec::new()),
    };
    let (before, after) = (chunks(&pair.before)?, chunks(&pair.after)?);
    let (had, has) = (anchors_by_id(&before), anchors_by_id(&after));
    let latest @ Version {
        record_id, url: canonical_url, source_id, title, section_path, lang, ..
    } = pair.latest();
    let is_labelled_alike = pair.before.as_ref().is_some_and(|before| {
        // A record from before languages were kept has none, which is no change to the page.
        before.has_labels_of(latest) && (before.lang.is_none() || before.lang == *lang)
    });
    let id = |chunk: &Chunk| format!("{record_id}-{}", chunk.id);
    for (chunk, anchor) in &after {
        if is_labelled_alike && had.get(&*chunk.id) == Some(&anchor.as_deref()) {
            continue;
        }
        emit(&ChunkChange::Upsert {
            id: id(chunk),
            record_id,
            canonical_url,
            anchor: anchor.as_deref(),
            url: address_with(canonical_url, anchor.as_deref().unwrap_or_default()),
            lang: lang.as_deref(),
            source_id,
            title,
            section_path,
            heading_path: &chunk.heading_path,
            text: &chunk.text,
            tokens: chunk.tokens,
        })?;
    }
    let mut dropped = before.iter().map(|(chunk, _)| chunk).filter(|it| !has.contains_key(&*it.id));
    dropped.try_for_each(|chunk| {
        emit(&ChunkChange::Delete { id: id(chunk), record_id, canonical_url })
    })
}

type AnchoredChunk = (Chunk, Option<String>);

fn anchored_chunks(
    history: &History,
    version: &Version,
    options: &ChunkOptions,
) -> Result<Vec<AnchoredChunk>> {
    let text = history.text(&version.content)?;
    let anchors = version.anchors.as_ref().map(|hash| history.text(hash)).transpose()?;
    let anchors: Vec<Anchor> =
        anchors.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
    let index = AnchorIndex::new(&text, &anchors);
    let fragments = index.fragments();
    let anchored = chunk(&text, options).into_iter().map(|chunk| {
        // Headings with no text of their own open the chunk of their first subsection.
        let is_opening = |line: &&str| line.starts_with('#') || line.trim().is_empty();
        let headings = chunk.text.split_inclusive('\n').take_while(is_opening).map(str::len);
        let opening = if index.is_paged() { 0 } else { headings.sum::<usize>().saturating_sub(1) };
        let applying = &fragments[..fragments.partition_point(|it| it.0 <= chunk.offset + opening)];
        let anchor = applying.last().map(|(_, id)| (*id).to_owned());
        (chunk, anchor.filter(|id| !id.is_empty()))
    });
    Ok(anchored.collect())
}

fn anchors_by_id(chunks: &[AnchoredChunk]) -> HashMap<&str, Option<&str>> {
    chunks.iter().map(|(chunk, anchor)| (&*chunk.id, anchor.as_deref())).collect()
}
