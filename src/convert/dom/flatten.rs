//! Lays the linked tree out in document order, and sums up each subtree on the way.

use std::cell::Cell;

use super::{
    Attr, Data, Dom, Holds, IndexRange, MAX_DEPTH, Tag,
    sink::{LinkedNode, LinkedTree, NONE},
};
use crate::convert::text::weight;

/// Anything deeper becomes a sibling, so that recursion over the document is bounded. The margin
/// holds the parser's own last level and its text.
const MAX_LEVELS: usize = MAX_DEPTH + 2;

pub fn flatten(tree: &LinkedTree, document: &mut Dom) {
    document.nodes.reserve(tree.nodes.len());
    push(document, tree.at(0), 0);
    let (mut source, mut parent, mut depth) = (tree.at(0).first, 0, 1);
    while source != NONE {
        let linked = tree.at(source);
        let id = push(document, linked, parent);
        if linked.first != NONE {
            depth += 1;
            if depth <= MAX_LEVELS {
                parent = id;
            }
            source = linked.first;
            continue;
        }
        close(document, id);
        while source != NONE && tree.at(source).next == NONE {
            source = tree.at(source).parent;
            if depth <= MAX_LEVELS {
                parent = close(document, parent);
            }
            depth -= 1;
        }
        source = tree.at(source).next;
    }
}

fn push(document: &mut Dom, linked: &LinkedNode, parent: u32) -> u32 {
    let id = document.nodes.len() as u32;
    let LinkedNode { tag, attributes, .. } = *linked;
    let size = match tag {
        Tag::Text => weight(&document.text[attributes.span.range()]),
        _ => 0,
    };
    let is = |key: Attr, value| {
        attributes.keys & key.bit() != 0 && document.value(attributes.span, key) == Some(value)
    };
    let holds = match tag {
        Tag::Input if is(Attr::Type, "hidden") => Holds::default(),
        _ if is(Attr::Role, "main") => Holds::of(tag) | Holds::MAIN,
        _ => Holds::of(tag),
    };
    document.nodes.push(Data {
        tag,
        dropped: Cell::new(None),
        holds,
        parent,
        end: id + 1,
        size,
        link_size: 0,
        attributes,
        hints: Cell::default(),
    });
    id
}

/// Adds a finished node to its parent's sums, and returns that parent.
fn close(document: &mut Dom, id: u32) -> u32 {
    let end = document.nodes.len() as u32;
    let node = &mut document.nodes[id as usize];
    node.end = end;
    if node.tag.is_non_text() {
        (node.size, node.link_size, node.holds) = (0, 0, Holds::of(node.tag));
    } else if node.tag == Tag::A && node.attributes.keys & Attr::Href.bit() != 0 {
        node.link_size = node.size;
    }
    let Data { parent, size, link_size, holds, .. } = *node;
    if id != 0 {
        let parent = &mut document.nodes[parent as usize];
        parent.size += size;
        parent.link_size += link_size;
        parent.holds = parent.holds | holds;
    }
    parent
}

impl Dom {
    pub(super) fn value(&self, attributes: IndexRange, key: Attr) -> Option<&str> {
        let found = self.attributes[attributes.range()].iter().find(|other| other.key == key)?;
        Some(&self.values[found.value.range()])
    }
}
