//! A page's blocks as training examples.

use super::{Candidates, Model, lexicon};
use crate::convert::dom::DomNode;

pub struct Example {
    pub text: String,
    /// The slot and value of each of its terms in the lexicon.
    pub terms: Vec<(usize, f32)>,
    pub features: Vec<u8>,
}

impl Candidates<'_> {
    pub fn examples(&self, model: Model) -> Vec<Example> {
        let matrix = self.features(model);
        let blocks = self.page.blocks.iter().enumerate();
        let examples = blocks.map(|(index, block)| {
            let is_within = |node: DomNode| block.nodes.contains(&node.id()) && node.is_kept();
            Example {
                text: block.element.text_where(usize::MAX, is_within),
                terms: lexicon::terms(&self.page, block),
                features: matrix.row(index),
            }
        });
        examples.collect()
    }
}
