//! Quotes, and admonitions as quotes that open with their kind.

use super::MarkdownWriter;
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    text::mentions,
};

/// The gravest first, since a box may be named both a note and a warning.
const KINDS: [&str; 8] =
    ["Danger", "Caution", "Warning", "Important", "Tip", "Hint", "Info", "Note"];

impl MarkdownWriter<'_, '_> {
    pub(super) fn quote(&mut self, node: DomNode, title: Option<&str>) {
        let is_open = self.out.open_container("> ".to_owned(), "> ", false);
        if let Some(title) = title {
            self.bold_line(title);
        }
        self.children(node);
        if is_open {
            self.out.close_container();
        }
    }

    pub(super) fn admonition(&mut self, node: DomNode) -> bool {
        let is_box = matches!(
            node.tag(),
            Tag::Div | Tag::Aside | Tag::Section | Tag::Details | Tag::Blockquote
        ) && node.is(Hints::ADMONITION)
            && !node.holds(Holds::H1)
            && !node
                .parent()
                .is_some_and(|parent| parent.is(Hints::ADMONITION) && parent.size() == node.size());
        if is_box {
            self.quote(node, node.attr(Attr::TabLabel).or_else(|| unstated_kind(node)));
        }
        is_box
    }
}

/// The kind that only the box's colour or icon shows, unless its opening words give one.
fn unstated_kind(node: DomNode) -> Option<&'static str> {
    const OPENING_BYTES: usize = 24;
    let names =
        || node.classes().chain(node.attr(Attr::Callout)).flat_map(|name| name.split(['-', '_']));
    let kind =
        KINDS.into_iter().find(|kind| names().any(|name| name.eq_ignore_ascii_case(kind)))?;
    let opening = node.text_where(OPENING_BYTES, DomNode::is_kept);
    let opening = crate::convert::text::at_most(&opening, OPENING_BYTES);
    // "Note" adds nothing to a title of the author's own, which may be "Note" in another language.
    let is_title = |inner: DomNode| {
        inner.is(Hints::LABEL | Hints::TITLE)
            || inner.tag().is_heading()
            || matches!(inner.tag(), Tag::Summary | Tag::Th)
    };
    let is_neutral = matches!(kind, "Note" | "Info") && node.descendants().take(16).any(is_title);
    (!opening.is_empty()
        && !is_neutral
        && !KINDS.iter().any(|kind| mentions(opening, &[&kind.to_lowercase()])))
    .then_some(kind)
}
