//! Groups the lines of a page into paragraphs, list items, listings and headings.

use super::{
    code,
    geometry::Rect,
    headings,
    line::{self, Line},
    markers::{Marker, has_leader, is_caption, section_depth},
    order::{self, Item},
    outline::Bookmark,
    page::Page,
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
    let mut regions: Vec<_> =
        order::regions(items.collect(), body.size).into_iter().map(parts).collect();
    let marked = headings::locate(bookmarks, &regions);
    let mut blocks: Vec<Vec<Block>> = Vec::new();
    for (index, region) in regions.drain(..).enumerate() {
        let mut grouper = Grouper::new(&region, body);
        let mut plain = Vec::new();
        for (at, part) in region.into_iter().enumerate() {
            match (part, marked.get(&(index, at))) {
                (Part::Line(line), None) => plain.push(line),
                (part, mark) => {
                    grouper.extend(tables::split_unruled(std::mem::take(&mut plain), &rules));
                    match (part, mark) {
                        (Part::Line(line), Some(mark)) => grouper.add_heading(line, *mark),
                        (part, _) => grouper.extend([part]),
                    }
                }
            }
        }
        grouper.extend(tables::split_unruled(plain, &rules));
        blocks.push(code::settle(grouper.blocks));
    }
    blocks.iter_mut().for_each(|region| mark_footnotes(region, page.bounds, body));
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

struct Grouper {
    blocks: Vec<Block>,
    body: Body,
    column: Rect,
    /// The usual distance between the baselines of a paragraph, in ems.
    leading: f32,
}

impl Grouper {
    fn new(region: &[Part], body: Body) -> Self {
        const SINGLE_SPACING: f32 = 1.2;
        const MAX_LEADING: f32 = 2.6;
        let lines: Vec<_> = region
            .iter()
            .filter_map(|part| if let Part::Line(line) = part { Some(line) } else { None })
            .collect();
        let column = Rect::enclosing(lines.iter().map(|line| line.rect));
        let wrapped = lines.windows(2).filter(|pair| {
            is_same_size(pair[0], pair[1])
                && !ends_sentence(pair[0])
                && pair[0].rect.width() > column.width() / 2.0
        });
        let distances = wrapped.map(|pair| (pair[1].baseline - pair[0].baseline) / pair[1].size);
        let mut distances: Vec<_> = distances.filter(|&distance| distance < MAX_LEADING).collect();
        distances.sort_by(f32::total_cmp);
        // Some of these distances are between paragraphs, so a low one is taken.
        let leading = distances
            .get(distances.len() / 3)
            .map_or(SINGLE_SPACING, |low| low.max(SINGLE_SPACING));
        Self { blocks: Vec::new(), body, column, leading }
    }

    fn extend(&mut self, parts: impl IntoIterator<Item = Part>) {
        for part in parts {
            match part {
                Part::Table(table) => self.blocks.push(Block::Table(table)),
                Part::Line(line) => self.add(line),
            }
        }
    }

    fn add_heading(&mut self, line: Line, mark: headings::Mark) {
        match self.blocks.last_mut() {
            Some(Block::Text(heading)) if !mark.is_first_line => heading.lines.push(line),
            _ => self.open(Role::Heading(mark.depth), line),
        }
    }

    fn open(&mut self, role: Role, line: Line) {
        self.blocks.push(Block::Text(Text {
            role,
            indent: line.rect.left - self.column.left,
            lines: vec![line],
            column: self.column,
        }));
    }

    fn add(&mut self, line: Line) {
        let continues =
            matches!(self.blocks.last(), Some(Block::Text(text)) if self.continues(text, &line));
        if continues && let Some(Block::Text(text)) = self.blocks.last_mut() {
            text.lines.push(line);
        } else if self.is_code(&line) {
            self.open(Role::Code, line);
        } else {
            self.open(Marker::of(&line).map_or(Role::Paragraph, Role::ListItem), line);
        }
    }

    /// A heading may be in a fixed pitch too.
    fn is_code(&self, line: &Line) -> bool {
        /// Against the body's.
        const MAX_CODE_SIZE: f32 = 1.35;
        let is_prominent = || match section_depth(&line.text()) {
            None => line.size > MAX_CODE_SIZE * self.body.size,
            Some(depth) => depth > 1 || line.size > self.body.size,
        };
        code::is_code(line) && !(line.share(|style| style.is_bold) > 0.9 && is_prominent())
    }

    fn continues(&self, text: &Text, line: &Line) -> bool {
        /// The most blank lines within a listing, and a half.
        const MAX_CODE_DISTANCE: f32 = 4.2;
        /// How much further apart than usual, in ems, the lines of a paragraph may be.
        const SLACK: f32 = 0.22;
        const LOOSE_LEADING: f32 = 1.5;
        let above = text.last();
        let distance = (line.baseline - above.baseline) / line.size.max(above.size);
        let leading = match &text.lines[..] {
            [.., before, _] => {
                ((above.baseline - before.baseline) / above.size + SLACK / 2.0).max(1.1)
            }
            _ if is_mid_sentence(above, line)
                && above.words.len() > 3
                && (above.rect.left - line.rect.left).abs() < 1.0 =>
            {
                self.leading.max(LOOSE_LEADING)
            }
            _ => self.leading,
        };
        let is_close = distance <= leading + SLACK;
        match text.role {
            Role::Heading(_) => false,
            Role::Code if self.is_code(line) => distance < MAX_CODE_DISTANCE,
            Role::Code => {
                let is_mostly_code = line.first().style.is_fixed_pitch
                    && line.rect.left >= text.first().rect.left - 1.0;
                is_close
                    && is_mostly_code
                    && (line.share(|style| style.is_fixed_pitch) > 0.5 || text.lines.len() > 1)
            }
            _ => is_close && self.continues_prose(text, line),
        }
    }

    fn continues_prose(&self, text: &Text, line: &Line) -> bool {
        let above = text.last();
        let indent = (line.rect.left - above.rect.left) / line.size;
        let is_centred = indent.abs() > 0.3
            && (line.rect.center().0 - above.rect.center().0).abs() < line.size / 2.0;
        let is_full =
            !above.has_room_for(line, self.column.right - RAGGED_SHARE * self.column.width());
        let widest = text
            .lines
            .iter()
            .rev()
            .take(3)
            .map(|line| line.rect.right)
            .fold(line.rect.right, f32::max);
        let wraps = is_full
            || (!above.has_room_for(line, widest)
                && above.words.len() > 3
                && !ends_sentence(above));
        let is_mid_sentence = is_mid_sentence(above, line);
        if self.is_code(line) {
            let is_in_line = indent.abs() < 0.5
                || (text.lines.len() == 1 && (indent < 0.0 || text.role != Role::Paragraph));
            return is_full && is_in_line && !above.last().text.ends_with(':');
        }
        let changes_weight = above.is_bold() != line.is_bold()
            && !(wraps
                && (is_mid_sentence || above.last().style.is_bold == line.first().style.is_bold));
        if !is_same_size(above, line)
            || changes_weight
            || has_leader_to_page(above)
            || line.rect.left > above.rect.right
        {
            return false;
        }
        match Marker::of(line) {
            Some(Marker::Bullet) => return false,
            Some(_)
                if !wraps
                    || ends_sentence(above)
                    || (text.role != Role::Paragraph
                        && line.rect.left < text.first().rect.left + line.size / 2.0) =>
            {
                return false;
            }
            _ => {}
        }
        if is_footnote_start(line) && (ends_sentence(above) || is_footnote_start(text.first()))
            || is_caption(&line.text()) && !wraps
        {
            return false;
        }
        let is_title = above.size > headings::MIN_RELATIVE_SIZE * self.body.size;
        let is_first_line_indent = indent > 0.7
            && !is_centred
            && (text.lines.len() > 1 || (text.role == Role::Paragraph && ends_sentence(above)));
        let leaves_hanging_indent = indent < -0.7
            && !is_centred
            && text.lines.len() > 1
            && (ends_sentence(above) || !is_full);
        let is_term = indent > 0.7
            && !is_centred
            && text.role == Role::Paragraph
            && above.has_room_for(line, widest);
        if (is_first_line_indent && !is_mid_sentence) || leaves_hanging_indent || is_term {
            return false;
        }
        wraps
            || is_mid_sentence
            || ((is_centred || is_title) && section_depth(&line.text()).is_none())
    }
}

/// How far short of its column's edge, as a share of the width, a full line may be.
pub const RAGGED_SHARE: f32 = 0.06;

pub fn is_same_size(a: &Line, b: &Line) -> bool {
    let has_code = |line: &Line| line.share(|style| style.is_fixed_pitch) > 0.3;
    let tolerance = if has_code(a) || has_code(b) { 0.2 } else { 0.07 };
    (a.size - b.size).abs() <= tolerance * a.size.max(b.size)
}

pub fn ends_sentence(line: &Line) -> bool {
    let last = line.words.iter().rfind(|word| word.size > 0.85 * line.size).unwrap_or(line.last());
    last.text
        .trim_end_matches(['"', '”', '’', ')'])
        .ends_with(['.', '?', '!', ':', '。', '！', '？'])
}

fn is_mid_sentence(above: &Line, line: &Line) -> bool {
    line.first().text.starts_with(char::is_lowercase) && !ends_sentence(above)
}

pub fn has_leader_to_page(line: &Line) -> bool {
    line.last().text.ends_with(|last: char| last.is_ascii_digit() || "ivx".contains(last))
        && has_leader(&line.text())
}

pub fn is_footnote_start(line: &Line) -> bool {
    let mark = line.first();
    mark.size < 0.9 * line.size && mark.baseline < line.baseline - 0.1 * line.size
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
