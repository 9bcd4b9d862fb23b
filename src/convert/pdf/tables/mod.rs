//! Tables. `ruled` and `unruled` find where one may be, and `grid` makes its cells.

mod columns;
mod grid;
mod rows;
mod ruled;
mod rules;
mod unruled;

pub use self::{
    ruled::take_ruled,
    rules::Rules,
    unruled::{Part, split_unruled},
};
use super::{
    geometry::{Rect, share},
    line::Line,
};

const MAX_HEADER_ROWS: usize = 3;

pub struct Table {
    pub rect: Rect,
    /// Every row has a cell for each column.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
pub struct Cell {
    pub lines: Vec<Line>,
    /// No rule parts it from the cell above, which holds the text of both.
    pub is_merged_up: bool,
}

impl Cell {
    pub fn is_filled(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(Line::text).collect::<Vec<_>>().join(" ")
    }
}

impl Table {
    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row[index]).filter(|cell| cell.is_filled())
    }

    /// How many rows have more than one value.
    fn records(&self) -> usize {
        self.rows
            .iter()
            .filter(|row| row.iter().filter(|cell| cell.is_filled()).count() > 1)
            .count()
    }

    /// Whether a column counts down in even steps, as the axis of a chart does, beside little else.
    fn has_axis(&self) -> bool {
        let counts_down = |index: usize| {
            let lines = self.column(index).flat_map(|cell| &cell.lines);
            let ticks: Vec<f32> = lines
                .filter_map(|line| line.text().replace([',', '%', '$', ' '], "").parse().ok())
                .collect();
            let steps: Vec<_> = ticks.windows(2).map(|pair| pair[0] - pair[1]).collect();
            // Years and ranks go down by one.
            let is_even = |pair: &[f32]| {
                pair[0] > 0.0 && pair[0] != 1.0 && (pair[0] - pair[1]).abs() < pair[0] / 100.0
            };
            ticks.len() >= 3 && share(steps.windows(2), is_even) > 0.7
        };
        let axes = (0..self.width()).filter(|&index| counts_down(index)).count();
        axes > 0
            && (axes + 1 >= self.width().max(3)
                || axes == self.width()
                || share(self.rows.iter().flatten(), Cell::is_filled) < 0.6)
    }

    pub fn page_of(row: &[Cell]) -> Option<u32> {
        row.iter().flat_map(|cell| &cell.lines).map(|line| line.page).next()
    }

    pub fn is_same_row(a: &[Cell], b: &[Cell]) -> bool {
        a.iter().map(Cell::text).eq(b.iter().map(Cell::text))
    }

    /// Adds the rows of its continuation, less a repeated header.
    pub fn append(&mut self, rest: Self) {
        let is_repeated = |(a, b): &(&Vec<Cell>, &Vec<Cell>)| Self::is_same_row(a, b);
        let repeated =
            self.rows.iter().zip(&rest.rows).take(MAX_HEADER_ROWS).take_while(is_repeated).count();
        let repeated = if repeated == rest.rows.len() { 0 } else { repeated };
        self.rows.extend(rest.rows.into_iter().skip(repeated));
    }
}

/// Whether a text is a figure, with any sign or unit, or a dash in place of one.
pub fn is_number(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let letters = text.chars().filter(|character| character.is_alphabetic()).count();
    (digits > 0 && letters <= 2 && letters < digits + 1)
        || ["-", "–", "—", "†", "‡", "#", "..", "n/a", "NA"].contains(&text)
}
