//! A page as the scorer sees it: blocks of text, within nested regions.

use std::ops::Range;

use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    writer::is_data_table,
};

/// The kinds of element whose nearest instance around a block is a feature: the weak hints, then tags.
pub const KINDS: usize = Hints::WEAK + 16;

/// Text that is kept or dropped as one: a paragraph, or a whole list, table or piece of code.
pub struct TextBlock<'a> {
    /// The ids of its nodes.
    pub nodes: Range<usize>,
    /// The element that it is, or the one in which it is a run of inline content.
    pub element: DomNode<'a>,
    /// The innermost region around it.
    pub region: usize,
    pub counts: Counts,
    /// Its first text.
    pub opening: &'a str,
    pub last_byte: u8,
    /// Equal for equal texts.
    pub text_hash: u64,
    /// The kinds of the inline elements that hold most of its text.
    pub inner_kinds: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub size: u32,
    pub link_size: u32,
    pub bold_size: u32,
    pub links: u32,
    /// Links to a place in the same page.
    pub fragment_links: u32,
    pub images: u32,
    pub texts: u32,
    pub punctuation: u32,
    pub digits: u32,
    pub capitals: u32,
    pub blocks: u32,
    pub headings: u32,
    /// The size of the blocks that read as sentences.
    pub prose: u32,
    pub prices: u32,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.size += other.size;
        self.link_size += other.link_size;
        self.links += other.links;
        self.images += other.images;
        self.blocks += other.blocks;
        self.headings += other.headings;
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
    /// Equal for regions that are reached through the same tags and classes.
    pub path_hash: u64,
    pub is_in_link: bool,
}

#[derive(Default)]
pub struct Segmentation<'a> {
    pub blocks: Vec<TextBlock<'a>>,
    /// Outer ones first. The first is the body.
    pub regions: Vec<Region<'a>>,
    /// The images that stand apart from any text, each with the index of the block after it.
    pub images: Vec<(DomNode<'a>, usize)>,
}

impl<'a> Segmentation<'a> {
    pub fn of(body: DomNode<'a>) -> Self {
        let mut segmentation = Self::default();
        segmentation.add_region(body, 0);
        segmentation
    }

    fn add_region(&mut self, element: DomNode<'a>, parent: usize) {
        let (index, first) = (self.regions.len(), self.blocks.len());
        let outer = self.regions.get(parent);
        let class = element
            .classes()
            .next()
            .unwrap_or_default()
            .trim_end_matches(|c: char| c.is_ascii_digit());
        let seed = outer.map_or(0, |outer| outer.path_hash).wrapping_add(element.tag() as u64);
        self.regions.push(Region {
            element,
            parent,
            blocks: first..first,
            counts: Counts::default(),
            path_hash: xxhash_rust::xxh3::xxh3_64_with_seed(class.as_bytes(), seed),
            is_in_link: element.tag() == Tag::A || outer.is_some_and(|outer| outer.is_in_link),
        });
        let mut run_start = element.id() + 1;
        if !is_indivisible(element) {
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
        let Region { element, is_in_link, .. } = self.regions[region];
        let first_image = self.images.len();
        let mut block = TextBlock {
            nodes: nodes.clone(),
            element,
            region,
            counts: Counts::default(),
            opening: "",
            last_byte: 0,
            text_hash: 0,
            inner_kinds: 0,
        };
        for node in element.walk_range(nodes, |node| {
            node.is_kept() && (node.size() > 0 || !node.tag().is_non_text())
        }) {
            if node.tag() == Tag::Img {
                self.images.push((node, self.blocks.len()));
            }
            block.count(node);
        }
        if block.counts.size > 0 {
            self.images.truncate(first_image);
            block.finish(is_in_link);
            self.regions[region].counts.add(&block.counts);
            self.blocks.push(block);
        }
    }
}

impl<'a> TextBlock<'a> {
    fn count(&mut self, node: DomNode<'a>) {
        let counts = &mut self.counts;
        match node.tag() {
            Tag::Text if node.size() > 0 => return self.count_text(node),
            Tag::Text => return,
            Tag::A if node.link_size() > 0 => {
                counts.links += 1;
                counts.link_size += node.size();
                counts.fragment_links +=
                    u32::from(node.attr(Attr::Href).is_some_and(|href| href.starts_with('#')));
            }
            Tag::B | Tag::Strong => counts.bold_size += node.size(),
            Tag::Img => counts.images += 1,
            _ => {}
        }
        if node.size() * 2 > self.element.size() {
            self.inner_kinds |= kinds(node);
        }
    }

    fn count_text(&mut self, node: DomNode<'a>) {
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
        if self.opening.is_empty() {
            self.opening = text;
        }
        counts.prices |= u32::from(text.len() < 24 && text.contains(['$', '€', '£', '¥', '₹']));
        self.last_byte = text.bytes().next_back().unwrap_or(0);
        self.text_hash = xxhash_rust::xxh3::xxh3_64_with_seed(
            &text.as_bytes()[..text.len().min(64)],
            self.text_hash,
        );
    }

    fn finish(&mut self, is_in_link: bool) {
        const MIN_SENTENCE_SIZE: u32 = 60;
        let counts = &mut self.counts;
        counts.link_size = if is_in_link { counts.size } else { counts.link_size.min(counts.size) };
        counts.blocks = 1;
        counts.headings = u32::from(self.element.tag().is_heading());
        if counts.size - counts.link_size >= MIN_SENTENCE_SIZE && counts.punctuation > 0 {
            counts.prose = counts.size - counts.link_size;
        }
    }
}

/// Whether dropping a part of it would leave a hole. A list of cards or posts is not such a thing.
fn is_indivisible(element: DomNode) -> bool {
    match element.tag() {
        _ if element.is_code_listing() => true,
        Tag::Table
            if element.holds(Holds::PRE) && !element.holds(Holds::PARAGRAPH | Holds::HEADING) =>
        {
            true
        }
        Tag::Table => {
            is_data_table(element)
                && !element
                    .descendants()
                    .take(64)
                    .any(|node| node.tag() == Tag::Div && node.holds(Holds::PARAGRAPH))
        }
        Tag::Ul | Tag::Ol | Tag::Dl | Tag::Blockquote => !element.holds(Holds::BOX),
        tag => tag.is_preformatted() || tag.is_heading() && !element.holds(Holds::PARAGRAPH),
    }
}

/// A bit for each of the `KINDS` that the element is.
pub fn kinds(node: DomNode) -> u64 {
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
