//! anydoc's model of a document, as markup.

use anydoc::model::{
    Block, Cell, CellSlot, Document, ImageSource, Inline, LinkTarget, List, MarkerKind, Style,
    Table, TableKind, checkbox_text, inlines_to_plain_text,
};
use foldhash::HashMap;

use super::marks;
use crate::convert::markup::Markup;

pub fn write(document: &Document) -> Markup {
    let numbers = document.notes.iter().map(|note| &*note.id).zip(1..).collect();
    let mut writer = BlockWriter { out: Markup::default(), note_numbers: numbers, marked: None };
    writer.blocks(&document.blocks);
    for (note, number) in document.notes.iter().zip(1..) {
        writer.out.open_with("aside", &[("id", &note_id(number))]);
        writer.blocks(&note.blocks);
        writer.out.close("aside");
    }
    writer.out
}

fn note_id(number: usize) -> String {
    format!("note-{number}")
}

struct BlockWriter<'a> {
    out: Markup,
    note_numbers: HashMap<&'a str, usize>,
    /// The tag of the text that a mark has begun.
    marked: Option<&'static str>,
}

impl BlockWriter<'_> {
    fn blocks(&mut self, blocks: &[Block]) {
        blocks.iter().for_each(|block| self.block(block));
    }

    fn within(&mut self, tag: &str, attributes: &[(&str, &str)], content: impl FnOnce(&mut Self)) {
        self.out.open_with(tag, attributes);
        content(self);
        self.out.close(tag);
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading { level, anchor, content } => {
                anchor.iter().for_each(|id| self.out.anchor(&id.replace(marks::ALL, "")));
                self.within(&format!("h{}", (*level).clamp(1, 6)), &[], |it| it.inlines(content));
            }
            Block::Paragraph(content) => self.within("p", &[], |it| it.inlines(content)),
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => self.within("blockquote", &[], |it| it.blocks(blocks)),
            Block::CodeBlock { lang, text } => {
                self.out.code_block(lang.as_deref(), &text.replace(marks::ALL, ""))
            }
            Block::Rule => self.out.open("hr"),
            Block::Math(tex) => self.out.math(tex, true),
        }
    }

    fn list(&mut self, List { marker, start, items }: &List) {
        let lettering = match marker {
            MarkerKind::LowerAlpha => "a",
            MarkerKind::UpperAlpha => "A",
            MarkerKind::LowerRoman => "i",
            MarkerKind::UpperRoman => "I",
            MarkerKind::Bullet | MarkerKind::Decimal => "1",
        };
        // Markdown cannot number a clause 2.1, so such labels stay as text after a bullet.
        let has_labels = items.iter().any(|item| item.marker_label.is_some());
        let tag = if marker.ordered() && !has_labels { "ol" } else { "ul" };
        self.out.open_with(tag, &[("start", &start.to_string()), ("type", lettering)]);
        for (item, number) in items.iter().zip(*start..) {
            let own_label = || (has_labels && marker.ordered()).then(|| marker.label(number));
            self.out.open("li");
            if let Some(label) = item.marker_label.clone().or_else(own_label) {
                self.out.text(&format!("{label} "));
            }
            self.compact(&item.blocks);
            self.out.close("li");
        }
        self.out.close(tag);
    }

    /// The first paragraph runs on from whatever opens its item or cell.
    fn compact(&mut self, blocks: &[Block]) {
        match blocks {
            [Block::Paragraph(first), rest @ ..] => {
                self.inlines(first);
                self.blocks(rest);
            }
            blocks => self.blocks(blocks),
        }
    }

    fn table(&mut self, Table { grid, header_rows, kind }: &Table) {
        let role = if *kind == TableKind::Layout { "presentation" } else { "table" };
        self.out.open_with("table", &[("role", role)]);
        for (index, row) in grid.iter().enumerate() {
            self.out.open("tr");
            for slot in row {
                if let CellSlot::Origin(cell) = slot {
                    self.cell(if index < *header_rows { "th" } else { "td" }, cell);
                }
            }
        }
        self.out.close("table");
    }

    fn cell(&mut self, tag: &str, Cell { blocks, col_span, row_span }: &Cell) {
        match (col_span, row_span) {
            (0..=1, 0..=1) => self.out.open(tag),
            _ => self.out.open_with(
                tag,
                &[("colspan", &col_span.to_string()), ("rowspan", &row_span.to_string())],
            ),
        }
        self.compact(blocks);
        self.out.close(tag);
    }

    fn inlines(&mut self, inlines: &[Inline]) {
        // Editors split text into runs wherever they like, and each would get marks of its own.
        let is_one_run = |a: &Inline, b: &Inline| matches!((a, b), (Inline::Text { style: a, .. }, Inline::Text { style: b, .. }) if a == b);
        for run in inlines.chunk_by(is_one_run) {
            match &run[0] {
                Inline::Text { style, .. } if run.len() > 1 => {
                    self.styled(&inlines_to_plain_text(run), *style)
                }
                inline => self.inline(inline),
            }
        }
    }

    fn inline(&mut self, inline: &Inline) {
        match inline {
            Inline::Text { text, style } => self.styled(text, *style),
            Inline::Link {
                content,
                target: LinkTarget::External(href) | LinkTarget::Relative(href),
            } => {
                self.within("a", &[("href", href)], |it| it.inlines(content));
            }
            // A bookmark has no address in Markdown.
            Inline::Link { content, .. } => self.inlines(content),
            Inline::Image { alt, source: ImageSource::External(source) } => {
                self.out.open_with("img", &[("src", source), ("alt", alt)]);
            }
            Inline::Image { alt, .. } => self.out.text(&format!(" {alt} ")),
            Inline::Anchor(id) => self.out.anchor(id),
            Inline::NoteRef(id) => {
                let Some(&number) = self.note_numbers.get(&**id) else { return };
                let attributes =
                    [("href", &*format!("#{}", note_id(number))), ("data-footnote-ref", "")];
                self.within("a", &attributes, |it| it.out.text(&number.to_string()));
            }
            Inline::LineBreak => self.out.open("br"),
            Inline::Math(tex) => self.out.math(tex, false),
            Inline::Checkbox(is_checked) => {
                self.out.text(&format!("{} ", checkbox_text(*is_checked)))
            }
        }
    }

    fn styled(&mut self, text: &str, Style { bold, italic, strike, code }: Style) {
        let tags = [(bold, "b"), (italic, "i"), (strike, "del"), (code, "code")];
        let tags = tags.iter().filter(|(is_set, _)| *is_set).map(|(_, tag)| tag);
        tags.clone().for_each(|tag| self.out.open(tag));
        for piece in text.split_inclusive(marks::ALL) {
            self.marked.iter().for_each(|tag| self.out.open(tag));
            self.out.lines(piece.trim_end_matches(marks::ALL));
            self.marked.iter().for_each(|tag| self.out.close(tag));
            self.marked = match piece.chars().next_back() {
                Some(marks::SUPERSCRIPT) => Some("sup"),
                Some(marks::SUBSCRIPT) => Some("sub"),
                Some(marks::CODE) => Some("code"),
                Some(marks::END) => None,
                _ => self.marked,
            };
        }
        tags.rev().for_each(|tag| self.out.close(tag));
    }
}
