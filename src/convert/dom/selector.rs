//! The user's CSS selectors, matched by Servo's `selectors` on the tree itself.

mod element;
mod syntax;

use selectors::{
    Element as _,
    matching::{
        self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags,
        QuirksMode, SelectorCaches,
    },
    parser::{ParseRelative, SelectorList},
};

use self::{element::Element, syntax::Css};
use super::{Dom, DomNode};
use crate::base::{Code, Error, Result};

/// The selector parser recurses on brackets, and its matcher on combinators.
const MAX_SELECTOR_BYTES: usize = 10_000;
const MAX_BRACKETS: usize = 64;

pub struct Selector {
    pub source: String,
    parsed: SelectorList<Css>,
}

impl Selector {
    /// `option` is the name under which the user gave it.
    pub fn parse(option: &str, source: &str) -> Result<Self> {
        let is_modest =
            source.len() <= MAX_SELECTOR_BYTES && source.matches('(').count() <= MAX_BRACKETS;
        let parse =
            || SelectorList::parse(&Css, &mut cssparser::Parser::new(source), ParseRelative::No);
        match is_modest.then(parse) {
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
        self.within(document.root()).collect()
    }

    /// The matching elements beneath `scope`, which `:scope` stands for, in document order.
    pub fn within<'a>(&self, scope: DomNode<'a>) -> impl Iterator<Item = DomNode<'a>> {
        let mut caches = SelectorCaches::default();
        let itself = Element::of(scope).filter(|_| self.source.trim() == ":scope");
        let elements = itself.into_iter().chain(scope.descendants().filter_map(Element::of));
        let matches = move |element: &Element| {
            let mut context = MatchingContext::new(
                MatchingMode::Normal,
                None,
                &mut caches,
                QuirksMode::NoQuirks,
                NeedsSelectorFlags::No,
                MatchingForInvalidation::No,
            );
            context.scope_element = Element::of(scope).map(|scope| scope.opaque());
            matching::matches_selector_list(&self.parsed, element, &mut context)
        };
        elements.filter(matches).map(|element| element.0)
    }
}
