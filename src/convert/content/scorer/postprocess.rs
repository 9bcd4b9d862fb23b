//! From scores to decisions. Losing content is worse than keeping clutter, so these rules only add.

use super::segmentation::{Segmentation, TextBlock};
use crate::convert::dom::{DomNode, Hints, Holds, Tag};

/// A little under even odds, since to lose content is the worse mistake.
const THRESHOLD: u8 = 115;

/// A page this short has little clutter to gain by dropping, and much of itself to lose.
const FEW_BLOCKS: usize = 20;

pub fn decide(segmentation: &Segmentation, scores: &[u8]) -> Vec<bool> {
    // A page whose every block looks like clutter still has a best part.
    let best = scores.iter().copied().max().unwrap_or(0);
    let threshold = if scores.len() <= FEW_BLOCKS { THRESHOLD / 2 } else { THRESHOLD };
    let threshold = threshold.min(best / 2 + best / 4);
    let mut is_kept: Vec<_> = scores.iter().map(|&score| score >= threshold).collect();
    keep_flows_whole(segmentation, &mut is_kept);
    keep_code_and_tables(segmentation, &mut is_kept);
    keep_headings(segmentation, &mut is_kept);
    is_kept
}

/// The region in whose flow of text the block stands, looking through wrappers that say nothing.
fn flow(segmentation: &Segmentation, block: &TextBlock) -> Option<usize> {
    let clutter = Hints::RELATED
        | Hints::SOCIAL
        | Hints::PROMO
        | Hints::META
        | Hints::AUTHOR
        | Hints::NAVISH
        | Hints::BUTTON
        | Hints::SIDEISH
        | Hints::FORMISH
        | Hints::TOC;
    let is_text = matches!(
        block.element.tag(),
        Tag::P | Tag::Ul | Tag::Ol | Tag::Dl | Tag::Pre | Tag::Table | Tag::Blockquote
    ) || block.counts.headings > 0;
    if !is_text || block.counts.fragment_links > 2 {
        return None;
    }
    let mut index = block.region;
    while index > 0 && segmentation.regions[index].blocks.len() == 1 {
        if segmentation.regions[index].element.is(clutter) {
            return None;
        }
        index = segmentation.regions[index].parent;
    }
    Some(index)
}

/// Where an author's paragraphs are kept, so are the short lines, lists of links and code among them.
fn keep_flows_whole(segmentation: &Segmentation, is_kept: &mut [bool]) {
    let flows: Vec<_> = segmentation.blocks.iter().map(|block| flow(segmentation, block)).collect();
    let mut kept_prose = vec![0; segmentation.regions.len()];
    for ((block, flow), &is_kept) in segmentation.blocks.iter().zip(&flows).zip(&*is_kept) {
        if let (Some(flow), true) = (flow, is_kept) {
            kept_prose[*flow] += block.counts.prose;
        }
    }

    for (index, flow) in flows.into_iter().enumerate() {
        is_kept[index] |=
            flow.is_some_and(|flow| kept_prose[flow] * 3 > segmentation.regions[flow].counts.size);
    }
}

/// Code and tables belong to the text that leads to them.
fn keep_code_and_tables(segmentation: &Segmentation, is_kept: &mut [bool]) {
    for (index, block) in segmentation.blocks.iter().enumerate().skip(1) {
        let is_code_or_table = block.element.holds(Holds::PRE)
            || block.element.is_code_listing()
            || block.element.tag() == Tag::Table && block.counts.link_size * 2 < block.counts.size;
        is_kept[index] |= is_code_or_table
            && is_kept[index - 1]
            && block.nodes.start == block.element.id() + 1
            && block.nodes.end == block.element.end();
    }
}

fn keep_headings(segmentation: &Segmentation, is_kept: &mut [bool]) {
    for index in (1..segmentation.blocks.len()).rev() {
        let level = |index: usize| segmentation.blocks[index].element.tag().heading_level();
        let heads_next =
            level(index - 1).is_some_and(|own| level(index).is_none_or(|next| next > own));
        is_kept[index - 1] |= is_kept[index] && heads_next;
    }
}

/// A image goes with the text that shares the smallest element with it. `next` is the block after it.
pub fn keeps_image(
    segmentation: &Segmentation,
    is_kept: &[bool],
    image: DomNode,
    next: usize,
) -> bool {
    const LEVELS: usize = 8;
    let is_decoration =
        image.is(Hints::AUTHOR | Hints::SOCIAL | Hints::PROMO) && !image.holds(Holds::PRE);
    let neighbours =
        || [next.wrapping_sub(1), next].into_iter().filter(|&index| index < is_kept.len());
    let verdict = image.ancestors().take(LEVELS).find_map(|around| {
        let sharing =
            neighbours().filter(|&index| around.contains(segmentation.blocks[index].element));
        sharing.map(|index| is_kept[index]).reduce(|a, b| a | b)
    });
    !is_decoration && verdict.unwrap_or_else(|| neighbours().all(|index| is_kept[index]))
}
