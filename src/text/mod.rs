//! Plain text: its search terms and its length in tokens.

mod terms;
mod tokens;

pub use self::{
    terms::{Analyzer, TermKind},
    tokens::{Ruler, estimate_tokens},
};
