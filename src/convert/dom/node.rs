//! A node of the document, and the ways to walk from it.

use std::{
    iter::successors,
    ops::{BitOr, Range},
};

use super::{Attr, Data, Dom, Hints, Tag};
use crate::convert::text::{Line, at_most};

/// An element's classes and style are read again for each of its children, so only this far.
const MAX_NAMES_BYTES: usize = 1024;

/// Why a node is left out of the Markdown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DropReason {
    Removed,
    Hidden,
    ScriptNotice,
    Control,
    Permalink,
    Navigation,
    Banner,
    Footer,
    Sidebar,
    Overlay,
    Advertisement,
    Comments,
    Widget,
    Teasers,
    Duplicate,
    Outside,
    LowScore,
    /// Not lost: the Markdown has it in another place or form.
    Moved,
}

/// The kinds of element in a subtree, its root included.
#[derive(Clone, Copy, Default)]
pub struct Holds(u16);

impl Holds {
    pub const BLOCK: Self = Self(1);
    pub const HEADING: Self = Self(1 << 1);
    pub const H1: Self = Self(1 << 2);
    pub const MAIN: Self = Self(1 << 3);
    pub const PRE: Self = Self(1 << 4);
    pub const TABLE: Self = Self(1 << 5);
    pub const IMAGE: Self = Self(1 << 6);
    pub const FIELD: Self = Self(1 << 7);
    pub const BUTTON: Self = Self(1 << 8);
    pub const PARAGRAPH: Self = Self(1 << 9);
    pub const LIST: Self = Self(1 << 10);
    pub const BREAK: Self = Self(1 << 11);
    /// A `<div>` or its like, which a list of plain items has none of.
    pub const BOX: Self = Self(1 << 12);
    pub const ARTICLE: Self = Self(1 << 13);
    pub const MATH: Self = Self(1 << 14);
    pub const LINK: Self = Self(1 << 15);

    pub(super) fn of(tag: Tag) -> Self {
        let own = match tag {
            Tag::H1 => Self::H1 | Self::HEADING,
            Tag::H2 | Tag::H3 | Tag::H4 | Tag::H5 | Tag::H6 => Self::HEADING,
            Tag::Main => Self::MAIN,
            Tag::Pre | Tag::Listing | Tag::Xmp | Tag::Plaintext => Self::PRE,
            Tag::Table => Self::TABLE,
            Tag::Img => Self::IMAGE,
            Tag::Input | Tag::Select | Tag::Textarea => Self::FIELD,
            Tag::Button => Self::BUTTON,
            Tag::P => Self::PARAGRAPH,
            Tag::Ul | Tag::Ol | Tag::Dl => Self::LIST,
            Tag::Br => Self::BREAK,
            Tag::Div | Tag::Section => Self::BOX,
            Tag::Article => Self::ARTICLE | Self::BOX,
            Tag::Math => Self::MATH,
            Tag::A => Self::LINK,
            _ => Self(0),
        };
        if tag.is_block() { own | Self::BLOCK } else { own }
    }
}

impl BitOr for Holds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub struct DomNode<'a> {
    pub(super) document: &'a Dom,
    pub(super) data: &'a Data,
    id: u32,
}

impl Dom {
    pub fn node(&self, id: usize) -> DomNode<'_> {
        DomNode { document: self, data: &self.nodes[id], id: id as u32 }
    }
}

impl PartialEq for DomNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'a> DomNode<'a> {
    /// The node's index in document order.
    pub fn id(self) -> usize {
        self.id as usize
    }

    /// The id that follows its last descendant.
    pub fn end(self) -> usize {
        self.data.end as usize
    }

    pub fn tag(self) -> Tag {
        self.data.tag
    }

