//! Reading Markdown: its sections, chunks and links.

mod anchors;
mod chunk;
mod excerpt;
mod parts;
mod relevance;
mod relink;
mod sections;
mod split_points;
mod structure;

pub use self::{
    anchors::{Anchor, AnchorIndex, OutlineEntry},
    chunk::{Chunk, ChunkOptions, chunk},
    excerpt::{Excerpt, PartOptions, Rest, excerpt},
    relevance::{Passage, Query},
    relink::{Target, TargetKind, escape, link, relink, targets},
    structure::{Block, BlockKind, Heading, blocks, body_start, events, headings, plain_text},
};
