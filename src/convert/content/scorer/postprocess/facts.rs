//! Rules that keep the short facts of recipes, products and threads.

use super::Selection;
use crate::convert::{
    content::scorer::{Candidates, segmentation::TextBlock},
    dom::{Attr, DomNode, Hints, Holds},
};

impl Selection<'_, '_> {
    /// A recipe's parts, a product's description, and questions with their answers.
    pub(super) fn keep_declared(&mut self) {
        const MIN_MATCH: u8 = 190;
        const MAX_INGREDIENTS_SIZE: u32 = 2000;
        let Candidates { matches, page_type, .. } = self.candidates;
        let mut seen = foldhash::HashSet::default();
        for (index, block) in self.page.blocks.iter().enumerate() {
            // Pages repeat a description for narrow screens, and one copy is enough.
            if matches[index].items >= MIN_MATCH && seen.insert(block.text_hash) {
                self.is_kept[index] |= block.counts.link_size < block.counts.size;
            }
        }
        let mut end = 0;
        for region in &self.page.regions {
            let (element, counts) = (region.element, &region.counts);
            let is_post = page_type.discussion > 0 && element.attr_is(Attr::Itemprop, "text");
            let is_recipe_part = element.is(Hints::RECIPE | Hints::VERSION_NOTICE)
                && counts.link_size * 2 < counts.size
                && !element.holds(Holds::H1);
            // Each ingredient may be a link, and on other pages such a list is a menu.
            let is_ingredients = page_type.is_recipe
                && element.is(Hints::INGREDIENTS)
                && counts.size <= MAX_INGREDIENTS_SIZE;
            if region.blocks.start >= end && (is_post || is_recipe_part || is_ingredients) {
                self.is_kept[region.blocks.clone()].fill(true);
                end = region.blocks.end;
            }
        }
    }

    /// A plan or product that is kept keeps its price.
    pub(super) fn keep_prices(&mut self) {
        const MAX_PRICE_SIZE: u32 = 40;
        const MAX_CARD_SIZE: u32 = 1500;
        let sizes = self.kept_sizes();
        let mut has_price = vec![false; sizes.len()];
        for (index, block) in self.page.blocks.iter().enumerate() {
            if block.counts.prices == 0 || block.counts.size > MAX_PRICE_SIZE {
                continue;
            }
            let Some(card) = self.page.groups(block).into_iter().find(|&group| sizes[group] > 0)
            else {
                continue;
            };
            let region = &self.page.regions[card];
            let is_card = region.counts.size <= MAX_CARD_SIZE
                && sizes[card] * 3 > region.counts.size
                || region.blocks.contains(&self.candidates.title)
                    && self.candidates.page_type.product > 0;
            self.is_kept[index] |= is_card && !std::mem::replace(&mut has_price[card], true);
        }
    }

    /// The posts of a thread are marked up alike, so if most such text is kept, all of it is.
    pub(super) fn keep_replies(&mut self) {
        let path = |block: &TextBlock| self.page.regions[block.region].path;
        let mut balances = vec![0; self.page.regions.len()];
        for (block, &is_kept) in self.page.blocks.iter().zip(&self.is_kept) {
            balances[path(block)] += i64::from(block.counts.size) * if is_kept { 1 } else { -1 };
        }
        for (block, is_kept) in self.page.blocks.iter().zip(&mut self.is_kept) {
            *is_kept |= balances[path(block)] > 0;
        }
    }

    /// Each kept post of a thread keeps the first line that names its author.
    pub(super) fn keep_authors(&mut self) {
        const MAX_BYLINE_SIZE: u32 = 80;
        const MAX_LEVELS: usize = 8;
        let sizes = self.kept_sizes();
        let mut has_author = vec![false; sizes.len()];
        for (index, block) in self.page.blocks.iter().enumerate() {
            let nodes = || {
                block
                    .element
                    .walk_range(block.nodes.clone(), DomNode::is_kept)
                    .chain([block.element])
            };
            if block.counts.size > MAX_BYLINE_SIZE || !nodes().any(names_user) {
                continue;
            }
            let is_post = |&region: &usize| {
                sizes[region] > if self.is_kept[index] { block.counts.size } else { 0 }
            };
            if let Some(post) = self.page.around(block).take(MAX_LEVELS).find(is_post) {
                self.is_kept[index] |= post > 0 && !std::mem::replace(&mut has_author[post], true);
            }
        }
    }
}

/// Whether the element is a user's name, or a link to a profile.
fn names_user(node: DomNode) -> bool {
    const PROFILE_PATHS: [&str; 6] = ["user", "/u/", "member", "profile", "/people/", "/author"];
    let is_profile = |href: &str| PROFILE_PATHS.iter().any(|path| href.contains(path));
    node.size() > 1 && (node.is(Hints::USER_NAME) || node.attr(Attr::Href).is_some_and(is_profile))
}
