//! The blocks and headings of a Markdown document, with their places in it.

use std::{collections::HashMap, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_normalization::char::is_combining_mark;

/// A top-level block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TopLevelBlock {
    pub kind: BlockKind,
    /// From the start of its first line to its last visible character.
    pub range: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Frontmatter,
    Heading,
    Paragraph,
    Code,
    List,
    Quote,
    Table,
    Html,
    Footnote,
    Rule,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    /// Without its markup.
    pub text: String,
    /// The fragment that GitHub gives it, unique in the document.
    pub slug: String,
    /// The byte offset of its first line.
    pub offset: usize,
    /// Whether it stands inside a list, quote or footnote, and so opens no section.
    pub nested: bool,
}

/// The byte offset at which the content starts, after any BOM and YAML frontmatter.
pub fn body_start(markdown: &str) -> usize {
    let bom = markdown.len() - markdown.trim_start_matches('\u{feff}').len();
    let mut lines = markdown[bom..].split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return bom };
    let mut end = bom + opening.len();
    for (index, line) in lines.enumerate() {
        end += line.len();
        match line.trim_end() {
            // A rule, then: pulldown-cmark agrees, but also finds frontmatter mid-document.
            "" | "---" if index == 0 => break,
            "---" | "..." => return end,
            _ => {}
        }
    }
    bom
}

pub(super) fn parser(body: &str) -> Parser<'_> {
    let gfm = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    Parser::new_ext(body, gfm)
}

/// The content's events as GitHub-flavoured Markdown, each with its byte range in `markdown`.
pub fn events(markdown: &str) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let start = body_start(markdown);
    let events = parser(&markdown[start..]).into_offset_iter();
    events.map(move |(event, range)| (event, range.start + start..range.end + start))
}

/// The top-level blocks, in order. Only blank lines and link definitions lie between them.
pub fn blocks(markdown: &str) -> Vec<TopLevelBlock> {
    let mut blocks = Vec::new();
    let mut push = |kind, range: Range<usize>| {
        let start = line_start(markdown, range.start);
        let end = start + markdown[start..range.end].trim_ascii_end().len();
        blocks.push(TopLevelBlock { kind, range: start..end });
    };
    let (first, body) = (line_start(markdown, 0), body_start(markdown));
    if body > first {
        push(BlockKind::Frontmatter, first..body);
    }
    let mut depth = 0;
    for (event, range) in events(markdown) {
        match event {
            Event::Start(tag) => {
                if let (0, Some(kind)) = (depth, BlockKind::of(&tag)) {
                    push(kind, range);
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Rule if depth == 0 => push(BlockKind::Rule, range),
            _ => {}
        }
    }
    blocks
}

impl BlockKind {
    pub(super) fn of(tag: &Tag) -> Option<Self> {
        Some(match tag {
            Tag::Heading { .. } => Self::Heading,
            Tag::Paragraph => Self::Paragraph,
            Tag::CodeBlock(_) => Self::Code,
            Tag::List(_) => Self::List,
            Tag::BlockQuote(_) => Self::Quote,
            Tag::Table(_) => Self::Table,
            Tag::HtmlBlock => Self::Html,
            Tag::FootnoteDefinition(_) => Self::Footnote,
            _ => return None,
        })
    }
}

/// Every heading, in order.
pub fn headings(markdown: &str) -> Vec<Heading> {
    let (mut headings, mut slugs) = (Vec::new(), Slugs::default());
    let mut events = events(markdown);
    let mut depth = 0;
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let inside = events.by_ref().map(|(event, _)| event);
                let text = visible_text(
                    inside.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))),
                );
                headings.push(Heading {
                    level: level as u8,
                    slug: slugs.unique(slug(&text)),
                    text,
                    offset: line_start(markdown, range.start),
                    nested: depth > 0,
                });
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    headings
}

/// What a reader sees, with a line for each block or cell: no markup, addresses or image text.
pub fn plain_text(markdown: &str) -> String {
    visible_text(events(markdown).map(|(event, _)| event))
}

fn visible_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let (mut text, mut images) = (String::new(), 0);
    for event in events {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(part) | Event::Code(part) if images == 0 => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::InlineHtml(tag) if tag.starts_with("<br") => text.push(' '),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. }) => {}
            Event::Start(_) if !text.ends_with('\n') => text.push('\n'),
            _ => {}
        }
    }
    text.trim().to_owned()
}

/// The fragment that GitHub makes of a heading's text, before it numbers repeats.
pub fn slug(text: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || matches!(c, '-' | '_') || is_combining_mark(*c);
    text.to_lowercase().replace(' ', "-").chars().filter(kept).collect()
}

/// For each slug given out, how often it has been asked for again.
#[derive(Default)]
struct Slugs(HashMap<String, usize>);

impl Slugs {
    fn unique(&mut self, base: String) -> String {
        let mut slug = base.clone();
        while self.0.contains_key(&slug) {
            let repeats = self.0.entry(base.clone()).or_default();
            *repeats += 1;
            slug = format!("{base}-{repeats}");
        }
        self.0.insert(slug.clone(), 0);
        slug
    }
}

/// The start of the line that holds `offset`. A BOM is no part of the first line.
pub(super) fn line_start(markdown: &str, offset: usize) -> usize {
    match memchr::memrchr2(b'\n', b'\r', &markdown.as_bytes()[..offset]) {
        Some(newline) => newline + 1,
        None => markdown.len() - markdown.trim_start_matches('\u{feff}').len(),
    }
}

#[cfg(test)]
mod tests {
    use super::{BlockKind::*, *};

    #[test]
    fn lists_top_level_blocks() {
        let markdown = "---\na: 1\n---\n# T\n\none\ntwo\n\n- a\n\n  b\n\n    c\n\n---\nx\n\n    code\n\n| a |\n|---|\n";
        let found: Vec<_> =
            blocks(markdown).into_iter().map(|b| (b.kind, &markdown[b.range])).collect();
        let expected = [
            (Frontmatter, "---\na: 1\n---"),
            (Heading, "# T"),
            (Paragraph, "one\ntwo"),
            (List, "- a\n\n  b\n\n    c"),
            (Rule, "---"),
            (Paragraph, "x"),
            (Code, "    code"),
            (Table, "| a |\n|---|"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn reads_past_a_bom_and_crlf() {
        let markdown = "\u{feff}---\r\ntitle: x\r\n---\r\n# A\r\n";
        assert_eq!(&markdown[body_start(markdown)..], "# A\r\n");
        assert_eq!(headings(markdown).len(), 1);
        assert_eq!(headings("\u{feff}# A")[0].offset, 3);
        assert_eq!(body_start("---\n\ntext\n\n---\n"), 0);
    }

    #[test]
    fn slugs_are_unique_and_as_on_github() {
        let markdown =
            "# `os.path` — *Paths*\n## A\n## A\n## A-1\n> ## हिन्दी [x](y)\n```\n# no\n```";
        let found = headings(markdown);
        let slugs: Vec<_> = found.iter().map(|heading| heading.slug.as_str()).collect();
        assert_eq!(slugs, ["ospath--paths", "a", "a-1", "a-1-1", "हिन्दी-x"]);
        assert_eq!(found[0].text, "os.path — Paths");
        assert!(found[4].nested && !found[3].nested);
    }

    #[test]
    fn plain_text_keeps_blocks_apart() {
        assert_eq!(plain_text("# A\n\n- b*c*\n- [d](e) ![f](g)`h`"), "A\nbc\nd h");
    }
}
