//! Tables of data, with every value in its column. Tables that only lay a page out are unwrapped.

use std::ops::Range;

use super::{MarkdownWriter, code_text::is_gutter, icon::icon_text, output::Gap};
use crate::convert::dom::{Attr, DomNode, Holds, Tag};

/// How many cells a page's merged cells and short rows may add. Past that, a table is written as
/// plain rows.
pub const MAX_ADDED_CELLS: usize = 1_000_000;
/// HTML's own limit.
const MAX_COLSPAN: usize = 1000;
/// A value that spans rows is repeated in each, so that a row can be read alone, up to this length.
const MAX_REPEATED_BYTES: usize = 80;

pub fn rows(table: DomNode<'_>) -> impl Iterator<Item = DomNode<'_>> {
    let groups = move |wanted| {
        table.children().filter(move |group| group.tag() == wanted && group.is_kept())
    };
    let groups = groups(Tag::Thead).chain(groups(Tag::Tbody)).chain(groups(Tag::Tfoot));
    groups.flat_map(DomNode::children).filter(|row| row.tag() == Tag::Tr && row.is_kept())
}

fn cells(row: DomNode<'_>) -> impl Iterator<Item = DomNode<'_>> {
    row.children().filter(|cell| matches!(cell.tag(), Tag::Td | Tag::Th))
}

pub fn is_header(row: DomNode) -> bool {
    let is_bold = |cell: DomNode| {
        let mut inner = cell.descendants().take(4);
        inner.any(|node| matches!(node.tag(), Tag::B | Tag::Strong) && node.size() == cell.size())
    };
    row.parent().is_some_and(|group| group.tag() == Tag::Thead)
        || cells(row).all(|cell| cell.tag() == Tag::Th || cell.size() == 0 || is_bold(cell))
}

pub fn is_data_table(table: DomNode) -> bool {
    const MAX_CELL_SIZE: u32 = 1500;
    if table.attr_is(Attr::Role, "presentation") || table.attr_is(Attr::Role, "none") {
        return false;
    }
    let (mut filled_rows, mut widest, mut has_header, mut holds_a_page) = (0, 0, false, false);
    for row in rows(table) {
        let mut filled = 0;
        for cell in cells(row) {
            if row.holds(Holds::PRE) && is_gutter(cell) {
                return false;
            }
            filled += usize::from(cell.size() > 0 || cell.holds(Holds::IMAGE | Holds::FIELD));
            has_header |= cell.tag() == Tag::Th;
            holds_a_page |= cell.holds(Holds::TABLE | Holds::HEADING | Holds::PRE)
                || (cell.size() > MAX_CELL_SIZE && cell.holds(Holds::BREAK | Holds::PARAGRAPH));
        }
        has_header |= row.parent().is_some_and(|group| group.tag() == Tag::Thead);
        filled_rows += usize::from(filled > 0);
        widest = widest.max(filled);
    }
    match (widest, has_header) {
        (0, _) => false,
        (1, _) => has_header && filled_rows > 1 && !holds_a_page,
        (_, true) => !table.holds(Holds::H1),
        (_, false) => filled_rows > 1 && !holds_a_page,
    }
}

#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Cell(DomNode<'a>),
    /// Covered by the cell above.
    Below,
    Empty,
}

/// Gives each cell its column. Fails if that adds more than `spare` cells.
pub fn lay_out<'a>(rows: &[DomNode<'a>], spare: &mut usize) -> Option<Vec<Vec<Slot<'a>>>> {
    // For each column, the row at which the cell that covers it ends.
    let mut covered_until: Vec<usize> = Vec::new();
    let mut grid = Vec::with_capacity(rows.len());
    for (index, &row) in rows.iter().enumerate() {
        if index > 0 && rows[index - 1].parent() != row.parent() {
            covered_until.clear();
        }
        let mut slots = Vec::with_capacity(covered_until.len());
        for cell in cells(row) {
            while covered_until.get(slots.len()).is_some_and(|&end| end > index) {
                slots.push(Slot::Below);
                *spare = spare.checked_sub(1)?;
            }
            let width = cell.number(Attr::Colspan).unwrap_or(1).clamp(1, MAX_COLSPAN);
            let height = cell
                .number(Attr::Rowspan)
                .map_or(1, |span| if span == 0 { usize::MAX } else { span });
            *spare = spare.checked_sub(width - 1)?;
            let columns = slots.len()..slots.len() + width;
            covered_until.resize(covered_until.len().max(columns.end), 0);
            covered_until[columns.clone()].fill(index.saturating_add(height));
            slots.push(Slot::Cell(cell));
            slots.resize(columns.end, Slot::Empty);
        }
        let rest = &covered_until[slots.len()..];
        *spare = spare.checked_sub(rest.len())?;
        slots.extend(rest.iter().map(|&end| if end > index { Slot::Below } else { Slot::Empty }));
        grid.push(slots);
    }
    Some(grid)
}

