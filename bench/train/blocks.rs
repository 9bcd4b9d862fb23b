//! Runs the extractor with a given model, for `train.py`.
//!
//! `blocks terms|features|markdown MODEL` reads `{url, html}` lines, and answers each with a line of
//! JSON. `blocks fingerprint MODEL` prints the digest of the features.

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
        return Err("usage: blocks terms|features|markdown|fingerprint MODEL".into());
    };
    let extractor =
        Extractor::new(&ExtractOptions::default())?.with_model(std::fs::read(model)?.leak());
    let mut out = BufWriter::new(std::io::stdout().lock());
    if job == "fingerprint" {
        writeln!(out, "{}", extractor.feature_fingerprint())?;
    }
    for line in std::io::stdin().lock().lines() {
        let Input { url, html } = serde_json::from_str(&line?)?;
        let url = url.parse().ok();
        let examples = || extractor.examples(&html, url.as_ref()).into_iter();
        let answer = match job.as_str() {
            "terms" => examples().map(|block| json!([block.text, pack(&block.terms)])).collect(),
            "features" => examples().map(|block| hex::encode(block.features)).collect(),
            _ => {
                let content_type = Some("text/html; charset=utf-8");
                let source =
                    Source { url: url.as_ref(), content_type, ..Source::of(html.as_bytes()) };
                // `extractHtml` throws for an interstitial, which scores as no text.
                let done =
                    extractor.extract(source).ok().filter(|done| done.interstitial.is_none());
                json!(done.map(|done| done.page.markdown).unwrap_or_default())
            }
        };
        writeln!(out, "{answer}")?;
    }
    Ok(out.flush()?)
}

/// Each term as a little-endian `u32` and `f32`, in hex.
fn pack(terms: &[(usize, f32)]) -> String {
    let bytes = |&(slot, value): &(usize, f32)| [(slot as u32).to_le_bytes(), value.to_le_bytes()];
    hex::encode(terms.iter().flat_map(bytes).flatten().collect::<Vec<_>>())
}
