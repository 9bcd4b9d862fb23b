//! The features of each block, as bytes. Training reads the same matrix.

use foldhash::HashMap;

use super::{
    model::FeatureMatrix,
    page_type::{PAGE_TYPE_FEATURES, PageType},
    phrases,
    segmentation::{Counts, KINDS, Region, Segmentation, TextBlock, kinds},
};
use crate::convert::dom::{Hints, Holds, Tag};

/// How many ever larger regions around a block are described.
pub const LEVELS: usize = 4;
const PER_REGION: usize = 12;
const PER_PAGE: usize = 11;
const PER_BLOCK: usize = 32;
pub const FIRST_PASS: usize =
    KINDS + LEVELS * PER_REGION + PER_PAGE + PER_BLOCK + PAGE_TYPE_FEATURES;

/// A count on a logarithmic scale, with eight steps to each doubling.
pub fn log_scale(count: u32) -> u8 {
    (((count as f32 + 1.0).to_bits() >> 20) - (127 << 3)).min(255) as u8
}

pub fn share(part: u32, whole: u32) -> u8 {
    (part as f32 * 255.0 / whole.max(1) as f32) as u8
}

/// What a region passes on to the blocks within it.
#[derive(Clone, Copy)]
pub struct Context {
    /// For each kind, the share of the page in the nearest element of that kind, or 0 if none.
    kinds: [u8; KINDS],
    /// The nearest region, this one included, that holds more than one block.
    group: usize,
    /// The nearest region that holds more blocks than this one.
    wider: usize,
    /// The largest region around it that holds less than half the page.
    section: usize,
    depth: u8,
    /// The size of the nearest region that also holds the title.
    with_title: u32,
}

/// The blocks or regions that share a path, or a text.
#[derive(Clone, Copy, Default)]
struct GroupTotals {
    count: u32,
    size: u32,
    prose: u32,
}

pub struct Features<'l, 'a> {
    pub segmentation: &'l Segmentation<'a>,
    contexts: Vec<Context>,
    paths: HashMap<u64, GroupTotals>,
    /// The first H1, or else the first heading.
    title: usize,
}

impl<'l, 'a> Features<'l, 'a> {
    pub fn new(segmentation: &'l Segmentation<'a>) -> Self {
        let find = |test: fn(Tag) -> bool| {
            segmentation.blocks.iter().position(|block| test(block.element.tag()))
        };
        let title = find(|tag| tag == Tag::H1).or_else(|| find(Tag::is_heading)).unwrap_or(0);
        let mut paths = HashMap::<u64, GroupTotals>::with_capacity_and_hasher(
            segmentation.regions.len(),
            Default::default(),
        );
        let page_size = segmentation.regions[0].counts.size;
        let mut contexts = Vec::with_capacity(segmentation.regions.len());
        contexts.push(Context {
            kinds: [0; KINDS],
            group: 0,
            wider: 0,
            section: 0,
            depth: 0,
            with_title: page_size,
        });
        for (index, region) in segmentation.regions.iter().enumerate().skip(1) {
            let (outer, mut context) =
                (&segmentation.regions[region.parent], contexts[region.parent]);
            set_kinds(
                &mut context.kinds,
                kinds(region.element),
                share(region.counts.size, page_size),
            );
            if region.blocks.len() < outer.blocks.len() {
                context.wider = region.parent;
                context.depth = context.depth.saturating_add(1);
            }
            if region.blocks.len() > 1 {
                context.group = index;
            }
            if outer.counts.size * 2 >= page_size {
                context.section = index;
            }
            if region.blocks.contains(&title) {
                context.with_title = region.counts.size;
            }
            contexts.push(context);
            let alike = paths.entry(region.path_hash).or_default();
            alike.count += 1;
            alike.size += region.counts.size;
            alike.prose += region.counts.prose;
        }
        Self { segmentation, contexts, paths, title }
    }

    /// Three groups from the inside out, then the section of the page.
    pub fn levels(&self, block: &TextBlock) -> [usize; LEVELS] {
        let Context { group, section, .. } = self.contexts[block.region];
        let wider = self.contexts[group].wider;
        [group, wider, self.contexts[wider].wider, section]
    }

    pub fn fill(&self, table: &mut FeatureMatrix, page_type: PageType) {
        let Segmentation { blocks, regions, .. } = self.segmentation;
        let page = self.of_page();
        let mut described = vec![None; regions.len()];
        let mut texts =
            HashMap::<u64, (u32, u32)>::with_capacity_and_hasher(blocks.len(), Default::default());
        for block in blocks {
            texts.entry(block.text_hash).or_default().0 += 1;
        }
        let mut before = Counts::default();
        let mut heading = (0, 0);
        let mut row = [0; FIRST_PASS];
        for (index, block) in blocks.iter().enumerate() {
            let (own_kinds, rest) = row.split_at_mut(KINDS);
            own_kinds.copy_from_slice(&self.contexts[block.region].kinds);
            set_kinds(own_kinds, block.inner_kinds, 0);
            let (around, rest) = rest.split_at_mut(LEVELS * PER_REGION);
            for (slot, region) in around.chunks_exact_mut(PER_REGION).zip(self.levels(block)) {
                slot.copy_from_slice(
                    described[region].get_or_insert_with(|| self.of_region(region)),
                );
            }
            rest[..PER_PAGE].copy_from_slice(&page);
            let phrases = phrases::class(block.opening, block.counts.size);
            if block.counts.headings > 0 {
                heading = (index, phrases);
            }
            let (copies, earlier) = texts.entry(block.text_hash).or_default();
            let repeats = [
                log_scale(*copies),
                log_scale(*earlier),
                phrases,
                heading.1,
                log_scale((index - heading.0) as u32),
            ];
            *earlier += 1;
            let (own, rest) = rest[PER_PAGE..].split_at_mut(15);
            own.copy_from_slice(&of_block(block));
            rest[..12].copy_from_slice(&self.of_place(index, &before));
            rest[12..17].copy_from_slice(&repeats);
            rest[17..].copy_from_slice(&page_type.0);
            table.set_row(index, 0, &row);
            before.size += block.counts.size;
            before.prose += block.counts.prose;
        }
    }

