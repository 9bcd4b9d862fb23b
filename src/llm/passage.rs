//! A page's top-level blocks, with the facts that tell prose from what a model must not change.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    markdown::{self, BlockKind, TopLevelBlock},
    text::one_line,
};

pub struct Passage {
    pub kind: BlockKind,
    pub range: Range<usize>,
    /// What a reader sees, on one line.
    pub text: String,
    /// How many bytes of `text` are the text of links.
    pub linked: usize,
    pub has_inline_code: bool,
    /// Whether it is a paragraph, list or quote that stands by itself: no code block, table or
    /// heading is inside it, and it refers to no footnote or link definition.
    pub is_prose: bool,
}

impl Passage {
    /// Identifies the block by its content, so that it can be found in another version of the page.
    pub fn digest(&self, markdown: &str) -> String {
        format!("{:016x}", xxh3_64(markdown[self.range.clone()].as_bytes()))
    }

    fn add_event(&mut self, event: &Event, is_linked: bool) {
        match event {
            Event::Text(text) | Event::Code(text) => {
                self.has_inline_code |= matches!(event, Event::Code(_));
                self.linked += if is_linked { text.len() } else { 0 };
                self.text.push_str(text);
            }
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                self.is_prose &=
                    matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
            }
            Event::Start(
                Tag::CodeBlock(_) | Tag::Table(_) | Tag::HtmlBlock | Tag::Heading { .. },
            )
            | Event::FootnoteReference(_) => self.is_prose = false,
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::Paragraph | Tag::Item | Tag::TableCell) => self.text.push(' '),
            _ => {}
        }
    }
}

pub fn passages(markdown: &str) -> Vec<Passage> {
    let blank = |TopLevelBlock { kind, range }| {
        let is_prose = matches!(kind, BlockKind::Paragraph | BlockKind::List | BlockKind::Quote);
        Passage { kind, range, text: String::new(), linked: 0, has_inline_code: false, is_prose }
    };
    let mut passages: Vec<_> = markdown::blocks(markdown).into_iter().map(blank).collect();
    let (mut at, mut is_linked) = (0, false);
    for (event, range) in markdown::events(markdown) {
        while passages.get(at + 1).is_some_and(|next| next.range.start <= range.start) {
            at += 1;
        }
        match event {
            Event::Start(Tag::Link { .. }) => is_linked = true,
            Event::End(TagEnd::Link) => is_linked = false,
            _ => {}
        }
        if let Some(passage) = passages.get_mut(at) {
            passage.add_event(&event, is_linked);
        }
    }
    for passage in &mut passages {
        passage.text = one_line(&passage.text);
    }
    passages
}
