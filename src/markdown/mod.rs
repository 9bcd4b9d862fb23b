//! Reading Markdown: its sections, chunks and links.

mod anchors;
mod carry;
mod chunk;
mod definitions;
mod excerpt;
mod fields;
mod fragments;
mod parts;
mod relink;
mod sections;
mod split_points;
mod structure;
mod unlink;

pub use self::{
    anchors::{Anchor, AnchorIndex, OutlineEntry, address_with},
    carry::carry_anchors,
    chunk::{Chunk, ChunkOptions, chunk},
    definitions::definitions,
    excerpt::{Excerpt, PartOptions, Rest, excerpt},
    fields::chunk_fields,
    fragments::Fragments,
    relink::{LinkTarget, TargetKind, escape, link, relink, targets},
    structure::{
        BlockKind, Heading, TopLevelBlock, blocks, body_start, events, headings, plain_text,
    },
    unlink::{text_links, unlink},
};