/// The columns in which some cell starts. A span wider than the table makes others.
pub fn used_columns(grid: &[Vec<Slot>]) -> Vec<usize> {
    let mut is_used = vec![false; grid.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, slot) in grid.iter().flat_map(|slots| slots.iter().enumerate()) {
        is_used[column] |= matches!(slot, Slot::Cell(cell) if cell.is_kept());
    }
    (0..is_used.len()).filter(|&column| is_used[column]).collect()
}

impl MarkdownWriter<'_, '_> {
    pub(super) fn table(&mut self, table: DomNode) {
        if !is_data_table(table) {
            return self.layout_table(table);
        }
        for caption in table.children().filter(|child| child.tag() == Tag::Caption) {
            self.node(caption);
        }
        let rows: Vec<_> = rows(table).collect();
        if self.out.one_line.is_some() || !self.grid(&rows) {
            rows.into_iter().for_each(|row| self.plain_row(row));
        }
    }

    fn layout_table(&mut self, table: DomNode) {
        for part in table.children().filter(|part| part.is_kept()) {
            if !matches!(part.tag(), Tag::Thead | Tag::Tbody | Tag::Tfoot) {
                self.node(part);
                continue;
            }
            for row in part.children().filter(|row| row.is_kept()) {
                self.note_anchor(row);
                let is_numbered_code = row.holds(Holds::PRE);
                for cell in cells(row).filter(|&cell| !(is_numbered_code && is_gutter(cell))) {
                    self.cell_in_a_line(cell);
                }
                self.out.gap(Gap::Block);
            }
        }
    }

    fn plain_row(&mut self, row: DomNode) {
        for (index, cell) in cells(row).enumerate() {
            self.out.text(if index > 0 { "| " } else { "" });
            self.cell_in_a_line(cell);
        }
        self.out.gap(Gap::Break);
    }

    fn cell_in_a_line(&mut self, cell: DomNode) {
        if cell.is_kept() {
            self.note_anchor(cell);
            self.styled(cell);
            self.out.gap(Gap::Space);
        }
    }

    /// Returns false, having written nothing, if the table would expand too far.
    #[inline(never)]
    fn grid(&mut self, rows: &[DomNode]) -> bool {
        let Some(grid) = lay_out(rows, &mut self.spare_cells) else {
            self.spare_cells = 0;
            return false;
        };
        let columns = used_columns(&grid);
        let padding = grid.iter().map(|slots| columns.len().saturating_sub(slots.len())).sum();
        let Some(spare) = self.spare_cells.checked_sub(padding).filter(|_| !columns.is_empty())
        else {
            return false;
        };
        self.spare_cells = spare;
        let mut above = vec![0..0; columns.len()];
        // Markdown demands a header row, so a table without one gets an empty one.
        let has_header = is_header(rows[0]);
        self.out.open_row(true);
        let header = if has_header { &grid[0][..] } else { &[] };
        self.note_anchor(rows[0]);
        self.row(header, &columns, &mut above);
        self.out.open_row(false);
        self.out.text.extend(columns.iter().map(|&column| alignment(header.get(column))));
        for (&row, slots) in rows.iter().zip(&grid).skip(usize::from(has_header)) {
            if row.size() > 0 || row.holds(Holds::IMAGE | Holds::MATH) {
                self.out.open_row(false);
                self.note_anchor(row);
                self.row(slots, &columns, &mut above);
            }
        }
        true
    }

    /// `above` holds where each column's last value is in the output.
    pub(super) fn row(&mut self, slots: &[Slot], columns: &[usize], above: &mut [Range<usize>]) {
        for (&column, above) in columns.iter().zip(above) {
            let start = self.out.open_cell();
            match slots.get(column) {
                Some(&Slot::Cell(cell)) => {
                    self.cell_in_a_line(cell);
                    if self.out.len() == start && cell.is_kept() {
                        self.out.text(&icon_text(cell).unwrap_or_default());
                    }
                }
                Some(Slot::Below) if above.len() <= MAX_REPEATED_BYTES => {
                    self.out.text.extend_from_within(above.clone());
                }
                _ => {}
            }
            *above = start..self.out.close_cell();
        }
    }
}

fn alignment(header: Option<&Slot>) -> &'static str {
    let Some(Slot::Cell(cell)) = header else { return " --- |" };
    match cell.style("text-align").or(cell.attr(Attr::Align)) {
        Some(value) if value.starts_with("right") => " --: |",
        Some(value) if value.starts_with("center") => " :-: |",
        _ => " --- |",
    }
}
