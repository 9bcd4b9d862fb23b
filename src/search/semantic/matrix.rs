//! Vectors at a byte for each dimension, and a query's similarity to all of them.

use crate::base::{Result, map_parallel};

const ROWS_PER_TASK: usize = 8192;
const SCALE_BYTES: usize = size_of::<f32>();

/// Of unit length: a little-endian `f32`, then the signed bytes that it multiplies.
pub(super) struct Vector(Vec<u8>);

impl Vector {
    pub fn quantize(values: &[f32]) -> Self {
        let largest = values.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs()));
        let steps: Vec<_> =
            values.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        let length = steps.iter().map(|step| f32::from(*step).powi(2)).sum::<f32>().sqrt();
        let scale = (1.0 / length.max(1.0)).to_le_bytes();
        Self(scale.into_iter().chain(steps.into_iter().map(i8::cast_unsigned)).collect())
    }

    pub fn dimensions(&self) -> usize {
        self.0.len() - SCALE_BYTES
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// A row for each chunk that is to have a vector. Comparing with them all is exact, and takes
/// milliseconds for a hundred thousand.
pub(super) struct Matrix {
    /// Each row's content hash and chunk id, in order.
    rows: Vec<(u64, usize)>,
    is_set: Vec<bool>,
    bytes: Vec<u8>,
    row_bytes: usize,
}

impl Matrix {
    pub fn new(rows: impl Iterator<Item = (u64, usize)>, dimensions: usize) -> Self {
        let (mut rows, row_bytes): (Vec<_>, _) = (rows.collect(), SCALE_BYTES + dimensions);
        rows.sort_unstable();
        let (is_set, bytes) = (vec![false; rows.len()], vec![0; rows.len() * row_bytes]);
        Self { rows, is_set, bytes, row_bytes }
    }

    /// Gives the vector to each chunk with this content. Returns whether there is one.
    pub fn set(&mut self, content: u64, vector: &[u8]) -> bool {
        let first = self.rows.partition_point(|row| row.0 < content);
        let count = self.rows[first..].iter().take_while(|row| row.0 == content).count();
        for row in (first..first + count).filter(|_| vector.len() == self.row_bytes) {
            self.bytes[row * self.row_bytes..][..self.row_bytes].copy_from_slice(vector);
            self.is_set[row] = true;
        }
        count > 0
    }

    /// Each content that has no vector yet, with one of its chunks.
    pub fn missing(&self) -> Vec<(u64, usize)> {
        let unset = self.rows.iter().zip(&self.is_set).filter(|(_, is_set)| !**is_set);
        let mut missing: Vec<_> = unset.map(|(row, _)| *row).collect();
        missing.dedup_by_key(|(content, _)| *content);
        missing
    }

    /// The cosine for each id below `chunks`, and 0 for a chunk with no vector.
    pub fn similarities(&self, query: &Vector, chunks: usize) -> Result<Vec<f32>> {
        let (query_scale, query) = split(query.bytes());
        // Products of 16-bit numbers are what the baseline instruction sets sum quickly.
        let query: Vec<_> = query.iter().map(|step| i16::from(step.cast_signed())).collect();
        let cosine = |row: &[u8]| {
            let (scale, steps) = split(row);
            let product = |(a, b): (&u8, &i16)| i32::from(i16::from(a.cast_signed()) * b);
            steps.iter().zip(&query).map(product).sum::<i32>() as f32 * scale * query_scale
        };
        let tasks: Vec<_> = self.bytes.chunks(ROWS_PER_TASK * self.row_bytes).collect();
        let cosines = map_parallel(&tasks, |_, rows| {
            Ok(rows.chunks_exact(self.row_bytes).map(cosine).collect::<Vec<_>>())
        })?;
        let mut by_id = vec![0.0; chunks];
        self.rows.iter().zip(cosines.iter().flatten()).for_each(|(row, it)| by_id[row.1] = *it);
        Ok(by_id)
    }
}

fn split(vector: &[u8]) -> (f32, &[u8]) {
    let (scale, steps) = vector.split_first_chunk().expect("a vector opens with its scale");
    (f32::from_le_bytes(*scale), steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_for_each_dimension_keeps_the_cosine() {
        let mut random = fastrand::Rng::with_seed(17);
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for dimensions in (1..200).map(|n| n * 7) {
            let [a, b] = [1.0, 50.0].map(|size| {
                (0..dimensions).map(|_| (random.f32() - 0.3) * size).collect::<Vec<_>>()
            });
            let mut matrix = Matrix::new([(9, 2), (5, 0)].into_iter(), dimensions);
            assert!(matrix.set(9, Vector::quantize(&a).bytes()));

            let found = matrix.similarities(&Vector::quantize(&b), 3).unwrap();

            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            assert!((found[2] - exact).abs() < 0.01 && found[..2] == [0.0; 2], "{found:?} {exact}");
            assert_eq!(matrix.missing(), [(5, 0)]);
        }
    }
}
