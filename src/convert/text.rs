//! Scanning and tidying the text of a page.

use std::sync::LazyLock;

use regex::Regex;

/// The index of the first byte that passes `test`, which should not branch: the loop is written so
/// that the compiler tests sixteen bytes at a time.
#[inline(always)]
pub fn find_byte(bytes: &[u8], test: impl Fn(u8) -> bool) -> Option<usize> {
    let (chunks, tail) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut hits = [0u8; 16];
        for (hit, &byte) in hits.iter_mut().zip(chunk) {
            *hit = u8::from(test(byte)).wrapping_neg();
        }
        if let Some(hit) = first_hit(hits) {
            return Some(index * 16 + hit);
        }
    }
    Some(chunks.len() * 16 + tail.iter().position(|&byte| test(byte))?)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn first_hit(hits: [u8; 16]) -> Option<usize> {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the load reads the array's own sixteen bytes.
    let mask = unsafe { _mm_movemask_epi8(_mm_loadu_si128(hits.as_ptr().cast())) };
    (mask != 0).then(|| mask.trailing_zeros() as usize)
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn first_hit(hits: [u8; 16]) -> Option<usize> {
    let mask = u128::from_le_bytes(hits);
    (mask != 0).then(|| mask.trailing_zeros() as usize / 8)
}

/// The longest start of the text within `limit` bytes.
pub fn at_most(text: &str, limit: usize) -> &str {
    let end = (0..=limit.min(text.len())).rfind(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

/// The size of a text, in Latin letters: the unit of every `_SIZE` limit.
/// Spaces count for nothing, and a Chinese, Japanese or
/// Korean character for three.
pub fn weight(text: &str) -> u32 {
    let of_byte = |&byte: &u8| {
        u8::from(byte > b' ' && byte & 0xc0 != 0x80) + 2 * u8::from((0xe3..=0xed).contains(&byte))
    };
    let (chunks, tail) = text.as_bytes().as_chunks::<16>();
    let of_bytes = |bytes: &[u8]| u32::from(bytes.iter().map(of_byte).sum::<u8>());
    chunks.iter().map(|chunk| of_bytes(chunk)).sum::<u32>() + of_bytes(tail)
}

/// Whether a character is invisible or a terminal control. Joiners stay, since they shape words.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Builds one line of text, with single spaces and nothing unprintable.
#[derive(Default)]
pub struct Line {
    text: String,
    wants_space: bool,
}

impl Line {
    pub fn space(&mut self) {
        self.wants_space = true;
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn push(&mut self, mut rest: &str) {
        while !rest.is_empty() {
            let trimmed = rest.trim_ascii_start();
            self.wants_space |= trimmed.len() < rest.len();
            let Some(first) = trimmed.chars().next() else { return };
            let length = plain_length(trimmed).max(first.len_utf8());
            if first.is_whitespace() {
                self.wants_space = true;
            } else if !is_unprintable(first) {
                if std::mem::take(&mut self.wants_space) && !self.text.is_empty() {
                    self.text.push(' ');
                }
                self.text.push_str(&trimmed[..length]);
            }
            rest = &trimmed[length..];
        }
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// The length of the opening run of printable ASCII words with single spaces between them.
fn plain_length(text: &str) -> usize {
    let mut end = 0;
    for (index, &byte) in text.as_bytes().iter().enumerate() {
        match byte {
            b'!'..=b'~' => end = index + 1,
            b' ' if end == index => {}
            _ => break,
        }
    }
    end
}

pub fn one_line(text: &str) -> String {
    let mut line = Line::default();
    line.push(text);
    line.finish()
}

/// The text with its layout, but with no other control characters.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    let is_suspect = |byte: u8| ((byte < b' ') & (byte != b'\n')) | (byte == 0x7f) | (byte == 0xc2);
    if find_byte(text.as_bytes(), is_suspect).is_none() {
        return text.into();
    }
    text.chars()
        .filter(|&character| !character.is_control() || matches!(character, '\n' | '\t'))
        .collect()
}

/// The text less the sequences that colour it in a terminal, as those of a log do.
pub fn uncoloured(text: &str) -> std::borrow::Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").unwrap());
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { text.into() }
}

/// The letters and digits in lower case, for comparing texts whatever their punctuation.
pub fn letters(text: &str) -> String {
    text.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn starts_with_ignore_case(text: &str, prefix: &str) -> bool {
    text.as_bytes()
        .get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// Whether the text holds any of these lower-case phrases, in any letter case.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}
