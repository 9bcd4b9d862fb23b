//! Joins glyphs into words.

use std::sync::Arc;

use unicode_normalization::char::compose;

use super::{
    content::PlacedGlyph,
    fonts::{Face, SOFT_HYPHEN},
    geometry::{Matrix, Point, Rect, share},
    line::{MIN_CELL_GAP, MIN_WORD_GAP, Style, Word},
};

/// The words that glyphs of one direction make, turned to run from left to right. `scales` has
/// each font's [`Font::scale`](super::fonts::Font::scale).
pub fn read(
    glyphs: &[&PlacedGlyph],
    faces: &[Face],
    scales: &[f32],
    links: &[(Rect, Arc<str>)],
) -> Vec<Word> {
    let mut words = join(glyphs, faces, scales, links);
    drop_overprinted(&mut words);
    lower_drop_caps(&mut words);
    let draws_spaces = draws_spaces(&words);
    let mut words = close_tracking(words, draws_spaces);
    if draws_spaces {
        mark_tabs(&mut words);
    }
    harden_hyphens(&mut words);
    words
}

fn join(
    glyphs: &[&PlacedGlyph],
    faces: &[Face],
    scales: &[f32],
    links: &[(Rect, Arc<str>)],
) -> Vec<Word> {
    /// A space that leaves less room than this, in ems, has been kerned away.
    const MIN_SPACE: f32 = 0.04;
    const MIN_SIZE: f32 = 0.1;
    let level = Matrix::levelling(glyphs[0].angle);
    let links: Vec<_> = links.iter().map(|(area, target)| (level.rect(*area), target)).collect();
    let mut words: Vec<Word> = Vec::new();
    let (mut saw_space, mut previous) = (false, ("", f32::MIN));
    for glyph in glyphs {
        let text = glyph.text.trim_matches(' ');
        saw_space |= glyph.text.starts_with(' ');
        if text.is_empty() {
            continue;
        }
        let ((left, baseline), size) =
            (level.point(glyph.origin), (glyph.size * scales[glyph.font]).max(MIN_SIZE));
        let (right, face) = (left + glyph.width, &faces[glyph.font]);
        let style = Style {
            is_bold: face.is_bold || glyph.is_thickened,
            is_italic: face.is_italic,
            is_fixed_pitch: false,
        };
        let middle = (left.midpoint(right), baseline - size / 3.0);
        let link = links.iter().find(|(area, _)| area.contains(middle)).map(|&(_, target)| target);
        let gap = words.last().map_or(f32::MAX, |word| (left - word.right) / size);
        let follows_space =
            std::mem::replace(&mut saw_space, glyph.text.ends_with(' ')) && gap.abs() > MIN_SPACE;
        let before = std::mem::replace(&mut previous, (text, left));
        if let Some(word) =
            words.last_mut().filter(|word| (word.baseline - baseline).abs() < size / 2.0)
        {
            let is_on_line = (word.baseline - baseline).abs() < size / 8.0;
            if is_on_line && before.0 == text && (left - before.1).abs() < glyph.width / 5.0 {
                continue;
            }
            if (-1.0..-0.15).contains(&gap) && add_accent(&mut word.text, text) {
                word.right = word.right.max(right);
                continue;
            }
            let is_alike = word.font == glyph.font
                && word.style == style
                && word.size == size
                && word.link.as_ref() == link;
            if is_on_line && is_alike && !follows_space && (-0.7..MIN_WORD_GAP).contains(&gap) {
                word.text.push_str(text);
                word.right = word.right.max(right);
                continue;
            }
        }
        let (font, link, order) = (glyph.font, link.cloned(), words.len());
        words.push(Word {
            text: text.into(),
            left,
            right,
            baseline,
            size,
            style,
            font,
            link,
            order,
            follows_space,
            follows_tab: false,
        });
    }
    words
}

/// Composes the last character of `word` with one drawn over it, if either is an accent. TeX makes
/// accented letters so.
fn add_accent(word: &mut String, over: &str) -> bool {
    const SPACING: &str = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛";
    const COMBINING: &str = "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}\u{328}";
    let accented = |letter: char, accent: char| {
        let (_, mark) = SPACING.chars().zip(COMBINING.chars()).find(|pair| pair.0 == accent)?;
        compose(if letter == 'ı' { 'i' } else { letter }, mark)
    };
    let pair = word.chars().last().zip(over.parse::<char>().ok());
    let Some(letter) = pair.and_then(|(a, b)| accented(a, b).or(accented(b, a))) else {
        return false;
    };
    word.pop();
    word.push(letter);
    true
}

