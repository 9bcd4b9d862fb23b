//! The first stage of a search: FTS5 selects the chunks to rerank.

use rusqlite::{Connection, OptionalExtension};

use crate::{base::Result, text::Query};

/// FTS5 scores every row that matches, so a query's time is bounded by bounding those.
const MAX_ROWS: usize = 8000;
/// Of the terms that match more rows than that, this many of the rarest are joined with AND.
const MAX_COMMON_TERMS: usize = 3;

/// Weighs the query's terms by their rarity, and gives the ids of about `wanted` chunks.
pub(super) fn candidates(index: &Connection, query: &mut Query, wanted: usize) -> Result<Vec<i64>> {
    let total: u32 = index.query_row("SELECT chunks FROM state", [], |row| row.get(0))?;
    let mut count = index.prepare("SELECT doc FROM vocabulary WHERE term = ?")?;
    let mut frequencies = vec![0; query.terms.len()];
    for (term, frequencies) in
        query.terms.iter().zip(&mut frequencies).filter(|(t, _)| t.weight > 0.0)
    {
        let found: Option<u32> = count.query_row([&term.text], |row| row.get(0)).optional()?;
        *frequencies = found.unwrap_or(0) as usize;
    }
    query.apply_idf(&frequencies, total as usize);

    // A term has no quote in it, so in quotes it can only be read as a term.
    let useful = frequencies
        .into_iter()
        .zip(&query.terms)
        .filter(|(count, term)| *count > 0 && term.selects);
    let mut terms: Vec<_> =
        useful.map(|(count, term)| (count, format!("\"{}\"", term.text))).collect();
    terms.sort();
    let mut rows = 0;
    let rare = terms.iter().take_while(|(count, _)| {
        rows += count;
        rows <= MAX_ROWS
    });
    let rare = rare.count();
    let terms: Vec<_> = terms.into_iter().map(|(_, term)| term).collect();
    let (rare, common) = terms.split_at(rare);
    let common = &common[..common.len().min(MAX_COMMON_TERMS)];

    let mut ids = best(index, &rare.join(" OR "), wanted)?;
    if query.is_phrase() {
        let words: Vec<_> = query.terms.iter().map(|term| term.text.as_str()).collect();
        ids.extend(best(index, &format!("\"{}\"", words.join(" ")), wanted / 2)?);
    }
    ids.extend(best(index, &common.join(" AND "), wanted / 2)?);
    if !common.is_empty() && ids.len() < wanted {
        ids.extend(best(
            index,
            &format!("{{above heading}}: ({})", common.join(" OR ")),
            wanted / 2,
        )?);
    }
    if !common.is_empty() && ids.len() < wanted / 2 {
        ids.extend(best(index, &common[0], wanted / 2)?);
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

fn best(index: &Connection, expression: &str, wanted: usize) -> Result<Vec<i64>> {
    const BEST: &str = "SELECT id FROM (
            SELECT rowid AS id, bm25(terms, 3.0, 5.0, 1.0) AS cost FROM terms WHERE terms MATCH ? LIMIT ?)
        ORDER BY cost, id LIMIT ?";
    if expression.is_empty() {
        return Ok(Vec::new());
    }
    let mut select = index.prepare_cached(BEST)?;
    let limits = (expression, MAX_ROWS.max(wanted) as i64, wanted as i64);
    Ok(select.query_map(limits, |row| row.get(0))?.collect::<Result<_, _>>()?)
}
