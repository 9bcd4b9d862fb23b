//! Plain text: its words, its search terms and their scores, and its length in tokens.

mod bm25;
mod language;
mod names;
mod shorten;
mod stop_words;
mod terms;
mod tokens;
mod words;

pub use self::{
    bm25::{ChunkFields, Frequency, Occurrences, Query, QueryTerm, TextScore},
    language::Language,
    names::Name,
    shorten::{one_line, truncate_bytes, truncate_chars},
    stop_words::{can_name_topic, is_stop_word},
    terms::{Analyzer, TermKind},
    tokens::{TokenCounter, estimate_tokens},
    words::{compound_words, is_unspaced, words},
};

/// Whether `word` is among those of a list that has a space between them.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
