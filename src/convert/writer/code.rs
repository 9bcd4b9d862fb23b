//! Code, exactly as it was written, without what highlighters put around it.

use super::{
    MarkdownWriter,
    code_text::{CodeText, is_gutter},
    language::language,
    output::{Gap, Mark},
};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    text::mentions,
};

impl MarkdownWriter<'_, '_> {
    pub(super) fn code_block(&mut self, node: DomNode) {
        self.note_anchors_within(node);
        if is_gutter(node) {
            return;
        }
        let (header, source) = split_header(node);
        // A header that is not a file's name is the language, or a button's label.
        if header.contains(['.', '/']) {
            self.out.text(&header);
        }
        let CodeText { text: code, is_diff } = CodeText::of(source);
        let first = code.find(|character: char| !character.is_whitespace());
        if let Some(first) = first {
            let line_start = code[..first].rfind('\n').map_or(0, |newline| newline + 1);
            // A template indents the first line of a diagram's source, and no other.
            let start = if node.is(Hints::DIAGRAM) && line_start == 0 { first } else { line_start };
            let end = code.trim_end().len();
            let end = code[end..].find('\n').map_or(code.len(), |newline| end + newline);
            let language = if is_diff { "diff".to_owned() } else { language(node) };
            self.out.code_block(&code[start..end], &language);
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
                Tag::Div if node.is(Hints::DIAGRAM) || is_styled_as_code(node) => {
                    node.size() > 0 && !node.holds(Holds::IMAGE)
                }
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
        self.out.code(&CodeText::of(node).text);
        if is_open {
            self.out.close_mark();
        }
    }

    /// An API signature reads best as code, with no emphasis or escapes in it.
    pub(super) fn signature(&mut self, node: DomNode) -> bool {
        if !node.is(Hints::SIGNATURE | Hints::DECLARATION)
            || !node.tag().is_block()
            || node.holds(Holds::PRE)
        {
            return false;
        }
        let level = node.tag().heading_level().filter(|_| self.out.one_line.is_none());
        if level.is_none() && node.tag() != Tag::Dt && !node.is(Hints::DECLARATION) {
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

/// Whether a `<div>` keeps its white space and has a fixed-width font, as a `<pre>` does.
fn is_styled_as_code(node: DomNode) -> bool {
    let is_monospace = || {
        let family = node.style("font-family").unwrap_or_default();
        node.has_class("font-mono") || mentions(family, &["mono", "courier", "consolas", "menlo"])
    };
    (node.is(Hints::PRE_WRAP)
        || node.style("white-space").is_some_and(|value| value.starts_with("pre")))
        && is_monospace()
}

/// The text of a title bar within a `<pre>`, and the element that holds the code itself.
fn split_header(block: DomNode<'_>) -> (String, DomNode<'_>) {
    const MAX_HEADER_SIZE: u32 = 80;
    const MAX_HEADER_NODES: usize = 48;
    let header = block.children().find(|child| child.size() > 0).filter(|first| {
        matches!(first.tag(), Tag::Div | Tag::Header | Tag::Figcaption)
            && first.size() <= MAX_HEADER_SIZE
            && !first.is(Hints::CODE_LINE)
    });
    let split = header.and_then(|header| {
        let mut after =
            block.walk_range(header.end()..block.end(), |_| true).take(MAX_HEADER_NODES);
        let code = after
            .find(|node| node.tag() == Tag::Code && node.size() + header.size() == block.size())?;
        let is_line =
            header.descendants().take(MAX_HEADER_NODES).any(|inner| inner.tag() == Tag::Code);
        (!is_line).then(|| (if header.is_kept() { header.text() } else { String::new() }, code))
    });
    split.unwrap_or((String::new(), block))
}
