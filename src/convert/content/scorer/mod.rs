//! Chooses the content of a page whose markup does not say where it is, with a learned model.
//!
//! A lexicon scores each block's words and names, from which the content's container is found. Trees
//! then score each block by its place relative to that container. The blocks are decided together,
//! and postprocessing restores what a reader would miss.

mod container;
mod declared;
mod decode;
mod duplicates;
#[cfg(any(test, feature = "training"))]
pub mod examples;
mod features;
mod lexicon;
mod model;
mod neighbours;
mod page_type;
mod postprocess;
mod segmentation;
mod words;

use url::Url;

pub use self::model::Model;
use self::page_type::PageType;
use self::{
    declared::Matches, features::Features, model::FeatureMatrix, postprocess::Selection,
    segmentation::Segmentation,
};
use crate::convert::{
    dom::{DomNode, DropReason},
    metadata::{HeadMetadata, JsonLd},
};
use crate::url::site_host;

/// Trained on WCXB 1.0 by Murrough Foley (CC BY 4.0), on trafilatura's evaluation set by Adrien
/// Barbaresi and contributors (Apache-2.0), and on manuals from Debian.
pub const MODEL: Model = Model::read(include_bytes!("model.bin"));

/// A page's blocks, with what the page declares about them.
pub struct Candidates<'a> {
    page: Segmentation<'a>,
    page_type: PageType,
    matches: Vec<Matches>,
    /// The index of the block that is the title.
    title: usize,
}

impl<'a> Candidates<'a> {
    /// `None` for a page with no text.
    pub fn of(
        body: DomNode<'a>,
        head: &HeadMetadata,
        json_ld: &JsonLd,
        url: Option<&Url>,
        is_forum: bool,
    ) -> Option<Self> {
        // A saved page may be read under another address than its links have.
        let declared_url = head.metas(&["og:url"]).find_map(|address| Url::parse(address).ok());
        let page = Segmentation::of(body, declared_url.as_ref().or(url).map_or("", site_host));
        let page_type = PageType::of(head, json_ld, url, is_forum);
        let matches = declared::matches(&page, head, json_ld);
        let title = declared::title_block(&page, &matches);
        (!page.blocks.is_empty()).then_some(Self { page, page_type, matches, title })
    }

    pub fn drop_low_scoring(&self, model: Model) {
        let scores = model.score(&self.features(model));
        let mut selection = Selection::decide(self, &scores);
        let drop_block = |index: usize, reason| {
            let block = &self.page.blocks[index];
            let drop_piece = |node: DomNode| {
                node.drop_as(reason);
                false
            };
            block.element.walk_range(block.nodes.clone(), drop_piece).for_each(drop);
        };
        for index in (0..scores.len()).filter(|&index| !selection.is_kept[index]) {
            drop_block(index, DropReason::LowScore);
        }
        let has_social_card = self.page_type.has_social_card;
        for index in duplicates::repeated_blocks(&self.page, &selection.is_kept, has_social_card) {
            drop_block(index, DropReason::Duplicate);
            selection.is_kept[index] = false;
        }
        for &(image, next) in &self.page.images {
            if !selection.keeps_image(image, next) {
                image.drop_as(DropReason::LowScore);
            }
        }
    }

    fn features(&self, model: Model) -> FeatureMatrix {
        let priors = lexicon::priors(&self.page, model.lexicon);
        Features::new(&self.page, &priors, &self.matches, self.title).matrix(self.page_type)
    }
}
