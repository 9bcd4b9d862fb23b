//! The second pass's features: how the first pass scored what is around each block.

use foldhash::HashMap;

use super::{
    features::{FIRST_PASS, Features, LEVELS, log_scale, share},
    model::FeatureMatrix,
};

pub const SECOND_PASS: usize = 2 * LEVELS + 14;

/// Prefix sums over the blocks.
#[derive(Clone, Copy, Default)]
struct Sums {
    size: u64,
    /// Each block's size times its score.
    kept: u64,
}

impl Sums {
    fn plus(self, size: u32, score: u8) -> Self {
        Self {
            size: self.size + u64::from(size),
            kept: self.kept + u64::from(size) * u64::from(score),
        }
    }

    fn minus(self, other: Self) -> Self {
        Self { size: self.size - other.size, kept: self.kept - other.kept }
    }

    fn mean(self) -> u8 {
        (self.kept as f32 / self.size.max(1) as f32) as u8
    }

    fn kept_size(self) -> u32 {
        (self.kept / 255) as u32
    }
}

pub fn fill(features: &Features, scores: &[u8], table: &mut FeatureMatrix) {
    let (blocks, regions) = (&features.segmentation.blocks, &features.segmentation.regions);
    let mut running = Vec::with_capacity(blocks.len() + 1);
    running.push(Sums::default());
    let mut paths =
        HashMap::<u64, Sums>::with_capacity_and_hasher(blocks.len(), Default::default());
    for (index, (block, &score)) in blocks.iter().zip(scores).enumerate() {
        running.push(running[index].plus(block.counts.size, score));
        let alike = paths.entry(regions[block.region].path_hash).or_default();
        *alike = alike.plus(block.counts.size, score);
    }
    let between = |start: usize, end: usize| {
        running[end.min(blocks.len())].minus(running[start.min(blocks.len())])
    };
    let page = between(0, blocks.len());
    for (index, block) in blocks.iter().enumerate() {
        let score_at = |index: usize| scores.get(index).copied().unwrap_or(0);
        let mut row = [0; SECOND_PASS];
        for (slot, region) in row.chunks_exact_mut(2).zip(features.levels(block)) {
            let around = between(regions[region].blocks.start, regions[region].blocks.end);
            slot.copy_from_slice(&[around.mean(), share(around.kept_size(), page.kept_size())]);
        }
        let alike = paths[&regions[block.region].path_hash];
        row[2 * LEVELS..].copy_from_slice(&[
            scores[index],
            score_at(index.wrapping_sub(1)),
            score_at(index + 1),
            between(index.saturating_sub(3), index).mean(),
            between(index + 1, index + 4).mean(),
            between(index.saturating_sub(10), index).mean(),
            between(index + 1, index + 11).mean(),
            share(running[index].kept_size(), page.kept_size()),
            log_scale(running[index].kept_size()),
            log_scale(between(index + 1, blocks.len()).kept_size()),
            alike.mean(),
            share(alike.kept_size(), page.kept_size()),
            page.mean(),
            log_scale(page.kept_size()),
        ]);
        table.set_row(index, FIRST_PASS, &row);
    }
}
