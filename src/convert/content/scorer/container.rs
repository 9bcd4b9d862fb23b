//! Finds the region that holds the most prose directly, and places each block relative to it.

use super::{
    features::{log_scale, share, signed_distance},
    lexicon::Prior,
    segmentation::Segmentation,
};

pub const CONTAINER_FEATURES: usize = 14;
const TOPIC_SLOTS: usize = 1 << 13;

/// Where a region is, seen from the container.
#[derive(Clone, Copy, Default)]
struct Placement {
    /// The nearest region that holds both it and the container.
    common: usize,
    /// The child of `common` that holds it.
    branch: usize,
    /// How many regions with several blocks lie between `common` and it.
    depth: u8,
}

pub struct Container {
    pub region: usize,
    placements: Vec<Placement>,
    /// For each block, prefix sums of its topical words, and of those that the container has too.
    topic_sums: Vec<(u32, u32)>,
}

impl Container {
    pub fn find(page: &Segmentation, priors: &[Prior]) -> Self {
        let regions = &page.regions;
        // As in Readability, a paragraph counts for its parent, and for less further out.
        let mut votes = vec![0u64; regions.len()];
        for (block, prior) in page.blocks.iter().zip(priors) {
            let vote =
                u64::from(block.counts.prose * 8 + block.counts.size) * u64::from(prior.score);
            for (region, weight) in page.groups(block).into_iter().zip([6, 3, 1]) {
                votes[region] += vote * weight;
            }
        }
        // A tie goes to the outer region, which is sure to hold a block.
        let region = (0..regions.len()).rev().max_by_key(|&index| votes[index]).unwrap_or(0);
        let mut placements = vec![Placement::default(); regions.len()];
        for (index, own) in regions.iter().enumerate().skip(1) {
            let outer = placements[own.parent];
            let depth = u8::from(own.blocks.len() > 1);
            placements[index] = if own.element.contains(regions[region].element) {
                Placement { common: index, branch: index, depth: 0 }
            } else if outer.common == own.parent {
                Placement { common: own.parent, branch: index, depth }
            } else {
                Placement { depth: outer.depth.saturating_add(depth), ..outer }
            };
        }
        Self { region, placements, topic_sums: topic_sums(page, region) }
    }

    /// The largest region around this one that does not hold the container.
    pub fn branch(&self, region: usize) -> usize {
        self.placements[region].branch
    }

    pub fn features(
        &self,
        page: &Segmentation,
        index: usize,
        title: usize,
    ) -> [u8; CONTAINER_FEATURES] {
        let (block, own) = (&page.blocks[index], &page.regions[self.region]);
        let Placement { common, branch, depth } = self.placements[block.region];
        let (common, branch) = (&page.regions[common], &page.regions[branch]);
        let nearest = index.clamp(own.blocks.start, own.blocks.end - 1);
        let on_topic = |start: usize, end: usize| {
            let (first, last) = (self.topic_sums[start], self.topic_sums[end]);
            share(last.1 - first.1 + 1, last.0 - first.0 + 3)
        };
        let is_alike = page.regions[page.groups(block)[0]].path == own.path;
        [
            signed_distance(index, nearest),
            depth,
            log_scale((own.depth - common.depth).into()),
            share(own.counts.size, common.counts.size),
            share(own.counts.prose, common.counts.prose),
            share(branch.counts.prose, own.counts.prose),
            log_scale(index.abs_diff(own.blocks.start) as u32),
            log_scale(index.abs_diff(own.blocks.end) as u32),
            on_topic(index, index + 1),
            on_topic(branch.blocks.start, branch.blocks.end),
            u8::from(is_alike),
            u8::from(common.blocks.contains(&title)),
            signed_distance(title, own.blocks.start),
            share(own.counts.prose, page.counts().prose),
        ]
    }
}

fn topic_sums(page: &Segmentation, container: usize) -> Vec<(u32, u32)> {
    let topical = |block| page.words_of(block).iter().filter(|word| word.is_topical());
    let inside = &page.regions[container].blocks;
    let mut counts = vec![0u8; TOPIC_SLOTS];
    for word in page.blocks[inside.clone()].iter().flat_map(topical) {
        let count = &mut counts[word.slot(TOPIC_SLOTS)];
        *count = count.saturating_add(1);
    }
    let mut sums = Vec::with_capacity(page.blocks.len() + 1);
    sums.push((0, 0));
    for (index, block) in page.blocks.iter().enumerate() {
        // A block in the container has counted its own words.
        let own = u8::from(inside.contains(&index));
        sums.push(topical(block).fold(sums[index], |(all, shared), word| {
            (all + 1, shared + u32::from(counts[word.slot(TOPIC_SLOTS)] > own))
        }));
    }
    sums
}
