//! Matches blocks against what the page declares: its title, summary, article and schema.org items.

use super::{
    features::share,
    segmentation::{Segmentation, TextBlock},
    words::{WordHash, words},
};
use crate::convert::{
    dom::Tag,
    metadata::{HeadMetadata, JsonLd},
};

const SLOTS: usize = 1 << 14;
/// More words than this would fill the table, so that every block matched.
const MAX_WORDS: usize = 2000;

const TITLE: u8 = 1;
const SUMMARY: u8 = 2;
const ARTICLE: u8 = 4;
const ITEMS: u8 = 8;

/// How much of a block is in each declared text, from 0 to 255.
#[derive(Clone, Copy, Default)]
pub struct Matches {
    pub title: u8,
    /// How many of its words are in the title.
    pub title_words: u8,
    pub summary: u8,
    pub article: u8,
    /// A recipe's ingredients and steps, a product's description, or questions and answers.
    pub items: u8,
}

pub fn matches(page: &Segmentation, head: &HeadMetadata, json_ld: &JsonLd) -> Vec<Matches> {
    // A Bloom filter for each text, as one bit of every slot: of words for the title, else of pairs.
    let mut table = vec![0u8; SLOTS];
    let titles = head.metas(&["og:title"]).chain([&*head.title]).chain(json_ld.headline.as_deref());
    titles.flat_map(words).take(MAX_WORDS).for_each(|word| table[word.slot(SLOTS)] |= TITLE);
    let mut add = |bit: u8, texts: &mut dyn Iterator<Item = &str>| {
        let mut previous = WordHash::default();
        for word in texts.flat_map(words).take(MAX_WORDS) {
            table[std::mem::replace(&mut previous, word).then(word).slot(SLOTS)] |= bit;
        }
    };
    let summaries = head.metas(&["description", "og:description"]);
    add(SUMMARY, &mut summaries.chain(json_ld.description.as_deref()));
    add(ARTICLE, &mut json_ld.body.as_deref().into_iter());
    add(ITEMS, &mut json_ld.item_texts.iter().map(String::as_str));

    let of_block = |block| {
        let words = page.words_of(block);
        let in_title = words.iter().filter(|word| table[word.slot(SLOTS)] & TITLE != 0).count();
        let mut hits = [0; 3];
        for pair in words.windows(2) {
            if let bits @ SUMMARY.. = table[pair[0].then(pair[1]).slot(SLOTS)] {
                for (hits, bit) in hits.iter_mut().zip([SUMMARY, ARTICLE, ITEMS]) {
                    *hits += u32::from(bits & bit != 0);
                }
            }
        }
        // A pair or two can match by chance, so a very short block never matches in full.
        let [summary, article, items] = hits.map(|hits| share(hits, words.len().max(4) as u32 - 1));
        let title = share(in_title as u32, words.len() as u32);
        Matches { title, title_words: in_title as u8, summary, article, items }
    };
    page.blocks.iter().map(of_block).collect()
}

/// The index of the heading that is most like the declared title.
pub fn title_block(page: &Segmentation, matches: &[Matches]) -> usize {
    let likeness = |block: &TextBlock, matches: &Matches| {
        let shared = u32::from(matches.title_words.min(8)) * u32::from(matches.title).pow(2) / 255;
        match block.element.tag() {
            Tag::H1 => 2 * shared + 400,
            _ if block.counts.link_size > 0 => shared / 2,
            _ => shared,
        }
    };
    let blocks = page.blocks.iter().zip(matches).enumerate().rev();
    let headings = blocks.filter(|(_, (block, _))| block.counts.headings > 0);
    let best = headings.max_by_key(|(_, (block, matches))| likeness(block, matches));
    best.map_or(0, |(index, _)| index)
}
