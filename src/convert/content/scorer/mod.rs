//! Chooses the content of a page whose markup does not say where it is, with a learned model.
//!
//! A first pass scores each block by itself and its surroundings. A second scores it again, knowing
//! how its neighbours fared. Rules then mend what a reader would miss.

mod features;
mod genre;
mod layout;
mod mend;
mod model;
mod neighbours;
mod wording;

use self::{
    features::{FIRST_PASS, Features},
    layout::Layout,
    model::Table,
    neighbours::SECOND_PASS,
};
pub use self::{genre::Genre, model::Model};
use crate::convert::dom::{Node, Reason};

/// Trained on WCXB 1.0 by Murrough Foley (CC BY 4.0).
pub const MODEL: Model = Model::read(include_bytes!("model.bin"));

const MAX_BLOCKS: usize = 4000;

pub fn drop_clutter(body: Node, genre: Genre, model: Model) {
    let layout = Layout::of(body);
    // The model has seen nothing like a page this long, and its clutter is a small part of it.
    if layout.blocks.len() > MAX_BLOCKS {
        return;
    }
    let scores = model.second.score(&table(&layout, genre, model));
    let is_kept = mend::decide(&layout, &scores);
    for (block, _) in layout.blocks.iter().zip(&is_kept).filter(|(_, is_kept)| !**is_kept) {
        let drop_piece = |node: Node| {
            node.drop_as(Reason::LowScore);
            false
        };
        body.walk_range(block.nodes.clone(), drop_piece).for_each(drop);
    }
    for &(picture, next) in &layout.pictures {
        if !mend::keeps_picture(&layout, &is_kept, picture, next) {
            picture.drop_as(Reason::LowScore);
        }
    }
}

fn table(layout: &Layout, genre: Genre, model: Model) -> Table {
    let features = Features::new(layout);
    let mut table = Table::new(layout.blocks.len(), FIRST_PASS + SECOND_PASS);
    features.fill(&mut table, genre);
    neighbours::fill(&features, &model.first.score(&table), &mut table);
    table
}

/// The text of each block, with its features for the first pass and for the second.
#[cfg(feature = "training")]
pub fn examples(body: Node, genre: Genre, model: Model) -> Vec<(String, Vec<u8>, Vec<u8>)> {
    let layout = Layout::of(body);
    let table = table(&layout, genre, model);
    let example = |(index, block): (usize, &layout::Block)| {
        let is_within = |node: Node| block.nodes.contains(&node.id()) && node.is_kept();
        let text = block.element.text_where(usize::MAX, is_within);
        (
            text,
            table.row(index).take(FIRST_PASS).collect(),
            table.row(index).skip(FIRST_PASS).collect(),
        )
    };
    layout.blocks.iter().enumerate().map(example).collect()
}
