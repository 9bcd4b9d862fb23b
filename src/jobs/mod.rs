//! The commands. Each makes a plan for the crawler, and chooses what to write.

pub mod crawl;
pub mod extract;
pub mod library;
pub mod okf;
pub mod sync;
pub mod webhook;
