//! Makes a table of lines of text and the rules among them.

use super::{
    Cell, MAX_HEADER_ROWS, Table,
    columns::{self, Piece, WIDE_SPACE},
    is_number,
    rows::{self, TextRow},
    rules::{Rules, between},
};
use crate::convert::pdf::{
    geometry::Rect,
    line::{Line, Word},
    markers::{has_leader, is_filler},
};

const MAX_COLUMNS: usize = 100;

pub fn build(lines: &[Line], rules: &Rules, area: Rect) -> Option<Table> {
    let lines: Vec<_> = lines.iter().filter_map(without_filler).collect();
    let pieces: Vec<_> = lines.iter().map(|line| columns::pieces(line, rules)).collect();
    if !pieces.iter().any(|line| line.len() > 1)
        || pieces.iter().any(|line| line.len() > MAX_COLUMNS)
    {
        return None;
    }
    let boundaries = columns::boundaries(&pieces, rules);
    if !(1..MAX_COLUMNS).contains(&boundaries.len()) {
        return None;
    }
    let edges: Vec<_> = [area.left].into_iter().chain(boundaries).chain([area.right]).collect();
    let text_rows: Vec<_> = lines
        .iter()
        .zip(&pieces)
        .map(|(line, pieces)| place(line, pieces, &edges, rules))
        .collect();
    let straddling = text_rows
        .iter()
        .skip(MAX_HEADER_ROWS - 1)
        .filter(|row| row.spans.iter().any(|&span| span > 1));
    if rules.upright.is_empty() && straddling.count() * 3 > text_rows.len() {
        return None;
    }
    let mut rows = rows::group(text_rows, &edges, rules);
    let is_used: Vec<_> =
        (0..edges.len() - 1).map(|column| rows.iter().any(|row| row[column].is_filled())).collect();
    for row in &mut rows {
        let mut is_used = is_used.iter();
        row.retain(|_: &Cell| is_used.next() == Some(&true));
    }
    Some(Table { rect: area, rows }).filter(|table| table.width() > 1)
}

/// A line less its dot leaders, and the rules that are typed in it.
fn without_filler(line: &Line) -> Option<Line> {
    let has_leader = has_leader(&line.text());
    let is_kept = |word: &&Word| {
        !(is_filler(&word.text) || (has_leader && word.text.chars().all(|sign| sign == '.')))
    };
    let words: Vec<_> = line.words.iter().filter(is_kept).cloned().collect();
    (!words.is_empty()).then(|| Line::new(words, line.page))
}

/// Puts each piece of a line in the first column that it covers.
fn place(line: &Line, pieces: &[Piece], edges: &[f32], rules: &Rules) -> TextRow {
    let inner = &edges[1..edges.len() - 1];
    let column_at = |x: f32| inner.partition_point(|&edge| edge <= x);
    let is_ruled = |edge: f32| between(&rules.upright, edge, edge.next_up());
    let is_drawn = |edge: f32| is_ruled(edge).iter().any(|rule| rule.covers(line.rect.center().1));
    let is_one_cell = |a: &Word, b: &Word| {
        let is_wide = a.gap_to(b) > WIDE_SPACE
            || (is_number(&a.text) && is_number(&b.text) && a.is_apart_from(b));
        !is_wide
            || column_at(a.rect().center().0) == column_at(b.rect().center().0)
            || a.text == "•"
    };
    let mut cells: Vec<Vec<Word>> = vec![Vec::new(); edges.len() - 1];
    let mut spans = vec![1; cells.len()];
    let mut free = 0;
    for piece in pieces.iter().flat_map(|piece| piece.0.chunk_by(is_one_cell)).map(Piece) {
        let slack = (piece.0[0].size / 2.0).min((piece.right() - piece.left()) / 2.0);
        let (mut first, last) = (column_at(piece.left() + slack), column_at(piece.right() - slack));
        // A merged cell begins at the last rule that is drawn beside it.
        let mut start = first;
        while start > 0 && !is_ruled(edges[start]).is_empty() && !is_drawn(edges[start]) {
            start -= 1;
        }
        if start >= free && (is_drawn(edges[start]) || (start == 0 && pieces.len() == 1)) {
            first = start;
        }
        cells[first].extend_from_slice(piece.0);
        (spans[first], free) = (last.max(first) + 1 - first, last + 1);
    }
    let cells = cells
        .into_iter()
        .map(|words| (!words.is_empty()).then(|| Line::new(words, line.page)))
        .collect();
    TextRow { cells, spans, rect: line.rect, size: line.size }
}
