//! Finds the passages and cards that a page repeats, for another layout or in a carousel.

use foldhash::HashMap;

use super::segmentation::{Segmentation, TextBlock};
use crate::convert::dom::{Hints, Tag};

const MIN_PASSAGE_SIZE: u32 = 300;
/// A manual repeats a passage wherever it applies, so only a copy of a whole section counts.
const MIN_SECTION_SIZE: u32 = 3000;

/// The kept blocks that repeat an earlier run of kept blocks. Plans and options repeat short lines on
/// purpose, so the run must be a passage of prose or a linked card.
pub fn repeated_blocks(page: &Segmentation, is_kept: &[bool], has_social_card: bool) -> Vec<usize> {
    let kept: Vec<_> = (0..is_kept.len()).filter(|&index| is_kept[index]).collect();
    let block = |place: usize| &page.blocks[kept[place]];
    let may_be_manual = !has_social_card || (0..kept.len()).any(|place| block(place).is_code());
    let min_size = if may_be_manual { MIN_SECTION_SIZE } else { MIN_PASSAGE_SIZE };
    let key = |place: usize| (block(place).text_hash, block(place).counts.size, block(place).href);
    let mut first_places = HashMap::with_capacity_and_hasher(kept.len(), Default::default());
    let (mut repeated, mut place) = (Vec::new(), 0);
    while place < kept.len() {
        let first = *first_places.entry(key(place)).or_insert(place);
        let pairs = (first..place).zip(place..kept.len());
        let length = pairs.take_while(|&(earlier, later)| key(earlier) == key(later)).count();
        let run = || (place..place + length).map(block);
        let is_card = |block: &TextBlock| {
            block.href.is_some()
                && (block.counts.headings > 0
                    || block.inner.unwrap_or(block.element).is(Hints::TITLE))
        };
        let is_passage = run().map(|block| block.counts.prose).sum::<u32>() >= min_size;
        let is_in_structure = |block: &TextBlock| {
            let mut around = page.around(block).take(4).map(|region| &page.regions[region]);
            around.any(|region| region.is_data_table || region.element.tag() == Tag::Blockquote)
        };
        if length > 1
            && (is_passage || !may_be_manual && run().any(is_card))
            && !run().all(is_in_structure)
        {
            repeated.extend(&kept[place..place + length]);
        }
        place += length.max(1);
    }
    repeated
}
