//! Links, emphasis and the other elements that stay within a line.

use super::{
    MarkdownWriter,
    emphasis::Emphasis,
    escape::destination,
    output::{Gap, Mark, OneLine},
};
use crate::convert::dom::{Attr, DomNode, Hints, Holds, Tag};

impl MarkdownWriter<'_, '_> {
    pub(super) fn marked(&mut self, node: DomNode, mark: Mark) {
        let is_open = self.out.open_mark(mark);
        self.children(node);
        if is_open {
            self.out.close_mark();
        }
    }

    pub(super) fn emphasis(&mut self, node: DomNode, kind: Emphasis) {
        let is_redundant = kind == Emphasis::Bold && self.out.one_line == Some(OneLine::Heading);
        if is_redundant || node.size() == 0 {
            self.children(node);
        } else {
            self.marked(node, Mark::Emphasis(kind));
        }
    }

    /// A subscript or superscript.
    pub(super) fn script(&mut self, node: DomNode) {
        if self.footnotes.has_reference_within(node) {
            self.children(node);
        } else {
            self.marked(node, Mark::Html(node.tag().into()));
        }
    }

    pub(super) fn quotation(&mut self, node: DomNode) {
        self.out.text("“");
        self.children(node);
        self.out.text("”");
    }

    pub(super) fn link_destination(&mut self, link: DomNode) -> Option<String> {
        let href = link.filled(Attr::Href).filter(|href| self.style.links && *href != "#")?;
        // A heading that links to itself, or back to the contents, is only a heading.
        if href.starts_with('#') && self.out.one_line == Some(OneLine::Heading) {
            return None;
        }
        self.resolver.absolute(href).map(destination)
    }

    pub(super) fn link(&mut self, node: DomNode) {
        if let Some(address) = protected_email(node) {
            return self.out.text(&address);
        }
        match self.link_destination(node) {
            Some(_)
                if node.holds(Holds::HEADING)
                    && node.filled(Attr::Href).is_some_and(|href| href.starts_with('#')) =>
            {
                self.children(node);
            }
            Some(destination) if node.holds(Holds::HEADING) && self.out.one_line.is_none() => {
                self.card_link = Some(destination);
                self.children(node);
                self.card_link = None;
            }
            Some(destination) => self.marked(node, Mark::Link(destination)),
            None => self.children(node),
        }
        self.separate_from_next(node);
    }

    /// An element with no meaning of its own in Markdown.
    pub(super) fn other(&mut self, node: DomNode) {
        if let Some(address) = protected_email(node) {
            return self.out.text(&address);
        }
        if node.has(Attr::VideoId) {
            return self.embed(node);
        }
        let gap = match node.tag() {
            Tag::Button | Tag::Label => Gap::Space,
            Tag::Span if node.attr_is(Attr::DisplayAs, "p") || node.has_class("block") => {
                Gap::Block
            }
            _ => Gap::None,
        };
        self.out.gap(gap);
        self.styled(node);
        self.out.gap(gap);
        if matches!(node.tag(), Tag::Span | Tag::Time)
            && (node.parent().is_some_and(is_laid_out_in_a_row) || precedes_another_field(node))
        {
            self.out.gap(Gap::Space);
        }
    }

    /// Writes the children with what the element's inline style adds to their meaning.
    pub(super) fn styled(&mut self, node: DomNode) {
        if !node.has(Attr::Style) && !node.is(Hints::STRUCK | Hints::PRE_WRAP) {
            return self.children(node);
        }
        let outer = self.keeps_newlines;
        self.keeps_newlines |= node.is(Hints::PRE_WRAP);
        let mut emphasis = node.is(Hints::STRUCK).then_some(Emphasis::Struck);
        for declaration in node.declarations() {
            match declaration {
                ("white-space", value) => {
                    self.keeps_newlines = value.starts_with("pre") || value == "break-spaces"
                }
                ("text-decoration" | "text-decoration-line", value)
                    if value.contains("line-through") =>
                {
                    emphasis = Some(Emphasis::Struck);
                }
                _ if node.tag() != Tag::Span => {}
                ("font-weight", "bold" | "700" | "800" | "900") => {
                    emphasis = emphasis.or(Some(Emphasis::Bold))
                }
                ("font-style", "italic") => emphasis = emphasis.or(Some(Emphasis::Italic)),
                _ => {}
            }
        }
        match emphasis {
            Some(kind) => self.emphasis(node, kind),
            None => self.children(node),
        }
        self.keeps_newlines = outer;
    }

    pub(super) fn text(&mut self, text: &str) {
        if !self.keeps_newlines {
            return self.text_with_math(text);
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.out.line_break();
            }
            self.text_with_math(line);
        }
    }

    /// Links that touch in the source are kept apart by a style sheet, as tags and menus are.
    fn separate_from_next(&mut self, link: DomNode) {
        let is_text_link = |node: DomNode| node.tag() == Tag::A && node.size() > 1;
        if is_text_link(link) && link.following_siblings().next().is_some_and(is_text_link) {
            self.out.gap(Gap::Space);
        }
    }
}

fn is_laid_out_in_a_row(node: DomNode) -> bool {
    const MAX_CLASSES: usize = 16;
    node.classes()
        .take(MAX_CLASSES)
        .chain(node.style("display"))
        .any(|name| matches!(name, "flex" | "inline-flex" | "d-flex" | "grid"))
}

/// Whether a named span touches another whose text starts a new word, as a brand and a model's name do.
fn precedes_another_field(span: DomNode) -> bool {
    let is_field =
        |node: &DomNode| node.tag() == Tag::Span && node.has(Attr::Class) && node.size() > 1;
    let Some(next) = span.following_siblings().next().filter(is_field) else { return false };
    let is_text = |node: &DomNode| node.tag() == Tag::Text;
    let last = span.descendants().rev().take(4).find(is_text).unwrap_or(span).own_text();
    let first = next.descendants().take(4).find(is_text).unwrap_or(next).own_text();
    is_field(&span)
        && last.ends_with(|end: char| end.is_lowercase() || end.is_ascii_digit())
        && first.starts_with(char::is_uppercase)
}

/// Word processors wrap pasted text in a `<b>` whose style undoes it.
pub(super) fn is_unbolded(node: DomNode) -> bool {
    matches!(node.style("font-weight"), Some("normal" | "400"))
}

/// Cloudflare replaces whatever looks like an address, `package@1.2` too, for a script to restore.
/// The first byte is a key, and the others are combined with it by exclusive or.
pub(super) fn protected_email(node: DomNode) -> Option<String> {
    let bytes = hex::decode(node.attr(Attr::ProtectedEmail)?).ok()?;
    let (key, address) = bytes.split_first()?;
    String::from_utf8(address.iter().map(|byte| byte ^ key).collect()).ok()
}
