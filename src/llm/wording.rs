//! Comparing what a model wrote with what the page says.

use std::collections::{HashMap, HashSet};

use super::prompt::Rejection;
use crate::text::{compound_words, is_stop_word, one_line, truncate_chars, words};

pub const INVENTED: Rejection = "invented text";
pub const DROPPED: Rejection = "dropped text";

/// Words are compared by a prefix of this length, which ignores most inflections in any language.
const STEM_CHARS: usize = 5;
/// The stop words are English. In other languages, length is the best guide.
const MIN_WORD_BYTES: usize = 4;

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
        all_stems(text).for_each(|stem| *lost.entry(stem).or_default() += change);
    }
    old.lines().any(|line| {
        let mut words = stems(line);
        if words.is_empty() {
            words.extend(all_stems(line));
        }
        words.iter().filter(|word| lost[*word] > 0).count() * 3 > words.len() * 2
    })
}

/// A lost "not" is the smallest edit that reverses a fact. Only English is checked.
fn negations(text: &str) -> usize {
    let text = text.to_lowercase().replace('’', "'");
    compound_words(&text, &['\''])
        .filter(|word| matches!(*word, "no" | "not" | "never" | "cannot") || word.ends_with("n't"))
        .count()
}

fn figures(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|figure| !figure.is_empty())
}

/// The stems of the words that carry meaning: all but stop words and short ones.
pub fn stems(text: &str) -> HashSet<String> {
    // One letter of more than two bytes is a word in a script without spaces.
    let is_long =
        |word: &str| word.len() >= MIN_WORD_BYTES || word.len() > 2 && word.chars().count() == 1;
    lower_words(text).filter(|word| is_long(word) && !is_stop_word(word)).map(stem).collect()
}

fn all_stems(text: &str) -> impl Iterator<Item = String> {
    lower_words(text).map(stem)
}

/// Figures are left out, since they are compared by themselves.
fn lower_words(text: &str) -> impl Iterator<Item = String> {
    words(text).filter(|word| word.contains(char::is_alphabetic)).map(str::to_lowercase)
}

fn stem(word: String) -> String {
    truncate_chars(&word, STEM_CHARS).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stop_words_do_not_make_a_label_about_its_page() {
        let page = stems("This is what there is to know about queues. 队列保存任务。");
        assert!(is_about("This is about queues", &page) && is_about("任务队列", &page));
        assert!(!is_about("This is about bananas", &page) && !is_about("香蕉", &page));
    }
}
