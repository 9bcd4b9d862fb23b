//! From a body's bytes to its text, in the encoding that a browser would choose.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};
use html5gum::{Token, Tokenizer};

use super::Source;

/// HTML looks for `<meta charset>` in 1,024 bytes, but browsers also honour one later in the head.
const META_WINDOW: usize = 16 * 1024;
const DETECTION_WINDOW: usize = 64 * 1024;

pub fn html(source: Source<'_>) -> Cow<'_, str> {
    let encoding = labelled(source).or_else(|| meta_charset(source.bytes));
    encoding.unwrap_or_else(|| detect(source.bytes)).decode(source.bytes).0
}

pub fn text(source: Source<'_>) -> Cow<'_, str> {
    labelled(source).unwrap_or_else(|| detect(source.bytes)).decode(source.bytes).0
}

/// The encoding that a byte order mark or the `Content-Type` states.
pub fn labelled(source: Source) -> Option<&'static Encoding> {
    let marked = Encoding::for_bom(source.bytes).map(|(encoding, _)| encoding);
    marked.or_else(|| charset_in(source.content_type?.as_bytes()))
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
