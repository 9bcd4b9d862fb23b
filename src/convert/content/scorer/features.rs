//! The features of each block, as bytes. Training reads the same matrix.
//!
//! Each is a share or a count that saturates, so a very long page looks like the long pages that the
//! model was trained on.

use foldhash::HashMap;

use super::{
    container::{CONTAINER_FEATURES, Container},
    declared::Matches,
    lexicon::Prior,
    model::FeatureMatrix,
    neighbours::{NEIGHBOUR_FEATURES, Neighbours},
    page_type::{PAGE_TYPE_FEATURES, PageType},
    segmentation::{Counts, KINDS, Region, Segmentation, TextBlock},
};
use crate::convert::dom::{Attr, Hints, Holds, Tag};

/// The regions described for each block: its three groups, and its branch off the container.
const LEVELS: usize = 4;
const PER_REGION: usize = 18;
const PER_PAGE: usize = 10;
const PER_BLOCK: usize = 17;
const PER_PLACE: usize = 14;
const PER_TEXT: usize = 10;
const WIDTH: usize = KINDS
    + LEVELS * PER_REGION
    + PER_PAGE
    + PAGE_TYPE_FEATURES
    + PER_BLOCK
    + PER_PLACE
    + PER_TEXT
    + NEIGHBOUR_FEATURES
    + CONTAINER_FEATURES;

/// A count on a logarithmic scale, with eight steps to each doubling, up to 32,767.
pub fn log_scale(count: u32) -> u8 {
    (((count.min(0x7fff) as f32 + 1.0).to_bits() >> 20) - (127 << 3)) as u8
}

pub fn share(part: u32, whole: u32) -> u8 {
    (part as f32 * 255.0 / whole.max(1) as f32) as u8
}

/// How far one block is after another, with 128 for no distance.
pub fn signed_distance(index: usize, from: usize) -> u8 {
    let distance = log_scale(index.abs_diff(from) as u32);
    if index < from { 128 - distance } else { 128 + distance }
}

/// What a region passes on to the blocks within it.
#[derive(Clone, Copy)]
struct Context {
    /// For each kind, the share of the page in the nearest element of that kind, or 0 if none.
    kinds: [u8; KINDS],
    /// The size of the nearest region that also holds the title.
    with_title: u32,
}

/// The sums over the regions that share a path.
#[derive(Clone, Copy, Default)]
struct PathTotals {
    count: u32,
    size: u32,
    prose: u32,
    /// The size that the first pass takes for content.
    content: u32,
}

pub struct Features<'p, 'a> {
    page: &'p Segmentation<'a>,
    matches: &'p [Matches],
    title: usize,
    container: Container,
    neighbours: Neighbours<'p>,
    contexts: Vec<Context>,
    paths: Vec<PathTotals>,
}

impl<'p, 'a> Features<'p, 'a> {
    pub fn new(
        page: &'p Segmentation<'a>,
        priors: &'p [Prior],
        matches: &'p [Matches],
        title: usize,
    ) -> Self {
        let page_size = page.counts().size;
        let neighbours = Neighbours::new(page, priors);
        let mut paths = vec![PathTotals::default(); page.regions.len()];
        let mut contexts = Vec::with_capacity(page.regions.len());
        contexts.push(Context { kinds: [0; KINDS], with_title: page_size });
        for region in &page.regions[1..] {
            let mut context = contexts[region.parent];
            set_kinds(&mut context.kinds, region.kinds, share(region.counts.size, page_size));
            if region.blocks.contains(&title) {
                context.with_title = region.counts.size;
            }
            contexts.push(context);
            let totals = &mut paths[region.path];
            totals.count += 1;
            totals.size += region.counts.size;
            totals.content += neighbours.content(region.blocks.clone());
            totals.prose += region.counts.prose;
        }
        let container = Container::find(page, priors);
        Self { page, matches, title, container, neighbours, contexts, paths }
    }

    pub fn matrix(&self, page_type: PageType) -> FeatureMatrix {
        let Segmentation { blocks, regions, .. } = self.page;
        let mut matrix = FeatureMatrix::new(blocks.len(), WIDTH);
        let (of_page, of_type) = (self.of_page(), page_type.features());
        let mut described = vec![None; regions.len()];
        // For each text: how many blocks have it, and how many of them have been passed.
        let mut copies =
            HashMap::<u64, (u32, u32)>::with_capacity_and_hasher(blocks.len(), Default::default());
        for block in blocks {
            copies.entry(block.text_hash).or_default().0 += 1;
        }
        let (mut before, mut heading) = (Counts::default(), 0);
        for (index, block) in blocks.iter().enumerate() {
            let mut kinds = self.contexts[block.region].kinds;
            set_kinds(&mut kinds, block.inner_kinds, 0);
            let mut column = matrix.set(index, 0, &kinds);
            for region in
                self.page.groups(block).into_iter().chain([self.container.branch(block.region)])
            {
                let values = described[region].get_or_insert_with(|| self.of_region(region));
                column = matrix.set(index, column, values);
            }
            if block.counts.headings > 0 {
                heading = index;
            }
            let copies = copies.entry(block.text_hash).or_default();
            column = matrix.set(index, column, &of_page);
            column = matrix.set(index, column, &of_type);
            column = matrix.set(index, column, &of_block(block));
            column = matrix.set(index, column, &self.of_place(index, &before));
            column = matrix.set(index, column, &self.of_text(index, heading, *copies));
            column = matrix.set(index, column, &self.neighbours.features(index));
            matrix.set(index, column, &self.container.features(self.page, index, self.title));
            copies.1 += 1;
            before.size += block.counts.size;
            before.prose += block.counts.prose;
        }
        matrix
    }

