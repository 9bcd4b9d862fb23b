//! Estimates how many tokens a model's tokenizer makes of a text, without running one.
//!
//! Each run of three bytes adds a weight from a table, which `bench/train/tokens.mjs` fits to the
//! o200k_base encoding on prose in many languages, code and Markdown.

use std::ops::Range;

static WEIGHTS: &[u8; 1 << 16] = include_bytes!("token-weights.bin");
const WEIGHT_OF_A_TOKEN: usize = 128;
/// Bytes read for each weight. The fourth is shifted out, but makes the read one instruction.
const WINDOW: usize = 4;

/// An estimate of the text's length in model tokens.
pub fn estimate_tokens(text: &str) -> usize {
    if text.is_empty() { 0 } else { to_tokens(weight(text.as_bytes())) }
}

fn weight(bytes: &[u8]) -> usize {
    let weigh = |window: &[u8]| {
        let three = u32::from_le_bytes([window[0], window[1], window[2], window[3]]) << 8;
        usize::from(WEIGHTS[(three.wrapping_mul(0x9e37_79b1) >> 16) as usize])
    };
    bytes.windows(WINDOW).map(weigh).sum()
}

/// The first token starts before any window.
fn to_tokens(weight: usize) -> usize {
    1 + (weight + WEIGHT_OF_A_TOKEN / 2) / WEIGHT_OF_A_TOKEN
}

/// Prefix sums that give `estimate_tokens` of any range of one text in constant time.
pub struct TokenCounter<'a> {
    bytes: &'a [u8],
    /// The weight of the windows that start before each multiple of `STEP`.
    prefix_sums: Vec<usize>,
}

impl<'a> TokenCounter<'a> {
    const STEP: usize = 64;

    pub fn new(text: &'a str) -> Self {
        let mut counter = Self { bytes: text.as_bytes(), prefix_sums: vec![0] };
        for step in 0..text.len() / Self::STEP {
            let sum = counter.prefix_sums[step]
                + counter.weigh(step * Self::STEP..(step + 1) * Self::STEP);
            counter.prefix_sums.push(sum);
        }
        counter
    }

    pub fn tokens(&self, range: Range<usize>) -> usize {
        if range.is_empty() {
            return 0;
        }
        let windows_end = range.end.saturating_sub(WINDOW - 1).max(range.start);
        to_tokens(self.weight_before(windows_end) - self.weight_before(range.start))
    }

    fn weight_before(&self, offset: usize) -> usize {
        let step = offset / Self::STEP;
        self.prefix_sums[step] + self.weigh(step * Self::STEP..offset)
    }

    fn weigh(&self, starts: Range<usize>) -> usize {
        weight(&self.bytes[starts.start..(starts.end + WINDOW - 1).min(self.bytes.len())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_text_has_no_tokens() {
        assert_eq!(["", "a", "字"].map(estimate_tokens), [0, 1, 1]);
    }

    #[test]
    fn the_counter_agrees_with_the_estimate() {
        let text = &include_str!("tokens.rs")[..1024];
        let (counter, mut random) = (TokenCounter::new(text), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let start = random.usize(..=text.len());
            let end = random.usize(start..=text.len());
            assert_eq!(counter.tokens(start..end), estimate_tokens(&text[start..end]));
        }
    }
}
