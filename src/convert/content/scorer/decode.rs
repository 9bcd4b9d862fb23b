//! Chooses keep or drop for all blocks together, so that a region's blocks tend to share a fate.

use super::{
    page_type::PageType,
    segmentation::{Segmentation, TextBlock},
};

/// What it costs for a child to differ from its parent. More than this sinks whole grids of cards.
const SWITCH_COST: f32 = 0.02;

/// The labelling of the tree of regions that gains most, by dynamic programming. Keeping a block
/// gains its score less the threshold, weighted by the root of its size.
pub fn decode(page: &Segmentation, scores: &[f32], page_type: PageType) -> Vec<bool> {
    let threshold = threshold(page, scores, page_type);
    let gain = |(block, score): (&TextBlock, &f32)| {
        (score - threshold) * (block.counts.size as f32 / 100.0).sqrt()
    };
    let gains: Vec<_> = page.blocks.iter().zip(scores).map(gain).collect();

    // A subtree's advantage is what it gains if its root is kept, over what it gains if not.
    let mut advantages = vec![0.0; page.regions.len()];
    for (block, gain) in page.blocks.iter().zip(&gains) {
        advantages[block.region] += gain.clamp(-SWITCH_COST, SWITCH_COST);
    }
    for (index, region) in page.regions.iter().enumerate().skip(1).rev() {
        advantages[region.parent] += advantages[index].clamp(-SWITCH_COST, SWITCH_COST);
    }
    let choose = |advantage: f32, is_parent_kept: bool| {
        advantage >= if is_parent_kept { -SWITCH_COST } else { SWITCH_COST }
    };
    let mut is_kept = vec![advantages[0] > 0.0; page.regions.len()];
    for (index, region) in page.regions.iter().enumerate().skip(1) {
        is_kept[index] = choose(advantages[index], is_kept[region.parent]);
    }
    page.blocks.iter().zip(gains).map(|(block, gain)| choose(gain, is_kept[block.region])).collect()
}

/// A block raises the page's expected F1 if it scores over half of that F1. So the less sure the model
/// is of a page, the more of it is kept.
fn threshold(page: &Segmentation, scores: &[f32], page_type: PageType) -> f32 {
    const ROUNDS: usize = 3;
    /// At this size of content the threshold is halved, since a short text can spare least.
    const SHORT_SIZE: f32 = 300.0;
    let sized = || page.blocks.iter().map(|block| block.counts.size as f32).zip(scores);
    let content: f32 = sized().map(|(size, score)| size * score).sum();
    let half_f1 = (0..ROUNDS).fold(0.0, |threshold, _| {
        let kept = sized().filter(|&(_, &score)| score > threshold);
        let (size, hits) =
            kept.fold((0.0, 0.0), |sum, (size, score)| (sum.0 + size, sum.1 + size * score));
        hits / (size + content)
    });
    // Cards are the content of a list, and are teasers on a product's page.
    let strictness = match page_type {
        PageType { product, listing, .. } if product > listing => 1.3,
        PageType { listing: 1.., article: 0, .. } => 0.9,
        _ => 1.1 * content / (content + SHORT_SIZE),
    };
    half_f1 * strictness
}

/// The region whose text is most surely content.
pub fn article_region(page: &Segmentation, scores: &[f32]) -> usize {
    const MIN_SCORE: f32 = 0.7;
    let sums = page
        .sum_by_region(|index| page.blocks[index].counts.size as f32 * (scores[index] - MIN_SCORE));
    let groups = (0..sums.len()).filter(|&index| page.regions[index].blocks.len() > 1);
    groups
        .max_by(|&a, &b| sums[a].total_cmp(&sums[b]))
        .filter(|&best| sums[best] > 0.0)
        .unwrap_or(0)
}
