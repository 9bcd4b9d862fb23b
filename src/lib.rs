//! cyte turns pages and whole sites into clean Markdown.
//!
//! The modules stand in layers, lowest first. Each imports only from the layers before it, and
//! `__test__/layers.test.mjs` holds that.

mod base;

mod text;

mod url;

mod markdown;

mod convert;

mod fetch;

mod crawl;

mod corpus;
mod llm;

mod output;

mod search;

mod jobs;

mod server;

pub mod node;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
