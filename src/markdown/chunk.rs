//! Splits Markdown into pieces for retrieval, such that an edit disturbs as few as it can.
//!
//! Every heading starts a chunk. A section that is too long is cut at its cheapest split point,
//! recursively. Ties are broken by a hash of the words that follow, so the cuts do not depend on
//! how much text came before, and an edit does not move those after it.

use std::{cmp::Ordering, collections::HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use smart_default::SmartDefault;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{
    sections::{Section, sections},
    split_points::{SplitPoint, SplitPoints},
};
use crate::text::estimate_tokens;

/// How to split Markdown.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ChunkOptions {
    /// The most tokens in a chunk.
    #[default(512)]
    #[schemars(title = "n", range(min = 1))]
    pub max_tokens: usize,
}

/// A piece of a page, small enough to embed or to quote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Chunk {
    /// Made from the heading path and the text, not the position. Unique within the page.
    pub id: String,
    /// The headings above the text, outermost first.
    pub heading_path: Vec<String>,
    /// Markdown. A piece of a long code block has its own fences, and one of a long table its header.
    pub text: String,
    /// An estimate of the text's length in model tokens.
    pub tokens: usize,
    /// Where the text starts in the Markdown, in bytes of UTF-8.
    pub offset: usize,
}

/// The chunks of everything but the frontmatter, in order.
pub fn chunk(markdown: &str, options: &ChunkOptions) -> Vec<Chunk> {
    let points = SplitPoints::new(markdown, options.max_tokens);
    let sections = sections(markdown);
    let (mut chunks, mut repeats) = (Vec::new(), HashMap::new());
    let mut rest = points.all.as_slice();
    for (index, section) in sections.iter().enumerate() {
        if section.is_bare(markdown) {
            continue;
        }
        let last = rest.partition_point(|point| point.offset < section.own.end);
        let heading_path = Section::path(&sections, index);
        for pair in cuts(markdown, &points, &rest[..=last]).windows(2) {
            let text = points.text(pair[0], pair[1]);
            chunks.push(Chunk {
                id: unique_id(&heading_path, &text, &mut repeats),
                heading_path: heading_path.clone(),
                tokens: estimate_tokens(&text),
                text,
                offset: pair[0].offset,
            });
        }
        rest = &rest[last..];
    }
    chunks
}

/// The ends of `span`, and each split point that is the best in a range too long to keep whole.
fn cuts<'a>(markdown: &str, points: &SplitPoints, span: &[SplitPoint<'a>]) -> Vec<SplitPoint<'a>> {
    let last = span.len() - 1;
    let mut is_cut = vec![true; span.len()];
    // A monotonic stack of candidate split points. Each one's range starts at the one beneath it.
    let mut stack: Vec<usize> = Vec::new();
    for next in 1..=last {
        let is_outranked =
            |point: &mut usize| next == last || outranks(markdown, span, next, *point);
        while let Some(point) = stack.pop_if(is_outranked) {
            let from = stack.last().copied().unwrap_or(0);
            is_cut[point] = !points.fit_between(span[from], span[next]);
        }
        stack.push(next);
    }
    span.iter().zip(is_cut).filter_map(|(point, is_cut)| is_cut.then_some(*point)).collect()
}

/// Compares by cost, then by the first word that differs after each, so most edits change no rank.
fn outranks(markdown: &str, span: &[SplitPoint], this: usize, other: usize) -> bool {
    let by_position = |index: usize| xxh3_64(&(index as u64).to_le_bytes());
    let words = |index: usize| word_hashes(&markdown.as_bytes()[span[index].offset..]);
    let order = (span[this].cost.cmp(&span[other].cost))
        .then_with(|| words(this).cmp(words(other)))
        .then_with(|| by_position(this).cmp(&by_position(other)));
    order == Ordering::Less
}

/// A running hash of the first words. In scripts without spaces, four characters count as a word.
fn word_hashes(text: &[u8]) -> impl Iterator<Item = u64> {
    let words = text[..text.len().min(256)].split(u8::is_ascii_whitespace);
    words.flat_map(|word| word.chunks(12)).scan(0, |hash, word| {
        *hash = xxh3_64_with_seed(word, *hash);
        Some(*hash)
    })
}

fn unique_id(heading_path: &[String], text: &str, repeats: &mut HashMap<String, usize>) -> String {
    let mut hash = Sha256::new();
    for heading in heading_path {
        hash.update(heading);
        hash.update([0]);
    }
    let id = hex::encode(&hash.chain_update(text).finalize()[..8]);
    match *repeats.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => id,
        count => format!("{id}-{count}"),
    }
}

#[cfg(test)]
#[path = "chunk_tests.rs"]
mod tests;
