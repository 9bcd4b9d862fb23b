//! Reading Markdown: its sections, chunks and links.

mod chunk;
mod excerpt;
mod landmarks;
mod parts;
mod relevance;
mod relink;
mod seams;
mod sections;
mod structure;

pub use self::{
    chunk::{Chunk, ChunkOptions, chunk},
    excerpt::{Excerpt, PartOptions, Rest, excerpt},
    landmarks::{Anchor, Landmarks, OutlineEntry},
    relevance::{Passage, Query},
    relink::{Target, TargetKind, escape, link, relink, targets},
    structure::{Block, BlockKind, Heading, blocks, body_start, events, headings, plain_text},
};
