//! CSV and TSV as a table, whatever the separator.

use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord};

use super::{
    markup::{Converted, Markup},
    text::uncoloured,
};
use crate::base::{Error, Result};

/// The last wins a tie, since a decimal comma is likelier than a stray tab.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 64 << 10;
/// Stands after the last row, where a quote that is never closed would swallow it.
const END_MARK: &str = "\u{1}";

pub fn read(text: &str, subject: &str) -> Result<Converted> {
    let (stated, text) = stated_separator(text);
    let separator = stated.unwrap_or_else(|| likeliest_separator(text));
    let marked = format!("{}\n{END_MARK}", uncoloured(text));
    let mut rows: Vec<_> = records(&marked, separator).collect();
    if let Some(last) = rows.pop().filter(|last| &last[0] != END_MARK) {
        let line = last.position().map_or(1, |position| position.line());
        return Err(Error::damaged(
            subject,
            format!("a quote in the row at line {line} is never closed"),
        ));
    }
    let mut body = Markup::default();
    let width = rows.iter().map(filled_width).max().unwrap_or_default();
    let counts: Vec<_> = rows.iter().map(|row| filled(row).count()).collect();
    let (titles, rows) = rows.split_at(count_titles(&counts));
    titles.iter().flat_map(filled).for_each(|title| body.element("p", title));
    body.open("table");
    for (index, row) in rows.iter().enumerate() {
        body.open("tr");
        for cell in row.iter().take(width) {
            body.open(if index == 0 { "th" } else { "td" });
            body.lines(cell);
        }
    }
    body.close("table");
    Ok(Converted { body, ..Converted::default() })
}

/// How many rows stand above a table's header, given how many cells each has filled. A title has
/// one, where the table has several.
pub fn count_titles(filled: &[usize]) -> usize {
    const MAX_TITLES: usize = 10;
    let header = filled.iter().position(|&count| count > 1).filter(|&at| at <= MAX_TITLES);
    header.filter(|&at| at + 1 < filled.len()).unwrap_or_default()
}

fn filled(row: &StringRecord) -> impl Iterator<Item = &str> {
    row.iter().filter(|cell| !cell.trim().is_empty())
}

/// Excel reads and writes a first line such as `sep=;`.
fn stated_separator(text: &str) -> (Option<u8>, &str) {
    let (first, rest) = text.split_once(['\r', '\n']).unwrap_or_default();
    match first.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => (Some(*separator), rest),
        _ => (None, text),
    }
}

/// The one that gives most rows the same number of cells, or else that stands beside most quotes.
fn likeliest_separator(text: &str) -> u8 {
    let score = |&separator: &u8| {
        let rows: Vec<_> = records(text, separator).take(SAMPLE_ROWS).collect();
        let mut counts = HashMap::<usize, usize>::new();
        rows.iter()
            .filter(|row| row.len() > 1)
            .for_each(|row| *counts.entry(row.len()).or_default() += 1);
        let regular = counts.values().copied().max().unwrap_or_default();
        // In a single column, the header has no separator and only some values do.
        let is_table = counts.values().sum::<usize>() * 2 > rows.len()
            || rows.first().is_some_and(|row| row.len() > 1);
        let beside_quote =
            |pair: &&[u8]| **pair == [separator, b'"'] || **pair == [b'"', separator];
        (
            is_table.then_some(regular),
            text.as_bytes().windows(2).take(SAMPLE_BYTES).filter(beside_quote).count(),
        )
    };
    let best = SEPARATORS.into_iter().max_by_key(score).filter(|best| score(best).0.is_some());
    best.unwrap_or(b'\0')
}

/// Less the blank ones.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .filter(|row| filled_width(row) > 0)
}

/// The number of cells up to the last that has text.
fn filled_width(row: &StringRecord) -> usize {
    (0..row.len()).rfind(|&column| !row[column].trim().is_empty()).map_or(0, |last| last + 1)
}