    pub fn name(self) -> &'a str {
        self.attr(Attr::TagName).unwrap_or_else(|| self.tag().into())
    }

    pub fn has(self, key: Attr) -> bool {
        self.data.attributes.keys & key.bit() != 0
    }

    #[inline]
    pub fn attr(self, key: Attr) -> Option<&'a str> {
        if self.has(key) { self.document.value(self.data.attributes.span, key) } else { None }
    }

    /// Each attribute's name and value. The document must have been parsed for selectors.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let Dom { attributes, attribute_names, values, .. } = self.document;
        let own = if self.tag().is_element() { self.data.attributes.span.range() } else { 0..0 };
        let all = attributes[own.clone()].iter().zip(&attribute_names[own]);
        all.filter(|(attribute, _)| attribute.key != Attr::TagName)
            .map(|(attribute, name)| (name.as_str(), &values[attribute.value.range()]))
    }

    /// Any attribute, by its spelling. The document must have been parsed for selectors.
    pub fn attr_named(self, name: &str) -> Option<&'a str> {
        self.attributes().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// The attribute's value less its outer spaces, unless that is empty.
    pub fn filled(self, key: Attr) -> Option<&'a str> {
        self.attr(key).map(str::trim_ascii).filter(|value| !value.is_empty())
    }

    pub fn attr_is(self, key: Attr, value: &str) -> bool {
        self.attr(key).is_some_and(|own| own.trim_ascii().eq_ignore_ascii_case(value))
    }

    pub fn number(self, key: Attr) -> Option<usize> {
        self.filled(key)?.trim_end_matches("px").parse().ok()
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        at_most(self.attr(Attr::Class).unwrap_or_default(), MAX_NAMES_BYTES)
            .split_ascii_whitespace()
    }

    pub fn has_class(self, name: &str) -> bool {
        self.classes().any(|class| class == name)
    }

    /// The value that its `style` attribute gives a property.
    #[inline]
    pub fn style(self, property: &str) -> Option<&'a str> {
        self.declarations()
            .find(|(name, _)| name.eq_ignore_ascii_case(property))
            .map(|(_, value)| value)
    }

    /// The properties and values in its `style` attribute, less any `!important`.
    #[inline]
    pub fn declarations(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let style = self.attr(Attr::Style).map(|style| at_most(style, MAX_NAMES_BYTES).split(';'));
        style.into_iter().flatten().filter_map(|declaration| {
            let (name, value) = declaration.split_once(':')?;
            Some((name.trim_ascii(), value.split('!').next()?.trim_ascii()))
        })
    }

    /// Whether its names suggest any of these.
    #[inline(always)]
    pub fn is(self, hints: Hints) -> bool {
        self.hints().any(hints)
    }

    /// Whether it is a highlighter's wrapper, with no prose in it.
    pub fn is_code_listing(self) -> bool {
        self.is(Hints::CODE_BLOCK) && !self.holds(Holds::PARAGRAPH | Holds::HEADING)
    }

    pub fn holds(self, kinds: Holds) -> bool {
        self.data.holds.0 & kinds.0 != 0
    }

    /// The `weight` of its text, with what has been dropped.
    pub fn size(self) -> u32 {
        self.data.size
    }

    /// The part of `size` that is within links.
    pub fn link_size(self) -> u32 {
        self.data.link_size
    }

    /// The part of `size` that is outside links.
    pub fn prose_size(self) -> u32 {
        self.size() - self.link_size()
    }

    pub fn contains(self, other: DomNode) -> bool {
        (self.id..self.data.end).contains(&other.id)
    }

    pub fn dropped(self) -> Option<DropReason> {
        self.data.dropped.get()
    }

    pub fn is_kept(self) -> bool {
        self.dropped().is_none()
    }

    /// Leaves out the whole subtree. The first reason given stands.
    pub fn drop_as(self, reason: DropReason) {
        self.data.dropped.set(self.dropped().or(Some(reason)));
    }

    pub fn restore(self) {
        self.data.dropped.set(None);
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| self.document.node(self.data.parent as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    fn siblings_from(self, first: usize, end: usize) -> impl Iterator<Item = Self> {
        let at = move |id| (id < end).then(|| self.document.node(id));
        successors(at(first), move |node| at(node.end()))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.siblings_from(self.id() + 1, self.end())
    }

    pub fn following_siblings(self) -> impl Iterator<Item = Self> {
        self.siblings_from(self.end(), self.parent().map_or(0, Self::end))
    }

    /// The siblings before it, nearest first.
    pub fn preceding_siblings(self) -> impl Iterator<Item = Self> {
        let previous = |node: &Self| {
            let last = self.document.node(node.id().checked_sub(1)?);
            let within = successors(Some(last), |inner| inner.parent());
            within.take_while(|inner| inner.id != node.data.parent).last()
        };
        successors(previous(&self), previous)
    }

    /// The node that follows its whole subtree, if that is still within `scope`.
    pub fn next_within(self, scope: DomNode) -> Option<Self> {
        (self.end() < scope.end()).then(|| self.document.node(self.end()))
    }

    /// The children that are elements.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.tag() != Tag::Text)
    }

    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        let (document, first) = (self.document, self.id + 1);
        let nodes = document.nodes[first as usize..self.end()].iter().enumerate();
        nodes.map(move |(index, data)| DomNode { document, data, id: first + index as u32 })
    }

    /// The descendants, less the subtrees of those that `enter` refuses, in document order.
    pub fn walk(self, enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        self.walk_range(self.id() + 1..self.end(), enter)
    }

    /// Like `walk`, over the nodes with these ids.
    pub fn walk_range(
        self,
        ids: Range<usize>,
        mut enter: impl FnMut(Self) -> bool,
    ) -> impl Iterator<Item = Self> {
        let mut next = ids.start;
        std::iter::from_fn(move || {
            while next < ids.end {
                let node = self.document.node(next);
                if enter(node) {
                    next += 1;
                    return Some(node);
                }
                next = node.end();
            }
            None
        })
    }

    /// The descendants that are neither dropped nor within a non-text element.
    pub fn kept(self) -> impl Iterator<Item = Self> {
        self.walk(|node| node.is_kept() && !node.tag().is_non_text())
    }

    /// A text node's text, and nothing for an element.
    pub fn own_text(self) -> &'a str {
        match self.tag() {
            Tag::Text => &self.document.text[self.data.attributes.span.range()],
            _ => "",
        }
    }

    /// All the text beneath it, as it was written.
    pub fn raw_text(self) -> String {
        self.descendants().map(Self::own_text).collect()
    }

    /// The text that is kept, on one line.
    pub fn text(self) -> String {
        self.text_where(usize::MAX, Self::is_kept)
    }

    /// The text of the nodes that pass `is_read`, on one line, ending soon after `limit` bytes.
    pub fn text_where(self, limit: usize, is_read: impl Fn(Self) -> bool) -> String {
        let mut line = Line::default();
        line.push(self.own_text());
        let mut block_ends = Vec::new();
        for node in self.walk(|node| !node.tag().is_non_text() && is_read(node)) {
            while block_ends.pop_if(|end| node.id() >= *end).is_some() {
                line.space();
            }
            match node.tag() {
                Tag::Text => line.push(at_most(node.own_text(), limit.saturating_add(256))),
                tag if tag.is_block() || tag == Tag::Br => {
                    line.space();
                    block_ends.push(node.end());
                }
                _ => {}
            }
            if line.len() > limit {
                break;
            }
        }
        line.finish()
    }
}
