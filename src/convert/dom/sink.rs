//! The linked tree that html5ever's tree builder grows and rearranges.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    mem::ManuallyDrop,
};

use html5ever::{
    Attribute, ExpandedName, LocalName, Namespace, QualName, local_name, ns,
    tendril::StrTendril,
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
};

use super::{Attributes, IndexRange, Tag};

/// The null link. It is the root's index, since the root is never a child or sibling.
pub const NONE: u32 = 0;

#[derive(Clone, Copy)]
pub struct LinkedNode {
    pub tag: Tag,
    depth: u16,
    /// For text, the span is in `LinkedTree::text`.
    pub attributes: Attributes,
    pub parent: u32,
    pub first: u32,
    last: u32,
    pub previous: u32,
    pub next: u32,
}

pub struct LinkedTree {
    pub nodes: Vec<LinkedNode>,
    pub text: String,
    /// Every `<template>`, since only they move content from where it was parsed.
    pub templates: Vec<u32>,
}

impl LinkedTree {
    pub fn at(&self, id: u32) -> &LinkedNode {
        &self.nodes[id as usize]
    }

    fn at_mut(&mut self, id: u32) -> &mut LinkedNode {
        &mut self.nodes[id as usize]
    }

    pub fn children(&self, id: u32) -> impl Iterator<Item = u32> {
        let present = |id| (id != NONE).then_some(id);
        std::iter::successors(present(self.at(id).first), move |&id| present(self.at(id).next))
    }

    fn create(&mut self, tag: Tag, attributes: Attributes) -> u32 {
        let (parent, first, last, previous, next) = (NONE, NONE, NONE, NONE, NONE);
        self.nodes.push(LinkedNode {
            tag,
            depth: 0,
            attributes,
            parent,
            first,
            last,
            previous,
            next,
        });
        self.nodes.len() as u32 - 1
    }

    pub fn detach(&mut self, id: u32) {
        let LinkedNode { parent, previous, next, .. } = *self.at(id);
        if previous != NONE {
            self.at_mut(previous).next = next;
        } else if self.at(parent).first == id {
            self.at_mut(parent).first = next;
        }
        if next != NONE {
            self.at_mut(next).previous = previous;
        } else if self.at(parent).last == id {
            self.at_mut(parent).last = previous;
        }
        let node = self.at_mut(id);
        (node.parent, node.previous, node.next) = (NONE, NONE, NONE);
    }

    /// Puts a detached node before `next`, or last if that is `NONE`.
    pub fn insert(&mut self, parent: u32, id: u32, next: u32) {
        let previous = match next {
            NONE => std::mem::replace(&mut self.at_mut(parent).last, id),
            _ => std::mem::replace(&mut self.at_mut(next).previous, id),
        };
        match previous {
            NONE => self.at_mut(parent).first = id,
            _ => self.at_mut(previous).next = id,
        }
        let depth = self.at(parent).depth.saturating_add(1);
        let node = self.at_mut(id);
        (node.parent, node.previous, node.next, node.depth) = (parent, previous, next, depth);
    }

    pub fn move_children(&mut self, from: u32, parent: u32, next: u32) {
        while let child @ 1.. = self.at(from).first {
            self.detach(child);
            self.insert(parent, child, next);
        }
    }

    fn insert_text(&mut self, parent: u32, text: &str, next: u32) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let end = self.text.len() as u32;
        let previous = if next == NONE { self.at(parent).last } else { self.at(next).previous };
        let before = self.at_mut(previous);
        if before.tag == Tag::Text && before.attributes.span.end == start {
            before.attributes.span.end = end;
        } else {
            let id =
                self.create(Tag::Text, Attributes { span: IndexRange { start, end }, keys: 0 });
            self.insert(parent, id, next);
        }
    }
}

/// A node's id with its name, which the parser asks for at every step.
#[derive(Clone)]
pub struct Handle {
    id: u32,
    holds_html: bool,
    // The parser clones and drops handles constantly. Every name is static or inline, by
    // `builder::atom`, so there is nothing to free.
    ns: ManuallyDrop<Namespace>,
    local: ManuallyDrop<LocalName>,
}

impl Handle {
    fn unnamed(id: u32) -> Self {
        Self::new(id, false, ns!(), local_name!(""))
    }

    fn new(id: u32, holds_html: bool, ns: Namespace, local: LocalName) -> Self {
        Self { id, holds_html, ns: ManuallyDrop::new(ns), local: ManuallyDrop::new(local) }
    }
}

pub struct Sink {
    pub tree: RefCell<LinkedTree>,
    /// The start tag being parsed.
    pending_tag: RefCell<(Tag, LocalName, Attributes)>,
    numbered: RefCell<Vec<Attributes>>,
    last_depth: Cell<u16>,
}

