//! Finds tables by their text alone: runs of lines whose gaps line up.

use super::{Cell, Rules, Table, grid, is_number};
use crate::convert::pdf::{
    code::{self, opens_comment},
    geometry::{Rect, share},
    line::{Line, Word, text_of},
    markers::{has_leader, is_caption, is_marker},
    order::is_prose,
};

/// The most room between two rows, in ems.
const MAX_ROW_GAP: f32 = 2.4;
/// How many lines in a row may have one cell only: a wrapped cell, or the label of a group.
const MAX_LONE_LINES: usize = 4;
const MIN_RECORDS: usize = 3;

pub enum Part {
    Line(Line),
    Table(Table),
}

/// Makes tables of those lines of a region that form one.
pub fn split_unruled(lines: Vec<Line>, rules: &Rules) -> Vec<Part> {
    let mut found = Vec::new();
    let mut start = 0;
    while start < lines.len() {
        let run = &lines[start..start + run_length(&lines[start..])];
        let area = Rect::enclosing(run.iter().map(|line| line.rect));
        let table = (run.len() >= MIN_RECORDS)
            .then(|| grid::build(run, &rules.within(area), area))
            .flatten();
        let accepted = table.filter(|table| {
            table.records() >= MIN_RECORDS && is_tabular(table, run) && is_aligned(table)
        });
        found.extend(accepted.map(|table| (start, run.len(), table)));
        start += run.len().max(1);
    }
    let (mut parts, mut lines, mut done) = (Vec::new(), lines.into_iter(), 0);
    for (start, length, table) in found {
        parts.extend(lines.by_ref().take(start - done).map(Part::Line));
        lines.nth(length - 1);
        parts.push(Part::Table(table));
        done = start + length;
    }
    parts.extend(lines.map(Part::Line));
    parts
}

/// Where a line's second cell starts. The gap after a bullet, and those in justified text, do not count.
fn second_cell(line: &Line) -> Option<f32> {
    const MIN_GAP: f32 = 1.1;
    let mut phrases = line.phrases().peekable();
    let first = text_of(phrases.peek()?);
    if is_caption(&first) {
        return None;
    }
    let phrases: Vec<_> = phrases.skip(usize::from(is_marker(&first))).collect();
    let is_gap = |pair: &[&[Word]]| {
        let (before, after) = (&pair[0][pair[0].len() - 1], &pair[1][0]);
        before.gap_to(after) > MIN_GAP || after.follows_tab || is_number(&after.text)
    };
    phrases.windows(2).any(is_gap).then(|| phrases[1][0].left)
}

/// How many of the first lines could be the rows of one table.
fn run_length(lines: &[Line]) -> usize {
    let Some(mut second) = second_cell(&lines[0]) else { return 0 };
    let (mut length, mut left) = (1, lines[0].rect.left);
    for (index, pair) in (1..).zip(lines.windows(2)) {
        let (above, line) = (&pair[0], &pair[1]);
        let gap = (line.rect.top - above.rect.bottom) / line.size;
        let changes_kind = code::is_code(line) != code::is_code(&lines[0])
            && (code::is_code(&lines[0]) || (gap > 0.6 && second_cell(line).is_none()));
        if gap > MAX_ROW_GAP
            || changes_kind
            || index - length > MAX_LONE_LINES
            || is_caption(&line.text())
        {
            break;
        }
        if let Some(start) = second_cell(line) {
            (length, second, left) = (index + 1, start, left.min(line.rect.left));
            continue;
        }
        let starts_at_left = line.rect.left < left + 2.0 * line.size;
        let right = lines[length - 1].rect.right;
        let is_wide = line.rect.right > second && line.rect.width() > 0.6 * (right - left);
        if starts_at_left && (is_wide || (gap > 0.6 && line.last().text.ends_with('.'))) {
            break;
        }
        if !starts_at_left && length == index && gap < 0.6 {
            length += 1;
        }
    }
    length
}

/// Rules out what only looks like a table: code, a list, a table of contents, or columns of prose.
pub(super) fn is_tabular(table: &Table, lines: &[Line]) -> bool {
    let is_column_of = |index: usize, test: fn(&str) -> bool| {
        share(table.column(index), |cell| test(&cell.text())) > 0.6
    };
    let cells = || table.rows.iter().flatten().filter(|cell| cell.is_filled());
    let is_commented =
        |line: &Line| line.first().style.is_fixed_pitch && line.words.iter().any(opens_comment);
    let divided = lines.iter().filter(|line| line.phrases().count() > 1);
    let is_code = share(divided, |line| code::is_code(line) || is_commented(line)) > 0.8;
    let is_list = table.width() == 2
        && is_column_of(0, |text| is_marker(text) || text.parse::<u8>().is_ok())
        && !is_column_of(1, is_number);
    let is_contents = table.width() <= 3 && share(lines, |line| has_leader(&line.text())) > 0.3;
    let prose_columns = (0..table.width()).filter(|&index| {
        let lines: Vec<_> = table.column(index).flat_map(|cell| &cell.lines).collect();
        is_prose(&lines)
    });
    let is_sparse = cells().count() * 5 < table.rows.len() * table.width() * 2
        || table.records() * 5 < table.rows.len() * 2;
    !(is_code
        || is_list
        || is_contents
        || is_sparse
        || table.has_axis()
        || prose_columns.count() == table.width())
}

/// Whether each column's cells share an edge or a middle, as scattered labels do not.
fn is_aligned(table: &Table) -> bool {
    let is_flush = |index: usize| {
        let lines: Vec<_> = table.column(index).map(|cell: &Cell| &cell.lines[0]).collect();
        let is_under = |pair: &[&Line]| {
            let (a, b) = (pair[0].rect, pair[1].rect);
            [a.left - b.left, a.right - b.right, a.center().0 - b.center().0]
                .iter()
                .any(|offset| offset.abs() < pair[0].size / 3.0)
        };
        share(lines.windows(2), is_under) >= 0.5
    };
    share(0..table.width(), is_flush) > 0.65
}