    fn of_page(&self) -> [u8; PER_PAGE] {
        let Segmentation { regions, blocks, .. } = self.segmentation;
        let Region { element, counts, .. } = &regions[0];
        let share_of = |kind: usize| {
            let within = blocks.iter().filter(|block| self.contexts[block.region].kinds[kind] > 0);
            share(within.map(|block| block.counts.size).sum(), counts.size)
        };
        let of_hint = |hint: Hints| share_of(hint.weak_bits().trailing_zeros() as usize);
        let best_path =
            blocks.iter().map(|block| self.alike(block.region).prose).max().unwrap_or(0);
        [
            log_scale(counts.size),
            share(counts.link_size, counts.size),
            share(counts.prose, counts.size),
            share(best_path, counts.size),
            log_scale(counts.prices),
            u8::from(element.holds(Holds::H1)),
            share_of(Hints::WEAK),
            share_of(Hints::WEAK + 1),
            of_hint(Hints::PROSE),
            of_hint(Hints::PRODUCT),
            of_hint(Hints::COMMENTISH),
        ]
    }

    fn alike(&self, region: usize) -> GroupTotals {
        self.paths.get(&self.segmentation.regions[region].path_hash).copied().unwrap_or_default()
    }

    fn of_region(&self, index: usize) -> [u8; PER_REGION] {
        let Region { element, counts, blocks, .. } = &self.segmentation.regions[index];
        let page = &self.segmentation.regions[0].counts;
        let first = self.segmentation.blocks.get(blocks.start);
        [
            share(counts.size, page.size),
            share(counts.prose, page.prose),
            share(counts.link_size, counts.size),
            share(counts.prose, counts.size),
            log_scale(counts.blocks),
            log_scale(counts.size / counts.blocks.max(1)),
            share(counts.headings, counts.blocks),
            log_scale(self.alike(index).count),
            share(self.alike(index).size, page.size),
            u8::from(element.holds(Holds::IMAGE))
                + 2 * u8::from(element.holds(Holds::BUTTON))
                + 4 * u8::from(element.holds(Holds::FIELD)),
            if blocks.contains(&self.title) { 2 } else { u8::from(counts.prices > 0) },
            first.map_or(0, |first| phrases::class(first.opening, first.counts.size)),
        ]
    }

    fn of_place(&self, index: usize, before: &Counts) -> [u8; 12] {
        let Segmentation { blocks, regions, .. } = self.segmentation;
        let (block, page) = (&blocks[index], &regions[0].counts);
        let (context, alike) = (&self.contexts[block.region], self.alike(block.region));
        let size_at = |index: usize| {
            blocks
                .get(index)
                .map_or(0, |block| log_scale(block.counts.size - block.counts.link_size))
        };
        let from_title = log_scale(index.abs_diff(self.title) as u32).min(127);
        [
            share(before.size, page.size),
            share(before.prose, page.prose),
            log_scale(page.prose - before.prose),
            if index < self.title { 128 - from_title } else { 128 + from_title },
            share(context.with_title, page.size),
            context.depth,
            log_scale(alike.count),
            share(alike.size, page.size),
            share(alike.prose, page.prose),
            log_scale(alike.size / alike.count.max(1)),
            size_at(index.wrapping_sub(1)),
            size_at(index + 1),
        ]
    }
}

fn set_kinds(kinds: &mut [u8], mut bits: u64, share: u8) {
    while bits != 0 {
        kinds[bits.trailing_zeros() as usize] = share.max(1);
        bits &= bits - 1;
    }
}

fn of_block(block: &TextBlock) -> [u8; 15] {
    let (counts, tag) = (&block.counts, block.element.tag());
    let form = match tag {
        Tag::Pre => 6,
        Tag::Table => 5,
        Tag::Ul | Tag::Ol | Tag::Dl => 4,
        Tag::P | Tag::Blockquote => 3,
        Tag::Li | Tag::Td | Tag::Dd => 1,
        _ => 2 * u8::from(tag.is_heading()),
    };
    let ending = match block.last_byte {
        b'.' | b'"' | 0x80.. => 4,
        b'!' => 3,
        b'?' => 2,
        byte => u8::from(byte == b':'),
    };
    [
        log_scale(counts.size),
        share(counts.link_size, counts.size),
        share(counts.bold_size, counts.size),
        share(counts.punctuation * 4, counts.size),
        share(counts.digits, counts.size),
        share(counts.capitals, counts.size),
        log_scale(counts.links),
        log_scale(counts.fragment_links),
        log_scale(counts.size / counts.texts.max(1)),
        log_scale(counts.images),
        counts.prices as u8,
        form,
        tag.heading_level().map_or(0, |level| 7 - level as u8),
        ending,
        u8::from(block.element.has(crate::convert::dom::Attr::Class)),
    ]
}
