//! Comparing what a model wrote with what the page says.

use std::collections::{HashMap, HashSet};

use super::prompt::Rejection;

pub const INVENTED: Rejection = "invented text";
pub const DROPPED: Rejection = "dropped text";

/// Words are compared by a prefix of this length, which ignores most inflections in any language.
const STEM_CHARS: usize = 5;

pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Checks a title, description or tag: one line of at most `max_chars`, with no address or figure
/// that the page lacks.
pub fn check_label(text: &str, max_chars: usize, page: &str) -> Result<String, Rejection> {
    let text = one_line(text);
    if !text.contains(char::is_alphanumeric) || text.chars().count() > max_chars {
        return Err("gave an empty or overlong field");
    }
    let addresses = text.split([' ', '(', ')', '<', '>']).filter(|word| word.contains("://"));
    let addresses =
        addresses.map(|address| address.trim_end_matches(|c: char| c.is_ascii_punctuation()));
    let is_grounded = addresses
        .chain(figures(&text).filter(|figure| figure.len() > 1))
        .all(|fact| page.contains(fact));
    if is_grounded { Ok(text) } else { Err(INVENTED) }
}

/// Whether a label shares a fifth of its words with its page, whose `stems` these are.
pub fn is_about(check_label: &str, page: &HashSet<String>) -> bool {
    let words = stems(check_label);
    words.intersection(page).count() * 5 >= words.len()
}

/// Whether `new` says what `old` does, as far as words can show: the same figures in the same order,
/// most of the same words, some of each paragraph's, and few others. Both are plain text.
pub fn compare(old: &str, new: &str) -> Result<(), Rejection> {
    let [old_figures, new_figures] = [old, new].map(|text| figures(text).collect::<HashSet<_>>());
    let (old_words, new_words) = (stems(old), stems(new));
    let shared = old_words.intersection(&new_words).count();
    let is_new_address =
        |word: &str| word.contains("://") && !old.contains(word.trim_end_matches(['.', ',']));
    if !new_figures.is_subset(&old_figures)
        || new_words.len() - shared > 2 + new_words.len() / 5
        || new.split_whitespace().any(is_new_address)
    {
        return Err(INVENTED);
    }
    if !old_figures.is_subset(&new_figures) || shared * 3 < old_words.len() * 2 {
        return Err(DROPPED);
    }
    if !figures(old).eq(figures(new)) {
        return Err("moved, repeated or lost a figure");
    }
    if loses_a_line(old, new) {
        return Err(DROPPED);
    }
    if negations(old) == negations(new) { Ok(()) } else { Err("added or lost a negation") }
}

/// Whether some paragraph or list item has lost over two thirds of its words. Occurrences are
/// counted, since a lost paragraph's words often appear in others too.
fn loses_a_line(old: &str, new: &str) -> bool {
    let mut lost = HashMap::<String, isize>::new();
    for (text, change) in [(old, 1), (new, -1)] {
        each_stem(text, 1).for_each(|stem| *lost.entry(stem).or_default() += change);
    }
    old.lines().any(|line| {
        let mut words = stems(line);
        if words.is_empty() {
            words.extend(each_stem(line, 1));
        }
        words.iter().filter(|word| lost[*word] > 0).count() * 3 > words.len() * 2
    })
}

/// A lost "not" is the smallest edit that reverses a fact. Only English is checked.
fn negations(text: &str) -> usize {
    let text = text.to_lowercase().replace('’', "'");
    let words = text.split(|c: char| !c.is_alphabetic() && c != '\'');
    words
        .filter(|word| matches!(*word, "no" | "not" | "never" | "cannot") || word.ends_with("n't"))
        .count()
}

fn figures(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|figure| !figure.is_empty())
}

/// The beginnings of the words that carry meaning. Scripts without spaces count by the character.
pub fn stems(text: &str) -> HashSet<String> {
    each_stem(text, 4).collect()
}

fn each_stem(text: &str, min_bytes: usize) -> impl Iterator<Item = String> {
    let is_unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}');
    let words = text
        .split(move |c: char| !c.is_alphabetic() || is_unspaced(c))
        .filter(move |word| word.len() >= min_bytes);
    let stems = words.map(|word| word.to_lowercase().chars().take(STEM_CHARS).collect());
    stems.chain(text.matches(is_unspaced).map(String::from))
}
