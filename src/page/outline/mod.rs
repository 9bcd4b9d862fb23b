//! Reading Markdown: its sections, chunks and links.

mod chunk;
mod parts;
mod relink;
mod seams;
mod sections;
mod structure;
mod tokens;

pub use self::{
    chunk::{Chunk, ChunkOptions, chunk},
    relink::{Target, TargetKind, escape, link, relink, targets},
    structure::{
        Block, BlockKind, Heading, blocks, body_start, events, headings, plain_text, slug,
    },
    tokens::estimate_tokens,
};
