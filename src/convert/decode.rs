//! From a body's bytes to its text: what kind of document it is, and in which encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};
use html5gum::{Token, Tokenizer};

use super::{Source, text::starts_with_ignore_case};
use crate::base::{Code, Error, Result};

/// Offsets into a document are 32 bits wide, and decoding can triple its size.
const MAX_BYTES: usize = 1 << 30;
/// HTML looks for `<meta charset>` in 1,024 bytes, but browsers also honour one later in the head.
const META_WINDOW: usize = 16 * 1024;
const DETECTION_WINDOW: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum InputFormat {
    Html,
    /// Markdown or plain text.
    Text,
}

enum Declared {
    As(InputFormat),
    /// The type says only that the server does not know.
    Unknown,
    Unreadable,
}

fn declared(content_type: &str) -> Declared {
    let essence = content_type.split([';', ',']).next().unwrap_or_default();
    match essence.trim().to_ascii_lowercase().as_str() {
        "text/html" | "application/xhtml+xml" => Declared::As(InputFormat::Html),
        "text/plain"
        | "text/markdown"
        | "text/x-markdown"
        | "text/mdx"
        | "application/markdown" => Declared::As(InputFormat::Text),
        "" | "application/octet-stream" | "binary/octet-stream" | "*/*" => Declared::Unknown,
        _ => Declared::Unreadable,
    }
}

/// Whether a body of this `Content-Type` may be a page, so that others need not be downloaded.
pub fn is_readable(content_type: &str) -> bool {
    !matches!(declared(content_type), Declared::Unreadable)
}

pub fn decode(source: Source<'_>) -> Result<(InputFormat, Cow<'_, str>)> {
    let Source { bytes, content_type, .. } = source;
    let unsupported = |what: &str| {
        let message = format!(
            "{} is {what}, and cyte reads only HTML, Markdown and plain text. \
             Try a page that links to it, or a converter for that format.",
            source.subject()
        );
        Error::new(Code::UnsupportedContent, message)
    };
    if bytes.len() > MAX_BYTES {
        let message = format!("{} is larger than 1 GiB. Try splitting it.", source.subject());
        return Err(Error::new(Code::TooLarge, message));
    }
    let labelled = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let labelled = labelled.or_else(|| charset_in(content_type?.as_bytes()));
    let is_utf16 = labelled.is_some_and(|encoding| !encoding.is_ascii_compatible());
    let format = match content_type.map_or(Declared::As(InputFormat::Html), declared) {
        Declared::Unreadable => {
            let essence = content_type.and_then(|header| header.split(';').next());
            return Err(unsupported(&super::text::one_line(essence.unwrap_or_default())));
        }
        _ if !is_utf16 && is_binary(bytes) => return Err(unsupported("a binary file")),
        Declared::As(format) => format,
        Declared::Unknown => {
            guess_format(source).ok_or_else(|| unsupported("of an unknown type"))?
        }
    };
    let encoding = labelled
        .or_else(|| (format == InputFormat::Html).then(|| meta_charset(bytes))?)
        .unwrap_or_else(|| detect(bytes));
    Ok((format, encoding.decode(bytes).0))
}

fn guess_format(source: Source) -> Option<InputFormat> {
    let path = source.url.map(|url| url.path().to_ascii_lowercase()).unwrap_or_default();
    let start = String::from_utf8_lossy(&source.bytes[..source.bytes.len().min(512)]);
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let openings = [
        "<!doctype html",
        "<html",
        "<head",
        "<body",
        "<!--",
        "<h1",
        "<p>",
        "<div",
        "<title",
        "<meta",
    ];
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("md" | "markdown" | "mdx" | "txt") => Some(InputFormat::Text),
        Some("html" | "htm" | "xhtml") => Some(InputFormat::Html),
        _ => openings
            .iter()
            .any(|tag| starts_with_ignore_case(start, tag))
            .then_some(InputFormat::Html),
    }
}

/// Goes by a known signature, or by more control bytes than a page with a few strays would have.
fn is_binary(bytes: &[u8]) -> bool {
    const SIGNATURES: [&[u8]; 9] = [
        b"%PDF-",
        b"\x89PNG",
        b"\xff\xd8\xff",
        b"GIF87a",
        b"GIF89a",
        b"PK\x03\x04",
        b"\x1f\x8b",
        b"\x7fELF",
        b"\0asm",
    ];
    let start = &bytes[..bytes.len().min(1024)];
    let controls = start.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count();
    let opens_with_a_tag = matches!(start.trim_ascii_start(), [b'<', b'!'..=b'z', ..]);
    SIGNATURES.iter().any(|signature| start.starts_with(signature))
        || (controls > 2 && controls * 20 > start.len() && !opens_with_a_tag)
}

/// The encoding named after `charset=` in a header or a `content` attribute.
fn charset_in(value: &[u8]) -> Option<&'static Encoding> {
    let at = value.windows(7).position(|word| word.eq_ignore_ascii_case(b"charset"))?;
    let label = value[at + 7..].trim_ascii_start().strip_prefix(b"=")?;
    let label = label.split(|byte| b"\"';, ".contains(byte)).find(|part| !part.is_empty())?;
    Encoding::for_label_no_replacement(label)
}

fn meta_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    let encoding = Tokenizer::new(&bytes[..bytes.len().min(META_WINDOW)]).find_map(|token| {
        let Ok(Token::StartTag(tag)) = token else { return None };
        let value = |name: &[u8]| tag.attributes.get(name).filter(|_| *tag.name == b"meta");
        match value(b"charset") {
            Some(label) => Encoding::for_label_no_replacement(label),
            None => value(b"http-equiv").and(charset_in(value(b"content")?)),
        }
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() })
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, at a hundredth of the speed.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTION_WINDOW);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], false);
    detector.guess(None, Utf8Detection::Allow)
}
