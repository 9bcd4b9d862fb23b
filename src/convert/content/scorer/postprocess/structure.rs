//! Rules that leave no hole in an author's text, lists, tables or code.

use std::ops::Range;

use super::{BOILERPLATE, Selection};
use crate::convert::{
    content::scorer::segmentation::TextBlock,
    dom::{Attr, DomNode, Hints, Holds, Tag},
    writer::reference_target,
};

impl Selection<'_, '_> {
    /// The region in whose flow of text the block stands, unless a name speaks against the block.
    fn flow(&self, block: &TextBlock) -> Option<usize> {
        let is_text = matches!(
            block.element.tag(),
            Tag::P | Tag::Ul | Tag::Ol | Tag::Dl | Tag::Pre | Tag::Table | Tag::Blockquote
        ) || block.counts.headings > 0;
        let flow = self.page.groups(block)[0];
        let mut wrappers = self.page.around(block).take_while(|&region| region != flow);
        (is_text
            && block.counts.fragment_links <= 2
            && !wrappers.any(|region| self.page.regions[region].element.is(BOILERPLATE)))
        .then_some(flow)
    }

    /// Where an author's paragraphs are kept, so are the short lines, lists of links and code among them.
    pub(super) fn keep_flows_whole(&mut self) {
        const MIN_SCORE_BESIDE: f32 = 0.27;
        let flows: Vec<_> = self.page.blocks.iter().map(|block| self.flow(block)).collect();
        // For each flow: the size of its kept prose, and the blocks from its first to its last.
        let mut kept: Vec<(u32, Range<usize>)> = vec![(0, 0..0); self.page.regions.len()];
        for (index, block) in self.page.blocks.iter().enumerate() {
            if let (Some(flow), true) = (flows[index], self.is_kept[index]) {
                let (prose, blocks) = &mut kept[flow];
                *prose += block.counts.prose;
                *blocks = if blocks.end == 0 { index } else { blocks.start }..index + 1;
            }
        }
        // What follows an article's last paragraph is most often a plea to subscribe.
        let may_grow = self.candidates.page_type.article == 0;
        for (index, flow) in flows.into_iter().enumerate() {
            let Some(flow) = flow else { continue };
            let ((prose, blocks), score) = (&kept[flow], self.scores[index]);
            self.is_kept[index] |= prose * 3 > self.page.regions[flow].counts.size
                && (blocks.contains(&index) || may_grow && score > MIN_SCORE_BESIDE);
        }
    }

    /// Code is content unless it is in a comment or a teaser. A table belongs to the text before it.
    pub(super) fn keep_code_and_tables(&mut self) {
        for (index, block) in self.page.blocks.iter().enumerate() {
            let follows_content = index > 0 && self.is_kept[index - 1];
            if block.is_code() {
                let is_aside = |region: usize| {
                    self.page.regions[region].element.is(Hints::COMMENTISH | Hints::RELATED)
                };
                self.is_kept[index] |=
                    follows_content || !self.page.around(block).take(8).any(is_aside);
            } else if block.element.tag() == Tag::Table && block.is_whole() {
                self.is_kept[index] |=
                    follows_content && block.counts.link_size * 2 < block.counts.size;
            }
        }
    }

    /// A list or table of several blocks that is mostly kept loses no item and no cell.
    pub(super) fn keep_lists_and_tables_whole(&mut self) {
        let sizes = self.kept_sizes();
        let is_mostly_kept = |index: usize| sizes[index] * 2 > self.page.regions[index].counts.size;
        let mut end = 0;
        for (index, region) in self.page.regions.iter().enumerate().skip(1) {
            let is_lost_item = matches!(region.element.tag(), Tag::Li | Tag::Dt | Tag::Dd)
                && sizes[index] == 0
                && is_mostly_kept(region.parent);
            let is_table = region.is_data_table
                && is_mostly_kept(index)
                && self.candidates.page_type.discussion == 0;
            if region.blocks.start >= end && (is_lost_item || is_table) {
                self.is_kept[region.blocks.clone()].fill(true);
                end = region.blocks.end;
            }
        }
    }

    /// The notes that kept text refers to.
    pub(super) fn keep_footnotes(&mut self) {
        let (mut targets, mut end) = (foldhash::HashSet::default(), 0);
        for (index, block) in self.page.blocks.iter().enumerate() {
            let nodes = || block.element.walk_range(block.nodes.clone(), DomNode::is_kept);
            if self.is_kept[index] {
                if block.counts.fragment_links > 0 {
                    targets.extend(nodes().filter_map(reference_target));
                }
            } else if !targets.is_empty() && index >= end {
                let is_target =
                    |node: DomNode| node.attr(Attr::Id).is_some_and(|id| targets.contains(id));
                let around =
                    self.page.around(block).take(3).map(|region| &self.page.regions[region]);
                let is_note = |element: DomNode| {
                    !element.holds(Holds::HEADING)
                        && element.descendants().take(4).chain([element]).any(is_target)
                };
                if let Some(note) = around
                    .filter(|region| region.blocks.start + 1 >= index && is_note(region.element))
                    .last()
                {
                    self.is_kept[note.blocks.clone()].fill(true);
                    end = note.blocks.end;
                }
            }
        }
    }

    /// A heading stays with the text under it.
    pub(super) fn keep_headings(&mut self) {
        let level = |index: usize| self.page.blocks[index].element.tag().heading_level();
        for index in (1..self.is_kept.len()).rev() {
            let heads_next =
                level(index - 1).is_some_and(|own| level(index).is_none_or(|next| next > own));
            self.is_kept[index - 1] |= self.is_kept[index] && heads_next;
        }
    }
}
