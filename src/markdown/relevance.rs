//! Scores how well a chunk answers a query: BM25, with more for its headings and for phrases.

use super::{parts::is_label, plain_text};
use crate::text::{Analyzer, TermKind};

/// A query is read up to this many different terms.
const MAX_TERMS: usize = 48;

/// Words that frame a question. They count only within a phrase, as in "with statement".
const FILLER: &str = "a about an and any are as at be been but by can could did do does for from \
    had has have how i if in into is it its me my of on or our should so some than that the their \
    them then there these they this those to was we were what when where which who why will with \
    would you your";

const SATURATION: f64 = 1.2;
const LENGTH_EFFECT: f64 = 0.5;
const USUAL_LENGTH: f64 = 150.0;
/// What a term adds, in the chunk's own heading and in the title or a heading above.
const HEADING: f64 = 0.6;
const ABOVE: f64 = 0.5;
/// A term in a heading also stands for uses in the text, which need not repeat it.
const NAMED_AS_USES: f64 = 4.0;
/// What two neighbours in the query add, when they are neighbours in the chunk too.
const PHRASE: f64 = 0.5;
/// Words at most this far apart count as neighbours, for less the further they are.
const REACH: usize = 5;

/// The terms that someone asked for.
pub struct Query {
    pub terms: Vec<QueryTerm>,
    /// Indexes of words that follow each other, with or without filler between them.
    pairs: Vec<(usize, usize)>,
}

pub struct QueryTerm {
    pub text: String,
    /// Nothing for filler. `weigh` multiplies it by the term's rarity.
    pub weight: f64,
    /// Whether it makes a passage a match. Any other term only adds to a match's score.
    pub finds: bool,
}

/// The text of a chunk, without markup.
pub struct Passage {
    /// The page's title and the headings above the chunk's own.
    pub above: String,
    pub heading: String,
    /// The functions, settings and terms that the chunk defines.
    pub labels: String,
    pub body: String,
}

impl Passage {
    pub fn new(title: &str, heading_path: &[String], markdown: &str) -> Self {
        let mut path: Vec<_> = heading_path.iter().map(String::as_str).collect();
        if path.first() != Some(&title) {
            path.insert(0, title);
        }
        let heading = path.pop().unwrap_or_default().to_owned();
        // A signature's name comes before its parameters.
        let labels = markdown.split("\n\n").filter(|paragraph| is_label(paragraph));
        let names =
            labels.map(|label| plain_text(label).split('(').next().unwrap_or_default().to_owned());
        let labels = names.collect::<Vec<_>>().join("\n");
        Self { above: path.join("\n"), heading, labels, body: plain_text(markdown) }
    }
}

/// Where a query's terms stand in one text.
#[derive(Default)]
struct Matches {
    counts: Vec<u32>,
    /// For each pair, from 0 for apart to 1 for side by side.
    closeness: Vec<f64>,
    words: usize,
    words_matched: usize,
}

impl Query {
    pub fn new(text: &str, analyzer: &mut Analyzer) -> Self {
        let mut filler = Vec::new();
        analyzer.terms(FILLER, |term, _| filler.push(term.to_owned()));
        let (mut terms, mut words) = (Vec::<QueryTerm>::new(), Vec::new());
        analyzer.terms(text, |term, kind| {
            let index = terms.iter().position(|known| known.text == term).unwrap_or(terms.len());
            if index == MAX_TERMS {
                return;
            }
            let weight = match kind {
                TermKind::Word if filler.iter().any(|word| word == term) => 0.0,
                TermKind::Word if term.chars().all(|c| ('ぁ'..='ゟ').contains(&c)) => 0.2,
                TermKind::Name if term.len() == 1 => 0.3,
                TermKind::Word | TermKind::Name => 1.0,
                TermKind::Character => 0.2,
            };
            if index == terms.len() {
                let finds = weight > 0.0 && kind != TermKind::Character;
                terms.push(QueryTerm { text: term.to_owned(), weight, finds });
            }
            if kind == TermKind::Word && words.len() < MAX_TERMS {
                words.push(index);
            }
        });
        if terms.iter().all(|term| term.weight == 0.0) {
            terms.iter_mut().for_each(|term| (term.weight, term.finds) = (1.0, true));
        }
        let meant: Vec<_> =
            words.iter().copied().filter(|word| terms[*word].weight > 0.0).collect();
        let mut pairs: Vec<_> =
            words.windows(2).chain(meant.windows(2)).map(|w| (w[0], w[1])).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self { terms, pairs }
    }

