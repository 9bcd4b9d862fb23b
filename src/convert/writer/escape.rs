//! Writes a page's text so that it stays text, escaping only what could be read as markup.

use super::output::{Gap, MarkdownBuffer, OneLine};
use crate::convert::text::{find_byte, is_unprintable};

/// Whether the byte needs a closer look. These lead bytes cover Unicode's spaces and controls.
#[inline(always)]
fn is_special(byte: u8) -> bool {
    (byte < b' ')
        | (byte.wrapping_sub(b'[') < 6)
        | (byte == b'&')
        | (byte == b'*')
        | (byte == b'<')
        | (byte == b'|')
        | (byte.wrapping_sub(b'~') < 2)
        | (byte == 0xc2)
        | (byte == 0xe2)
        | (byte == 0xef)
}

impl MarkdownBuffer {
    pub fn text(&mut self, mut rest: &str) {
        loop {
            let trimmed = rest.trim_ascii_start();
            if trimmed.len() < rest.len() {
                self.gap(Gap::Space);
            }
            let Some(first) = trimmed.chars().next() else { return };
            rest = &trimmed[first.len_utf8()..];
            if first.is_whitespace() {
                self.gap(Gap::Space);
                continue;
            } else if is_unprintable(first) {
                continue;
            }
            self.begin_inline();
            self.link_has_text = true;
            if self.needs_escape(first, rest) {
                self.text.push('\\');
            }
            self.text.push(first);
            // These change the meaning of the character after them, so that one is looked at too.
            if !matches!(first, '[' | ']') && !self.is_after_opening_number() {
                let (plain, after) = rest.split_at(plain_length(rest));
                self.text.push_str(plain);
                rest = after;
            }
        }
    }

    fn is_after_opening_number(&self) -> bool {
        let line = &self.text.as_bytes()[self.line_start..];
        self.one_line.is_none()
            && (1..10).contains(&line.len())
            && line.iter().all(u8::is_ascii_digit)
    }

    /// `rest` is the remainder of the same text node. What follows that node is not known.
    fn needs_escape(&self, character: char, rest: &str) -> bool {
        if !character.is_ascii_punctuation() {
            return false;
        }
        let opens_line = self.text.len() == self.line_start && self.one_line.is_none();
        let previous = self.text.chars().next_back().unwrap_or(' ');
        let next = rest.chars().next().filter(|&next| !is_unprintable(next) || next == '\n');
        let precedes_space = next.is_some_and(char::is_whitespace);
        let stands_alone = previous == ' ' && precedes_space && !opens_line && !self.has_marks();
        match character {
            '`' => true,
            '\\' => !next.is_some_and(char::is_alphanumeric),
            '*' => !stands_alone,
            '_' => !(stands_alone || previous.is_alphanumeric() && is_within_word(rest)),
            '~' => {
                previous != ' '
                    || self.has_marks()
                    || opens_line
                    || next.is_none_or(|next| next == '~')
            }
            '<' => !(precedes_space && !self.has_marks() || rest.starts_with("= ")),
            '&' => could_be_entity(rest),
            '[' => self.text.len() == self.line_start || self.is_in_link(),
            ']' => self.is_in_link(),
            '(' => previous == ']',
            '^' => previous == '[',
            '|' => opens_line || self.one_line == Some(OneLine::Cell),
            ':' => opens_line || (previous == ']' && self.text[self.line_start..].starts_with('[')),
            '#' | '>' | '=' | '-' | '+' => {
                opens_line && (character == '>' || !next.is_some_and(char::is_alphanumeric))
            }
            '.' | ')' => self.is_after_opening_number() && !next.is_some_and(char::is_alphanumeric),
            _ => false,
        }
    }

    /// Writes the `[` of a link, which after a `!` would open an image.
    pub(super) fn open_bracket(&mut self) {
        if self.text.ends_with('!') {
            self.text.insert(self.text.len() - 1, '\\');
        }
        self.text.push('[');
    }
}

/// The length of the opening run that can be copied as it is: no markup, and only single spaces,
/// none of them last.
#[inline]
fn plain_length(text: &str) -> usize {
    // Looking no further than this keeps a long text of many double spaces linear.
    const WINDOW: usize = 256;
    let bytes = &text.as_bytes()[..text.len().min(WINDOW)];
    let run = &bytes[..find_byte(bytes, is_special).unwrap_or(bytes.len())];
    let mut pairs = run.iter().zip(run.get(1..).unwrap_or_default());
    let is_double_space = |(&a, &b): (&u8, &u8)| (a == b' ') & (b == b' ');
    let mut end = run.len();
    if pairs.clone().fold(false, |any, pair| any | is_double_space(pair)) {
        end = pairs.position(is_double_space).unwrap_or(end);
    }
    while !text.is_char_boundary(end) {
        end -= 1;
    }
    run[..end].trim_ascii_end().len()
}

fn is_within_word(rest: &str) -> bool {
    rest.starts_with(|next: char| next.is_ascii_alphanumeric())
}

fn could_be_entity(rest: &str) -> bool {
    let name =
        rest.bytes().take(40).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#');
    rest[name.count()..]
        .chars()
        .next()
        .is_none_or(|next| next == ';' || (is_unprintable(next) && next != '\n'))
}

/// An address as it can stand between a link's parentheses, in a table too.
pub fn destination(address: String) -> String {
    let is_risky = |byte: u8| {
        (byte <= b' ')
            | (byte.wrapping_sub(b'(') < 2)
            | (byte.wrapping_sub(b';') < 2)
            | (byte == b'>')
            | (byte == b'\\')
            | (byte == b'|')
            | (byte == b'`')
    };
    if find_byte(address.as_bytes(), is_risky).is_none() {
        return address;
    }
    let mut escaped = String::with_capacity(address.len() + 8);
    for (at, character) in address.char_indices() {
        match character {
            ' ' => escaped.push_str("%20"),
            '<' => escaped.push_str("%3C"),
            '>' => escaped.push_str("%3E"),
            '|' => escaped.push_str("%7C"),
            '`' => escaped.push_str("%60"),
            '(' | ')' | '\\' => escaped.extend(['\\', character]),
            '&' if could_be_entity(&address[at + 1..]) => escaped.push_str("\\&"),
            _ => escaped.push(character),
        }
    }
    escaped
}
