//! A page as search reads it, and its chunks as the index stores them.

use crate::{
    markdown::{Anchor, AnchorIndex, ChunkOptions, chunk, chunk_fields},
    text::{Analyzer, ChunkFields},
};

/// Large enough to hold an answer, and small enough that ten fit in an agent's reply.
const MAX_CHUNK_TOKENS: usize = 400;

/// A page, before it is read.
#[derive(Clone)]
pub(super) struct PageVersion {
    pub key: String,
    /// Changes whenever the page does.
    pub version: String,
}

/// A page as search needs it.
pub(super) struct SearchDocument {
    pub url: String,
    pub title: String,
    pub markdown: String,
    pub anchors: Vec<Anchor>,
}

/// A chunk of a page.
pub(super) struct IndexedChunk {
    pub heading_path: Vec<String>,
    pub text: String,
    /// The chunk's URL fragments, each with the offset in `text` from which it applies.
    pub fragments: Vec<(usize, String)>,
    /// Space-separated terms of three columns: ancestor headings, own heading and labels, and body.
    pub terms: [String; 3],
}

impl SearchDocument {
    pub fn indexed_chunks(&self, analyzer: &mut Analyzer) -> Vec<IndexedChunk> {
        let chunks = chunk(&self.markdown, &ChunkOptions { max_tokens: MAX_CHUNK_TOKENS });
        let anchors = AnchorIndex::new(&self.markdown, &self.anchors);
        let fragments = anchors.fragments();
        let ends: Vec<_> = chunks.iter().skip(1).map(|c| c.offset).chain([usize::MAX]).collect();
        let indexed_chunks = chunks.into_iter().zip(ends).map(|(chunk, end)| {
            let first = fragments.partition_point(|(at, _)| *at <= chunk.offset).saturating_sub(1);
            let within = fragments[first..].iter().take_while(|(at, _)| *at < end);
            let ChunkFields { above, heading, labels, body } =
                chunk_fields(&self.title, &chunk.heading_path, &chunk.text);
            IndexedChunk {
                fragments: within
                    .map(|(at, id)| (at.saturating_sub(chunk.offset), (*id).to_owned()))
                    .collect(),
                terms: [above, heading + "\n" + &labels, body]
                    .map(|text| spaced_terms(&text, analyzer)),
                heading_path: chunk.heading_path,
                text: chunk.text,
            }
        });
        indexed_chunks.collect()
    }
}

fn spaced_terms(text: &str, analyzer: &mut Analyzer) -> String {
    let mut terms = String::with_capacity(text.len());
    analyzer.terms(text, |term, _| terms.extend([term, " "]));
    terms
}
