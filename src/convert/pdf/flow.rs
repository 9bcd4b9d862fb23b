//! Joins what a column or a page has cut in two: a paragraph, a listing or a table.

use super::{
    blocks::{Block, Role, Text},
    code,
    markers::is_caption,
    paragraphs::{ends_sentence, fills, is_same_size},
    tables::Table,
};

/// The blocks of all regions as one list. Footnotes follow the block that they would interrupt.
pub fn join(regions: impl IntoIterator<Item = Vec<Block>>) -> Vec<Block> {
    let (mut blocks, mut footnotes) = (Vec::new(), Vec::new());
    for mut region in regions {
        let is_footnote =
            |block: &&Block| matches!(block, Block::Text(text) if text.role == Role::Footnote);
        let own =
            region.split_off(region.len() - region.iter().rev().take_while(is_footnote).count());
        let mut region = region.into_iter();
        let unjoined = region.next().and_then(|first| append(blocks.last_mut(), first));
        if unjoined.is_some() || region.len() > 0 {
            blocks.append(&mut footnotes);
        }
        blocks.extend(unjoined.into_iter().chain(region));
        footnotes.extend(own);
    }
    blocks.append(&mut footnotes);
    blocks
}

/// Adds `next` to the block before it if it is the rest of it, and otherwise gives it back.
fn append(last: Option<&mut Block>, next: Block) -> Option<Block> {
    match (last, next) {
        (Some(Block::Text(text)), Block::Text(mut rest)) if text_continues(text, &rest) => {
            if text.role == Role::Code {
                align(text, &mut rest);
            }
            text.lines.append(&mut rest.lines);
            text.column = rest.column;
        }
        (Some(Block::Table(table)), Block::Table(rest)) if table_continues(table, &rest) => {
            table.append(rest)
        }
        (_, next) => return Some(next),
    }
    None
}

fn text_continues(text: &Text, rest: &Text) -> bool {
    let (above, line) = (text.last(), rest.first());
    let is_next_column =
        line.page == above.page + 1 || (line.page == above.page && line.baseline < above.baseline);
    let is_cut = || {
        let is_full = fills(above, line, text.column);
        let is_like = above.is_bold() == line.is_bold() && !is_caption(&line.text());
        let is_prose = text.lines.len() > 1
            && above.words.len() > 4
            && !above.last().text.ends_with(|last: char| last.is_ascii_digit());
        is_full
            && is_like
            && !ends_sentence(above)
            && (is_prose || line.first().text.starts_with(char::is_lowercase))
    };
    is_next_column
        && is_same_size(above, line)
        && match (text.role, rest.role) {
            (Role::Code, Role::Code) => true,
            (Role::Paragraph | Role::ListItem(_), Role::Paragraph) => is_cut(),
            _ => false,
        }
}

/// Moves the rest of a listing under its start. Facing pages and columns have margins of their own,
/// so the shift is the first that leaves an indent of whole characters: none, or the margins'.
fn align(listing: &Text, rest: &mut Text) {
    let left = |text: &Text| text.lines.iter().map(|line| line.rect.left).fold(f32::MAX, f32::min);
    let indent = listing.first().rect.left - listing.column.left;
    let is_on_grid = |offset: f32| {
        let pitches = offset / code::pitch(&rest.lines);
        pitches > -0.1 && (pitches - pitches.round()).abs() < 0.1
    };
    let offset = left(rest) - listing.first().rect.left;
    let margins = rest.column.left - listing.column.left;
    let shift = if is_on_grid(offset)
        && margins < indent + offset + 1.0
        && rest.first().page != listing.last().page
    {
        0.0
    } else if is_on_grid(offset - margins) {
        margins
    } else {
        offset
    };
    for line in &mut rest.lines {
        line.rect.left -= shift;
        for word in &mut line.words {
            (word.left, word.right) = (word.left - shift, word.right - shift);
        }
    }
}

fn table_continues(table: &Table, rest: &Table) -> bool {
    let pages =
        table.rows.last().and_then(|row| Table::page_of(row)).zip(Table::page_of(&rest.rows[0]));
    let is_as_wide = (table.rect.width() - rest.rect.width()).abs() < 0.15 * table.rect.width();
    let is_bold = |table: &Table| {
        table.rows[0].iter().flat_map(|cell| &cell.lines).all(|line| line.is_bold())
    };
    let has_own_header = is_bold(rest) && !Table::is_same_row(&table.rows[0], &rest.rows[0]);
    pages.is_some_and(|(end, start)| start == end + 1)
        && table.width() == rest.width()
        && is_as_wide
        && !has_own_header
}
