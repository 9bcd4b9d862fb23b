//! Plain text: its words, its search terms and their scores, and its length in tokens.

mod bm25;
mod terms;
mod tokens;
mod words;

#[allow(unused_imports)]
pub use self::words::words;
pub use self::{
    bm25::{ChunkFields, Query},
    terms::Analyzer,
    tokens::{TokenCounter, estimate_tokens},
};
