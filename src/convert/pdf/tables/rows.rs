//! Decides which lines of a table's text begin a row, and which go on with the cells above them.

use super::{
    Cell, is_number,
    rules::{Rule, Rules, between},
};
use crate::convert::pdf::{
    geometry::{Rect, share},
    line::Line,
};

const MAX_HEADER_LINES: usize = 10;
/// Rules that make no more bands than this set off a header and a total, and not each row.
const MAX_SECTIONS: usize = 4;

/// One line of a table's text, by column.
pub struct TextRow {
    pub cells: Vec<Option<Line>>,
    /// How many columns each cell's text covers.
    pub spans: Vec<usize>,
    pub rect: Rect,
    pub size: f32,
}

impl TextRow {
    fn filled(&self) -> impl Iterator<Item = (usize, &Line)> {
        self.cells.iter().enumerate().filter_map(|(column, cell)| Some((column, cell.as_ref()?)))
    }

    fn figures(&self) -> usize {
        self.filled().filter(|&(column, line)| column > 0 && is_number(&line.text())).count()
    }

    /// The room above it, in ems.
    fn gap_below(&self, above: &Self) -> f32 {
        (self.rect.top - above.rect.bottom) / self.size
    }
}

pub fn group(lines: Vec<TextRow>, edges: &[f32], rules: &Rules) -> Vec<Vec<Cell>> {
    let width = edges.len() - 1;
    let between_lines =
        lines.windows(2).map(|pair| ruled_columns(&pair[0], &pair[1], edges, rules));
    let ruled: Vec<_> = [vec![false; width]].into_iter().chain(between_lines).collect();
    let starts = row_starts(&lines, &ruled);
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    // For each column, the row at which the cell that is open in it began.
    let mut open = vec![0; width];
    for ((line, ruled), start) in lines.into_iter().zip(&ruled).zip(starts) {
        if start {
            let is_partly_ruled = ruled.contains(&true) && !rules.upright.is_empty();
            for column in (0..width).filter(|&column| ruled[column] || !is_partly_ruled) {
                open[column] = rows.len();
            }
            // The first row is the header, which nothing below repeats.
            let cell = |&top: &usize| Cell {
                lines: Vec::new(),
                is_merged_up: (1..rows.len()).contains(&top),
            };
            rows.push(open.iter().map(cell).collect());
        }
        for (column, text) in line.cells.into_iter().enumerate() {
            let Some(text) = text else { continue };
            let is_apart = |above: &Line| {
                text.rect.top - above.rect.bottom > text.size || is_number(&above.text())
            };
            if rows[open[column]][column].lines.last().is_some_and(is_apart) {
                rows[open[column]..].iter_mut().for_each(|row| row[column].is_merged_up = false);
                open[column] = rows.len() - 1;
            }
            rows[open[column]][column].lines.push(text);
        }
    }
    rows.retain(|row| row.iter().any(Cell::is_filled));
    rows
}

/// For each column, whether a rule parts two lines. A word's underline does not.
fn ruled_columns(above: &TextRow, below: &TextRow, edges: &[f32], rules: &Rules) -> Vec<bool> {
    let level = between(&rules.level, above.rect.center().1, below.rect.center().1);
    let underlines = |rule: &Rule, text: &Line| {
        rule.at < text.rect.bottom + 1.0
            && rule.from > text.rect.left - 1.0
            && rule.to < text.rect.right + text.size / 2.0
    };
    let is_ruled = |(edge, text): (&[f32], &Option<Line>)| {
        let quarter = (edge[1] - edge[0]) / 4.0;
        let mut across = level
            .iter()
            .filter(|rule| rule.covers(edge[0] + quarter) && rule.covers(edge[1] - quarter));
        across.any(|rule| !text.as_ref().is_some_and(|text| underlines(rule, text)))
    };
    edges.windows(2).zip(&above.cells).map(is_ruled).collect()
}

/// Rules cut the lines into bands. A band is one row, unless its text shows that it holds more.
fn row_starts(lines: &[TextRow], ruled: &[Vec<bool>]) -> Vec<bool> {
    let mut starts: Vec<_> = ruled.iter().map(|columns| columns.contains(&true)).collect();
    starts[0] = true;
    let tops: Vec<_> =
        (0..lines.len()).filter(|&index| starts[index]).chain([lines.len()]).collect();
    let limits: Vec<_> = (0..lines[0].cells.len())
        .map(|column| {
            let own = lines
                .iter()
                .filter(|line| line.spans[column] == 1)
                .filter_map(|line| line.cells[column].as_ref());
            own.map(|line| line.rect.width()).fold(0.0, f32::max)
        })
        .collect();
    let bands = tops.len() - 1;
    for band in tops.windows(2) {
        let (own, starts) = (&lines[band[0]..band[1]], &mut starts[band[0]..band[1]]);
        let records =
            own.iter().filter(|line| line.figures() > usize::from(line.cells[0].is_none())).count();
        let is_header = bands > 1
            && band[1] * 2 <= lines.len()
            && band[1] <= MAX_HEADER_LINES
            && records < 2
            && (band[0] == 0 || !ruled[band[0]][0]);
        let labelled =
            own.iter().filter(|line| line.cells[0].is_some() && line.filled().count() > 1).count();
        let are_labels = own.iter().all(|line| line.filled().all(|(column, _)| column == 0));
        let is_body = bands <= MAX_SECTIONS
            && own.len() * 2 > lines.len()
            && (bands == 1 || are_labels || (labelled >= 3 && !is_drawn_as_one_row(own)));
        let is_two_records = records == 2
            && own.len() <= 3
            && own.iter().filter(|line| line.figures() > 1).count() == 2;
        if is_header {
            split_header(own, starts);
        } else if is_body || records >= 3 || is_two_records {
            split_body(own, &limits, starts);
        }
    }
    starts
}

