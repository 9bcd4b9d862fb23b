//! What cyte keeps on disk: SQLite databases, and files that are never seen half written.

pub mod database;
mod folder;
pub mod history;
pub mod llms;
mod pages;
pub mod route;

pub use self::{
    folder::{CACHE, Folder, STATE, Saved, fold},
    pages::{Content, Step},
};
