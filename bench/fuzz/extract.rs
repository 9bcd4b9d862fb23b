//! A libFuzzer target for the whole extraction path. `docs/extraction.md` has the command.
//!
//! The input's length chooses the options, so that any HTML file will do as a seed.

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

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::convert::{ExtractOptions, Extractor, Source};

/// The only HTML that the Markdown may hold.
const OWN_ELEMENTS: [&str; 7] = ["!-- --", "br", "del", "em", "strong", "sub", "sup"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let has = |bit: usize| bytes.len() >> bit & 1 == 1;
    let options = ExtractOptions {
        full: has(0),
        explain: has(1),
        remove: (has(2) && has(3)).then(|| "div > p:first-child, [title]".to_owned()),
        ..ExtractOptions::default()
    };
    let url = ::url::Url::parse("https://example.com/a/b?c").ok().filter(|_| !has(4));
    let extractor = Extractor::new(&options).expect("the options are valid").with_anchors();
    let source = Source { url: url.as_ref(), content_type: Some("text/html"), ..Source::of(bytes) };
    let Ok(extraction) = extractor.extract(source) else {
        return;
    };
    let page = extraction.page;
    let texts = page
        .links
        .iter()
        .flat_map(|link| [&link.title, &link.url])
        .chain([&page.title, &page.markdown]);
    for text in texts {
        assert!(
            !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')),
            "control character in {text:?}"
        );
    }
    assert!(extraction.anchors.iter().all(|anchor| page.markdown.is_char_boundary(anchor.offset)));
    let gfm = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    for event in Parser::new_ext(&page.markdown, gfm) {
        let is_safe = match &event {
            Event::Html(html) | Event::InlineHtml(html) => {
                OWN_ELEMENTS.contains(&html.trim_matches(['<', '/', '>']))
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                !["javascript:", "data:"]
                    .iter()
                    .any(|scheme| dest_url.to_lowercase().starts_with(scheme))
            }
            _ => true,
        };
        assert!(is_safe, "{event:?} in {:?}", page.markdown);
    }
});
