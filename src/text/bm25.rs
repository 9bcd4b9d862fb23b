//! BM25 scoring of a chunk against a query, with boosts for headings and phrases.

use super::{
    stop_words::STOP_WORDS,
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
/// The boost for two adjacent query words that are also close together in the chunk.
const PHRASE_BOOST: f64 = 0.5;
/// The greatest distance, in words, at which the phrase boost applies. It falls with distance.
const MAX_PHRASE_DISTANCE: usize = 5;

/// A parsed query.
pub struct Query {
    pub terms: Vec<QueryTerm>,
    /// Indexes of adjacent words, with or without stop words between them.
    pairs: Vec<(usize, usize)>,
}

pub struct QueryTerm {
    pub text: String,
    /// Zero for a stop word, which counts only in a phrase. `apply_idf` multiplies it by the IDF.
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

/// The occurrences of a query's terms in one field.
#[derive(Default)]
struct TermMatches {
    counts: Vec<u32>,
    /// For each pair, from 0 for apart to 1 for side by side.
    proximity: Vec<f64>,
    words: usize,
    words_matched: usize,
}

impl Query {
    pub fn new(text: &str, analyzer: &mut Analyzer) -> Self {
        let mut stop_words = Vec::new();
        analyzer.terms(STOP_WORDS, |term, _| stop_words.push(term.to_owned()));
        let (mut terms, mut words) = (Vec::<QueryTerm>::new(), Vec::new());
        analyzer.terms(text, |term, kind| {
            let index = terms.iter().position(|known| known.text == term).unwrap_or(terms.len());
            if index == MAX_TERMS {
                return;
            }
            let weight = match kind {
                TermKind::Word if stop_words.iter().any(|word| word == term) => 0.0,
                TermKind::Word if term.chars().all(|c| ('ぁ'..='ゟ').contains(&c)) => 0.2,
                TermKind::Name if term.len() == 1 => 0.3,
                TermKind::Word | TermKind::Name => 1.0,
                TermKind::Character => 0.2,
            };
            if index == terms.len() {
                let selects = weight > 0.0 && kind != TermKind::Character;
                terms.push(QueryTerm { text: term.to_owned(), weight, selects });
            }
            if kind == TermKind::Word && words.len() < MAX_TERMS {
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
        Self { terms, pairs }
    }

    /// Weighs each term by its inverse document frequency: `frequencies[i]` of `total` chunks have
    /// term `i`.
    pub fn apply_idf(&mut self, frequencies: &[usize], total: usize) {
        for (term, frequencies) in self.terms.iter_mut().zip(frequencies) {
            let others = total.saturating_sub(*frequencies) as f64;
            term.weight *= (1.0 + (others + 0.5) / (*frequencies as f64 + 0.5)).ln();
        }
    }

    /// Whether the query is a short phrase with a stop word in it, such as "with statement".
    pub fn is_phrase(&self) -> bool {
        self.terms.len() <= 3 && self.terms.iter().any(|term| term.weight == 0.0)
    }

    /// Which of the terms the text holds.
    pub fn found_in(&self, text: &str, analyzer: &mut Analyzer) -> Vec<bool> {
        self.matches(text, analyzer).counts.iter().map(|count| *count > 0).collect()
    }

    /// Zero if the chunk has no term that `selects` it.
    pub fn score(&self, fields: &ChunkFields, analyzer: &mut Analyzer) -> f64 {
        let [above, heading, labels, body] =
            [&fields.above, &fields.heading, &fields.labels, &fields.body]
                .map(|text| self.matches(text, analyzer));
        let length = 1.0 - B + B * body.words as f64 / AVERAGE_WORDS;
        // A heading that says little else is more surely about the query.
        let focus = |of: &TermMatches| 0.5 + 0.5 * of.words_matched as f64 / of.words.max(1) as f64;
        let (mut score, mut covered, mut is_match) = (0.0, 0.0, false);
        for (index, term) in self.terms.iter().enumerate() {
            let presence = |by: &TermMatches| if by.counts[index] > 0 { focus(by) } else { 0.0 };
            let heading_score = (HEADING_BOOST * presence(&heading).max(presence(&labels)))
                .max(ANCESTOR_BOOST * presence(&above));
            let count =
                f64::from(body.counts[index]) / length + HEADING_OCCURRENCES * heading_score;
            score += term.weight * (count * (K1 + 1.0) / (count + K1) + heading_score);
            covered += if count > 0.0 { term.weight } else { 0.0 };
            is_match |= count > 0.0 && term.selects;
        }
        if !is_match {
            return 0.0;
        }
        let stop_word_factor = if self.is_phrase() { 1.0 } else { 0.2 };
        for (index, (first, second)) in self.pairs.iter().enumerate() {
            let proximity = [&above, &heading, &body].map(|text| text.proximity[index]);
            let (first, second) = (self.terms[*first].weight, self.terms[*second].weight);
            let weight = if first * second > 0.0 {
                first.min(second)
            } else {
                stop_word_factor * (first + second)
            };
            score += PHRASE_BOOST * weight * (proximity[2] + proximity[0].max(proximity[1]));
        }
        score * (covered / self.terms.iter().map(|term| term.weight).sum::<f64>()).sqrt()
    }

    fn matches(&self, text: &str, analyzer: &mut Analyzer) -> TermMatches {
        let (counts, proximity) = (vec![0; self.terms.len()], vec![0.0; self.pairs.len()]);
        let mut found = TermMatches { counts, proximity, ..TermMatches::default() };
        let mut last_seen = vec![None; self.terms.len()];
        analyzer.terms(text, |term, kind| {
            found.words += usize::from(kind == TermKind::Word);
            let Some(index) = self.terms.iter().position(|known| known.text == term) else {
                return;
            };
            found.counts[index] += 1;
            if kind != TermKind::Word {
                return;
            }
            found.words_matched += 1;
            for (&(first, second), proximity) in self.pairs.iter().zip(&mut found.proximity) {
                let has_stop_word =
                    self.terms[first].weight == 0.0 || self.terms[second].weight == 0.0;
                let distance = match (index == second, index == first && !has_stop_word) {
                    (true, _) => last_seen[first].map(|seen| found.words - seen),
                    (_, true) => last_seen[second].map(|seen| found.words - seen + 1),
                    _ => None,
                };
                let max_distance = if has_stop_word { 1 } else { MAX_PHRASE_DISTANCE };
                if let Some(distance) = distance.filter(|distance| *distance <= max_distance) {
                    *proximity = proximity.max(1.0 / (distance as f64).sqrt());
                }
            }
            last_seen[index] = Some(found.words);
        });
        found
    }
}
