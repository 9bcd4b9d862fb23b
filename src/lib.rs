//! cyte turns pages and whole sites into clean Markdown.
//!
//! The modules stand in layers, lowest first. Each imports only from the layers before it, and
//! `__test__/layers.test.mjs` holds that.

pub mod error;

pub mod address;
pub mod job;
pub mod options;
pub mod threads;

pub mod page;

pub mod fetch;
pub mod store;

pub mod crawl;
pub mod distill;

pub mod okf;
pub mod read;
pub mod search;
pub mod site;
pub mod track;

pub mod server;

pub mod node;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