/// Text is drawn twice in nearly one place to make it bold, or to give it a shadow.
fn drop_overprinted(words: &mut Vec<Word>) {
    const MAX_OFFSET: f32 = 0.12;
    let mut seen = foldhash::HashMap::<(&str, i32), Point>::default();
    let is_new: Vec<bool> = words
        .iter()
        .map(|word| {
            let column = (word.left / word.size) as i32;
            let is_near = |&(x, y): &Point| {
                (x - word.left).abs().max((y - word.baseline).abs()) < MAX_OFFSET * word.size
            };
            let row = (word.baseline / word.size) as i32;
            let earlier = seen.insert(
                (&word.text, column.wrapping_mul(4099).wrapping_add(row)),
                (word.left, word.baseline),
            );
            !earlier.as_ref().is_some_and(is_near)
        })
        .collect();
    words.retain(|word| is_new[word.order]);
}

/// Makes a large initial part of the word that it begins.
fn lower_drop_caps(words: &mut [Word]) {
    for index in 1..words.len() {
        let [initial, rest] = &mut words[index - 1..=index] else { continue };
        let is_beside = (0.5 * rest.size..initial.size)
            .contains(&(initial.baseline - rest.baseline))
            && initial.gap_to(rest).abs() < 0.3;
        if is_beside
            && initial.size > 2.0 * rest.size
            && initial.text.parse().is_ok_and(char::is_uppercase)
        {
            *initial = Word {
                text: initial.text.clone(),
                left: initial.left,
                right: rest.left,
                order: initial.order,
                ..rest.clone()
            };
        }
    }
}

/// Joins the letters of a word that is s p a c e d out.
fn close_tracking(words: Vec<Word>, draws_spaces: bool) -> Vec<Word> {
    const MAX_TRACKING: f32 = 0.45;
    const MIN_LETTERS: usize = 3;

    let is_letters = |word: &Word| {
        word.length() <= 2
            && word
                .text
                .chars()
                .all(|letter| letter.is_uppercase() || (draws_spaces && letter.is_alphabetic()))
    };
    let is_tracked = |a: &Word, b: &Word| {
        !b.follows_space
            && (a.font, a.baseline) == (b.font, b.baseline)
            && (0.0..MAX_TRACKING).contains(&a.gap_to(b))
            && is_letters(a)
            && is_letters(b)
    };
    // Kerning leaves a few pairs together. More than a few are short words.
    let is_spelled =
        |run: &[Word]| run.len() >= MIN_LETTERS && share(run, |word| word.length() == 1) > 0.7;
    let runs: Vec<_> = words.chunk_by(is_tracked).map(|run| (run.len(), is_spelled(run))).collect();
    let (mut words, mut closed) = (words.into_iter(), Vec::new());
    for (length, is_spelled) in runs {
        let run = words.by_ref().take(length);
        if is_spelled {
            closed.extend(run.reduce(|word, letter| Word {
                text: word.text + &letter.text,
                right: letter.right,
                ..word
            }));
        } else {
            closed.extend(run);
        }
    }
    closed
}

/// Whether a page has a glyph for each space. TeX only leaves room.
fn draws_spaces(words: &[Word]) -> bool {
    let is_space = |pair: &&[Word]| {
        pair[0].baseline == pair[1].baseline
            && (MIN_WORD_GAP..MIN_CELL_GAP).contains(&pair[0].gap_to(&pair[1]))
    };
    share(words.windows(2).filter(is_space), |pair| pair[1].follows_space) >= 0.8
}

fn mark_tabs(words: &mut [Word]) {
    /// Narrower gaps than this, in ems, are found within formulas.
    const MIN_TAB: f32 = 0.3;
    for index in 1..words.len() {
        let [before, word] = &mut words[index - 1..=index] else { continue };
        let is_alike =
            (before.font, before.baseline, &before.link) == (word.font, word.baseline, &word.link);
        word.follows_tab = is_alike && !word.follows_space && before.gap_to(word) > MIN_TAB;
    }
}

/// Some fonts call every hyphen a soft one. One that is drawn within a word shows that.
fn harden_hyphens(words: &mut [Word]) {
    if words.iter().any(|word| word.text.trim_end_matches(SOFT_HYPHEN).contains(SOFT_HYPHEN)) {
        words.iter_mut().for_each(|word| word.text = word.text.replace(SOFT_HYPHEN, "-"));
    }
}
