//! Views of the accepted pages: a tree of files, a bundle, `llms.txt` and the change feed.

mod cache;
pub mod feed;
mod folder;
mod links;
mod llms;
mod moved;
pub mod okf;
mod records;
mod saved;
mod text_file;
mod tree;

pub use self::{
    cache::{CACHE, make_cache},
    saved::{SavedPage, SavedPages},
    tree::{Tree, TreeOptions, forget_site, stored_page, stored_sites},
};
