//! A chunk's score: how relevant it is by itself, times what is known of its page.
//!
//! The constants were tuned on titles of Stack Overflow questions, with the pages that their
//! answers link to (CC BY-SA), and checked on other questions and sites: see docs/benchmarks.md.

use super::words::WordMatches;
use crate::{
    search::index::{Catalog, ChunkFacts, Role},
    text::Query,
};

const NAVIGATION_FACTOR: f64 = 0.3;
const RELEASE_NOTES_FACTOR: f64 = 0.5;
/// Meaning's share of the relevance, and that of words. The words' share rises by the third for a
/// chunk that has them all, which the model cannot be trusted to notice.
const MEANING_SHARE: f64 = 0.8;
const WORDS_SHARE: f64 = 0.2;
const ALL_WORDS_SHARE: f64 = 0.25;
/// A chunk that is less similar than this has nothing to do with the query.
const MIN_SIMILARITY: f32 = 0.1;
/// Word scores are measured against the best, or this share of the query's weight if that is more:
/// the best of a few stray words is still a poor match.
const MIN_BEST_SHARE: f64 = 0.4;
/// A page's prior is the logarithm of its in-links, to this power.
const IN_LINK_POWER: f64 = 0.65;
/// A page's own word score counts as `(floor + score)` to a power: by words alone, and with meaning.
const PAGE_SCORE: (f64, f64) = (0.02, 0.5);
const PAGE_SCORE_WITH_MEANING: (f64, f64) = (0.2, 0.4);
/// The most that a page gains when the other matches link to it.
const CITATION_BOOST: f64 = 0.8;
/// How much of its page's standing is waived for a chunk that has every word, so that a precise
/// question finds its obscure page.
const PRECISE_WAIVER: f64 = 0.65;

pub struct Scorer<'a> {
    catalog: &'a Catalog,
    pub words: WordMatches,
    /// By the chunk's id.
    similarities: Option<Vec<f32>>,
    best_similarity: f32,
    best_words: f64,
    wants_releases: bool,
    /// For each page, the logarithm of a factor of at most 1.
    standings: Vec<f64>,
}

impl<'a> Scorer<'a> {
    /// `similarities` are 0 for the chunks that are not searched.
    pub fn new(
        catalog: &'a Catalog,
        words: WordMatches,
        similarities: Option<Vec<f32>>,
        wants_releases: bool,
    ) -> Self {
        let (floor, power) =
            if similarities.is_some() { PAGE_SCORE_WITH_MEANING } else { PAGE_SCORE };
        let most_links = catalog.pages.iter().map(|page| page.in_links).fold(0.0, f32::max);
        let prior = |in_links: f32| f64::from(2.0 + in_links).ln();
        let standings = catalog.pages.iter().zip(&words.pages).map(|(page, score)| {
            IN_LINK_POWER * (prior(page.in_links) / prior(most_links)).ln()
                + power * ((floor + score) / (floor + 1.0)).ln()
        });
        let mut scorer = Self {
            catalog,
            standings: standings.collect(),
            best_similarity: similarities.iter().flatten().copied().fold(MIN_SIMILARITY, f32::max),
            best_words: words.queries.iter().map(|it| it.query.weight).fold(f64::MAX, f64::min)
                * MIN_BEST_SHARE,
            words,
            similarities,
            wants_releases,
        };
        let matches = scorer.matches().map(|(id, facts)| scorer.word_score(id, facts, 0.0));
        scorer.best_words = matches.fold(scorer.best_words, f64::max);
        scorer
    }

    /// The chunks that match by words or by meaning.
    pub fn matches(&self) -> impl Iterator<Item = (usize, &'a ChunkFacts)> {
        let is_match = |id: usize| self.words.chunks[id].is_match || self.similarity(id) > 0.0;
        self.catalog.live_chunks().filter(move |(id, _)| is_match(*id))
    }

    pub fn query_for(&self, facts: &ChunkFacts) -> &Query {
        self.words.query_in(self.catalog.page_of(facts).language)
    }

    /// About 1 for the best chunk. `phrases` is its `Query::phrase_score`.
    pub fn relevance(&self, id: usize, facts: &ChunkFacts, phrases: f64) -> f64 {
        let words = self.word_score(id, facts, phrases) / self.best_words;
        let fused = match self.similarities {
            None => words,
            Some(_) => {
                let share = WORDS_SHARE + ALL_WORDS_SHARE * self.precision(id, facts);
                share * words + MEANING_SHARE * self.similarity(id).powi(2)
            }
        };
        match facts.role {
            Role::Navigation => fused * NAVIGATION_FACTOR,
            Role::ReleaseNotes if !self.wants_releases => fused * RELEASE_NOTES_FACTOR,
            _ => fused,
        }
    }

    /// The factor for the chunk's page. `citations` runs from 0 to 1.
    pub fn standing(&self, id: usize, facts: &ChunkFacts, citations: f64) -> f64 {
        let cited = (1.0 + CITATION_BOOST * citations) / (1.0 + CITATION_BOOST);
        let power = 1.0 - PRECISE_WAIVER * self.precision(id, facts);
        ((self.standings[facts.page as usize] + cited.ln()) * power).exp()
    }

    fn word_score(&self, id: usize, facts: &ChunkFacts, phrases: f64) -> f64 {
        self.words.chunks[id].total(self.query_for(facts), phrases)
    }

    /// 1 for a chunk that has every word of the query, falling steeply for each that it lacks.
    fn precision(&self, id: usize, facts: &ChunkFacts) -> f64 {
        self.words.chunks[id].coverage(self.query_for(facts)).powi(4)
    }

    /// As a share of the best.
    fn similarity(&self, id: usize) -> f64 {
        let own = self.similarities.as_ref().map(|all| all[id]).filter(|it| *it > MIN_SIMILARITY);
        own.map_or(0.0, |own| f64::from(own / self.best_similarity))
    }
}
