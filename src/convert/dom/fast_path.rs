//! Reads the plain tags that most of a page is made of, without the tokenizer's state machine.
//!
//! Plain means a lower-case tag name, and no entity, carriage return or NUL in what is kept. At anything
//! else it stops, and html5gum takes over at the same place.

use super::store::AttributeStore;
use crate::convert::text::find_byte;

/// Some text and the tag after it, whose attributes are the store's current ones.
pub struct PlainTag<'a> {
    pub text: &'a [u8],
    pub name: &'a [u8],
    pub is_end_tag: bool,
    pub self_closing: bool,
    pub rest: &'a [u8],
}

#[inline(always)]
fn needs_decoding(byte: u8) -> bool {
    (byte == b'&') | (byte == b'\r') | (byte == 0)
}

#[inline]
pub fn read<'a>(input: &'a [u8], store: &mut AttributeStore) -> Option<PlainTag<'a>> {
    let start = match input.first()? {
        b'<' => 0,
        _ => find_byte(input, |byte| (byte == b'<') | needs_decoding(byte))?,
    };
    let (text, tag) = input.split_at(start);
    let (is_end_tag, rest) = match tag {
        [b'<', b'/', b'a'..=b'z', ..] => (true, &tag[2..]),
        [b'<', b'a'..=b'z', ..] => (false, &tag[1..]),
        _ => return None,
    };
    let (name, mut rest) = split_name(rest)?;
    store.begin_tag();
    loop {
        rest = match rest {
            [b'>', rest @ ..] => {
                return Some(PlainTag { text, name, is_end_tag, self_closing: false, rest });
            }
            [b'/', b'>', rest @ ..] => {
                return Some(PlainTag { text, name, is_end_tag, self_closing: true, rest });
            }
            [b' ' | b'\n' | b'\t', b'a'..=b'z', ..] => attribute(&rest[1..], store)?,
            [b' ' | b'\n' | b'\t', rest @ ..] => rest,
            _ => return None,
        };
    }
}

#[inline(always)]
fn split_name(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let is_in_name =
        |byte: u8| (byte.wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 11) | (byte == b'-');
    Some(input.split_at(find_byte(input, |byte| !is_in_name(byte))?))
}

/// Returns what follows the attribute.
#[inline(always)]
fn attribute<'a>(input: &'a [u8], store: &mut AttributeStore) -> Option<&'a [u8]> {
    let is_in_name = |byte: u8| (byte.wrapping_sub(b'a') < 26) | (byte == b'-');
    let (name, mut rest) = input.split_at(find_byte(input, |byte| !is_in_name(byte))?);
    let is_kept = if let [b'A'..=b'Z' | b'0'..=b'9' | b':' | b'_', ..] = rest {
        // React and SVG write names such as `srcSet` and `viewBox`.
        let length =
            rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b"-:_".contains(byte))?;
        rest = &rest[length..];
        store.begin_attribute(&input[..name.len() + length].to_ascii_lowercase())
    } else {
        store.begin_attribute(name)
    };
    let &[b'=', quote @ (b'"' | b'\''), ref value @ ..] = rest else { return Some(rest) };
    if !is_kept {
        return Some(&value[find_byte(value, |byte| byte == quote)? + 1..]);
    }
    let end = find_byte(value, |byte| (byte == quote) | needs_decoding(byte))?;
    store.extend_value(&value[..end]);
    (value[end] == quote).then(|| &value[end + 1..])
}
