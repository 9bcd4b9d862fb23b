//! A document's nested blocks, and the ways to split the text within one.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::structure::{body_start, events};

/// A block at any depth, a list item or a table row.
pub(super) struct Part<'a> {
    pub shape: Shape<'a>,
    /// From its first line to the first line of the next part that is not inside it.
    pub range: Range<usize>,
    pub depth: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape<'a> {
    /// Also the header of a table.
    Heading,
    Prose,
    /// A paragraph that names what the next ones describe.
    Label,
    /// Indented code, HTML or link definitions.
    Lines,
    /// `opening` is a whole line. `closing` has no line break, and is empty if the text ends first.
    Fenced {
        opening: &'a str,
        closing: &'a str,
    },
    /// `header` is the table's first two lines.
    Row {
        header: &'a str,
    },
    Container,
}

/// The parts in order, each before those inside it. They cover all the visible content.
pub(super) fn parts(markdown: &str) -> Vec<Part<'_>> {
    let start = body_start(markdown);
    let mut builder =
        PartsBuilder { markdown, line: start, read: start, ..PartsBuilder::default() };
    let (mut covered, mut table, mut header) = (start, start, None);
    // A tight list item holds its text with no paragraph around it.
    let mut in_text = false;
    for (event, range) in events(markdown) {
        if builder.depth == 0 {
            builder.add_definitions(covered..range.start);
            covered = range.end;
        }
        let shape = match &event {
            Event::Start(Tag::Heading { .. } | Tag::TableHead) => Shape::Heading,
            Event::Start(Tag::Paragraph) if is_label(&markdown[range.clone()]) => Shape::Label,
            Event::Start(Tag::Paragraph) => Shape::Prose,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                fenced(&markdown[builder.line_of(range.start)..range.end])
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) => Shape::Lines,
            Event::Start(Tag::Table(_)) => {
                (table, header) = (builder.line_of(range.start), None);
                Shape::Container
            }
            Event::Start(Tag::TableRow) => {
                let line = builder.line_of(range.start);
                Shape::Row { header: header.get_or_insert(&markdown[table..line]) }
            }
            Event::Start(
                Tag::List(_) | Tag::Item | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_),
            ) => Shape::Container,
            Event::End(tag) => {
                if is_part(*tag) {
                    (builder.depth, in_text) = (builder.depth - 1, false);
                }
                continue;
            }
            _ => {
                if !in_text || event == Event::Rule {
                    builder.add(Shape::Prose, range.start);
                }
                in_text = event != Event::Rule;
                continue;
            }
        };
        builder.add(shape, range.start);
        (builder.depth, in_text) = (builder.depth + 1, shape != Shape::Container);
    }
    builder.add_definitions(covered..markdown.len());
    builder.parts
}

/// Whether a paragraph is all code or all bold, as a signature or a defined term is written.
pub(super) fn is_label(paragraph: &str) -> bool {
    let inside = |mark: &str| {
        paragraph
            .trim_ascii()
            .strip_prefix(mark)?
            .strip_suffix(mark)
            .filter(|text| !text.contains(mark))
    };
    inside("`").or_else(|| inside("**")).is_some_and(|text| !text.is_empty())
}

fn is_part(tag: TagEnd) -> bool {
    use TagEnd::*;
    !matches!(tag, Emphasis | Strong | Strikethrough | Link | Image | TableCell)
}

fn fenced(block: &str) -> Shape<'_> {
    let opening = block.split_inclusive('\n').next().unwrap_or_default();
    let last = block[opening.len()..].trim_ascii_end().rsplit('\n').next().unwrap_or_default();
    let marks = last.trim_start_matches([' ', '\t', '>']);
    let is_fence = marks.len() >= 3 && marks.bytes().all(|mark| matches!(mark, b'`' | b'~'));
    Shape::Fenced { opening, closing: if is_fence { last } else { "" } }
}

#[derive(Default)]
struct PartsBuilder<'a> {
    markdown: &'a str,
    parts: Vec<Part<'a>>,
    /// The indexes of the parts whose end is not yet known.
    open: Vec<usize>,
    depth: u32,
    /// The start of the line that holds `read`, kept so that a long line is searched once.
    line: usize,
    read: usize,
}

impl<'a> PartsBuilder<'a> {
    fn line_of(&mut self, offset: usize) -> usize {
        let unread = self.markdown.as_bytes().get(self.read..offset).unwrap_or_default();
        if let Some(newline) = memchr::memrchr2(b'\n', b'\r', unread) {
            self.line = self.read + newline + 1;
        }
        self.read += unread.len();
        self.line
    }

    fn add(&mut self, shape: Shape<'a>, offset: usize) {
        let (start, depth) = (self.line_of(offset), self.depth);
        while let Some(index) = self.open.pop_if(|index| self.parts[*index].depth >= depth) {
            self.parts[index].range.end = start;
        }
        self.open.push(self.parts.len());
        self.parts.push(Part { shape, range: start..self.markdown.len(), depth });
    }

    /// Link definitions make no event: they show as text between two blocks.
    fn add_definitions(&mut self, gap: Range<usize>) {
        let visible = self.markdown.get(gap.clone()).unwrap_or_default().trim_ascii_start();
        if !visible.is_empty() {
            self.add(Shape::Lines, gap.end - visible.len());
        }
    }
}

/// The unit into which the text of an overlong part is split.
#[derive(Clone, Copy)]
pub(super) enum Granularity {
    /// Lines of code between blank lines.
    LineGroup,
    Line,
    Sentence,
    Word,
    Characters,
}

impl Granularity {
    pub fn finer(self) -> Option<Self> {
        match self {
            Self::LineGroup => Some(Self::Line),
            Self::Line | Self::Sentence => Some(Self::Word),
            Self::Word => Some(Self::Characters),
            Self::Characters => None,
        }
    }

    /// Where each piece but the first starts. None is blank.
    pub fn starts(self, text: &str, budget: usize) -> Vec<usize> {
        // No byte weighs more than two tokens.
        let run = budget / 4;
        let mut starts = Vec::new();
        let mut previous: Option<(usize, char)> = None;
        for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii_whitespace()) {
            let Some((last_at, last)) = previous.replace((at, c)) else { continue };
            let gap = &text[last_at + last.len_utf8()..at];
            let line = gap.rfind('\n').map(|newline| at - gap.len() + newline + 1);
            starts.extend(match self {
                Self::LineGroup => line.filter(|_| gap.matches('\n').count() > 1),
                Self::Line => line,
                Self::Sentence if "。！？".contains(last) => line.or(Some(at)),
                Self::Sentence => {
                    line.or((".!?।؟".contains(last) && !gap.is_empty()).then_some(at))
                }
                Self::Word => (!gap.is_empty() || "，、；".contains(last)).then_some(at),
                Self::Characters => (at + 4 > starts.last().unwrap_or(&0) + run).then_some(at),
            });
        }
        starts
    }
}
