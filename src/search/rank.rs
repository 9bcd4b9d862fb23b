//! The second stage of a search: reranks the candidates, and finds each hit's URL fragment.

use std::collections::{HashMap, HashSet};

use pulldown_cmark::{Event, Tag, TagEnd};
use rusqlite::Connection;
use url::Url;

use super::{candidates::candidates, hit::Hit};
use crate::{
    base::{Result, database::from_json},
    markdown::{chunk_fields, events},
    text::{Analyzer, ChunkFields, Query},
};

/// The same for any small limit, so that a longer list of hits begins as a shorter one does.
const MIN_CANDIDATES: usize = 100;
/// The penalty on each further chunk of one page, which leaves room for other pages.
const SAME_PAGE_PENALTY: f64 = 0.35;
/// The share of its page's next best score that a chunk gains.
const SECOND_MATCH_BOOST: f64 = 0.15;
const MIN_PRINT_VERSION_CHUNKS: u32 = 300;

struct ScoredChunk {
    hit: Hit,
    fields: ChunkFields,
    fragments: Vec<(usize, String)>,
    page_chunks: u32,
}

pub(super) fn best_hits(index: &Connection, words: &str, limit: usize) -> Result<Vec<Hit>> {
    let analyzer = &mut Analyzer::default();
    let mut query = Query::new(words, analyzer);
    let snapshot = index.unchecked_transaction()?;
    let ids = candidates(&snapshot, &mut query, MIN_CANDIDATES.max(2 * limit))?;
    let mut found = ids.into_iter().map(|id| load(&snapshot, id)).collect::<Result<Vec<_>>>()?;
    for ScoredChunk { hit, fields, .. } in &mut found {
        hit.score = query.score(fields, analyzer) * link_density_factor(&hit.text);
    }
    drop_duplicates(&mut found);
    diversify(&mut found);
    found.truncate(limit);
    Ok(found.into_iter().map(|candidate| candidate.into_hit(&query, analyzer)).collect())
}

fn load(index: &Connection, id: i64) -> Result<ScoredChunk> {
    const FIND: &str = "SELECT url, title, heading_path, text, fragments, pages.chunks
        FROM chunks JOIN pages ON pages.id = page WHERE chunks.id = ?";
    let read = |row: &rusqlite::Row| {
        let (url, title, text) = (row.get(0)?, row.get(1)?, row.get(3)?);
        let hit = Hit { url, title, heading_path: from_json(row, 2)?, text, score: 0.0 };
        let fields = chunk_fields(&hit.title, &hit.heading_path, &hit.text);
        Ok(ScoredChunk { hit, fields, fragments: from_json(row, 4)?, page_chunks: row.get(5)? })
    };
    Ok(index.prepare_cached(FIND)?.query_row([id], read)?)
}

/// A factor of 1 for prose, falling to 0.5 for a table of contents or an index, which is mostly
/// links.
fn link_density_factor(markdown: &str) -> f64 {
    let (mut linked, mut all, mut in_link) = (0, 1, false);
    for (event, _) in events(markdown) {
        match event {
            Event::Start(Tag::Link { .. }) => in_link = true,
            Event::End(TagEnd::Link) => in_link = false,
            Event::Text(text) | Event::Code(text) => {
                all += text.len();
                linked += if in_link { text.len() } else { 0 };
            }
            _ => {}
        }
    }
    (1.3 - linked as f64 / all as f64).clamp(0.5, 1.0)
}

/// Of chunks with the same text, keeps that of the shortest page. A far longer page that repeats
/// another is a print version of the whole site, so its other chunks are demoted too.
fn drop_duplicates(found: &mut Vec<ScoredChunk>) {
    found.sort_by(|a, b| (a.page_chunks, &a.hit.url).cmp(&(b.page_chunks, &b.hit.url)));
    let (mut originals, mut print_versions) = (HashMap::new(), HashSet::new());
    found.retain(|ScoredChunk { hit, fields, page_chunks, .. }| {
        let Some(original) = originals.get(&fields.body) else {
            return originals.insert(fields.body.clone(), *page_chunks).is_none();
        };
        if *page_chunks >= original * 10 && *page_chunks >= MIN_PRINT_VERSION_CHUNKS {
            print_versions.insert(hit.url.clone());
        }
        false
    });
    for copy in found.iter_mut().filter(|candidate| print_versions.contains(&candidate.hit.url)) {
        copy.hit.score /= 2.0;
    }
}

/// Boosts a page with several matches, demotes its further chunks, and sorts by score.
fn diversify(found: &mut [ScoredChunk]) {
    let best_first = |a: &ScoredChunk, b: &ScoredChunk| b.hit.score.total_cmp(&a.hit.score);
    found.sort_by(best_first);
    let mut pages: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, candidate) in found.iter().enumerate() {
        pages.entry(candidate.hit.url.clone()).or_default().push(index);
    }
    for chunks in pages.values() {
        let boost =
            chunks.get(1).map_or(0.0, |second| SECOND_MATCH_BOOST * found[*second].hit.score);
        for (rank, index) in chunks.iter().enumerate() {
            let score = &mut found[*index].hit.score;
            *score = (*score + boost) / (1.0 + SAME_PAGE_PENALTY * rank as f64);
        }
    }
    found.sort_by(best_first);
}

impl ScoredChunk {
    /// The address gains the fragment under which the chunk matches best.
    fn into_hit(self, query: &Query, analyzer: &mut Analyzer) -> Hit {
        let Self { mut hit, fragments, .. } = self;
        let ends = fragments.iter().skip(1).map(|(start, _)| *start).chain([hit.text.len()]);
        let scored = fragments.iter().zip(ends).map(|((start, id), end)| {
            let text = hit.text.get(*start..end).unwrap_or_default();
            (query.score(&chunk_fields(id, &[], text), analyzer), id)
        });
        let best = scored.min_by(|a, b| b.0.total_cmp(&a.0));
        if let (Some((_, id)), Ok(mut url)) = (best, Url::parse(&hit.url))
            && !id.is_empty()
            // A hash route is the page's own address.
            && url.fragment().is_none()
        {
            url.set_fragment(Some(id));
            hit.url = url.into();
        }
        Hit { score: (hit.score * 1000.0).round() / 1000.0, ..hit }
    }
}