/// Whether all of the first column is drawn before anything else, as one cell's lines are.
fn is_drawn_as_one_row(lines: &[TextRow]) -> bool {
    let orders = |is_first: bool| {
        let cells = lines
            .iter()
            .flat_map(TextRow::filled)
            .filter(move |&(column, _)| (column == 0) == is_first);
        cells.map(|(_, line)| line.first().order)
    };
    orders(true).max() < orders(false).min()
}

/// A header is one row, but for the headings that span those below them.
fn split_header(lines: &[TextRow], starts: &mut [bool]) {
    for (pair, start) in lines.windows(2).zip(&mut starts[1..]) {
        let is_divided = |(column, _): (usize, &Line)| {
            pair[1].cells[column..column + pair[0].spans[column]].iter().flatten().count() > 1
        };
        *start = pair[0].filled().any(is_divided);
    }
}

/// `limits` has the width of each column's longest line.
fn split_body(lines: &[TextRow], limits: &[f32], starts: &mut [bool]) {
    /// Lines this much further apart than the closest, in ems, are of different rows.
    const ROW_SPACING: f32 = 0.25;
    let gaps: Vec<_> = lines.windows(2).map(|pair| pair[1].gap_below(&pair[0])).collect();
    let closest = gaps.iter().copied().filter(|&gap| gap > 0.0).fold(f32::MAX, f32::min).min(0.5);
    let has_spaced_rows = share(&gaps, |&gap| gap > closest + ROW_SPACING) > 0.25;
    let is_by_column = is_drawn_as_one_row(lines);
    // The last line in each cell of the open row.
    let mut open: Vec<Option<&Line>> = lines[0].cells.iter().map(Option::as_ref).collect();
    for (index, line) in lines.iter().enumerate().skip(1) {
        let gap = gaps[index - 1];
        let stacks_figures = line.filled().any(|(column, own)| {
            open[column].is_some_and(|above| is_number(&above.text()) && is_number(&own.text()))
        });

        let is_new_label = line.filled().count() > 1
            && line.cells[0].as_ref().zip(open[0]).is_some_and(|(label, above)| {
                above.has_room_for(label, above.rect.left + limits[0])
            });
        // Text that is drawn before a later cell of the open row is part of that row.
        let is_drawn_within = !is_by_column
            && !is_new_label
            && line.filled().any(|(column, own)| {
                open[column + 1..]
                    .iter()
                    .flatten()
                    .any(|later| later.first().order > own.first().order)
            });
        let is_close = gap <= closest + ROW_SPACING
            && (gap < 0.0 || continues(line, &open, limits, has_spaced_rows));
        let is_new = stacks_figures || !(is_drawn_within || is_close);
        if is_new {
            open.fill(None);
        }
        starts[index] = is_new;
        line.filled().for_each(|(column, own)| open[column] = Some(own));
    }
}

/// Whether a line that is close below a row goes on with its cells.
fn continues(
    line: &TextRow,
    open: &[Option<&Line>],
    limits: &[f32],
    has_spaced_rows: bool,
) -> bool {
    let wraps = |(column, own): (usize, &Line)| {
        open[column].is_none_or(|above| !above.has_room_for(own, above.rect.left + limits[column]))
    };
    let Some(label) = &line.cells[0] else {
        return has_spaced_rows
            || line.filled().all(wraps)
            || line.filled().all(|(_, own)| !own.first().text.starts_with(char::is_uppercase));
    };
    let Some(above) = open[0] else {
        return line.figures() == 0 && line.filled().count() > 1 && has_spaced_rows;
    };
    let is_mid_phrase =
        label.first().text.starts_with(|first: char| first.is_lowercase() || first == '(')
            && !above.first().text.starts_with(char::is_lowercase);
    let is_full =
        line.filled().count() > 1 && line.filled().count() >= open.iter().flatten().count();
    if above.last().text.ends_with(':') || above.is_bold() != label.is_bold() {
        return false;
    }
    is_mid_phrase
        || (line.filled().all(wraps)
            && (has_spaced_rows
                || (!is_full && !label.first().text.starts_with(char::is_uppercase))))
}
