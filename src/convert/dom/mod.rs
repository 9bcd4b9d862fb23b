//! The tree that a browser would build, as one array in document order.
//!
//! html5gum's tokenizer feeds html5ever's tree builder. A subtree is a range of the array, so most
//! walks are loops that skip ahead.

mod builder;
mod compose;
mod emitter;
mod flatten;
mod hints;
mod names;
mod node;
mod reader;
mod selector;
mod shortcut;
mod sieve;
mod sink;
mod store;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::{
    cell::{Cell, RefCell},
    ops::Range,
};

use self::{
    builder::Builder, emitter::Emitter, reader::Reader, sieve::Sieve, store::AttributeStore,
};
pub use self::{
    hints::Hints,
    names::{Attr, Tag},
    node::{Holds, Node, Reason},
    selector::Selector,
};

/// Elements nested deeper than this are flattened, keeping their text.
pub const MAX_DEPTH: usize = 512;
pub const MAX_NODES: usize = 4_000_000;

pub struct Document {
    pub has_scripts: bool,
    nodes: Vec<Data>,
    text: String,
    attributes: Vec<Attribute>,
    values: String,
    /// The spelling of each attribute, if the document was parsed for selectors.
    attribute_names: Vec<String>,
    hint_cache: RefCell<hints::Cache>,
}

struct Data {
    tag: Tag,
    dropped: Cell<Option<Reason>>,
    holds: Holds,
    parent: u32,
    /// One past the last descendant.
    end: u32,
    size: u32,
    link_size: u32,
    /// For text, the span is in `Document::text`.
    attributes: Attributes,
    hints: Cell<Hints>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct Attribute {
    key: Attr,
    value: Span,
}

/// One element's attributes: where they are in the list, and a bit for each key among them.
#[derive(Clone, Copy, Default)]
struct Attributes {
    span: Span,
    keys: u64,
}

impl Document {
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
        let reader = Reader(&position);
        let builder = Builder::new(html.len(), max_nodes, keeps_formatting);
        let mut sieve = Sieve::new(reader, builder, AttributeStore::new(html.len(), keeps_all));
        let Ok(()) =
            html5gum::Tokenizer::new_with_emitter(reader, Emitter::new(reader, &mut sieve))
                .finish();
        let Sieve { builder, store, has_scripts, .. } = sieve;
        if builder.is_overgrown() {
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
            hint_cache: RefCell::new(hints::Cache::with_capacity_and_hasher(
                tree.nodes.len().min(4096) / 4,
                Default::default(),
            )),
        };
        flatten::flatten(&tree, &mut document);
        Some(document)
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The body, or the root of a page of frames.
    pub fn body(&self) -> Node<'_> {
        let mut top = self.root().children().flat_map(Node::children);
        top.find(|node| node.tag() == Tag::Body).unwrap_or(self.root())
    }
}
