//! Mends a typo in a name: one letter that is wrong, missing, extra or swapped with its neighbour.
//!
//! A name is an identifier, or a word of a title or heading. Any other word stays as it was typed,
//! as do digits: `sha384` is no misspelling of `sha284`.

use std::{cmp::Reverse, ops::Range};

use foldhash::HashMap;

use crate::{
    base::Result,
    search::index::Index,
    text::{Analyzer, Frequency, Language, Name, truncate_chars},
};

/// A shorter word is one letter away from too many others.
const MIN_IDENTIFIER_LETTERS: usize = 4;
const MIN_WORD_LETTERS: usize = 6;
const MAX_LETTERS: usize = 60;
/// Each word that is tried costs some hundred look-ups.
const MAX_TRIES: usize = 3;
/// A longer query is a pasted text, and is searched as it is.
const MAX_QUERY_CHARS: usize = 300;

pub fn mend(index: &Index, query: &str, languages: &[Language]) -> Result<String> {
    if truncate_chars(query, MAX_QUERY_CHARS) != query {
        return Ok(query.into());
    }
    let analyzers = languages.iter().copied().map(Analyzer::new).collect();
    let mut speller = Speller { index, analyzers, known: HashMap::default(), tries: 0 };
    let tokens = query.split_whitespace().map(|token| speller.mend_token(token));
    Ok(tokens.collect::<Result<Vec<_>>>()?.join(" "))
}

struct Speller<'a> {
    index: &'a Index,
    analyzers: Vec<Analyzer>,
    known: HashMap<String, Frequency>,
    tries: usize,
}

impl Speller<'_> {
    fn mend_token(&mut self, token: &str) -> Result<String> {
        let mut token = token.to_owned();
        let Some(name) = Name::parse(&token) else { return Ok(token) };
        let (is_identifier, last) = (name.is_identifier(), name.last().trim_start_matches('-'));
        let min_letters = if is_identifier { MIN_IDENTIFIER_LETTERS } else { MIN_WORD_LETTERS };
        // From the end, so that a mended word does not move those still to come.
        for range in ascii_words(&token).into_iter().rev() {
            let word = &token[range.clone()];
            if !(min_letters..=MAX_LETTERS).contains(&word.len()) || self.tries == MAX_TRIES {
                continue;
            }
            // `os.path.joint` has only words that exist, but its last is defined nowhere.
            let is_undefined = is_identifier && word == last && !self.is_defined(&token)?;
            if self.word_frequency(word)?.chunks == 0 || (is_undefined && self.missing(&token)? > 0)
            {
                self.tries += 1;
                token = self.best_edit(&token, range, is_identifier)?.unwrap_or(token);
            }
        }
        Ok(token)
    }

    /// The token with the word in `range` edited, such that fewer of its terms are missing.
    fn best_edit(
        &mut self,
        token: &str,
        range: Range<usize>,
        is_identifier: bool,
    ) -> Result<Option<String>> {
        let (missing, mut best) = (self.missing(token)?, None);
        for word in edits(&token[range.clone()]) {
            let Frequency { chunks, headings } = self.word_frequency(&word)?;
            if chunks == 0 || (headings == 0 && !is_identifier) {
                continue;
            }
            let edited = [&token[..range.start], &word, &token[range.end..]].concat();
            let left = self.missing(&edited)?;
            let rank = (Reverse(left), self.is_defined(&edited)?, chunks, Reverse(edited));
            best = best.max(Some(rank).filter(|_| left < missing));
        }
        Ok(best.map(|(.., Reverse(edited))| edited))
    }

    fn is_defined(&mut self, token: &str) -> Result<bool> {
        Name::parse(token).map_or(Ok(false), |name| Ok(self.frequency(&name.term())?.chunks > 0))
    }

    /// Of the word as a whole, in the language that has it most often.
    fn word_frequency(&mut self, word: &str) -> Result<Frequency> {
        let mut best = Frequency::default();
        for whole in self.terms(word).iter().filter_map(|terms| terms.last()) {
            best = std::cmp::max_by_key(best, self.frequency(whole)?, |it| it.chunks);
        }
        Ok(best)
    }

    /// How many of the token's terms no chunk has, in the language that lacks fewest.
    fn missing(&mut self, token: &str) -> Result<usize> {
        let mut fewest = usize::MAX;
        for terms in self.terms(token) {
            let found =
                terms.iter().map(|term| self.frequency(term)).collect::<Result<Vec<_>>>()?;
            fewest = fewest.min(found.iter().filter(|it| it.chunks == 0).count());
        }
        Ok(fewest)
    }

    /// For each language.
    fn terms(&mut self, text: &str) -> Vec<Vec<String>> {
        let analyse = |analyzer: &mut Analyzer| {
            let mut terms = Vec::new();
            analyzer.terms(text, |term, _| terms.push(term.to_owned()));
            terms
        };
        self.analyzers.iter_mut().map(analyse).collect()
    }

    fn frequency(&mut self, term: &str) -> Result<Frequency> {
        if let Some(known) = self.known.get(term) {
            return Ok(*known);
        }
        let found = self.index.postings(term)?.into_iter().map(|it| it.found).collect();
        Ok(*self.known.entry(term.into()).or_insert(found))
    }
}

/// The runs of word characters that are all ASCII.
fn ascii_words(token: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    for piece in token.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        ranges.extend(word.is_ascii().then_some(start..start + word.len()));
        start += piece.len();
    }
    ranges
}

/// Every spelling of an ASCII word that is one edit away, with its digits as they were.
fn edits(word: &str) -> Vec<String> {
    let is_upper = !word.contains(|c: char| c.is_ascii_lowercase());
    let letters = if is_upper { 'A'..='Z' } else { 'a'..='z' }.chain(['_']);
    let mut edits = Vec::new();
    for (before, rest) in (0..=word.len()).map(|at| word.split_at(at)) {
        edits.extend(letters.clone().map(|letter| format!("{before}{letter}{rest}")));
        if rest.starts_with(|c: char| !c.is_ascii_digit()) {
            let (first, after) = rest.split_at(1);
            edits.extend(letters.clone().map(|letter| format!("{before}{letter}{after}")));
            edits.push(format!("{before}{after}"));
            let swapped = after.split_at_checked(1);
            edits.extend(swapped.map(|(second, end)| format!("{before}{second}{first}{end}")));
        }
    }
    edits
}
