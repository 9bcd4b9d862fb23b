//! A page as the scorer sees it: blocks of text, within nested regions.

use std::ops::{AddAssign, Range};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::words::{WordHash, words};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    writer::is_data_table,
};

/// The kinds of element whose nearest instance around a block is a feature: the weak hints, then tags.
pub const KINDS: usize = Hints::WEAK + 16;

/// How many of a block's words are hashed.
const MAX_WORDS: usize = 24;

/// Text that is kept or dropped as one: a paragraph, or a whole list, table or piece of code.
pub struct TextBlock<'a> {
    /// The ids of its nodes.
    pub nodes: Range<usize>,
    /// The element that it is, or the one in which it is a run of inline content.
    pub element: DomNode<'a>,
    /// The innermost region around it.
    pub region: usize,
    pub counts: Counts,
    /// Where its first words are in `Segmentation::words`.
    words: Range<usize>,
    pub last_byte: u8,
    /// Whether it opens with a few words and a colon, as "Read more:" does.
    pub has_label: bool,
    /// Equal for equal texts.
    pub text_hash: u64,
    /// The kinds of the inline elements that hold most of its text.
    pub inner_kinds: u64,
    /// The innermost of them that has a class.
    pub inner: Option<DomNode<'a>>,
    /// The address of the link that holds most of its text.
    pub href: Option<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub size: u32,
    pub link_size: u32,
    pub bold_size: u32,
    pub links: u32,
    /// Links to a place in the same page.
    pub fragment_links: u32,
    /// Links to other sites.
    pub external_links: u32,
    pub images: u32,
    pub texts: u32,
    pub punctuation: u32,
    pub digits: u32,
    pub capitals: u32,
    pub blocks: u32,
    pub headings: u32,
    pub linked_headings: u32,
    /// The size of the blocks that read as sentences.
    pub prose: u32,
    pub prices: u32,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.size += other.size;
        self.link_size += other.link_size;
        self.links += other.links;
        self.external_links += other.external_links;
        self.images += other.images;
        self.blocks += other.blocks;
        self.headings += other.headings;
        self.linked_headings += other.linked_headings;
        self.prose += other.prose;
        self.prices += other.prices;
    }
}

/// An element that holds blocks.
pub struct Region<'a> {
    pub element: DomNode<'a>,
    pub parent: usize,
    pub blocks: Range<usize>,
    pub counts: Counts,
    /// The first region that is reached through the same tags and classes.
    pub path: usize,
    /// A bit for each of the `KINDS` that the element is.
    pub kinds: u64,
    pub depth: u16,
    pub is_data_table: bool,
    /// The address of a link around it.
    href: Option<&'a str>,
    /// The nearest region, this one included, that holds more than one block.
    group: usize,
    /// The nearest region that holds more blocks than this one.
    wider: usize,
}

#[derive(Default)]
pub struct Segmentation<'a> {
    pub blocks: Vec<TextBlock<'a>>,
    /// Outer ones first. The first is the body.
    pub regions: Vec<Region<'a>>,
    /// The images that stand apart from any text, each with the index of the block after it.
    pub images: Vec<(DomNode<'a>, usize)>,
    words: Vec<WordHash>,
    /// The first region with each path, by its hash.
    paths: HashMap<u64, usize>,
    /// The page's host, less `www.`.
    site: String,
}

impl<'a> Segmentation<'a> {
    pub fn of(body: DomNode<'a>, site: &str) -> Self {
        let mut page = Self { site: site.to_owned(), ..Self::default() };
        // A typical page has a region for every eight nodes.
        let regions = (body.end() - body.id()) / 8;
        page.regions.reserve(regions);
        page.paths.reserve(regions / 2);
        page.add_region(body, 0);
        for index in 1..page.regions.len() {
            let Region { parent, ref blocks, .. } = page.regions[index];
            let (count, outer) = (blocks.len(), &page.regions[parent]);
            let group = if count > 1 { index } else { outer.group };
            let wider = if count < outer.blocks.len() { parent } else { outer.wider };
            (page.regions[index].group, page.regions[index].wider) = (group, wider);
        }
        page
    }

    /// The sums over the whole page.
    pub fn counts(&self) -> &Counts {
        &self.regions[0].counts
    }

    pub fn words_of(&self, block: &TextBlock) -> &[WordHash] {
        &self.words[block.words.clone()]
    }

