//! What cyte keeps on disk: SQLite databases, and files that are never seen half written.

mod folder;
pub mod history;
pub mod llms;
mod pages;

pub use self::{
    folder::{CACHE, Folder, STATE, Saved, fold},
    pages::{Content, Step},
};
