//! Words for an icon that is all that a table's cell holds.

use crate::convert::{
    dom::{Attr, DomNode, Hints, Tag},
    text::one_line,
};

/// The icon's own label, or else a tick or a cross by its names.
pub fn icon_text(cell: DomNode) -> Option<String> {
    const MAX_NODES: usize = 16;
    let nodes =
        || cell.walk(|node| node.is_kept() || node.is(Hints::ICON)).take(MAX_NODES).chain([cell]);
    let label = |node: DomNode| match node.tag() {
        Tag::Title => Some(one_line(&node.raw_text())),
        _ => [Attr::AriaLabel, Attr::Alt, Attr::Title]
            .into_iter()
            .find_map(|key| node.filled(key))
            .map(one_line),
    };
    let mark = |node: DomNode| match node.tag() {
        Tag::Input if node.attr_is(Attr::Type, "checkbox") => {
            Some(if node.has(Attr::Checked) { "✓" } else { "✗" })
        }
        _ if node.is(Hints::CROSS) => Some("✗"),
        _ => node.is(Hints::TICK).then_some("✓"),
    };
    nodes()
        .filter(|node| node.tag() != Tag::Input)
        .find_map(label)
        .or_else(|| nodes().find_map(mark).map(str::to_owned))
}
