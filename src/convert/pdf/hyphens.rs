//! Tells a hyphen that breaks a word at the end of a line from one that belongs to it.

use foldhash::HashSet;

use super::{
    fonts::SOFT_HYPHEN,
    line::{Line, Word},
};
use crate::text::{is_listed, is_unspaced};

/// Words that mostly stand before a real hyphen, and after one.
const FIRST_PARTS: &str = "all cross e first full half high ill long low non off one open real second self short third three two well";
const LAST_PARTS: &str = "based bit defined dependent driven free friendly known level like only oriented related scale specific term wide";

/// How a line goes on from the one above it.
#[derive(Clone, Copy, PartialEq)]
pub enum Join {
    Space,
    Directly,
    /// The hyphen that ends the line above is dropped.
    Mended,
}

/// The words of a document, which show how it spells those that it breaks.
#[derive(Default)]
pub struct Vocabulary {
    words: HashSet<String>,
    /// It breaks lines only at real hyphens, as browsers and word processors do by default.
    keeps_words_whole: bool,
}

impl Vocabulary {
    pub fn new<'a>(paragraphs: impl Iterator<Item = &'a [Line]> + Clone) -> Self {
        let breaks: Vec<_> = paragraphs
            .clone()
            .flat_map(|lines| lines.windows(2))
            .filter_map(|pair| halves(pair[0].last(), pair[1].first()))
            .collect();
        let mut vocabulary = Self::default();
        if breaks.is_empty() {
            return vocabulary;
        }
        let mut spellings = HashSet::default();
        for lines in paragraphs {
            let mut is_broken = false;
            for word in lines.iter().flat_map(|line| &line.words) {
                if !std::mem::replace(&mut is_broken, word.text.ends_with('-')) && !is_broken {
                    spellings.insert(
                        word.text.trim_matches(|character: char| !character.is_alphanumeric()),
                    );
                }
            }
        }
        vocabulary.words = spellings.into_iter().map(str::to_lowercase).collect();
        let verdicts = breaks.iter().filter_map(|(start, end)| vocabulary.is_one_word(start, end));
        let balance: i32 = verdicts.map(|is_one_word| if is_one_word { 1 } else { -1 }).sum();
        vocabulary.keeps_words_whole = balance < -1;
        vocabulary
    }

    /// What the document's other uses say of a word broken into these halves.
    fn is_one_word(&self, start: &str, end: &str) -> Option<bool> {
        let has = |joint: &str| self.words.contains(&format!("{start}{joint}{end}"));
        (has("") || has("-")).then(|| has(""))
    }

    pub fn join(&self, above: &Word, below: &Word) -> Join {
        // A typesetter may mark the break in an address with a hyphen too.
        if above.text.ends_with(SOFT_HYPHEN) || above.text.ends_with("/-") {
            return Join::Mended;
        }
        let is_one_link = above.link.is_some() && above.link == below.link;
        let is_address = above.text.contains("://")
            && (is_one_link || above.text.ends_with(['/', '-', '_', '=']));
        if is_address
            || (above.text.ends_with(needs_no_space) && below.text.starts_with(needs_no_space))
        {
            return Join::Directly;
        }
        let Some((start, end)) = halves(above, below) else {
            let is_attached = above.length() > 1 && above.text.ends_with(['-', '–', '—']);
            return if is_attached { Join::Directly } else { Join::Space };
        };
        let is_one_word = self.is_one_word(&start, &end);
        if is_one_word.is_none() && ["and", "or", "und", "oder"].contains(&&*end) {
            return Join::Space;
        }
        let is_known = |word: &str| word.len() > 3 && self.words.contains(word);
        let is_compound = || {
            self.keeps_words_whole
                || above.style.is_fixed_pitch
                || (below.text.starts_with(char::is_uppercase)
                    && above.text.contains(char::is_lowercase))
                || start.contains('-')
                || end.contains('-')
                || is_listed(FIRST_PARTS, &start)
                || is_listed(LAST_PARTS, &end)
                || (is_known(&start) && is_known(&end))
        };
        if is_one_word.unwrap_or_else(|| !is_compound()) { Join::Mended } else { Join::Directly }
    }
}

/// The letters on either side of a hyphen at the end of a line, in lower case.
fn halves(above: &Word, below: &Word) -> Option<(String, String)> {
    let is_outside = |character: char| !character.is_alphabetic() && character != '-';
    let start = above.text.strip_suffix('-')?.rsplit(is_outside).next()?;
    let end = below.text.split(is_outside).next()?.trim_end_matches('-');
    (start.ends_with(char::is_alphabetic) && !end.is_empty())
        .then(|| (start.to_lowercase(), end.to_lowercase()))
}

/// Korean has spaces between its phrases, and breaks lines at them.
fn needs_no_space(character: char) -> bool {
    (is_unspaced(character) && !('가'..='힣').contains(&character)) || "。、，".contains(character)
}