impl Sink {
    pub fn new(input_size: usize) -> Self {
        let mut tree = LinkedTree {
            nodes: Vec::with_capacity(input_size / 48),
            text: String::with_capacity(input_size / 4),
            templates: Vec::new(),
        };
        tree.create(Tag::Document, Attributes::default());
        Self {
            tree: RefCell::new(tree),
            pending_tag: RefCell::new((Tag::Other, local_name!(""), Attributes::default())),
            numbered: RefCell::default(),
            last_depth: Cell::new(0),
        }
    }

    pub fn set_pending_tag(&self, tag: Tag, name: LocalName, attributes: Attributes) {
        *self.pending_tag.borrow_mut() = (tag, name, attributes);
    }

    /// The depth of the element last inserted.
    pub fn take_depth(&self) -> usize {
        self.last_depth.take().into()
    }

    pub fn number(&self, attributes: Attributes) -> usize {
        let mut numbered = self.numbered.borrow_mut();
        numbered.push(attributes);
        numbered.len() - 1
    }

    /// A number as four ASCII characters, seven bits to each.
    pub fn encode_number(number: usize) -> StrTendril {
        let digits = [21, 14, 7, 0].map(|shift| (number >> shift) as u8 & 0x7f);
        StrTendril::try_from_byte_slice(&digits).unwrap_or_default()
    }

    fn numbered(&self, encoded: &str) -> Attributes {
        let number = encoded.bytes().fold(0, |number, digit| number << 7 | usize::from(digit));
        self.numbered.borrow()[number]
    }

    fn place(&self, parent: u32, child: NodeOrText<Handle>, next: u32) {
        let mut tree = self.tree.borrow_mut();
        match child {
            NodeOrText::AppendText(text) => tree.insert_text(parent, &text, next),
            NodeOrText::AppendNode(node) => {
                tree.insert(parent, node.id, next);
                self.last_depth.set(tree.at(node.id).depth);
            }
        }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = ();
    type ElemName<'a> = ExpandedName<'a>;

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, flags: ElementFlags) -> Handle {
        let (tag, mut attributes) = match &*self.pending_tag.borrow() {
            (tag, pending_tag, attributes) if *pending_tag == name.local => (*tag, *attributes),
            (_, local_name!("image"), attributes) if name.local == local_name!("img") => {
                (Tag::Img, *attributes)
            }
            _ => (Tag::named(name.local.as_bytes()), Attributes::default()),
        };
        if tag.is_formatting() {
            attributes = attrs.first().map(|attr| self.numbered(&attr.value)).unwrap_or_default();
        }
        let mut tree = self.tree.borrow_mut();
        let id = tree.create(tag, attributes);
        if flags.template {
            tree.templates.push(id);
        }
        let holds_html = flags.mathml_annotation_xml_integration_point;
        Handle::new(id, holds_html, name.ns, name.local)
    }

    fn create_comment(&self, text: StrTendril) -> Handle {
        let tag = if text.is_empty() { Tag::BoundaryEnd } else { Tag::BoundaryStart };
        Handle::unnamed(self.tree.borrow_mut().create(tag, Attributes::default()))
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> Handle {
        self.create_comment(data)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.place(parent.id, child, NONE);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        let parent = self.tree.borrow().at(sibling.id).parent;
        self.place(parent, child, sibling.id);
    }

    fn append_based_on_parent_node(
        &self,
        table: &Handle,
        above: &Handle,
        child: NodeOrText<Handle>,
    ) {
        if self.tree.borrow().at(table.id).parent == NONE {
            self.append(above, child);
        } else {
            self.append_before_sibling(table, child);
        }
    }

    fn add_attrs_if_missing(&self, target: &Handle, _: Vec<Attribute>) {
        let mut tree = self.tree.borrow_mut();
        let attributes = &mut tree.at_mut(target.id).attributes;
        if attributes.keys == 0 {
            *attributes = self.pending_tag.borrow().2;
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.tree.borrow_mut().detach(target.id);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        self.tree.borrow_mut().move_children(node.id, new_parent.id, NONE);
    }

    #[inline]
    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        ExpandedName { ns: &target.ns, local: &target.local }
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &Handle) -> bool {
        handle.holds_html
    }

    fn get_document(&self) -> Handle {
        Handle::unnamed(0)
    }

    fn get_template_contents(&self, target: &Handle) -> Handle {
        Handle::unnamed(target.id)
    }

    fn same_node(&self, a: &Handle, b: &Handle) -> bool {
        a.id == b.id
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
}