    fn of_page(&self) -> [u8; PER_PAGE] {
        let (blocks, counts) = (&self.page.blocks, self.page.counts());
        let share_of = |kind: usize| {
            let within = blocks.iter().filter(|block| self.contexts[block.region].kinds[kind] > 0);
            share(within.map(|block| block.counts.size).sum(), counts.size)
        };
        let of_hint = |hint: Hints| share_of(hint.weak_bits().trailing_zeros() as usize);
        [
            log_scale(counts.size),
            share(counts.link_size, counts.size),
            share(counts.prose, counts.size),
            log_scale(counts.prices),
            self.neighbours.mean(0..blocks.len()),
            share_of(Hints::WEAK),
            share_of(Hints::WEAK + 1),
            of_hint(Hints::PROSE),
            of_hint(Hints::PRODUCT),
            of_hint(Hints::COMMENTISH),
        ]
    }

    fn path(&self, region: usize) -> PathTotals {
        self.paths[self.page.regions[region].path]
    }

    fn of_region(&self, index: usize) -> [u8; PER_REGION] {
        let Region { element, counts, blocks, .. } = &self.page.regions[index];
        let page = self.page.counts();
        [
            share(counts.size, page.size),
            share(counts.prose, page.prose),
            share(counts.link_size, counts.size),
            share(counts.prose, counts.size),
            log_scale(counts.blocks),
            log_scale(counts.size / counts.blocks.max(1)),
            share(counts.headings, counts.blocks),
            share(counts.linked_headings, counts.blocks),
            share(counts.images, counts.blocks * 2),
            log_scale(self.path(index).count),
            share(self.path(index).size, page.size),
            u8::from(element.holds(Holds::BUTTON)) + 2 * u8::from(element.holds(Holds::FIELD)),
            log_scale(counts.prices),
            u8::from(blocks.contains(&self.title)),
            self.neighbours.text(blocks.start),
            self.neighbours.mean(blocks.clone()),
            self.neighbours.share(blocks.clone()),
            share(self.path(index).content, self.path(index).size),
        ]
    }

    fn of_place(&self, index: usize, before: &Counts) -> [u8; PER_PLACE] {
        let (blocks, page) = (&self.page.blocks, self.page.counts());
        let region = blocks[index].region;
        let path = self.path(region);
        let size_at = |index: usize| {
            blocks
                .get(index)
                .map_or(0, |block| log_scale(block.counts.size - block.counts.link_size))
        };
        [
            share(before.size, page.size),
            share(before.prose, page.prose),
            log_scale(page.prose - before.prose),
            signed_distance(index, self.title),
            share(self.contexts[region].with_title, page.size),
            log_scale(self.page.regions[region].depth.into()),
            log_scale(path.count),
            share(path.size, page.size),
            share(path.prose, page.prose),
            share(path.content, path.size),
            share(path.content, self.neighbours.content(0..blocks.len())),
            log_scale(path.size / path.count.max(1)),
            size_at(index.wrapping_sub(1)),
            size_at(index + 1),
        ]
    }

    /// `heading` is the last heading up to this block.
    fn of_text(
        &self,
        index: usize,
        heading: usize,
        (copies, earlier): (u32, u32),
    ) -> [u8; PER_TEXT] {
        let Matches { title, title_words, summary, article, items } = self.matches[index];
        [
            log_scale(copies),
            log_scale(earlier),
            title,
            title_words,
            summary,
            article,
            items,
            self.neighbours.text(heading),
            self.matches[heading].title,
            log_scale((index - heading) as u32),
        ]
    }
}

fn set_kinds(kinds: &mut [u8], mut bits: u64, share: u8) {
    while bits != 0 {
        kinds[bits.trailing_zeros() as usize] = share.max(1);
        bits &= bits - 1;
    }
}

fn of_block(block: &TextBlock) -> [u8; PER_BLOCK] {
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
        share(counts.external_links, counts.links),
        u8::from(block.has_label),
        log_scale(counts.size / counts.texts.max(1)),
        log_scale(counts.images),
        counts.prices as u8,
        form,
        tag.heading_level().map_or(0, |level| 7 - level as u8),
        ending,
        u8::from(block.element.has(Attr::Class)),
    ]
}
