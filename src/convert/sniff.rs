//! What a body's own bytes say of its format.

use std::{collections::HashMap, sync::LazyLock};

use encoding_rs::Encoding;
use regex::Regex;
use serde::de::IgnoredAny;

use super::{Format, Source, decode, text::starts_with_ignore_case};

/// How far into a body its opening is looked for, as PDF readers do.
const OPENING_BYTES: usize = 1024;

const ZIP: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

fn opening(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(OPENING_BYTES)]
}

/// The binary format that the bytes open as. A ZIP file counts only if it `may_be_office`.
pub fn signature(bytes: &[u8], claimed: Option<Format>, may_be_office: bool) -> Option<Format> {
    let has_late_header = || memchr::memmem::find(opening(bytes), b"%PDF-").is_some();
    if opening(bytes).trim_ascii_start().starts_with(b"%PDF-")
        || claimed == Some(Format::Pdf) && has_late_header()
    {
        return Some(Format::Pdf);
    }
    let is_office = [ZIP, COMPOUND_FILE, b"{\\rtf"].iter().any(|start| bytes.starts_with(start));
    (is_office && may_be_office).then_some(Format::Office)
}

/// Goes by a known signature, or by more control bytes than a text with a few strays would have.
pub fn is_binary(source: Source) -> bool {
    const SIGNATURES: [&[u8]; 7] =
        [b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"\x1f\x8b", b"\x7fELF", b"\0asm"];
    if decode::labelled(source).is_some_and(|encoding| !encoding.is_ascii_compatible()) {
        return false;
    }
    let start = opening(source.bytes);
    let opens_with_a_tag = matches!(start.trim_ascii_start(), [b'<', b'!'..=b'z', ..]);
    let controls = || start.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count();
    SIGNATURES.iter().any(|signature| start.starts_with(signature))
        || !opens_with_a_tag && controls() > (start.len() / 20).max(2)
}

/// Whether it opens as a whole HTML document does.
pub fn is_html_document(bytes: &[u8]) -> bool {
    let encoding = Encoding::for_bom(bytes).map_or(encoding_rs::UTF_8, |(encoding, _)| encoding);
    let start = encoding.decode(opening(bytes)).0.to_ascii_lowercase();
    start.trim_start().starts_with('<')
        && !start.contains("<?php")
        && ["<!doctype html", "<html", "<head>", "<body"].iter().any(|tag| start.contains(tag))
}

/// The format of text that claims to be an office file.
pub fn disguised(source: Source) -> Option<Format> {
    if source.bytes.is_empty() || is_binary(source) {
        return None;
    }
    Some(text(source)).filter(|format| matches!(format, Format::Html | Format::Mhtml))
}

/// A notebook or an OpenAPI document, by the keys at the top of its JSON or YAML.
pub fn structured(source: Source) -> Option<Format> {
    static YAML_VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^(?:```|["']?(?:openapi|swagger)["']?[ \t]*:[ \t]*["']?[23]\.)"#).unwrap()
    });
    let text = decode::text(source);
    if !text.trim_start().starts_with('{') {
        let may_be = text.contains("openapi") || text.contains("swagger");
        // After a fence it is an example within Markdown.
        let found = may_be.then(|| YAML_VERSION.find(&text))??;
        return (found.as_str() != "```").then_some(Format::OpenApi);
    }
    let keys: HashMap<String, IgnoredAny> = serde_json::from_str(&text).ok()?;
    let has = |names: &[&str]| names.iter().any(|name| keys.contains_key(*name));
    if has(&["nbformat"]) && has(&["cells", "worksheets"]) {
        return Some(Format::Notebook);
    }
    (has(&["openapi", "swagger"]) && has(&["info", "paths"])).then_some(Format::OpenApi)
}

/// The format of text that has no type and no name to go by.
pub fn text(source: Source) -> Format {
    if is_html_document(source.bytes) {
        return Format::Html;
    }
    let text = decode::text(source);
    let text = text.trim_start();
    if is_mhtml(text) {
        Format::Mhtml
    } else if let Some(format) = structured(source) {
        format
    } else if is_json(text) || text.starts_with("<?php") {
        Format::Code
    } else if is_markdown(text) {
        Format::Markdown
    } else if text.starts_with('<') || has_html_tags(text) {
        Format::Html
    } else {
        Format::Text
    }
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn is_mhtml(text: &str) -> bool {
    let mut headers = text.lines().take_while(|line| !line.is_empty()).take(32);
    headers.any(|line| starts_with_ignore_case(line, "content-type: multipart/related"))
}

/// Whether it has a heading or a fence of its own. In HTML those are comments within code.
fn is_markdown(text: &str) -> bool {
    let is_heading =
        |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let opens_code =
        |line: &str| ["<pre", "<code", "<script", "<textarea"].iter().any(|tag| line.contains(tag));
    let first =
        text.lines().find(|line| is_heading(line) || line.starts_with("```") || opens_code(line));
    first.is_some_and(|line| line.starts_with(['#', '`']))
}

fn has_html_tags(text: &str) -> bool {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)</(?:a|b|i|p|em|h[1-6]|li|td|div|pre|code|span|strong|body|html)>|<(?:p|br ?/?)>").unwrap()
    });
    text.contains('<') && TAG.is_match(text)
}