    /// Makes rare terms count for more. `holders[i]` of `total` chunks hold term `i`.
    pub fn weigh(&mut self, holders: &[usize], total: usize) {
        for (term, holders) in self.terms.iter_mut().zip(holders) {
            let others = total.saturating_sub(*holders) as f64;
            term.weight *= (1.0 + (others + 0.5) / (*holders as f64 + 0.5)).ln();
        }
    }

    /// Whether it has filler though too short to be a question, so that it is meant as a phrase.
    pub fn is_idiom(&self) -> bool {
        self.terms.len() <= 3 && self.terms.iter().any(|term| term.weight == 0.0)
    }

    /// Which of the terms the text holds.
    pub fn found_in(&self, text: &str, analyzer: &mut Analyzer) -> Vec<bool> {
        self.matches(text, analyzer).counts.iter().map(|count| *count > 0).collect()
    }

    /// Nothing if the passage holds no term that counts.
    pub fn score(&self, passage: &Passage, analyzer: &mut Analyzer) -> f64 {
        let [above, heading, labels, body] =
            [&passage.above, &passage.heading, &passage.labels, &passage.body]
                .map(|text| self.matches(text, analyzer));
        let length = 1.0 - LENGTH_EFFECT + LENGTH_EFFECT * body.words as f64 / USUAL_LENGTH;
        // A heading that says little else is more surely about the query.
        let focus = |of: &Matches| 0.5 + 0.5 * of.words_matched as f64 / of.words.max(1) as f64;
        let (mut score, mut covered, mut is_match) = (0.0, 0.0, false);
        for (index, term) in self.terms.iter().enumerate() {
            let held = |by: &Matches| if by.counts[index] > 0 { focus(by) } else { 0.0 };
            let named = (HEADING * held(&heading).max(held(&labels))).max(ABOVE * held(&above));
            let count = f64::from(body.counts[index]) / length + NAMED_AS_USES * named;
            score += term.weight * (count * (SATURATION + 1.0) / (count + SATURATION) + named);
            covered += if count > 0.0 { term.weight } else { 0.0 };
            is_match |= count > 0.0 && term.finds;
        }
        if !is_match {
            return 0.0;
        }
        let beside_filler = if self.is_idiom() { 1.0 } else { 0.2 };
        for (index, (first, second)) in self.pairs.iter().enumerate() {
            let closeness = [&above, &heading, &body].map(|text| text.closeness[index]);
            let (first, second) = (self.terms[*first].weight, self.terms[*second].weight);
            let weight = if first * second > 0.0 {
                first.min(second)
            } else {
                beside_filler * (first + second)
            };
            score += PHRASE * weight * (closeness[2] + closeness[0].max(closeness[1]));
        }
        score * (covered / self.terms.iter().map(|term| term.weight).sum::<f64>()).sqrt()
    }

    fn matches(&self, text: &str, analyzer: &mut Analyzer) -> Matches {
        let (counts, closeness) = (vec![0; self.terms.len()], vec![0.0; self.pairs.len()]);
        let mut found = Matches { counts, closeness, ..Matches::default() };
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
            for (&(first, second), closeness) in self.pairs.iter().zip(&mut found.closeness) {
                let has_filler =
                    self.terms[first].weight == 0.0 || self.terms[second].weight == 0.0;
                let distance = match (index == second, index == first && !has_filler) {
                    (true, _) => last_seen[first].map(|seen| found.words - seen),
                    (_, true) => last_seen[second].map(|seen| found.words - seen + 1),
                    _ => None,
                };
                let reach = if has_filler { 1 } else { REACH };
                if let Some(distance) = distance.filter(|distance| *distance <= reach) {
                    *closeness = closeness.max(1.0 / (distance as f64).sqrt());
                }
            }
            last_seen[index] = Some(found.words);
        });
        found
    }
}
