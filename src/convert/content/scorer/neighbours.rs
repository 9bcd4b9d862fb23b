//! Features from the first pass's scores for what is around each block.

use std::ops::Range;

use super::{features::share, lexicon::Prior, segmentation::Segmentation};

pub const NEIGHBOUR_FEATURES: usize = 11;

pub struct Neighbours<'p> {
    priors: &'p [Prior],
    /// Prefix sums over the blocks: of size, and of size times score.
    sums: Vec<(u64, u64)>,
}

impl<'p> Neighbours<'p> {
    pub fn new(page: &Segmentation, priors: &'p [Prior]) -> Self {
        let mut sums = Vec::with_capacity(priors.len() + 1);
        sums.push((0, 0));
        for (index, (block, prior)) in page.blocks.iter().zip(priors).enumerate() {
            let (size, (sizes, scores)) = (u64::from(block.counts.size), sums[index]);
            sums.push((sizes + size, scores + size * u64::from(prior.score)));
        }
        Self { priors, sums }
    }

    fn totals(&self, blocks: Range<usize>) -> (f32, f32) {
        let at = |index: usize| self.sums[index.min(self.priors.len())];
        let (first, last) = (at(blocks.start), at(blocks.end));
        ((last.0 - first.0) as i64 as f32, (last.1 - first.1) as i64 as f32)
    }

    /// The mean score of these blocks, weighted by size.
    pub fn mean(&self, blocks: Range<usize>) -> u8 {
        let (size, scores) = self.totals(blocks);
        (scores / size.max(1.0)) as u8
    }

    /// Their size, weighted by their scores.
    pub fn content(&self, blocks: Range<usize>) -> u32 {
        (self.totals(blocks).1 / 255.0) as u32
    }

    /// Their share of the page's likely content.
    pub fn share(&self, blocks: Range<usize>) -> u8 {
        share(self.content(blocks), self.content(0..self.priors.len()))
    }

    /// The first pass's log-odds for a block's text alone.
    pub fn text(&self, index: usize) -> u8 {
        self.priors.get(index).map_or(0, |prior| as_byte(prior.text))
    }

    pub fn features(&self, index: usize) -> [u8; NEIGHBOUR_FEATURES] {
        let score = |index: usize| self.priors.get(index).map_or(0, |prior| prior.score);
        [
            score(index),
            self.text(index),
            as_byte(self.priors[index].names),
            score(index.wrapping_sub(1)),
            score(index + 1),
            self.mean(index.saturating_sub(3)..index),
            self.mean(index + 1..index + 4),
            self.mean(index.saturating_sub(10)..index),
            self.mean(index + 1..index + 11),
            self.share(0..index),
            self.share(index + 1..usize::MAX),
        ]
    }
}

fn as_byte(log_odds: f32) -> u8 {
    (128.0 + log_odds * 24.0) as u8
}
