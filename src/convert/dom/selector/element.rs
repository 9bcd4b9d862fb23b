//! An element of the tree, as the matcher sees it.

use std::fmt;

use selectors::{
    OpaqueElement,
    attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint},
    bloom::BloomFilter,
    matching::{ElementSelectorFlags, MatchingContext},
};

use super::syntax::{Css, Name, Unsupported};
use crate::convert::dom::{Attr, DomNode, Tag};

#[derive(Clone, Copy)]
pub struct Element<'a>(pub DomNode<'a>);

impl<'a> Element<'a> {
    pub fn of(node: DomNode<'a>) -> Option<Self> {
        node.tag().is_element().then_some(Self(node))
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.name())
    }
}

impl selectors::Element for Element<'_> {
    type Impl = Css;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.0.data)
    }

    fn parent_element(&self) -> Option<Self> {
        self.0.parent().and_then(Self::of)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.preceding_siblings().find_map(Self::of)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.0.following_siblings().find_map(Self::of)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.0.children().find_map(Self::of)
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.0.name() == name.0
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.name() == other.0.name()
    }

    fn attr_matches(
        &self,
        _: &NamespaceConstraint<&Name>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        self.0.attr_named(&name.0).is_some_and(|value| operation.eval_str(value))
    }

    fn has_id(&self, id: &Name, case: CaseSensitivity) -> bool {
        self.0.attr(Attr::Id).is_some_and(|own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, name: &Name, case: CaseSensitivity) -> bool {
        let mut classes = self.0.attr(Attr::Class).unwrap_or_default().split_ascii_whitespace();
        classes.any(|own| case.eq(own.as_bytes(), name.0.as_bytes()))
    }

    fn is_link(&self) -> bool {
        matches!(self.0.tag(), Tag::A | Tag::Area) && self.0.has(Attr::Href)
    }

    fn is_empty(&self) -> bool {
        self.0.children().all(|child| !child.tag().is_element() && child.own_text().is_empty())
    }

    fn is_root(&self) -> bool {
        self.0.parent().is_some_and(|parent| parent.tag() == Tag::Document)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_namespace(&self, _: &Name) -> bool {
        false
    }

    fn match_non_ts_pseudo_class(&self, class: &Unsupported, _: &mut MatchingContext<Css>) -> bool {
        match *class {}
    }

    fn match_pseudo_element(&self, element: &Unsupported, _: &mut MatchingContext<Css>) -> bool {
        match *element {}
    }

    // Shadow trees have been composed into the document, and nothing here is styled.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
