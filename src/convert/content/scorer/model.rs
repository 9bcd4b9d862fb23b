//! The model file: a lexicon, and gradient-boosted trees over features that are bytes.
//!
//! A tree is applied one split at a time to a whole column, which the processor does for many
//! blocks at once and without branching.

use super::lexicon::SLOTS;

const LEAVES: usize = 32;
/// A feature, a threshold and the leaf that it divides.
const SPLIT_BYTES: usize = 3;
/// The splits in the order in which they were grown, then the leaves as little-endian `i16`.
const TREE_BYTES: usize = SPLIT_BYTES * (LEAVES - 1) + 2 * LEAVES;
/// Leaves are log-odds times this.
const SCALE: f32 = 2048.0;
const LANES: usize = 64;

type Column = [u8; LANES];

/// The features of a page's blocks: a column for each feature, in batches of `LANES` blocks.
pub struct FeatureMatrix {
    columns: Vec<Column>,
    width: usize,
    rows: usize,
}

impl FeatureMatrix {
    pub fn new(rows: usize, width: usize) -> Self {
        Self { columns: vec![[0; LANES]; rows.div_ceil(LANES) * width], width, rows }
    }

    /// Writes `values` into a row from `first_column` on, and returns the column after them.
    #[inline]
    pub fn set<const N: usize>(
        &mut self,
        row: usize,
        first_column: usize,
        values: &[u8; N],
    ) -> usize {
        let columns = &mut self.columns[row / LANES * self.width + first_column..][..N];
        for (column, &value) in columns.iter_mut().zip(values) {
            column[row % LANES] = value;
        }
        first_column + N
    }

    #[cfg(any(test, feature = "training"))]
    pub fn row(&self, row: usize) -> Vec<u8> {
        let batch = &self.columns[row / LANES * self.width..][..self.width];
        batch.iter().map(|column| column[row % LANES]).collect()
    }
}

/// As `bench/train/train.py` writes it: the fingerprint, the lexicon, then the trees.
#[derive(Clone, Copy)]
pub struct Model<'m> {
    /// The digest of the features that it was trained on.
    #[cfg_attr(not(test), allow(dead_code, reason = "only a test compares it"))]
    pub fingerprint: u64,
    pub lexicon: &'m [u8; SLOTS],
    trees: &'m [[u8; TREE_BYTES]],
}

impl<'m> Model<'m> {
    pub const fn read(bytes: &'m [u8]) -> Self {
        let (fingerprint, rest) = bytes.split_first_chunk().expect("a model has a fingerprint");
        let (lexicon, trees) = rest.split_first_chunk().expect("a model has a lexicon");
        Self { fingerprint: u64::from_le_bytes(*fingerprint), lexicon, trees: trees.as_chunks().0 }
    }

    /// The probability that each block is content.
    pub fn score(self, matrix: &FeatureMatrix) -> Vec<f32> {
        let batches = matrix.columns.chunks_exact(matrix.width);
        let sums = batches.flat_map(|batch| self.sum_leaves_fast(batch));
        sums.take(matrix.rows).map(|sum| probability(sum as f32 / SCALE)).collect()
    }

    fn sum_leaves_fast(self, batch: &[Column]) -> [i32; LANES] {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(model: Model, batch: &[Column]) -> [i32; LANES] {
                model.sum_leaves(batch)
            }
            // SAFETY: the processor has AVX2, which is all that the function requires.
            return unsafe { with_avx2(self, batch) };
        }
        self.sum_leaves(batch)
    }

    #[inline(always)]
    fn sum_leaves(self, batch: &[Column]) -> [i32; LANES] {
        let mut sums = [0; LANES];
        for tree in self.trees {
            let (splits, values) = tree.split_at(SPLIT_BYTES * (LEAVES - 1));
            let mut leaves = [0u8; LANES];
            // Split number n moves the blocks above its threshold to the new leaf n.
            for (&[feature, threshold, divided], new) in splits.as_chunks().0.iter().zip(1..) {
                for (leaf, &value) in leaves.iter_mut().zip(&batch[usize::from(feature)]) {
                    *leaf = if (*leaf == divided) & (value > threshold) { new } else { *leaf };
                }
            }
            let values = values.as_chunks().0;
            for (sum, &leaf) in sums.iter_mut().zip(&leaves) {
                *sum += i32::from(i16::from_le_bytes(values[usize::from(leaf) % LEAVES]));
            }
        }
        sums
    }
}

/// The logistic function, by a formula that gives the same bits on every platform, as `exp` does not.
pub fn probability(log_odds: f32) -> f32 {
    let base = 1.0 - log_odds.clamp(-8.0, 8.0) / 256.0;
    1.0 / (1.0 + (0..8).fold(base, |power, _| power * power))
}
