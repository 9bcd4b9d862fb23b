//! The languages whose words are stemmed, and telling which of them a text is in.

use std::sync::LazyLock;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use super::{stop_words::STOP_WORDS, terms::strip_accents, words::words};

/// Each code with its Snowball stemmer. English is first, and wins a tie.
const LANGUAGES: [(&str, Algorithm); 18] = {
    use Algorithm::*;
    [
        ("en", English),
        ("ar", Arabic),
        ("da", Danish),
        ("de", German),
        ("el", Greek),
        ("es", Spanish),
        ("fi", Finnish),
        ("fr", French),
        ("hu", Hungarian),
        ("it", Italian),
        ("nl", Dutch),
        ("no", Norwegian),
        ("pt", Portuguese),
        ("ro", Romanian),
        ("ru", Russian),
        ("sv", Swedish),
        ("ta", Tamil),
        ("tr", Turkish),
    ]
};
/// How many of a text's words are read to tell its language.
const SAMPLE_WORDS: usize = 600;
/// It takes this many different stop words to overrule the language that a page declares.
const MIN_STOP_WORDS: usize = 4;

/// For each stop word, without accents, a bit for each language that has it.
static ALL_STOP_WORDS: LazyLock<HashMap<String, u32>> = LazyLock::new(|| {
    let mut languages = HashMap::default();
    for (index, (code, _)) in LANGUAGES.iter().enumerate() {
        let english = || STOP_WORDS.split(' ').collect();
        let listed = stop_words::lookup(code).filter(|_| index > 0);
        for word in listed.map_or_else(english, <[_]>::to_vec) {
            *languages.entry(strip_accents(word).into_owned()).or_default() |= 1 << index;
        }
    }
    languages
});

/// English by default, which also serves the Latin words in a language that has no stemmer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Language(u8);

impl Language {
    /// The language that `tag` declares, unless the text is plainly in another: templates declare
    /// English for everything, and a translated site has untranslated pages.
    pub fn of(text: &str, tag: Option<&str>) -> Self {
        let declared = tag.and_then(Self::from_tag).unwrap_or_default();
        // A single letter is as likely to be a variable or a flag.
        let sample = words(text).take(SAMPLE_WORDS).filter(|word| word.len() > 1);
        let found: HashMap<_, _> =
            sample.filter_map(|word| ALL_STOP_WORDS.get_key_value(&*strip_accents(word))).collect();
        let count = |language: &Self| found.values().filter(|bits| language.is_in(***bits)).count();
        let all = (0..LANGUAGES.len() as u8).rev().map(Self);
        let is_plain = |best: &Self| count(best) >= MIN_STOP_WORDS.max(2 * count(&declared) + 1);
        all.max_by_key(count).filter(is_plain).unwrap_or(declared)
    }

    fn from_tag(tag: &str) -> Option<Self> {
        let code = tag.split(['-', '_']).next()?.trim().to_ascii_lowercase();
        let code = if matches!(&*code, "nb" | "nn") { "no" } else { &code };
        LANGUAGES.iter().position(|(known, _)| *known == code).map(|index| Self(index as u8))
    }

    fn is_in(self, bits: u32) -> bool {
        bits >> self.0 & 1 == 1
    }

    /// `word` is in lower case, without accents.
    pub(super) fn has_stop_word(self, word: &str) -> bool {
        match self == Self::default() {
            true => super::is_stop_word(word),
            false => ALL_STOP_WORDS.get(word).is_some_and(|bits| self.is_in(*bits)),
        }
    }

    /// `word` is in lower case.
    pub(super) fn stem(self, word: &str) -> String {
        Stemmer::create(LANGUAGES[usize::from(self.0)].1).stem(word).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_overrules_the_tag_only_when_it_is_plain() {
        let german = "Die Anfrage wird wiederholt, wenn der Server nicht antwortet und sich meldet";
        let english = "If the server does not answer, then it is asked again by the client";
        for (text, tag, expected) in [
            (german, None, "de"),
            (german, Some("en"), "de"),
            (english, Some("de-AT"), "en"),
            ("Installation", Some("FR_ca"), "fr"),
            ("Installasjon", Some("nb"), "no"),
            ("for (i, e) in a: o = y", Some("ja"), "en"),
        ] {
            assert_eq!(Some(Language::of(text, tag)), Language::from_tag(expected), "{text}");
        }
    }

    #[test]
    fn every_language_has_stop_words() {
        assert!(LANGUAGES.iter().all(|(code, _)| stop_words::lookup(code).is_some()));
    }
}
