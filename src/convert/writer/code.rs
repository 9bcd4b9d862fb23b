//! Code, exactly as it was written, without what highlighters put around it.

use super::{
    MarkdownWriter,
    inline::protected_email,
    language::language,
    output::{Gap, Mark},
};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    text::printable,
};

impl MarkdownWriter<'_, '_> {
    pub(super) fn code_block(&mut self, node: DomNode) {
        self.note_anchors_within(node);
        if is_gutter(node) {
            return;
        }
        let code = source(node);
        let first = code.find(|character: char| !character.is_whitespace());
        if let Some(first) = first {
            let start = code[..first].rfind('\n').map_or(0, |newline| newline + 1);
            let end = code.trim_end().len();
            let end = code[end..].find('\n').map_or(code.len(), |newline| end + newline);
            self.out.code_block(&code[start..end], &language(node));
        }
    }

    /// Some highlighters and editors build a block from a `<div>` or a table row for each line.
    pub(super) fn code_without_pre(&mut self, node: DomNode) -> bool {
        const LOOKAHEAD: usize = 12;
        let is_line =
            |inner: DomNode| inner.tag().is_block() && inner.is(Hints::CODE_LINE | Hints::GUTTER);
        let is_code = !node.holds(Holds::PRE | Holds::HEADING | Holds::PARAGRAPH)
            && match node.tag() {
                Tag::Code => is_multiline_code(node),
                Tag::Div | Tag::Table => {
                    node.is(Hints::CODE_BLOCK) && node.descendants().take(LOOKAHEAD).any(is_line)
                }
                _ => false,
            };
        if is_code {
            self.code_block(node);
        }
        is_code
    }

    pub(super) fn inline_code(&mut self, node: DomNode) {
        if node.holds(Holds::BLOCK) {
            return self.children(node);
        }
        if let (Some(text), 2) = (node.children().next(), node.end() - node.id())
            && text.is_kept()
        {
            return self.out.code(text.own_text());
        }
        // A code span cannot hold a link, but a link can hold a code span.
        let is_whole = |inner: &DomNode| inner.tag() == Tag::A && inner.size() == node.size();
        let link = node.kept().find(is_whole).and_then(|link| self.link_destination(link));
        let is_open = link.is_some_and(|destination| self.out.open_mark(Mark::Link(destination)));
        self.note_anchors_within(node);
        self.out.code(&source(node));
        if is_open {
            self.out.close_mark();
        }
    }

    /// An API signature reads best as code, with no emphasis or escapes in it.
    pub(super) fn signature(&mut self, node: DomNode) -> bool {
        if !node.is(Hints::SIGNATURE) || !node.tag().is_block() || node.holds(Holds::PRE) {
            return false;
        }
        let level = node.tag().heading_level().filter(|_| self.out.one_line.is_none());
        if level.is_none() && node.tag() != Tag::Dt && !node.has_class("member-signature") {
            return false;
        }
        self.note_anchors_within(node);
        if let Some(level) = level {
            self.out.open_heading(level);
        }
        self.out.exact_code(&node.text());
        if level.is_some() {
            self.out.close_heading();
        }
        self.out.gap(Gap::Block);
        true
    }
}

fn is_multiline_code(code: DomNode) -> bool {
    let stands_alone = code.parent().is_some_and(|parent| parent.size() == code.size());
    let has_lines = || {
        let is_styled = code.is(Hints::CODE_BLOCK)
            || !language(code).is_empty()
            || code.attr(Attr::Style).is_some_and(|style| style.contains("pre"));
        is_styled && code.raw_text().trim().contains('\n')
    };
    code.holds(Holds::BLOCK)
        || (stands_alone && code.holds(Holds::BREAK))
        || (code.has(Attr::Class) || code.has(Attr::Style)) && has_lines()
}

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
    node.attr(Attr::Style)
        .and_then(|style| style.split_once("user-select:"))
        .is_some_and(|(_, value)| value.trim_start().starts_with("none"))
}

fn source(block: DomNode) -> String {
    let mut code = CodeText {
        text: String::with_capacity(block.size() as usize * 3 / 2),
        needs_newline: false,
    };
    code.read(block, block.tag().is_preformatted() || !block.holds(Holds::BLOCK | Holds::BREAK));
    let text = printable(&code.text);
    // Editors indent with no-break spaces, which no compiler takes.
    if text.contains('\u{a0}') { text.replace('\u{a0}', " ") } else { text.into_owned() }
}

struct CodeText {
    text: String,
    /// Set after an element that is a line of its own, until a newline is seen.
    needs_newline: bool,
}

impl CodeText {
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
                tag if is_line(node) => {
                    let at_line_start = self.text.is_empty() || self.text.ends_with('\n');
                    // A span is a line only among others: alone, it may be a token of that name.
                    if self.needs_newline || (tag.is_block() && !at_line_start) {
                        self.push("\n");
                    }
                    let start = self.text.len();
                    self.read(node, keeps_newlines);
                    let is_ended = self.text.len() > start && self.text.ends_with('\n');
                    self.needs_newline = !is_ended && (tag.is_block() || precedes_line(node));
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