    /// For each region, the sum of `value` over the indexes of its blocks.
    pub fn sum_by_region<T: Copy + Default + AddAssign>(
        &self,
        value: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut sums = vec![T::default(); self.regions.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            sums[block.region] += value(index);
        }
        for (index, region) in self.regions.iter().enumerate().skip(1).rev() {
            let sum = sums[index];
            sums[region.parent] += sum;
        }
        sums
    }

    /// The regions around a block, from the inside out.
    pub fn around(&self, block: &TextBlock) -> impl Iterator<Item = usize> {
        let outer = |&index: &usize| (index > 0).then(|| self.regions[index].parent);
        std::iter::successors(Some(block.region), outer)
    }

    /// The three nearest regions around a block that each hold more blocks than the last.
    pub fn groups(&self, block: &TextBlock) -> [usize; 3] {
        let group = self.regions[block.region].group;
        let wider = self.regions[group].wider;
        [group, wider, self.regions[wider].wider]
    }

    fn add_region(&mut self, element: DomNode<'a>, parent: usize) {
        let (index, first) = (self.regions.len(), self.blocks.len());
        let outer = self.regions.get(parent);
        let class = element
            .classes()
            .next()
            .unwrap_or_default()
            .trim_end_matches(|c: char| c.is_ascii_digit());
        let seed = outer.map_or(0, |outer| outer.path as u64) << 8 | element.tag() as u64;
        let path = *self.paths.entry(xxh3_64_with_seed(class.as_bytes(), seed)).or_insert(index);
        let is_data_table = element.tag() == Tag::Table && is_data_table(element);
        self.regions.push(Region {
            element,
            parent,
            blocks: first..first,
            counts: Counts::default(),
            path,
            kinds: kinds(element),
            depth: outer.map_or(0, |outer| outer.depth + 1),
            is_data_table,
            group: 0,
            wider: 0,
            href: link_address(element).or(outer.and_then(|outer| outer.href)),
        });
        let mut run_start = element.id() + 1;
        if !is_indivisible(element, is_data_table) {
            for child in element.children().filter(|child| child.holds(Holds::BLOCK)) {
                self.add_block(run_start..child.id(), index);
                run_start = child.end();
                match (child.is_kept(), child.size()) {
                    (false, _) => {}
                    (true, 0) => self.images.push((child, self.blocks.len())),
                    (true, _) => self.add_region(child, index),
                }
            }
        }
        self.add_block(run_start..element.end(), index);
        self.regions[index].blocks.end = self.blocks.len();
        if index > 0 {
            let counts = self.regions[index].counts;
            self.regions[parent].counts.add(&counts);
        }
    }

    fn add_block(&mut self, nodes: Range<usize>, region: usize) {
        if nodes.is_empty() {
            return;
        }
        let Region { element, href, .. } = self.regions[region];
        let first_image = self.images.len();
        let mut block = TextBlock {
            nodes: nodes.clone(),
            element,
            region,
            counts: Counts::default(),
            words: self.words.len()..self.words.len(),
            last_byte: 0,
            has_label: false,
            text_hash: 0,
            inner_kinds: 0,
            inner: None,
            href,
        };
        for node in element.walk_range(nodes, |node| {
            node.is_kept() && (node.size() > 0 || !node.tag().is_non_text())
        }) {
            if node.tag() == Tag::Img {
                self.images.push((node, self.blocks.len()));
            }
            block.count(node, &self.site);
            if node.tag() == Tag::Text && node.size() > 0 {
                self.words.extend(words(node.own_text()).take(MAX_WORDS - block.words.len()));
                block.words.end = self.words.len();
            }
        }
        if block.counts.size > 0 {
            self.images.truncate(first_image);
            block.finish(href.is_some());
            self.regions[region].counts.add(&block.counts);
            self.blocks.push(block);
        }
    }
}

impl<'a> TextBlock<'a> {
    /// Whether it is all of its element, and not a run of text between other blocks.
    pub fn is_whole(&self) -> bool {
        self.nodes == (self.element.id() + 1..self.element.end())
    }

    pub fn is_code(&self) -> bool {
        self.is_whole() && (self.element.holds(Holds::PRE) || self.element.is_code_listing())
    }

    fn count(&mut self, node: DomNode<'a>, site: &str) {
        let counts = &mut self.counts;
        match node.tag() {
            Tag::Text if node.size() > 0 => return self.count_text(node),
            Tag::Text => return,
            Tag::A if node.link_size() > 0 => {
                counts.links += 1;
                counts.link_size += node.size();
                let href = node.attr(Attr::Href).unwrap_or_default();
                counts.fragment_links += u32::from(href.starts_with('#'));
                counts.external_links += u32::from(is_external(href, site));
            }
            Tag::B | Tag::Strong => counts.bold_size += node.size(),
            Tag::Img => counts.images += 1,
            _ => {}
        }
        if node.size() * 2 > self.element.size() {
            self.inner_kinds |= kinds(node);
            self.inner = Some(node).filter(|node| node.has(Attr::Class)).or(self.inner);
            self.href = link_address(node).or(self.href);
        }
    }

