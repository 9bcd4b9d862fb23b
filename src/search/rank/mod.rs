//! Ranking. Every match is scored from the index alone. The best hundred are then read, and scored
//! again for what only their text shows: phrases, definitions, repeats and links to each other.

mod names;
mod score;
mod spelling;
mod words;

use foldhash::{HashMap, HashSet};
use url::Url;

use self::{
    names::QueryNames,
    score::Scorer,
    words::{WordMatches, languages},
};
use super::{
    hit::Hit,
    index::{ChunkFacts, Index, PageFacts, Passage, Role, is_about_releases, linked_page},
};
use crate::{
    base::Result,
    markdown::{address_with, chunk_fields, text_links},
    text::{Analyzer, ChunkFields, Language, Query},
};

/// The same for any small limit, so that a longer list of hits begins as a shorter one does.
const MIN_CANDIDATES: usize = 100;
/// The candidates are chosen from this many times as many, so that they span several pages.
const POOL_FACTOR: usize = 20;
/// The penalty on each further chunk of one page, which leaves room for other pages.
const SAME_PAGE_PENALTY: f64 = 0.35;
/// The share of its page's next best score that a chunk gains.
const SECOND_MATCH_BOOST: f64 = 0.15;
/// Citations are measured against the most cited page, or against this if that is more.
const MIN_BEST_CITATIONS: f64 = 0.1;
const MIN_PRINT_VERSION_CHUNKS: u32 = 300;

struct Candidate<'a> {
    id: usize,
    facts: &'a ChunkFacts,
    page: &'a PageFacts,
    passage: Passage,
    fields: ChunkFields,
    /// The offset in its text of what defines a name in the query.
    definition: Option<usize>,
    score: f64,
}

/// `is_searched` has an entry for each page, and `similarities` one for each chunk's id.
pub(super) fn best_hits(
    index: &Index,
    text: &str,
    is_searched: &[bool],
    mut similarities: Option<Vec<f32>>,
    limit: usize,
) -> Result<Vec<Hit>> {
    let catalog = &*index.catalog;
    let text = &spelling::mend(index, text, &languages(catalog, is_searched))?;
    let names = QueryNames::find(index, text)?;
    let words = WordMatches::find(index, text, is_searched)?;
    // A model knows nothing of a name that the words do not.
    similarities.take_if(|_| names.is_look_up && words.chunks.iter().any(|it| it.is_match));
    if let Some(similarities) = &mut similarities {
        let others = catalog.live_chunks().filter(|(_, facts)| !is_searched[facts.page as usize]);
        others.for_each(|(id, _)| similarities[id] = 0.0);
    }
    let scorer = Scorer::new(catalog, words, similarities, is_about_releases(text));
    let mut analyzers = HashMap::default();
    let mut found = Vec::new();
    for (id, facts) in shortlist(&scorer, &names, MIN_CANDIDATES.max(2 * limit)) {
        let (page, passage) = (catalog.page_of(facts), index.passage(id)?);
        let fields = passage.fields();
        let phrases =
            scorer.query_for(facts).phrase_score(&fields, analyzer(&mut analyzers, page.language));
        let (agreement, definition) = names.best_definition(id, &passage, &page.url).unzip();
        let score = scorer.relevance(id, facts, phrases) * names.factor(agreement.unwrap_or(0.0));
        found.push(Candidate { id, facts, page, passage, fields, definition, score });
    }
    let citations = citations(&found);
    for Candidate { id, facts, page, score, .. } in &mut found {
        *score *= scorer.standing(*id, facts, citations.get(&page.key).copied().unwrap_or(0.0));
    }
    drop_duplicates(&mut found);
    diversify(&mut found);
    let hits = found.into_iter().take(limit).map(|candidate| {
        let (query, language) = (scorer.query_for(candidate.facts), candidate.page.language);
        candidate.into_hit(query, analyzer(&mut analyzers, language))
    });
    Ok(hits.collect())
}

fn analyzer(all: &mut HashMap<Language, Analyzer>, language: Language) -> &mut Analyzer {
    all.entry(language).or_insert_with(|| Analyzer::new(language))
}

/// The `wanted` best of all the matches, by what the index knows of them.
fn shortlist<'a>(
    scorer: &Scorer<'a>,
    names: &QueryNames,
    wanted: usize,
) -> Vec<(usize, &'a ChunkFacts)> {
    let estimate = |(id, facts)| {
        let is_phrase_likely = scorer.words.phrase_headings.contains(&id);
        let phrases = if is_phrase_likely { scorer.query_for(facts).weight } else { 0.0 };
        let score = scorer.relevance(id, facts, phrases) * names.max_factor(id);
        (score * scorer.standing(id, facts, 0.0), id, facts)
    };
    let mut pool: Vec<(f64, usize, &ChunkFacts)> = scorer.matches().map(estimate).collect();
    // Ties go by the page, not the id, which depends on the order of the index's updates.
    let best_first = |a: &(f64, usize, &ChunkFacts), b: &(f64, usize, &ChunkFacts)| {
        b.0.total_cmp(&a.0).then((a.2.page, a.1).cmp(&(b.2.page, b.1)))
    };
    if pool.len() > POOL_FACTOR * wanted {
        pool.select_nth_unstable_by(POOL_FACTOR * wanted, best_first);
        pool.truncate(POOL_FACTOR * wanted);
    }
    pool.sort_unstable_by(best_first);
    // A few copies of a text go on, so that `drop_duplicates` can choose among their pages.
    let (mut copies, mut ranks) = (HashMap::<_, u32>::default(), HashMap::<_, u32>::default());
    let count = |counter: &mut u32| std::mem::replace(counter, *counter + 1);
    pool.retain(|(_, _, facts)| count(copies.entry(facts.content).or_default()) < 2);
    for (score, _, facts) in &mut pool {
        *score = demoted(*score, count(ranks.entry(facts.page).or_default()) as usize);
    }
    pool.sort_unstable_by(best_first);
    pool.into_iter().take(wanted).map(|(_, id, facts)| (id, facts)).collect()
}

