//! The text of a code block, without its line numbers and with its diff marks.

use super::inline::protected_email;
use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    text::printable,
};

/// Whether it holds only the numbers of the lines beside it.
pub(super) fn is_gutter(node: DomNode) -> bool {
    let texts = || node.descendants().map(DomNode::own_text);
    let is_numbers = || {
        texts()
            .all(|text| text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || c == ':'))
    };
    if node.is(Hints::GUTTER) || (is_unselectable(node) && node.size() > 0) {
        return is_numbers();
    }
    // With no name to go by, a cell must count upwards and stand before a cell of code.
    let precedes_code = || node.following_siblings().take(2).any(|next| next.holds(Holds::PRE));
    node.tag() == Tag::Td && node.holds(Holds::PRE) && precedes_code() && is_numbers() && {
        let numbers: Vec<u64> =
            texts().flat_map(str::split_whitespace).flat_map(str::parse).collect();
        numbers.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1)
    }
}

/// Highlighters that use no classes keep their line numbers out of a selection.
fn is_unselectable(node: DomNode) -> bool {
    node.style("user-select").or(node.style("-webkit-user-select")) == Some("none")
}

pub struct CodeText {
    pub text: String,
    /// Whether lines were given the `+` and `-` that only their colour showed.
    pub is_diff: bool,
}

impl CodeText {
    pub fn of(block: DomNode) -> Self {
        drop_unnamed_line_numbers(block);
        let mut lines = LineReader {
            text: String::with_capacity(block.size() as usize * 3 / 2),
            needs_newline: false,
            has_code_per_line: has_code_per_line(block),
            signs: Vec::new(),
        };
        lines.read(
            block,
            block.tag().is_preformatted()
                || !block.holds(Holds::BLOCK | Holds::BREAK)
                || block.is(Hints::DIAGRAM)
                || block.tag() == Tag::Div
                    && !block.elements().any(|child| child.holds(Holds::BLOCK)),
        );
        let is_diff = lines.signs.iter().any(|&(at, sign)| !lines.text[at..].starts_with(sign));
        let text = if is_diff { lines.with_signs() } else { lines.text };
        // Editors indent with no-break spaces, which no compiler takes.
        Self { text: printable(&text).replace('\u{a0}', " "), is_diff }
    }
}

/// Drops the numbers that open each line, if they count upwards and are laid out apart from the code.
fn drop_unnamed_line_numbers(block: DomNode) {
    let number = |text: DomNode| text.own_text().trim_ascii().parse::<u32>().ok();
    let texts = || block.kept().filter(|node| node.tag() == Tag::Text && node.size() > 0);
    let Some((first, mut next)) =
        texts().next().and_then(|first| Some((first.parent()?, number(first)?)))
    else {
        return;
    };
    let is_like_first = |node: &DomNode| {
        node.tag() == first.tag()
            && node.attr(Attr::Class) == first.attr(Attr::Class)
            && node.parent().is_some_and(|line| line.id() + 1 == node.id())
    };
    let mut numbers = Vec::new();
    for (text, element) in
        texts().filter_map(|text| Some((text, text.parent().filter(is_like_first)?)))
    {
        if number(text) != Some(next) {
            return;
        }
        numbers.push(element);
        next = next.saturating_add(1);
    }
    // A number in the code itself is followed by a space or punctuation, on the same line.
    let is_apart = |element: &DomNode| {
        let mut after = block.walk_range(element.end()..block.end(), |_| true).take(4);
        after.find(|node| node.tag().is_block() || node.tag() == Tag::Text).is_some_and(|node| {
            node.tag().is_block() && node.parent() == element.parent()
                || node.own_text().starts_with(char::is_alphabetic)
        })
    };
    if numbers.len() > 1 && numbers.iter().any(is_apart) {
        numbers.iter().for_each(|element| element.drop_as(DropReason::Moved));
    }
}

fn has_code_per_line(block: DomNode) -> bool {
    block.children().all(|child| child.tag() == Tag::Code)
        && block.children().nth(1).is_some()
        && !block.descendants().any(|node| node.own_text().contains('\n'))
}

struct LineReader {
    text: String,
    /// Set after an element that is a line of its own, until a newline is seen.
    needs_newline: bool,
    has_code_per_line: bool,
    /// Where each line that is marked as added or removed starts, with its sign.
    signs: Vec<(usize, char)>,
}

impl LineReader {
    fn with_signs(&self) -> String {
        let (mut signed, mut signs, mut end) = (String::new(), self.signs.iter().peekable(), 0);
        for line in self.text.split_inclusive('\n') {
            end += line.len();
            let sign = std::iter::from_fn(|| signs.next_if(|(at, _)| *at < end)).last();
            signed.extend(sign.map(|&(_, sign)| sign).or((line != "\n").then_some(' ')));
            signed.push_str(line);
        }
        signed
    }

    /// Without `keeps_newlines`, only elements end lines.
    fn read(&mut self, parent: DomNode, keeps_newlines: bool) {
        for node in parent.children().filter(|node| node.is_kept() && !node.tag().is_non_text()) {
            match node.tag() {
                Tag::Text if keeps_newlines => self.push(node.own_text()),
                Tag::Text => self.push_collapsed(node),
                Tag::Br => self.push("\n"),
                _ if node.has(Attr::ProtectedEmail) => {
                    self.push(&protected_email(node).unwrap_or_default())
                }
                _ if (node.is(Hints::GUTTER) || is_unselectable(node)) && is_gutter(node) => {}
                tag if is_line(node) || self.has_code_per_line && tag == Tag::Code => {
                    let at_line_start = self.text.is_empty() || self.text.ends_with('\n');
                    // A span is a line only among others: alone, it may be a token of that name.
                    if self.needs_newline || (tag.is_block() && !at_line_start) {
                        self.push("\n");
                    }
                    let start = self.text.len();
                    if node.is(Hints::ADDED | Hints::REMOVED) {
                        self.signs.push((start, if node.is(Hints::ADDED) { '+' } else { '-' }));
                    }
                    self.read(node, keeps_newlines);
                    let is_ended = self.text.len() > start && self.text.ends_with('\n');
                    self.needs_newline =
                        !is_ended && (tag.is_block() || tag == Tag::Code || precedes_line(node));
                }
                _ => self.read(node, keeps_newlines),
            }
        }
    }

    fn push(&mut self, text: &str) {
        if std::mem::take(&mut self.needs_newline) && !text.starts_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(text);
    }

    fn push_collapsed(&mut self, node: DomNode) {
        let text = node.own_text();
        if !text.contains('\n') {
            self.push(text);
        } else if node.size() > 0 {
            self.push(&text.trim_matches('\n').replace('\n', " "));
        }
    }
}

/// A wrapper of other lines is not one itself.
fn is_line(node: DomNode) -> bool {
    match node.tag() {
        Tag::Tr | Tag::Li | Tag::P => true,
        Tag::Div if node.parent().is_some_and(|parent| parent.is(Hints::CODE_LINE)) => false,
        Tag::Div => {
            node.is(Hints::CODE_LINE)
                || !node.elements().any(|child| child.tag().is_block())
                    && !node.parent().is_some_and(|parent| parent.tag() == Tag::Td)
        }
        _ => node.is(Hints::CODE_LINE),
    }
}

fn precedes_line(node: DomNode) -> bool {
    node.following_siblings().next().is_some_and(is_line)
}
