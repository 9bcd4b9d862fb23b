//! Turns text into the terms by which it is found. Pages and queries go through the same steps.

use std::borrow::Cow;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{
    language::Language,
    words::{is_han, is_unspaced, name_suffix, runs},
};

/// A longer term is encoded data, which nobody searches for.
const MAX_TERM_BYTES: usize = 80;
const PARTICLES: &str = "的了是吗嗎呢么麼和与與在把被何";
const MAX_CACHED_STEMS: usize = 200_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TermKind {
    /// A stem, or two characters of a script that is written without spaces.
    Word,
    /// The stem of a word that says nothing of a text's subject.
    StopWord,
    /// An identifier, flag or operator as it is spelled, besides its words. Also a Chinese
    /// character between particles, which is a word by itself.
    Name,
    /// A Chinese character that is probably part of a longer word.
    Character,
}

impl TermKind {
    /// Whether the term stands for a word of the text, and is not a further spelling of one.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Word | Self::StopWord)
    }
}

/// Splits the text of one language into terms. It caches stems, since a site repeats its words.
#[derive(Default)]
pub struct Analyzer {
    language: Language,
    stems: HashMap<String, Stems>,
}

struct Stems {
    /// Of the word without its accents, as it may be typed.
    plain: String,
    /// Of the word with them, if that differs: a stemmer knows an ending by its accents.
    accented: Option<String>,
    kind: TermKind,
}

impl Analyzer {
    pub fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    /// Calls `emit` with each term in order. A term is in lower case, and has no space or quote.
    pub fn terms(&mut self, text: &str, mut emit: impl FnMut(&str, TermKind)) {
        let mut emit = |term: &str, kind| {
            if term.len() <= MAX_TERM_BYTES {
                emit(&strip_accents(term), kind);
            }
        };
        for token in text.split_whitespace() {
            let token = normalize(token);
            if is_operator(&token) {
                emit(&token, TermKind::Name);
            }
            self.token(&token, &mut emit);
        }
    }

    fn token(&mut self, token: &str, emit: &mut impl FnMut(&str, TermKind)) {
        let (mut read, mut previous) = (0, "");
        for run in runs(token, &['-']) {
            let (gap, word, rest) =
                (&token[read..run.start], &token[run.clone()], &token[run.end..]);
            read = run.end;
            if word.starts_with(is_unspaced) {
                previous = "";
                bigrams(word, emit);
                continue;
            }
            if matches!(gap, "'" | "’") && !previous.is_empty() && word.len() <= 2 {
                continue;
            }
            if matches!(gap, "." | "::" | "->" | "/") && !previous.is_empty() {
                emit(&format!("{previous}.{word}").to_lowercase(), TermKind::Name);
            }
            let prefix = gap.trim_start_matches(|c| !"-\\@$%".contains(c));
            if previous.is_empty() && matches!(prefix, "-" | "--" | "\\" | "@" | "$" | "%") {
                emit(&format!("{prefix}{word}").to_lowercase(), TermKind::Name);
            }
            let suffix = name_suffix(rest);
            if !suffix.is_empty() {
                emit(&format!("{word}{suffix}").to_lowercase(), TermKind::Name);
            }
            self.word(word, emit);
            previous = word;
        }
    }

    fn word(&mut self, word: &str, emit: &mut impl FnMut(&str, TermKind)) {
        let (mut start, mut is_compound) = (0, false);
        let bytes = word.as_bytes();
        for at in 0..bytes.len() {
            let is_joiner = matches!(bytes[at], b'_' | b'-');
            if is_joiner || is_camel_case_boundary(bytes, at) {
                self.stem(&word[start..at], emit);
                (start, is_compound) = (at + usize::from(is_joiner), true);
            }
        }
        self.stem(&word[start..], emit);
        // Stemmed where that leaves it a word, so that `hashmaps` finds `HashMap`.
        if is_compound && word.contains(['_', '-']) {
            emit(&word.to_lowercase(), TermKind::Name);
        } else if is_compound {
            self.stem(word, &mut |stem, _| emit(stem, TermKind::Name));
        }
    }

