//! BM25 scoring of a chunk against a query, with boosts for headings and phrases.

use foldhash::HashMap;

use super::{
    stop_words::QUESTION_WORDS,
    terms::{Analyzer, TermKind},
};

/// A query is read up to this many different terms.
const MAX_TERMS: usize = 48;

/// BM25's term-frequency saturation, its length normalisation, and the assumed mean length.
const K1: f64 = 1.2;
const B: f64 = 0.5;
const AVERAGE_WORDS: f64 = 150.0;
/// The boost for a term in the chunk's own heading, and in the title or a heading above.
const HEADING_BOOST: f64 = 0.6;
const ANCESTOR_BOOST: f64 = 0.5;
/// A term in a heading counts as this many occurrences in the body, which need not repeat it.
const HEADING_OCCURRENCES: f64 = 4.0;
/// What a term in the links to a chunk counts as, times the logarithm of their number.
const LINK_OCCURRENCES: f64 = 0.5;
/// The boost for two adjacent query words that are also close together in the chunk.
const PHRASE_BOOST: f64 = 0.2;
/// What that boost is multiplied by in a query that is one short phrase, such as "with statement".
const SHORT_PHRASE_FACTOR: f64 = 2.5;
/// The greatest distance, in words, at which the phrase boost applies. It falls with distance.
const MAX_PHRASE_DISTANCE: usize = 5;
/// The weight of a word such as "way" or "want", beside 1 for any other.
const QUESTION_WORD_WEIGHT: f64 = 0.5;

/// A parsed query.
pub struct Query {
    pub terms: Vec<QueryTerm>,
    /// Indexes of adjacent words, with or without stop words between them.
    pairs: Vec<(usize, usize)>,
    /// Of all the terms together.
    pub weight: f64,
}

pub struct QueryTerm {
    pub text: String,
    /// Zero for a stop word, which counts only in a phrase. `weigh` multiplies it by the IDF.
    pub weight: f64,
    /// Whether the term alone makes a chunk match. Any other only adds to a match's score.
    pub selects: bool,
}

/// The fields of a chunk that are scored, as plain text.
pub struct ChunkFields {
    /// The page's title and the headings above the chunk's own.
    pub above: String,
    pub heading: String,
    /// The functions, settings and terms that the chunk defines.
    pub labels: String,
    pub body: String,
}

/// How a term occurs in a chunk.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Occurrences {
    pub in_body: u32,
    /// From 0 to 1: the boost that it has from the title, the headings and the labels.
    pub heading_boost: f64,
    /// Whether it is in the chunk's own heading or in a label.
    pub is_heading: bool,
}

/// How many chunks have a term.
#[derive(Clone, Copy, Default)]
pub struct Frequency {
    pub chunks: usize,
    /// Those that have it in their own heading or in a label.
    pub headings: usize,
}

impl FromIterator<Occurrences> for Frequency {
    fn from_iter<I: IntoIterator<Item = Occurrences>>(chunks: I) -> Self {
        chunks.into_iter().fold(Self::default(), |sum, found| Self {
            chunks: sum.chunks + 1,
            headings: sum.headings + usize::from(found.is_heading),
        })
    }
}

/// What a chunk has scored so far, term by term.
#[derive(Clone, Copy, Default)]
pub struct TextScore {
    sum: f32,
    /// The weight of the terms that it has.
    covered: f32,
    /// Whether one of them `selects` it.
    pub is_match: bool,
}

impl ChunkFields {
    /// Each term with its occurrences, and the number of words in the body.
    pub fn occurrences(&self, analyzer: &mut Analyzer) -> (HashMap<String, Occurrences>, usize) {
        let mut all = HashMap::<String, Occurrences>::default();
        let mut words = 0;
        analyzer.terms(&self.body, |term, kind| {
            words += usize::from(kind.is_word());
            match all.get_mut(term) {
                Some(known) => known.in_body += 1,
                None => {
                    _ = all.insert(term.into(), Occurrences { in_body: 1, ..Default::default() })
                }
            }
        });
        let own = self.labels.lines().chain([&*self.heading]).map(|text| (text, true));
        for (text, is_own) in own.chain([(&*self.above, false)]) {
            let (mut terms, mut length) = (Vec::new(), 0);
            analyzer.terms(text, |term, kind| {
                length += usize::from(kind.is_word());
                terms.push(term.to_owned());
            });
            // A heading that says little else is more surely about the term.
            let focus = 0.5 + 0.5 / length.max(1) as f64;
            let boost = focus * if is_own { HEADING_BOOST } else { ANCESTOR_BOOST };
            for term in terms {
                let known = all.entry(term).or_default();
                known.heading_boost = known.heading_boost.max(boost);
                known.is_heading |= is_own;
            }
        }
        (all, words)
    }
}

impl TextScore {
    /// `links` is how many other pages use the term in a link to the chunk.
    pub fn add(&mut self, term: &QueryTerm, found: Occurrences, links: u32, words: usize) {
        let length = 1.0 - B + B * words as f64 / AVERAGE_WORDS;
        let in_links = if links > 0 { LINK_OCCURRENCES * f64::from(links).ln_1p() } else { 0.0 };
        let count = f64::from(found.in_body) / length
            + HEADING_OCCURRENCES * found.heading_boost
            + in_links;
        self.sum +=
            (term.weight * (count * (K1 + 1.0) / (count + K1) + found.heading_boost)) as f32;
        self.covered += term.weight as f32;
        self.is_match |= term.selects;
    }

    /// The share of the query's weight that the chunk has.
    pub fn coverage(self, query: &Query) -> f64 {
        f64::from(self.covered) / query.weight
    }

