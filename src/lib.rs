//! cyte turns pages and whole sites into clean Markdown.
//!
//! The modules stand in layers, lowest first. Each imports only from the layers before it.

pub mod address;
pub mod error;

pub mod page;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
