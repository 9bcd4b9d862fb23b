//! A libFuzzer target for the formats whose readers are cyte's own, and for telling formats apart.
//! `docs/documents.md` has the command.
//!
//! The input's length chooses its name, so that any text file will do as a seed.

#![no_main]
#![allow(
    dead_code,
    unused_imports,
    reason = "the library is an addon, so its modules are compiled in whole"
)]

#[path = "../../src/base/mod.rs"]
mod base;
#[path = "../../src/convert/mod.rs"]
mod convert;
#[path = "../../src/markdown/mod.rs"]
mod markdown;
#[path = "../../src/text/mod.rs"]
mod text;
#[path = "../../src/url/mod.rs"]
mod url;

use crate::convert::{ExtractOptions, Extractor, Source};

/// Twice as many inputs have no name, and are told by their bytes.
const NAMES: [&str; 4] = ["", "a.csv", "", "a.py"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let url = ::url::Url::parse("https://example.com/a/").ok();
    let name = Some(NAMES[bytes.len() % NAMES.len()]);
    let extractor = Extractor::new(&ExtractOptions::default()).expect("the options are valid");
    if let Ok(extraction) =
        extractor.with_anchors().extract(Source { url: url.as_ref(), name, ..Source::of(bytes) })
    {
        let markdown = extraction.page.markdown;
        assert!(!markdown.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
        assert!(extraction.anchors.iter().all(|anchor| anchor.offset <= markdown.len()));
    }
});
