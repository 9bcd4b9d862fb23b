//! Gradient-boosted oblivious trees over bytes.
//!
//! Every node at one depth of such a tree asks the same question, so a tree is a few comparisons of
//! whole columns, which the processor makes for many blocks at once, and one look-up for each block.

const DEPTH: usize = 6;
const LEAVES: usize = 1 << DEPTH;
/// A feature and a threshold for each depth, then the leaves as little-endian `i16`.
const TREE_BYTES: usize = 2 * DEPTH + 2 * LEAVES;
/// Leaves are log-odds times this.
const SCALE: f32 = 2048.0;
const LANES: usize = 32;

/// The features of a page's blocks: a column for each feature, in batches of `LANES` blocks.
pub struct FeatureMatrix {
    columns: Vec<[u8; LANES]>,
    width: usize,
    rows: usize,
}

impl FeatureMatrix {
    pub fn new(rows: usize, width: usize) -> Self {
        Self { columns: vec![[0; LANES]; rows.div_ceil(LANES) * width], width, rows }
    }

    #[inline]
    pub fn set_row<const N: usize>(&mut self, row: usize, first_column: usize, values: &[u8; N]) {
        let columns = &mut self.columns[row / LANES * self.width + first_column..][..N];
        for (column, &value) in columns.iter_mut().zip(values) {
            column[row % LANES] = value;
        }
    }

    #[cfg(feature = "training")]
    pub fn row(&self, row: usize) -> impl Iterator<Item = u8> {
        self.columns[row / LANES * self.width..][..self.width]
            .iter()
            .map(move |column| column[row % LANES])
    }
}

#[derive(Clone, Copy)]
pub struct Forest<'m>(&'m [[u8; TREE_BYTES]]);

/// As `bench/train/train.py` writes it: the number of trees in the first pass as a `u16`, then the
/// trees of both passes.
#[derive(Clone, Copy)]
pub struct Model<'m> {
    pub first: Forest<'m>,
    pub second: Forest<'m>,
}

impl<'m> Model<'m> {
    pub const fn read(bytes: &'m [u8]) -> Self {
        let trees = bytes.split_at(2).1.as_chunks().0;
        let (first, second) = trees.split_at(u16::from_le_bytes([bytes[0], bytes[1]]) as usize);
        Self { first: Forest(first), second: Forest(second) }
    }
}

impl Forest<'_> {
    /// How likely each block is to be content, from 0 to 255.
    pub fn score(self, table: &FeatureMatrix) -> Vec<u8> {
        let mut scores = Vec::with_capacity(table.rows + LANES);
        for batch in table.columns.chunks_exact(table.width) {
            let mut sums = [0i32; LANES];
            for tree in self.0 {
                let (questions, leaves) = tree.split_at(2 * DEPTH);
                let leaves = leaves.as_chunks::<2>().0;
                for (sum, leaf) in sums.iter_mut().zip(leaves_reached(questions, batch)) {
                    *sum += i32::from(i16::from_le_bytes(leaves[usize::from(leaf) % LEAVES]));
                }
            }
            scores.extend(sums.map(probability));
        }
        scores.truncate(table.rows);
        scores
    }
}

#[inline(never)]
fn leaves_reached(questions: &[u8], batch: &[[u8; LANES]]) -> [u8; LANES] {
    let mut leaves = [0u8; LANES];
    for &[feature, threshold] in &questions.as_chunks().0[..DEPTH] {
        for (leaf, &value) in leaves.iter_mut().zip(&batch[usize::from(feature)]) {
            *leaf = leaf.wrapping_add(*leaf).wrapping_add(u8::from(value > threshold));
        }
    }
    leaves
}

/// The logistic function, by a formula that gives the same bits on every platform, as `exp` does not.
fn probability(sum: i32) -> u8 {
    let log_odds = (sum as f32 / SCALE).clamp(-8.0, 8.0);
    let odds_against = (0..8).fold(1.0 - log_odds / 256.0, |power, _| power * power);
    (255.0 / (1.0 + odds_against)) as u8
}
