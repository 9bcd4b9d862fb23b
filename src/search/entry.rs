//! Makes a page ready for the index: its chunks, their terms and the fragments that lead to them.

use crate::{
    markdown::{Anchor, AnchorIndex, ChunkOptions, Passage, chunk},
    text::Analyzer,
};

/// Large enough to hold an answer, and small enough that ten fit in an agent's reply.
const CHUNK_TOKENS: usize = 400;

/// A page as search needs it.
pub(super) struct Document {
    pub url: String,
    pub title: String,
    pub markdown: String,
    pub anchors: Vec<Anchor>,
}

/// A chunk of a page.
pub(super) struct Entry {
    pub heading_path: Vec<String>,
    pub text: String,
    /// Each with the offset in `text` from which it is the nearest.
    pub fragments: Vec<(usize, String)>,
    /// Of the headings above, the chunk's own heading and labels, and its text, with a space after each.
    pub terms: [String; 3],
}

impl Document {
    pub fn entries(&self, analyzer: &mut Analyzer) -> Vec<Entry> {
        let chunks = chunk(&self.markdown, &ChunkOptions { max_tokens: CHUNK_TOKENS });
        let landmarks = AnchorIndex::new(&self.markdown, &self.anchors);
        let fragments = landmarks.fragments();
        let ends: Vec<_> = chunks.iter().skip(1).map(|c| c.offset).chain([usize::MAX]).collect();
        let entries = chunks.into_iter().zip(ends).map(|(chunk, end)| {
            let first = fragments.partition_point(|(at, _)| *at <= chunk.offset).saturating_sub(1);
            let within = fragments[first..].iter().take_while(|(at, _)| *at < end);
            let Passage { above, heading, labels, body } =
                Passage::new(&self.title, &chunk.heading_path, &chunk.text);
            Entry {
                fragments: within
                    .map(|(at, id)| (at.saturating_sub(chunk.offset), (*id).to_owned()))
                    .collect(),
                terms: [above, heading + "\n" + &labels, body]
                    .map(|text| spaced_terms(&text, analyzer)),
                heading_path: chunk.heading_path,
                text: chunk.text,
            }
        });
        entries.collect()
    }
}

fn spaced_terms(text: &str, analyzer: &mut Analyzer) -> String {
    let mut terms = String::with_capacity(text.len());
    analyzer.terms(text, |term, _| terms.extend([term, " "]));
    terms
}
