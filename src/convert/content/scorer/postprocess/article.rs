//! Rules for articles: one container, with the title and summary before it.

use super::{BOILERPLATE, Selection};
use crate::convert::{
    content::scorer::decode::article_region,
    dom::{Hints, Tag},
};

impl Selection<'_, '_> {
    /// An article has one container, so what was kept outside it is a teaser or a comment.
    pub(super) fn confine_to_article(&mut self) {
        const SURE: f32 = 0.85;
        let article = article_region(self.page, self.scores);
        let sizes = self.kept_sizes();
        // Far more text outside means that the page is made of sections, whatever it calls itself.
        if sizes[article] < sizes[0] / 3 {
            return;
        }
        let inside = &self.page.regions[article].blocks;
        let lead = self.candidates.title..inside.start;
        for (index, is_kept) in self.is_kept.iter_mut().enumerate() {
            *is_kept &=
                inside.contains(&index) || lead.contains(&index) || self.scores[index] > SURE;
        }
    }

    /// The linked headline of another of the site's pages: after "Read more:", or doubtful and alone.
    pub(super) fn drop_inline_teasers(&mut self) {
        const MIN_HEADLINE_SIZE: u32 = 25;
        const MAX_LABEL_SIZE: u32 = 26;
        const MAX_SCORE: f32 = 0.7;
        // A blog's index may call itself an article, and its headlines are its content.
        let kept = self.page.blocks.iter().zip(&self.is_kept).filter(|(_, is_kept)| **is_kept);
        let (links, size) = kept.fold((0, 0), |sum, (block, _)| {
            (sum.0 + block.counts.link_size, sum.1 + block.counts.size)
        });
        if links > size / 4 {
            return;
        }
        for (index, block) in self.page.blocks.iter().enumerate() {
            let counts = &block.counts;
            let is_headline = (counts.links, counts.external_links, counts.fragment_links)
                == (1, 0, 0)
                && counts.link_size >= MIN_HEADLINE_SIZE
                && counts.size - counts.link_size <= MAX_LABEL_SIZE;
            let is_teaser = match block.element.tag() {
                Tag::Li | Tag::Td | Tag::Table | Tag::Pre => false,
                Tag::P | Tag::Ul => {
                    block.has_label
                        || counts.link_size == counts.size && self.scores[index] < MAX_SCORE
                }
                _ => block.has_label,
            };
            self.is_kept[index] &= !(is_headline && is_teaser);
        }
    }

    /// The summary is the first sentence soon after the title, wherever the body's container is.
    pub(super) fn keep_title_and_summary(&mut self) {
        const MAX_DISTANCE: usize = 3;
        const MIN_TITLE_WORDS: u8 = 5;
        let (title, blocks) = (self.candidates.title, &self.page.blocks);
        let is_declared = self.candidates.matches[title].title_words >= MIN_TITLE_WORDS;
        if blocks[title].element.tag() != Tag::H1 && !self.is_kept[title] && !is_declared {
            return;
        }
        self.is_kept[title] |= blocks[title].counts.link_size == 0;
        let mut following = (title + 1..blocks.len()).take(MAX_DISTANCE);
        if let Some(summary) = following.find(|&index| self.is_summary(index)) {
            self.is_kept[summary] = true;
        }
    }

    fn is_summary(&self, index: usize) -> bool {
        const MIN_SIZE: u32 = 40;
        const MIN_MATCH: u8 = 170;
        const MIN_SCORE: f32 = 0.12;
        let (block, title) = (&self.page.blocks[index], self.candidates.title);
        let is_sentence = block.counts.size - block.counts.link_size >= MIN_SIZE
            && block.counts.digits * 10 < block.counts.size;
        let is_standfirst =
            index == title + 1 && block.element.tag() == Tag::P && block.last_byte == b'.';
        let is_byline_or_caption = || {
            let around = self.page.around(block).map(|region| &self.page.regions[region]);
            around.take_while(|region| !region.blocks.contains(&title)).any(|region| {
                region.element.is(BOILERPLATE | Hints::MEDIA) || region.element.tag() == Tag::Figure
            })
        };
        is_sentence
            && (self.candidates.matches[index].summary > MIN_MATCH
                || (is_standfirst || self.scores[index] > MIN_SCORE) && !is_byline_or_caption())
    }
}
