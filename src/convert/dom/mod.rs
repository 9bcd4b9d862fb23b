//! The tree that a browser would build, as one array in document order.
//!
//! html5gum's tokenizer feeds html5ever's tree builder. A subtree is a range of the array, so most
//! walks are loops that skip ahead.

mod builder;
mod compose;
mod cursor;
mod emitter;
mod fast_path;
mod flatten;
mod hints;
mod names;
mod node;
mod profiles;
mod selector;
mod sink;
mod store;
#[cfg(test)]
mod tests;
mod token_filter;
mod vocabulary;

use std::{
    cell::{Cell, RefCell},
    ops::Range,
};

#[cfg(any(test, feature = "training"))]
pub use self::vocabulary::weak_terms;
use self::{
    builder::Builder, cursor::InputCursor, emitter::Emitter, store::AttributeStore,
    token_filter::TokenFilter,
};
pub use self::{
    hints::Hints,
    names::{Attr, Tag},
    node::{DomNode, DropReason, Holds},
    profiles::PROFILES,
    selector::Selector,
};

/// Elements nested deeper than this are flattened, keeping their text.
pub const MAX_DEPTH: usize = 512;
pub const MAX_NODES: usize = 4_000_000;

pub struct Dom {
    pub has_scripts: bool,
    nodes: Vec<Data>,
    text: String,
    attributes: Vec<Attribute>,
    values: String,
    /// The spelling of each attribute, if the document was parsed for selectors.
    attribute_names: Vec<String>,
    hint_cache: RefCell<hints::HintCache>,
}

struct Data {
    tag: Tag,
    dropped: Cell<Option<DropReason>>,
    holds: Holds,
    parent: u32,
    /// One past the last descendant.
    end: u32,
    size: u32,
    link_size: u32,
    /// For text, the span is in `Dom::text`.
    attributes: Attributes,
    hints: Cell<Hints>,
}

#[derive(Clone, Copy, Default)]
struct IndexRange {
    start: u32,
    end: u32,
}

impl IndexRange {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct Attribute {
    key: Attr,
    value: IndexRange,
}

/// One element's attributes: where they are in the list, and a bit for each key among them.
#[derive(Clone, Copy, Default)]
struct Attributes {
    span: IndexRange,
    keys: u64,
}

impl Dom {
    /// Fails past `MAX_NODES`. Attributes that `Attr` does not list are kept only `for_selectors`.
    pub fn parse(html: &str, for_selectors: bool) -> Option<Self> {
        // Only formatting that is reopened in block after block makes more nodes than this. Such a
        // page is read again without it.
        let plausible = (html.len() / 2 + 1000).min(MAX_NODES);
        Self::build(html, for_selectors, plausible, true)
            .or_else(|| Self::build(html, for_selectors, MAX_NODES, false))
    }

    fn build(
        html: &str,
        keeps_all: bool,
        max_nodes: usize,
        keeps_formatting: bool,
    ) -> Option<Self> {
        let position = Cell::new(html.as_bytes());
        let reader = InputCursor(&position);
        let builder = Builder::new(html.len(), max_nodes, keeps_formatting);
        let mut filter =
            TokenFilter::new(reader, builder, AttributeStore::new(html.len(), keeps_all));
        let Ok(()) =
            html5gum::Tokenizer::new_with_emitter(reader, Emitter::new(reader, &mut filter))
                .finish();
        let TokenFilter { builder, store, has_scripts, .. } = filter;
        if builder.exceeds_node_limit() {
            return None;
        }
        let mut tree = builder.into_tree();
        compose::compose(&mut tree, &store);
        let mut document = Self {
            has_scripts,
            nodes: Vec::new(),
            text: std::mem::take(&mut tree.text),
            attributes: store.list,
            values: String::from_utf8(store.values).expect("values are cut at ASCII characters"),
            attribute_names: store.names,
            hint_cache: RefCell::new(hints::HintCache::with_capacity_and_hasher(
                tree.nodes.len().min(4096) / 4,
                Default::default(),
            )),
        };
        flatten::flatten(&tree, &mut document);
        Some(document)
    }

    pub fn root(&self) -> DomNode<'_> {
        self.node(0)
    }

    /// The body, or the root of a page of frames.
    pub fn body(&self) -> DomNode<'_> {
        let mut top = self.root().children().flat_map(DomNode::children);
        top.find(|node| node.tag() == Tag::Body).unwrap_or(self.root())
    }
}
