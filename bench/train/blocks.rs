//! Runs the extractor with a given model, for `train.py`.
//!
//! `blocks features|markdown MODEL` reads `{url, html}` lines, and answers each with a line of JSON.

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

use std::io::{BufRead, BufWriter, Write};

use serde_json::json;

use crate::convert::{ExtractOptions, Extractor, Source};

#[derive(serde::Deserialize)]
struct Input {
    url: String,
    html: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, job, model] = &arguments[..] else {
        return Err("usage: blocks features|markdown MODEL".into());
    };
    let extractor =
        Extractor::new(&ExtractOptions::default())?.with_model(std::fs::read(model)?.leak());
    let mut out = BufWriter::new(std::io::stdout().lock());
    for line in std::io::stdin().lock().lines() {
        let Input { url, html } = serde_json::from_str(&line?)?;
        let url = url.parse().ok();
        let answer = if job == "features" {
            let examples = extractor.examples(&html, url.as_ref()).into_iter();
            examples
                .map(|(text, first, second)| json!([text, hex::encode(first), hex::encode(second)]))
                .collect()
        } else {
            let content_type = Some("text/html; charset=utf-8");
            let source = Source { bytes: html.as_bytes(), url: url.as_ref(), content_type };
            // `extractHtml` throws for a shell or a bot check, which scores as no text.
            let done = extractor.extract(source).ok().filter(|done| done.interstitial.is_none());
            json!(done.map(|done| done.page.markdown).unwrap_or_default())
        };
        writeln!(out, "{answer}")?;
    }
    Ok(out.flush()?)
}
