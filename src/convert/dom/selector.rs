//! The user's CSS selectors, matched by scraper on a copy of the tree.

use foldhash::HashMap;
use html5ever::{QualName, ns};

use super::{Attr, Dom, DomNode, Tag};
use crate::base::{Code, Error, Result};

/// The selector parser recurses on brackets, and its matcher on combinators.
const MAX_SELECTOR_BYTES: usize = 10_000;
const MAX_BRACKETS: usize = 64;

pub struct Selector {
    pub source: String,
    parsed: scraper::Selector,
}

impl Selector {
    /// `option` is the name under which the user gave it.
    pub fn parse(option: &str, source: &str) -> Result<Self> {
        let is_modest =
            source.len() <= MAX_SELECTOR_BYTES && source.matches('(').count() <= MAX_BRACKETS;
        match is_modest.then(|| scraper::Selector::parse(source)) {
            Some(Ok(parsed)) => Ok(Self { source: source.to_owned(), parsed }),
            _ => {
                let message = format!(
                    "{option} {source:.80?} is not a CSS selector that cyte can read. \
                     Try one like \"article\" or \"#content, .note\"."
                );
                Err(Error::new(Code::InvalidOption, message))
            }
        }
    }

    /// The matching elements, in document order.
    pub fn find<'a>(&self, document: &'a Dom) -> Vec<DomNode<'a>> {
        let mut copy = scraper::Html::new_document();
        let mut copy_ids = vec![copy.tree.root().id()];
        let mut originals = HashMap::default();
        for node in document.root().descendants() {
            let parent = copy_ids[node.parent().map_or(0, DomNode::id)];
            let mut parent = copy.tree.get_mut(parent).expect("parents are copied first");
            let id = parent.append(copy_of(node)).id();
            copy_ids.push(id);
            originals.insert(id, node);
        }
        copy.select(&self.parsed).map(|element| originals[&element.id()]).collect()
    }
}

fn copy_of(node: DomNode) -> scraper::Node {
    match node.tag() {
        Tag::Text => scraper::Node::Text(scraper::node::Text { text: node.own_text().into() }),
        Tag::BoundaryStart | Tag::BoundaryEnd => scraper::Node::Fragment,
        _ => {
            let (document, own) = (node.document, node.data.attributes.span.range());
            let attributes = document.attributes[own.clone()]
                .iter()
                .zip(&document.attribute_names[own])
                .filter(|(attribute, _)| attribute.key != Attr::TagName)
                .map(|(attribute, name)| html5ever::Attribute {
                    name: QualName::new(None, ns!(), name.as_str().into()),
                    value: document.values[attribute.value.range()].into(),
                });
            let name = QualName::new(None, ns!(html), node.name().into());
            scraper::Node::Element(scraper::node::Element::new(name, attributes.collect()))
        }
    }
}
