//! Groups the lines of a column into paragraphs, list items and listings.

use super::{
    blocks::{Block, Body, Role, Text},
    bookmarks::Mark,
    code,
    geometry::Rect,
    headings,
    line::Line,
    markers::{Marker, has_leader, is_caption, section_depth},
    tables::Part,
};

pub struct Grouper {
    pub blocks: Vec<Block>,
    body: Body,
    column: Rect,
    /// The usual distance between the baselines of a paragraph, in ems.
    leading: f32,
}

impl Grouper {
    pub fn new(region: &[Part], body: Body) -> Self {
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

    pub fn extend(&mut self, parts: impl IntoIterator<Item = Part>) {
        for part in parts {
            match part {
                Part::Table(table) => self.blocks.push(Block::Table(table)),
                Part::Line(line) => self.add(line),
            }
        }
    }

    pub fn add_heading(&mut self, line: Line, mark: Mark) {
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
                    && (line.share(|style| style.is_fixed_pitch) > 0.5
                        || line.phrases().count() > 1)
            }
            _ => is_close && self.continues_prose(text, line),
        }
    }

    /// Whether a line that is close below a paragraph or a list item goes on with it.
    fn continues_prose(&self, text: &Text, line: &Line) -> bool {
        let above = text.last();
        let indent = (line.rect.left - above.rect.left) / line.size;
        let is_full = fills(above, line, self.column);
        if self.is_code(line) {
            let may_hang = text.lines.len() == 1 && (indent < 0.0 || text.role != Role::Paragraph);
            return is_full
                && (indent.abs() < 0.5 || may_hang)
                && !above.last().text.ends_with(':');
        }
        // A paragraph may be narrower than its column, as it is beside a figure.
        let widest = text
            .lines
            .iter()
            .rev()
            .take(3)
            .map(|line| line.rect.right)
            .fold(line.rect.right, f32::max);
        let is_short = above.has_room_for(line, widest);
        let wraps = is_full || (!is_short && above.words.len() > 3 && !ends_sentence(above));
        if !is_alike(above, line, wraps) || opens_block(text, line, wraps) {
            return false;
        }
        let is_centred = indent.abs() > 0.3
            && (line.rect.center().0 - above.rect.center().0).abs() < line.size / 2.0;
        let is_paragraph = text.role == Role::Paragraph;
        let breaks_at_indent = if is_centred || indent.abs() <= MIN_INDENT {
            false
        } else if indent > 0.0 {
            let is_first_line = text.lines.len() > 1 || (is_paragraph && ends_sentence(above));
            (is_first_line && !is_mid_sentence(above, line)) || (is_paragraph && is_short)
        } else {
            text.lines.len() > 1 && (ends_sentence(above) || !is_full)
        };
        let is_title = is_centred || above.size > headings::MIN_RELATIVE_SIZE * self.body.size;
        !breaks_at_indent
            && (wraps
                || is_mid_sentence(above, line)
                || (is_title && section_depth(&line.text()).is_none()))
    }
}

/// In ems.
const MIN_INDENT: f32 = 0.7;

/// Whether two lines are in one type, allowing for bold words that run from one onto the other.
fn is_alike(above: &Line, line: &Line, wraps: bool) -> bool {
    let runs_on = wraps
        && (is_mid_sentence(above, line)
            || above.last().style.is_bold == line.first().style.is_bold);
    is_same_size(above, line) && (above.is_bold() == line.is_bold() || runs_on)
}

/// Whether a line begins a list item, a footnote, a caption or an entry in a table of contents.
fn opens_block(text: &Text, line: &Line, wraps: bool) -> bool {
    let above = text.last();
    let is_next_item =
        text.role != Role::Paragraph && line.rect.left < text.first().rect.left + line.size / 2.0;
    let opens_item = Marker::of(line).is_some_and(|marker| {
        marker == Marker::Bullet || !wraps || ends_sentence(above) || is_next_item
    });
    let opens_footnote =
        is_footnote_start(line) && (ends_sentence(above) || is_footnote_start(text.first()));
    opens_item
        || opens_footnote
        || (!wraps && is_caption(&line.text()))
        || has_leader_to_page(above)
        || line.rect.left > above.rect.right
}

/// Whether a line had no room in its column for the first word of the next.
pub fn fills(line: &Line, next: &Line, column: Rect) -> bool {
    /// How far short of the edge, as a share of the width, a full line may be.
    const RAGGED_SHARE: f32 = 0.06;
    !line.has_room_for(next, column.right - RAGGED_SHARE * column.width())
}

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