    fn stem(&mut self, word: &str, emit: &mut impl FnMut(&str, TermKind)) {
        if word.is_empty() || word.len() > MAX_TERM_BYTES {
            return;
        }
        if let Some(stems) = self.stems.get(word) {
            return stems.emit(emit);
        }
        let stems = Stems::of(&word.to_lowercase(), self.language);
        stems.emit(emit);
        if self.stems.len() < MAX_CACHED_STEMS {
            self.stems.insert(word.to_owned(), stems);
        }
    }
}

impl Stems {
    fn of(word: &str, language: Language) -> Self {
        let unaccented = strip_accents(word);
        let plain = language.stem(&unaccented);
        let is_stop_word = language.has_stop_word(&unaccented);
        let accented = (unaccented != word && !is_stop_word).then(|| language.stem(word));
        Self {
            accented: accented.filter(|stem| strip_accents(stem) != plain),
            plain,
            kind: if is_stop_word { TermKind::StopWord } else { TermKind::Word },
        }
    }

    fn emit(&self, emit: &mut impl FnMut(&str, TermKind)) {
        emit(&self.plain, self.kind);
        if let Some(stem) = &self.accented {
            emit(stem, TermKind::Name);
        }
    }
}

/// Normalises full-width and other compatibility forms.
fn normalize(token: &str) -> Cow<'_, str> {
    if token.is_ascii() { token.into() } else { token.nfkc().collect() }
}

pub(super) fn strip_accents(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    word.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc().collect()
}

fn is_operator(token: &str) -> bool {
    token.len() <= 3 && token.bytes().all(|byte| b"!#$%&*+-/:<=>?@^|~".contains(&byte))
}

/// Whether a word of a camel-case name starts here: `read|File`, `HTTP|Server`, but not `UR|Ls`.
fn is_camel_case_boundary(word: &[u8], at: usize) -> bool {
    let is_lower = |at: usize| word.get(at).is_some_and(u8::is_ascii_lowercase);
    at > 0
        && word[at].is_ascii_uppercase()
        && (is_lower(at - 1)
            || (word[at - 1].is_ascii_alphanumeric() && is_lower(at + 1) && is_lower(at + 2)))
}

/// Emits overlapping bigrams, which match any word of two or more characters without a dictionary.
fn bigrams(run: &str, emit: &mut impl FnMut(&str, TermKind)) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        if let Some(start) = previous.replace(at) {
            emit(&run[start..end], TermKind::Word);
        }
        if c.len_utf8() == run.len() {
            emit(run, TermKind::Word);
        } else if is_han(c) {
            let is_content = |c: char| is_han(c) && !PARTICLES.contains(c);
            let is_alone = is_content(c)
                && !run[..at].ends_with(is_content)
                && !run[end..].starts_with(is_content);
            emit(&run[at..end], if is_alone { TermKind::Name } else { TermKind::Character });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_names_whole_beside_their_words() {
        for (text, expected) in [
            ("Parsing the user's Cafés", "pars the user cafe"),
            ("File::read_to_string()", "file file.read_to_string read to string read_to_string"),
            ("os.path.join", "os os.path path path.join join"),
            ("(--no-verify)", "--no-verify no verifi no-verify"),
            ("HTTPServer URLs", "http server httpserver url"),
            ("C++ a ->> \"b\" \\dt", "c++ c a ->> b \\dt dt"),
            ("ＡＰＩの所有権", "api の所 所 所有 有 有権 権"),
            ("ﾃﾞｰﾀ 猫", "デー ータ 猫"),
        ] {
            let mut terms = Vec::new();
            Analyzer::default().terms(text, |term, _| terms.push(term.to_owned()));
            assert_eq!(terms.join(" "), expected);
        }
    }
}
