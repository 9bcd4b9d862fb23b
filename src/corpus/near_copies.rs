//! Grouping texts that are nearly the same, in linear time, by bottom-k MinHash.

use foldhash::HashMap;

const SKETCH_LENGTH: usize = 64;
/// Near copies almost surely share one of their few smallest hashes, so only those are indexed.
const INDEXED_HASHES: usize = 6;
/// A hash that more groups have is of a common phrase, which tells nothing.
const MAX_GROUPS_A_HASH: usize = 8;
const MIN_SIMILARITY: f64 = 0.7;

/// The smallest of a text's hashes.
#[derive(Clone)]
pub struct Sketch(Box<[u32]>);

impl Sketch {
    pub fn of_sorted(hashes: &[u32]) -> Self {
        Self(hashes[..hashes.len().min(SKETCH_LENGTH)].into())
    }

    /// An estimate of the Jaccard index.
    fn similarity(&self, other: &Self) -> f64 {
        let mut union = [&*self.0, &*other.0].concat();
        union.sort_unstable();
        let sample: Vec<_> = union.chunk_by(u32::eq).take(SKETCH_LENGTH).collect();
        sample.iter().filter(|holders| holders.len() == 2).count() as f64 / sample.len() as f64
    }

    fn indexed(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied().take(INDEXED_HASHES)
    }
}

#[derive(Default)]
pub struct NearCopies {
    /// The first member of each group.
    groups: Vec<Sketch>,
    by_hash: HashMap<u32, Vec<usize>>,
}

impl NearCopies {
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// The group that the text is a near copy of.
    pub fn find(&self, sketch: &Sketch) -> Option<usize> {
        let groups = sketch.indexed().filter_map(|hash| self.by_hash.get(&hash)).flatten();
        groups.copied().find(|&group| self.groups[group].similarity(sketch) >= MIN_SIMILARITY)
    }

    /// The text's group, which may be a new one.
    pub fn add(&mut self, sketch: Sketch) -> usize {
        self.find(&sketch).unwrap_or_else(|| {
            for hash in sketch.indexed() {
                let groups = self.by_hash.entry(hash).or_default();
                groups.extend((groups.len() < MAX_GROUPS_A_HASH).then_some(self.groups.len()));
            }
            self.groups.push(sketch);
            self.groups.len() - 1
        })
    }
}