    /// Zero unless it is a match. `phrases` is the chunk's `Query::phrase_score`.
    pub fn total(self, query: &Query, phrases: f64) -> f64 {
        match self.is_match {
            true => (f64::from(self.sum) + phrases) * self.coverage(query).sqrt(),
            false => 0.0,
        }
    }
}

impl Query {
    pub fn new(text: &str, analyzer: &mut Analyzer) -> Self {
        let mut question_words = Vec::new();
        analyzer.terms(QUESTION_WORDS, |term, _| question_words.push(term.to_owned()));
        let (mut terms, mut words) = (Vec::<QueryTerm>::new(), Vec::new());
        analyzer.terms(text, |term, kind| {
            let index = terms.iter().position(|known| known.text == term).unwrap_or(terms.len());
            if index == MAX_TERMS {
                return;
            }
            let weight = match kind {
                TermKind::StopWord => 0.0,
                TermKind::Word if question_words.iter().any(|word| word == term) => {
                    QUESTION_WORD_WEIGHT
                }
                TermKind::Word if term.chars().all(|c| ('ぁ'..='ゟ').contains(&c)) => 0.2,
                TermKind::Name if term.len() == 1 => 0.3,
                TermKind::Word | TermKind::Name => 1.0,
                TermKind::Character => 0.2,
            };
            if index == terms.len() {
                let selects = weight > 0.0 && kind != TermKind::Character;
                terms.push(QueryTerm { text: term.to_owned(), weight, selects });
            }
            if kind.is_word() && words.len() < MAX_TERMS {
                words.push(index);
            }
        });
        if terms.iter().all(|term| term.weight == 0.0) {
            terms.iter_mut().for_each(|term| (term.weight, term.selects) = (1.0, true));
        }
        let content_words: Vec<_> =
            words.iter().copied().filter(|word| terms[*word].weight > 0.0).collect();
        let mut pairs: Vec<_> =
            words.windows(2).chain(content_words.windows(2)).map(|w| (w[0], w[1])).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { weight: terms.iter().map(|term| term.weight).sum(), terms, pairs }
    }

    /// Weighs each term by its inverse document frequency among `total` chunks, and by how often
    /// it is a heading's: a word that authors put in headings names a subject.
    pub fn weigh(&mut self, frequencies: &[Frequency], total: usize) {
        for (term, Frequency { chunks, headings }) in self.terms.iter_mut().zip(frequencies) {
            let others = total.saturating_sub(*chunks) as f64;
            let idf = (1.0 + (others + 0.5) / (*chunks as f64 + 0.5)).ln();
            let in_headings = (*headings as f64 + 0.3) / (*chunks as f64 + 10.0);
            term.weight *= idf * (0.4 + 20.0 * in_headings).powf(0.25);
        }
        self.weight = self.terms.iter().map(|term| term.weight).sum();
    }

    /// Whether the query is a short phrase with a stop word in it, such as "with statement".
    pub fn is_phrase(&self) -> bool {
        self.terms.len() <= 3 && self.terms.iter().any(|term| term.weight == 0.0)
    }

    /// Zero if the chunk has no term that `selects` it.
    pub fn score(&self, fields: &ChunkFields, analyzer: &mut Analyzer) -> f64 {
        let ((found, words), mut score) = (fields.occurrences(analyzer), TextScore::default());
        for term in &self.terms {
            found.get(&term.text).into_iter().for_each(|found| score.add(term, *found, 0, words));
        }
        score.total(self, self.phrase_score(fields, analyzer))
    }

    /// What the chunk gains by having the query's neighbouring words close together.
    pub fn phrase_score(&self, fields: &ChunkFields, analyzer: &mut Analyzer) -> f64 {
        if self.pairs.is_empty() {
            return 0.0;
        }
        let [above, heading, body] = [&fields.above, &fields.heading, &fields.body]
            .map(|text| self.proximity(text, analyzer));
        let mut score = 0.0;
        let stop_word_factor = if self.is_phrase() { SHORT_PHRASE_FACTOR } else { 0.2 };
        for (index, (first, second)) in self.pairs.iter().enumerate() {
            let (first, second) = (self.terms[*first].weight, self.terms[*second].weight);
            let weight = if first * second > 0.0 {
                first.min(second)
            } else {
                stop_word_factor * (first + second)
            };
            score += PHRASE_BOOST * weight * (body[index] + above[index].max(heading[index]));
        }
        score
    }

    /// For each pair, from 0 for apart to 1 for side by side.
    fn proximity(&self, text: &str, analyzer: &mut Analyzer) -> Vec<f64> {
        let (mut found, mut words) = (vec![0.0_f64; self.pairs.len()], 0_usize);
        let mut last_seen = vec![None; self.terms.len()];
        analyzer.terms(text, |term, kind| {
            if !kind.is_word() {
                return;
            }
            words += 1;
            let Some(index) = self.terms.iter().position(|known| known.text == term) else {
                return;
            };
            for (&(first, second), proximity) in self.pairs.iter().zip(&mut found) {
                let has_stop_word =
                    self.terms[first].weight == 0.0 || self.terms[second].weight == 0.0;
                let distance = match (index == second, index == first && !has_stop_word) {
                    (true, _) => last_seen[first].map(|seen| words - seen),
                    (_, true) => last_seen[second].map(|seen| words - seen + 1),
                    _ => None,
                };
                let max_distance = if has_stop_word { 1 } else { MAX_PHRASE_DISTANCE };
                if let Some(distance) = distance.filter(|distance| *distance <= max_distance) {
                    *proximity = proximity.max(1.0 / (distance as f64).sqrt());
                }
            }
            last_seen[index] = Some(words);
        });
        found
    }
}
