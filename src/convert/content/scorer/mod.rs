//! Chooses the content of a page whose markup does not say where it is, with a learned model.
//!
//! A first pass scores each block by itself and its surroundings. A second scores it again, knowing
//! its neighbours' scores. Postprocessing then restores what a reader would miss.

mod features;
mod model;
mod neighbours;
mod page_type;
mod phrases;
mod postprocess;
mod segmentation;

use self::{
    features::{FIRST_PASS, Features},
    model::FeatureMatrix,
    neighbours::SECOND_PASS,
    segmentation::Segmentation,
};
pub use self::{model::Model, page_type::PageType};
use crate::convert::dom::{DomNode, DropReason};

/// Trained on WCXB 1.0 by Murrough Foley (CC BY 4.0).
pub const MODEL: Model = Model::read(include_bytes!("model.bin"));

const MAX_BLOCKS: usize = 4000;

pub fn drop_low_scoring(body: DomNode, page_type: PageType, model: Model) {
    let segmentation = Segmentation::of(body);
    // The model has seen nothing like a page this long, and its clutter is a small part of it.
    if segmentation.blocks.len() > MAX_BLOCKS {
        return;
    }
    let scores = model.second.score(&table(&segmentation, page_type, model));
    let is_kept = postprocess::decide(&segmentation, &scores);
    for (block, _) in segmentation.blocks.iter().zip(&is_kept).filter(|(_, is_kept)| !**is_kept) {
        let drop_piece = |node: DomNode| {
            node.drop_as(DropReason::LowScore);
            false
        };
        body.walk_range(block.nodes.clone(), drop_piece).for_each(drop);
    }
    for &(image, next) in &segmentation.images {
        if !postprocess::keeps_image(&segmentation, &is_kept, image, next) {
            image.drop_as(DropReason::LowScore);
        }
    }
}

fn table(segmentation: &Segmentation, page_type: PageType, model: Model) -> FeatureMatrix {
    let features = Features::new(segmentation);
    let mut table = FeatureMatrix::new(segmentation.blocks.len(), FIRST_PASS + SECOND_PASS);
    features.fill(&mut table, page_type);
    neighbours::fill(&features, &model.first.score(&table), &mut table);
    table
}

/// The text of each block, with its features for the first pass and for the second.
#[cfg(feature = "training")]
pub fn examples(
    body: DomNode,
    page_type: PageType,
    model: Model,
) -> Vec<(String, Vec<u8>, Vec<u8>)> {
    let segmentation = Segmentation::of(body);
    let table = table(&segmentation, page_type, model);
    let example = |(index, block): (usize, &segmentation::TextBlock)| {
        let is_within = |node: DomNode| block.nodes.contains(&node.id()) && node.is_kept();
        let text = block.element.text_where(usize::MAX, is_within);
        (
            text,
            table.row(index).take(FIRST_PASS).collect(),
            table.row(index).skip(FIRST_PASS).collect(),
        )
    };
    segmentation.blocks.iter().enumerate().map(example).collect()
}
