//! The blocks that a document is made of, and the steps from a page to its blocks.

use super::{
    bookmarks, code,
    geometry::Rect,
    line::{self, Line},
    markers::Marker,
    order::{self, Item},
    outline::Bookmark,
    page::Page,
    paragraphs::{Grouper, is_footnote_start},
    tables::{self, Part, Rules, Table},
};

/// The type that most of a document is set in.
#[derive(Clone, Copy)]
pub struct Body {
    pub size: f32,
    pub is_bold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Paragraph,
    ListItem(Marker),
    Code,
    /// Names in a fixed pitch, one to a line, that the next block defines.
    Terms,
    Footnote,
    /// Its depth counts from 0.
    Heading(usize),
}

/// Lines that belong together. There is at least one.
pub struct Text {
    pub role: Role,
    pub lines: Vec<Line>,
    /// The area of the column in which it ends.
    pub column: Rect,
    /// How far from the edge of its column it starts.
    pub indent: f32,
}

impl Text {
    pub fn first(&self) -> &Line {
        &self.lines[0]
    }

    pub fn last(&self) -> &Line {
        &self.lines[self.lines.len() - 1]
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(Line::text).collect::<Vec<_>>().join(" ")
    }
}

pub enum Block {
    Text(Text),
    Table(Table),
}

impl Block {
    /// Its runs of lines that are read as one text.
    pub fn paragraphs(&self) -> impl Iterator<Item = &[Line]> + Clone {
        let (text, rows) = match self {
            Self::Text(text) => (Some(&text.lines[..]), &[][..]),
            Self::Table(table) => (None, &table.rows[..]),
        };
        text.into_iter().chain(rows.iter().flatten().map(|cell| &cell.lines[..]))
    }
}

/// A page's blocks, a list for each of its regions, in the order of reading.
pub fn of_page(mut page: Page, bookmarks: &[Bookmark], body: Body) -> Vec<Vec<Block>> {
    let rules = Rules::new(&page.rules);
    let tables = tables::take_ruled(&mut page, &rules);
    let items =
        page.phrases.into_iter().map(Item::Phrase).chain(tables.into_iter().map(Item::Table));
    let regions: Vec<_> =
        order::regions(items.collect(), body.size).into_iter().map(parts).collect();
    let marks = bookmarks::locate(bookmarks, &regions);
    let mut blocks = Vec::new();
    for (region, parts) in regions.into_iter().enumerate() {
        let mut grouper = Grouper::new(&parts, body);
        // The lines since the last heading or ruled table, which may hold an unruled one.
        let mut plain = Vec::new();
        for (index, part) in parts.into_iter().enumerate() {
            let mark = marks.get(&(region, index));
            if mark.is_some() || matches!(part, Part::Table(_)) {
                grouper.extend(tables::split_unruled(std::mem::take(&mut plain), &rules));
            }
            match (part, mark) {
                (Part::Line(line), None) => plain.push(line),
                (Part::Line(line), Some(&mark)) => grouper.add_heading(line, mark),
                (table, _) => grouper.extend([table]),
            }
        }
        grouper.extend(tables::split_unruled(plain, &rules));
        let mut own = code::settle(grouper.blocks);
        mark_footnotes(&mut own, page.bounds, body);
        blocks.push(own);
    }
    // Turned text is an aside, like a footnote: a stamp in the margin, or the label of an axis.
    let turned = line::lines(page.sideways.into_iter().map(|(_, line)| line).collect());
    let aside = |line: Line| {
        Block::Text(Text {
            role: Role::Footnote,
            column: line.rect,
            indent: 0.0,
            lines: vec![line],
        })
    };
    blocks.push(turned.into_iter().map(aside).collect());
    blocks
}

/// A region's whole lines and its tables, from the top down.
fn parts(region: Vec<Item>) -> Vec<Part> {
    let (mut phrases, mut parts) = (Vec::new(), Vec::new());
    for item in region {
        match item {
            Item::Phrase(phrase) => phrases.push(phrase),
            Item::Table(table) => parts.push(Part::Table(table)),
        }
    }
    parts.extend(line::lines(phrases).into_iter().map(Part::Line));
    let level = |part: &Part| match part {
        Part::Line(line) => line.baseline,
        Part::Table(table) => table.rect.top,
    };
    parts.sort_by(|a, b| level(a).total_cmp(&level(b)));
    parts
}

/// Marks the small print that ends a region, if it has a mark or is in the lower half of the page.
fn mark_footnotes(region: &mut [Block], page: Rect, body: Body) {
    for block in region.iter_mut().rev() {
        let Block::Text(text @ Text { role: Role::Paragraph, .. }) = block else { break };
        let line = text.first();
        if line.size >= 0.95 * body.size
            || !(is_footnote_start(line) || line.baseline > page.center().1)
        {
            break;
        }
        text.role = Role::Footnote;
    }
}
