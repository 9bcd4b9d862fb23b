//! The first pass: a linear model over a block's words and the names of the elements around it.

use super::{
    features::log_scale,
    model::probability,
    segmentation::{Region, Segmentation, TextBlock},
    words::{WordHash, words},
};
use crate::convert::{dom::Attr, text::at_most};

/// The weights are signed bytes: a table for words, one for names, then one for shapes.
const TABLE: usize = 1 << 15;
const SHAPES: usize = 64;
pub const SLOTS: usize = 2 * TABLE + SHAPES;
const MAX_NAME_BYTES: usize = 64;
/// Weights are log-odds times this.
const SCALE: f32 = 32.0;

/// The first pass's view of a block. The parts are log-odds.
#[derive(Clone, Copy)]
pub struct Prior {
    pub text: f32,
    pub names: f32,
    /// How likely the block is to be content, from 0 to 255.
    pub score: u8,
}

pub fn priors(page: &Segmentation, lexicon: &[u8; SLOTS]) -> Vec<Prior> {
    let weight = |slot: usize| i32::from(lexicon[slot] as i8);
    let mut names = vec![0.0; page.regions.len()];
    for (index, region) in page.regions.iter().enumerate() {
        let mut sum = 0;
        let value = name_terms(page, region, |slot| sum += weight(slot));
        names[index] = names[region.parent] + sum as f32 * value / SCALE;
    }
    let prior = |block: &TextBlock| {
        let mut sum = 0;
        let value = text_terms(page, block, |slot| sum += weight(slot));
        let text = sum as f32 * value / SCALE;
        sum = 0;
        let value = inline_terms(block, |slot| sum += weight(slot));
        let names = names[block.region] + sum as f32 * value / SCALE;
        let log_odds = text + names + weight(shape_term(block)) as f32 / SCALE;
        Prior { text, names, score: (probability(log_odds) * 255.0) as u8 }
    };
    page.blocks.iter().map(prior).collect()
}

/// The slot and value of each term that `priors` sums for a block.
#[cfg(any(test, feature = "training"))]
pub fn terms(page: &Segmentation, block: &TextBlock) -> Vec<(usize, f32)> {
    let (mut terms, mut slots) = (vec![(shape_term(block), 1.0)], Vec::new());
    let value = text_terms(page, block, |slot| slots.push(slot));
    terms.extend(slots.drain(..).map(|slot| (slot, value)));
    let value = inline_terms(block, |slot| slots.push(slot));
    terms.extend(slots.drain(..).map(|slot| (slot, value)));
    for region in page.around(block) {
        let value = name_terms(page, &page.regions[region], |slot| slots.push(slot));
        terms.extend(slots.drain(..).map(|slot| (slot, value)));
    }
    terms
}

/// Visits the slot of each word and of the opening pair, and returns the value of each.
#[inline]
fn text_terms(page: &Segmentation, block: &TextBlock, mut visit: impl FnMut(usize)) -> f32 {
    let words = page.words_of(block);
    words.iter().for_each(|word| visit(word.slot(TABLE)));
    let word = |index| words.get(index).copied().unwrap_or_default();
    visit(WordHash::default().then(word(0)).slot(TABLE));
    visit(word(0).then(word(1)).slot(TABLE));
    1.0 / ((words.len() + 2) as f32).sqrt()
}

/// Visits the slots of an element's tag and names, and returns the value of each.
#[inline]
fn name_terms(page: &Segmentation, region: &Region, mut visit: impl FnMut(usize)) -> f32 {
    // The names of a wrapper around the whole page cannot tell its blocks apart.
    if region.counts.size > page.counts().size / 10 * 9 {
        return 0.0;
    }
    let element = region.element;
    visit(TABLE + WordHash::of(element.tag() as u32).slot(TABLE));
    let keys = [Attr::Class, Attr::Id, Attr::Component, Attr::TagName, Attr::Itemprop];
    let names = keys.into_iter().filter_map(|key| element.attr(key));
    visit_names(names.flat_map(|names| words(at_most(names, MAX_NAME_BYTES))), visit)
}

/// Visits the slots of the class and the link address that cover most of a block's text.
#[inline]
fn inline_terms(block: &TextBlock, visit: impl FnMut(usize)) -> f32 {
    const MAX_ADDRESS_WORDS: usize = 6;
    let class = block.inner.and_then(|inner| inner.attr(Attr::Class)).unwrap_or_default();
    let address =
        words(at_most(block.href.unwrap_or_default(), MAX_NAME_BYTES)).take(MAX_ADDRESS_WORDS);
    let address = address.map(|word| word.then(WordHash::default()));
    visit_names(words(at_most(class, MAX_NAME_BYTES)).chain(address), visit)
}

#[inline]
fn visit_names(words: impl Iterator<Item = WordHash>, mut visit: impl FnMut(usize)) -> f32 {
    let count = words.inspect(|word| visit(TABLE + word.slot(TABLE))).count();
    1.0 / (count as f32 + 4.0).sqrt()
}

/// One slot for each combination of size, link density and punctuation.
fn shape_term(block: &TextBlock) -> usize {
    let counts = &block.counts;
    let size = usize::from(log_scale(counts.size / 8) / 8).min(7);
    let links = (u64::from(counts.link_size) * 3).div_ceil(u64::from(counts.size)) as usize;
    2 * TABLE + size * 8 + links * 2 + usize::from(counts.punctuation > 0)
}