fn demoted(score: f64, rank_in_page: usize) -> f64 {
    score / (1.0 + SAME_PAGE_PENALTY * rank_in_page as f64)
}

/// For each page's key, from 0 to 1: how much the most relevant chunks link to it, beyond what any
/// chunk would. The text that discusses a task links to the function that does it.
fn citations(found: &[Candidate]) -> HashMap<u64, f64> {
    let best = found.iter().map(|it| it.score).fold(f64::MIN_POSITIVE, f64::max);
    let in_links: HashMap<_, _> = found.iter().map(|it| (it.page.key, it.page.in_links)).collect();
    let mut citations = HashMap::<u64, f64>::default();
    for Candidate { page, passage, score, facts, .. } in found {
        let (vote, base) = ((score / best).powi(4), Url::parse(&page.url));
        let (Ok(base), true) = (base, vote > 0.01 && facts.role != Role::Navigation) else {
            continue;
        };
        let links = text_links(&passage.text).into_iter();
        let targets: HashSet<_> =
            links.filter_map(|it| linked_page(&base, &it.destination)).collect();
        for (key, in_links) in targets.iter().filter_map(|key| in_links.get_key_value(key)) {
            let vote = if *key == page.key { 0.0 } else { vote };
            *citations.entry(*key).or_default() += vote / f64::from(2.0 + in_links).sqrt();
        }
    }
    let most = citations.values().copied().fold(MIN_BEST_CITATIONS, f64::max);
    citations.values_mut().for_each(|share| *share /= most);
    citations
}

/// Of chunks with the same text, keeps the best, but none of a print version: a far longer page
/// that repeats another. The other chunks of a print version are demoted.
fn drop_duplicates(found: &mut Vec<Candidate>) {
    let mut shortest = HashMap::<String, u32>::default();
    for Candidate { fields, page, .. } in found.iter() {
        let chunks = shortest.entry(fields.body.clone()).or_insert(page.chunks);
        *chunks = page.chunks.min(*chunks);
    }
    let is_reprint = |it: &Candidate| {
        it.page.chunks >= MIN_PRINT_VERSION_CHUNKS.max(10 * shortest[&it.fields.body])
            // Two pages of a reference may well share a short note.
            && it.passage.text.starts_with('#')
    };
    let print_versions: HashSet<_> =
        found.extract_if(.., |it| is_reprint(it)).map(|it| it.facts.page).collect();
    for copy in found.iter_mut().filter(|it| print_versions.contains(&it.facts.page)) {
        copy.score /= 2.0;
    }
    sort(found);
    found.retain(|it| shortest.remove(&it.fields.body).is_some());
}

/// Boosts a page with several matches, and demotes its further chunks. `found` is sorted.
fn diversify(found: &mut [Candidate]) {
    let mut pages = HashMap::<u32, Vec<usize>>::default();
    for (index, candidate) in found.iter().enumerate() {
        pages.entry(candidate.facts.page).or_default().push(index);
    }
    for chunks in pages.values() {
        let boost = chunks.get(1).map_or(0.0, |second| SECOND_MATCH_BOOST * found[*second].score);
        for (rank, index) in chunks.iter().enumerate() {
            found[*index].score = demoted(found[*index].score + boost, rank);
        }
    }
    sort(found);
}

fn sort(found: &mut [Candidate]) {
    found.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.page.chunks.cmp(&b.page.chunks)));
}

impl Candidate<'_> {
    /// The address gains the fragment of the definition, or that under which the chunk matches best.
    fn into_hit(self, query: &Query, analyzer: &mut Analyzer) -> Hit {
        let Passage { title, heading_path, text, fragments } = self.passage;
        let defined = self.definition.and_then(|at| fragments.iter().rfind(|it| it.0 <= at));
        let best = defined.or_else(|| {
            let ends = fragments.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
            let mut score = |((start, id), end): (&(usize, String), usize)| match fragments.len() {
                1 => 0.0,
                _ => {
                    let text = text.get(*start..end).unwrap_or_default();
                    query.score(&chunk_fields(id, &[], text), analyzer)
                }
            };
            let scored = fragments.iter().zip(ends).map(|part| (score(part), part.0));
            scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, fragment)| fragment)
        });
        let url = address_with(&self.page.url, best.map_or("", |(_, id)| id));
        Hit { url, title, heading_path, text, score: (self.score * 10_000.0).ceil() / 1000.0 }
    }
}
