//! From scores to decisions: decoding, then rules for what the model cannot be trusted with.

mod article;
mod facts;
mod structure;

use super::{Candidates, decode::decode, segmentation::Segmentation};
use crate::convert::dom::{DomNode, Hints, Holds};

/// Names that are evidence against a block, even among the author's paragraphs.
const BOILERPLATE: Hints = Hints::union(&[
    Hints::RELATED,
    Hints::SOCIAL,
    Hints::PROMO,
    Hints::META,
    Hints::AUTHOR,
    Hints::NAVISH,
    Hints::BUTTON,
    Hints::SIDEISH,
    Hints::FORMISH,
    Hints::COMMENTISH,
    Hints::TOC,
]);

pub struct Selection<'c, 'a> {
    candidates: &'c Candidates<'a>,
    page: &'c Segmentation<'a>,
    scores: &'c [f32],
    pub is_kept: Vec<bool>,
}

impl<'c, 'a> Selection<'c, 'a> {
    pub fn decide(candidates: &'c Candidates<'a>, scores: &'c [f32]) -> Self {
        let (page, page_type) = (&candidates.page, candidates.page_type);
        let mut selection =
            Self { candidates, page, scores, is_kept: decode(page, scores, page_type) };
        if page_type.is_article() {
            selection.confine_to_article();
        }
        selection.keep_flows_whole();
        if page_type.article > 0 {
            selection.drop_inline_teasers();
        }
        selection.keep_declared();
        selection.keep_title_and_summary();
        selection.keep_code_and_tables();
        selection.keep_lists_and_tables_whole();
        selection.keep_prices();
        if page_type.discussion > 0 {
            selection.keep_replies();
            selection.keep_authors();
        }
        selection.keep_footnotes();
        selection.keep_headings();
        selection
    }

    /// For each region, the size of its kept blocks.
    fn kept_sizes(&self) -> Vec<u32> {
        self.page.sum_by_region(|index| {
            self.page.blocks[index].counts.size * u32::from(self.is_kept[index])
        })
    }

    /// An image goes with the text that shares the smallest element with it. `next` is the block after it.
    pub fn keeps_image(&self, image: DomNode, next: usize) -> bool {
        const MAX_LEVELS: usize = 8;
        let is_kept = &self.is_kept;
        let is_decoration =
            image.is(Hints::AUTHOR | Hints::SOCIAL | Hints::PROMO) && !image.holds(Holds::PRE);
        let neighbours =
            || [next.wrapping_sub(1), next].into_iter().filter(|&index| index < is_kept.len());
        let verdict = image.ancestors().take(MAX_LEVELS).find_map(|around| {
            let sharing =
                neighbours().filter(|&index| around.contains(self.page.blocks[index].element));
            sharing.map(|index| is_kept[index]).reduce(|a, b| a | b)
        });
        !is_decoration && verdict.unwrap_or_else(|| neighbours().all(|index| is_kept[index]))
    }
}
