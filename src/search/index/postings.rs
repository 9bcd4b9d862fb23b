//! The inverted index: for each term, the chunks that have it. A query reads all of a term's
//! postings, so that every match is ranked however common the term.

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::{decode, encode};
use crate::{base::Result, text::Occurrences};

#[derive(Clone, Copy)]
pub struct Posting {
    pub chunk: usize,
    pub found: Occurrences,
    /// How many other pages use the term in a link to the chunk.
    pub links: u32,
}

/// A chunk's id less the one before, the count in its body, and its heading boost in seven bits
/// above `is_heading`.
type Packed = (u32, u8, u8);
const BOOST_STEPS: f64 = 127.0;

/// The postings of the chunks that are not yet committed, with the last chunk of each term.
#[derive(Default)]
pub(super) struct Segment(HashMap<String, (u32, Vec<Packed>)>);

impl Segment {
    /// Chunks are added in the order of their ids.
    pub fn add(&mut self, chunk: u32, terms: HashMap<String, Occurrences>) {
        for (term, Occurrences { in_body, heading_boost, is_heading }) in terms {
            let (last, list) = self.0.entry(term).or_default();
            let heading = ((heading_boost * BOOST_STEPS).round() as u8) << 1 | u8::from(is_heading);
            list.push((chunk - *last, in_body.min(255) as u8, heading));
            *last = chunk;
        }
    }

    /// `number` is greater than that of any earlier segment.
    pub fn write(self, database: &Connection, number: u32) -> Result<()> {
        let mut insert = database.prepare_cached("INSERT INTO postings VALUES (?, ?, ?)")?;
        for (term, (_, list)) in sorted(self.0) {
            insert.execute((term, number, encode(&list)))?;
        }
        Ok(())
    }
}

/// `linked` has, for each term, a chunk for each page that links to that chunk by the term.
pub(super) fn replace_links(
    database: &Connection,
    linked: HashMap<String, Vec<u32>>,
) -> Result<()> {
    database.execute("DELETE FROM link_postings", [])?;
    let mut insert = database.prepare("INSERT INTO link_postings VALUES (?, ?)")?;
    for (term, mut chunks) in sorted(linked) {
        chunks.sort_unstable();
        let counts = chunks.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32));
        insert.execute((term, encode(&counts.collect::<Vec<_>>())))?;
    }
    Ok(())
}

/// SQLite fills a B-tree fastest in the order of its keys.
fn sorted<T>(terms: HashMap<String, T>) -> Vec<(String, T)> {
    let mut terms: Vec<_> = terms.into_iter().collect();
    terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    terms
}

/// Includes the chunks that have since been removed.
pub(super) fn read(database: &Connection, term: &str) -> Result<Vec<Posting>> {
    const SEGMENTS: &str = "SELECT list FROM postings WHERE term = ? ORDER BY segment";
    const LINKED: &str = "SELECT list FROM link_postings WHERE term = ?";
    let (mut postings, mut select) = (Vec::new(), database.prepare_cached(SEGMENTS)?);
    for list in select.query_map([term], |row| row.get::<_, Vec<u8>>(0))? {
        let mut chunk = 0;
        postings.extend(decode::<Vec<Packed>>(&list?)?.into_iter().map(|(gap, count, heading)| {
            chunk += gap as usize;
            let (heading_boost, is_heading) =
                (f64::from(heading >> 1) / BOOST_STEPS, heading & 1 == 1);
            let found = Occurrences { in_body: count.into(), heading_boost, is_heading };
            Posting { chunk, found, links: 0 }
        }));
    }
    let mut select = database.prepare_cached(LINKED)?;
    let Some(list) = select.query_row([term], |row| row.get::<_, Vec<u8>>(0)).optional()? else {
        return Ok(postings);
    };
    let in_text = postings.len();
    for (chunk, links) in decode::<Vec<(usize, u32)>>(&list)? {
        match postings[..in_text].binary_search_by_key(&chunk, |posting| posting.chunk) {
            Ok(index) => postings[index].links = links,
            Err(_) => postings.push(Posting { chunk, found: Occurrences::default(), links }),
        }
    }
    Ok(postings)
}
