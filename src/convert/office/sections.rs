//! A section for each slide, and a sheet's titles and tables told apart.

use anydoc::model::{
    Block, Cell, CellSlot, Inline, Style, Table, TableKind, inlines_to_plain_text,
};

use super::marks::SLIDE_END;
use crate::convert::delimited::count_titles;

/// Each slide opens with its title, or else its number, and ends with its notes.
pub fn of_slides(blocks: Vec<Block>) -> Vec<Block> {
    let (mut sections, mut slide, mut number) = (Vec::new(), Vec::new(), 0);
    for block in blocks {
        match block {
            // anydoc gives a slide's notes as a quotation after it.
            Block::BlockQuote(mut notes) => {
                // What ODF and the legacy format store for the number on a page of notes.
                notes.retain(|block| !matches!(text_of(block).trim(), "<number>" | "*"));
                let style = Style { bold: true, ..Style::PLAIN };
                notes.insert(
                    0,
                    Block::Paragraph(vec![Inline::Text { text: "Notes".into(), style }]),
                );
                let notes = (notes.len() > 1).then_some(Block::BlockQuote(notes));
                sections.extend(slide.drain(..).chain(notes));
            }
            block if text_of(&block).contains(SLIDE_END) => {
                number += 1;
                let title = slide.iter().position(|block| matches!(block, Block::Heading { .. }));
                let numbered = || Block::heading(2, vec![Inline::plain(format!("Slide {number}"))]);
                sections.push(title.map_or_else(numbered, |at| slide.remove(at)));
                sections.append(&mut slide);
            }
            block => slide.push(block),
        }
    }
    sections.into_iter().chain(slide).collect()
}

/// anydoc names a sheet only where there are several, so `only_name` is for a workbook of one.
pub fn of_sheets(blocks: Vec<Block>, only_name: Option<String>) -> Vec<Block> {
    let name = only_name.filter(|_| matches!(blocks.first(), Some(Block::Table(_))));
    let mut sections =
        Vec::from_iter(name.map(|name| Block::heading(2, vec![Inline::plain(name)])));
    for block in blocks {
        match block {
            Block::Table(sheet) => regions(sheet.grid)
                .into_iter()
                .flat_map(side_by_side)
                .flat_map(regions)
                .for_each(|rows| add_table(rows, &mut sections)),
            block => sections.push(block),
        }
    }
    sections
}

type Row = Vec<CellSlot>;

fn filled(row: &Row) -> impl Iterator<Item = (usize, &Cell)> {
    row.iter().enumerate().filter_map(|(column, slot)| match slot {
        CellSlot::Origin(cell) if !cell.is_empty() => Some((column, cell)),
        _ => None,
    })
}

fn has_figure(row: &Row) -> bool {
    let mut blocks = filled(row).flat_map(|(_, cell)| &cell.blocks);
    blocks.any(|block| {
        text_of(block)
            .trim_start_matches(|c: char| !c.is_alphanumeric())
            .starts_with(|c: char| c.is_ascii_digit())
    })
}

/// Empty unless it is a paragraph.
fn text_of(block: &Block) -> String {
    match block {
        Block::Paragraph(text) => inlines_to_plain_text(text),
        _ => String::new(),
    }
}

/// Blank rows end a table only if a new header or title follows: a row with no figures after rows
/// that had some. A table of words alone is never split.
fn regions(grid: Vec<Row>) -> Vec<Vec<Row>> {
    let (mut regions, mut follows_gap, mut had_figure) = (vec![Vec::new()], false, false);
    for row in grid {
        let is_covered = row.iter().any(|slot| matches!(slot, CellSlot::Covered { .. }));
        if filled(&row).next().is_none() && !is_covered {
            follows_gap = true;
            continue;
        }
        let has_figure = has_figure(&row);
        if std::mem::take(&mut follows_gap) && had_figure && !has_figure {
            regions.push(Vec::new());
        }
        had_figure = has_figure;
        regions.last_mut().expect("there is one").push(row);
    }
    regions
}

/// The tables that stand side by side. Those begin on different rows, where the two halves of one
/// table with a blank column do not.
fn side_by_side(mut rows: Vec<Row>) -> Vec<Vec<Row>> {
    let mut tops = vec![None; rows.iter().map(Vec::len).max().unwrap_or_default()];
    for (index, row) in rows.iter().enumerate() {
        for (top, _) in tops.iter_mut().zip(row).filter(|(_, slot)| !is_blank(slot)) {
            top.get_or_insert(index);
        }
    }
    let (mut starts, mut column, mut last_top) = (Vec::new(), 0, None);
    for group in tops.chunk_by(|a, b| a.is_some() == b.is_some()) {
        if let Some(&top) = group.iter().flatten().min() {
            starts.extend(
                last_top
                    .replace(top)
                    .filter(|&last| last != top && group.len() > 1)
                    .map(|_| column),
            );
        }
        column += group.len();
    }
    let mut split =
        |start: usize| rows.iter_mut().map(|row| row.split_off(start.min(row.len()))).collect();
    let tables: Vec<Vec<Row>> = starts.into_iter().rev().chain([0]).map(&mut split).collect();
    tables.into_iter().rev().collect()
}

fn is_blank(slot: &CellSlot) -> bool {
    matches!(slot, CellSlot::Origin(it) if it.is_empty() && it.col_span * it.row_span == 1)
}

fn add_table(mut rows: Vec<Row>, sections: &mut Vec<Block>) {
    rows.retain(|row| !row.iter().all(is_blank));
    // Taking out a cell that spans rows would shift the cells beside it.
    let count = |row: &Row| filled(row).map(|(_, cell)| cell.row_span as usize).sum();
    let titles = count_titles(&rows.iter().map(count).collect::<Vec<_>>());
    for row in rows.drain(..titles) {
        sections.extend(filled(&row).flat_map(|(_, cell)| cell.blocks.clone()));
    }
    let mut is_used = vec![false; rows.iter().map(Vec::len).max().unwrap_or_default()];
    rows.iter()
        .flat_map(|row| row.iter().enumerate())
        .for_each(|(column, slot)| is_used[column] |= !is_blank(slot));
    for row in &mut rows {
        let mut is_used = is_used.iter();
        row.retain(|_| is_used.next() == Some(&true));
    }
    sections.push(Block::Table(Table { grid: rows, header_rows: 1, kind: TableKind::Data }));
}