    fn count_text(&mut self, node: DomNode<'a>) {
        const MAX_LABEL_SIZE: u32 = 24;
        let text = node.own_text().trim_ascii();
        let counts = &mut self.counts;
        counts.size += node.size();
        counts.texts += 1;
        for chunk in text.as_bytes().chunks(128) {
            let count = |test: fn(u8) -> bool| {
                u32::from(chunk.iter().map(|&byte| u8::from(test(byte))).sum::<u8>())
            };
            counts.punctuation += count(|byte| (byte == b'.') | (byte == b','));
            counts.digits += count(|byte| byte.is_ascii_digit());
            counts.capitals += count(|byte| byte.is_ascii_uppercase());
        }
        // Scripts with stops of their own, such as Chinese, have about one in every forty letters.
        if node.size() as usize >= text.len() && !text.is_ascii() {
            counts.punctuation += node.size() / 40;
        }
        self.has_label |= counts.size <= MAX_LABEL_SIZE
            && counts.links == 0
            && text.trim_end_matches('\u{a0}').ends_with(':');
        counts.prices |= u32::from(text.len() < 24 && text.contains(['$', '€', '£', '¥', '₹']));
        self.last_byte = text.bytes().next_back().unwrap_or(0);
        self.text_hash = xxh3_64_with_seed(&text.as_bytes()[..text.len().min(64)], self.text_hash);
    }

    fn finish(&mut self, is_in_link: bool) {
        const MIN_SENTENCE_SIZE: u32 = 60;
        let counts = &mut self.counts;
        counts.link_size = if is_in_link { counts.size } else { counts.link_size.min(counts.size) };
        counts.blocks = 1;
        counts.headings = u32::from(self.element.tag().is_heading());
        counts.linked_headings = counts.headings & u32::from(counts.link_size * 2 > counts.size);
        if counts.size - counts.link_size >= MIN_SENTENCE_SIZE && counts.punctuation > 0 {
            counts.prose = counts.size - counts.link_size;
        }
    }
}

fn link_address(node: DomNode<'_>) -> Option<&str> {
    Some(node).filter(|node| node.tag() == Tag::A)?.attr(Attr::Href)
}

fn is_external(href: &str, site: &str) -> bool {
    let rest = href.strip_prefix("https://").or(href.strip_prefix("http://"));
    rest.is_some_and(|rest| !rest.trim_start_matches("www.").starts_with(site))
}

/// Whether dropping a part of it would leave a hole. A list of cards or posts is not such a thing.
fn is_indivisible(element: DomNode, is_data_table: bool) -> bool {
    match element.tag() {
        _ if element.is_code_listing() => true,
        Tag::Table
            if element.holds(Holds::PRE) && !element.holds(Holds::PARAGRAPH | Holds::HEADING) =>
        {
            true
        }
        Tag::Table => {
            is_data_table
                && !element
                    .descendants()
                    .take(64)
                    .any(|node| node.tag() == Tag::Div && node.holds(Holds::PARAGRAPH))
        }
        Tag::Ul | Tag::Ol | Tag::Dl | Tag::Blockquote => !element.holds(Holds::BOX),
        tag => tag.is_preformatted() || tag.is_heading() && !element.holds(Holds::PARAGRAPH),
    }
}

fn kinds(node: DomNode) -> u64 {
    let hints = node.hints();
    let by_tag = match node.tag() {
        Tag::Main => 0,
        _ if node.attr(Attr::Role) == Some("main") => 0,
        Tag::Article => 1,
        Tag::Section => 2,
        Tag::Aside => 3,
        Tag::Header => 4,
        Tag::Form => 5,
        Tag::Li => 6,
        Tag::Table => 7,
        Tag::Figure | Tag::Figcaption => 8,
        Tag::Blockquote => 9,
        Tag::Button | Tag::Label => 10,
        Tag::Details | Tag::Dl => 11,
        Tag::A => 12,
        Tag::Other => 13,
        Tag::Time | Tag::Small => 14,
        Tag::I | Tag::Em => 15,
        _ => return hints.weak_bits(),
    };
    hints.weak_bits() | 1 << (Hints::WEAK + by_tag)
}
