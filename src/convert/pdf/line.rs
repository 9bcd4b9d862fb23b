//! Words and lines of text, with their places on the page.

use std::sync::Arc;

use super::geometry::{Rect, mode};
use crate::text::is_unspaced;

/// A narrower gap than this, in ems, is kerning.
pub const MIN_WORD_GAP: f32 = 0.12;
/// A wider gap than this, in ems, may part two cells or columns.
pub const MIN_CELL_GAP: f32 = 0.8;
/// How far letters reach above and below their baseline, in ems.
const ASCENT: f32 = 0.72;
const DESCENT: f32 = 0.18;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_fixed_pitch: bool,
}

/// A word, or as much of one as has the same style and link.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub baseline: f32,
    pub size: f32,
    pub style: Style,
    /// Its font, among those of the page.
    pub font: usize,
    pub link: Option<Arc<str>>,
    /// Its place in the order of drawing.
    pub order: usize,
    /// A space was drawn before it.
    pub follows_space: bool,
    /// There is room before it but no space, on a page that draws its spaces: it was tabbed to.
    pub follows_tab: bool,
}

impl Word {
    pub fn rect(&self) -> Rect {
        let (top, bottom) =
            (self.baseline - ASCENT * self.size, self.baseline + DESCENT * self.size);
        Rect { left: self.left, top, right: self.right, bottom }
    }

    pub fn length(&self) -> usize {
        self.text.chars().count()
    }

    /// The gap before `next`, in ems.
    pub fn gap_to(&self, next: &Self) -> f32 {
        (next.left - self.right) / self.size.max(next.size)
    }

    pub fn is_apart_from(&self, next: &Self) -> bool {
        let gap = self.gap_to(next);
        next.follows_space || !(-1.0..=MIN_WORD_GAP).contains(&gap)
    }

    /// Whether the gap before `next` may part two cells or columns.
    pub fn is_cut_from(&self, next: &Self) -> bool {
        next.follows_tab || self.gap_to(next) >= MIN_CELL_GAP
    }

    /// Whether the two are on one line, allowing for superscripts and subscripts.
    fn is_level_with(&self, other: &Self) -> bool {
        is_level((self.baseline, self.size), (other.baseline, other.size))
    }
}

fn is_level((baseline, size): (f32, f32), (other_baseline, other_size): (f32, f32)) -> bool {
    let (small, large) = (size.min(other_size), size.max(other_size));
    let reach = if small < 0.8 * large { (0.6 * large).min(small) } else { 0.45 * large };
    (baseline - other_baseline).abs() <= reach
}

/// Words that stand side by side, from left to right. There is at least one.
#[derive(Clone, Debug)]
pub struct Line {
    pub words: Vec<Word>,
    pub rect: Rect,
    /// The baseline and size of most of its text.
    pub baseline: f32,
    pub size: f32,
    pub page: u32,
}

impl Line {
    pub fn new(mut words: Vec<Word>, page: u32) -> Self {
        // A whole document's lines are held at once.
        words.shrink_to_fit();
        let first = &words[0];
        let is_even = words.iter().all(|word| word.size == first.size);
        let usual =
            if is_even { None } else { mode(words.iter().map(|word| (word.size, word.length()))) };
        let usual = usual.unwrap_or(first.size);
        let typical = words
            .iter()
            .filter(|word| (word.size - usual).abs() < 0.1)
            .max_by_key(|word| word.text.len());
        let typical = typical.unwrap_or(first);
        let Rect { left, right, .. } = Rect::enclosing(words.iter().map(Word::rect));
        let (rect, baseline, size) =
            (Rect { left, right, ..typical.rect() }, typical.baseline, typical.size);
        Self { words, rect, baseline, size, page }
    }

    pub fn text(&self) -> String {
        text_of(&self.words)
    }

    pub fn first(&self) -> &Word {
        &self.words[0]
    }

    pub fn last(&self) -> &Word {
        &self.words[self.words.len() - 1]
    }

    /// The share of its characters whose style passes a test.
    pub fn share(&self, test: impl Fn(Style) -> bool) -> f32 {
        let passed: usize =
            self.words.iter().filter(|word| test(word.style)).map(Word::length).sum();
        passed as f32 / self.words.iter().map(Word::length).sum::<usize>().max(1) as f32
    }

    /// The font of its longest word.
    pub fn font(&self) -> Option<usize> {
        self.words.iter().max_by_key(|word| word.text.len()).map(|word| word.font)
    }

    pub fn is_bold(&self) -> bool {
        self.share(|style| style.is_bold) > 0.5
            && self.share(|style| style.is_bold || style.is_fixed_pitch) > 0.9
    }

    /// Its runs of words between wide gaps.
    pub fn phrases(&self) -> impl Iterator<Item = &[Word]> {
        self.words.chunk_by(|a, b| !a.is_cut_from(b))
    }

    /// Whether the first word of `next` would have fitted on this line, before `limit`.
    pub fn has_room_for(&self, next: &Self, limit: f32) -> bool {
        let word = next.words.chunk_by(|a, b| !a.is_apart_from(b)).next().unwrap_or_default();
        let width = word.last().map_or(0.0, |last| last.right - next.rect.left);
        // A script without spaces can break anywhere.
        let width = if next.first().text.starts_with(is_unspaced) { next.size } else { width };
        self.rect.right + width + self.size < limit
    }
}

pub fn text_of(words: &[Word]) -> String {
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        if index > 0 && words[index - 1].is_apart_from(word) {
            text.push(' ');
        }
        text.push_str(&word.text);
    }
    text
}

/// Groups words, in the order of drawing, into phrases: pieces of lines that have no wide gap.
pub fn phrases(words: Vec<Word>, page: u32) -> Vec<Line> {
    let mut groups: Vec<Vec<Word>> = Vec::new();
    for word in words {
        let continues = |last: &Word| {
            last.is_level_with(&word) && last.gap_to(&word) > -0.7 && !last.is_cut_from(&word)
        };
        match groups.last_mut() {
            Some(group) if group.iter().rev().take(2).any(continues) => group.push(word),
            _ => groups.push(vec![word]),
        }
    }
    groups.into_iter().map(|words| Line::new(words, page)).collect()
}

/// Groups phrases that share a baseline, from the top down and each from left to right.
pub fn rows(mut phrases: Vec<Line>) -> Vec<Vec<Line>> {
    phrases.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Line>> = Vec::new();
    // The baseline and size of the last row's largest text.
    let mut level = (0.0, 0.0);
    for phrase in phrases {
        let own = (phrase.baseline, phrase.size);
        match rows.last_mut() {
            Some(row) if is_level(level, own) => {
                level = if own.1 > level.1 { own } else { level };
                row.push(phrase);
            }
            _ => {
                level = own;
                rows.push(vec![phrase]);
            }
        }
    }
    for row in &mut rows {
        row.sort_by(|a, b| a.rect.left.total_cmp(&b.rect.left));
    }
    rows
}

/// Joins phrases into whole lines, from the top down.
pub fn lines(phrases: Vec<Line>) -> Vec<Line> {
    let join = |mut row: Vec<Line>| match row.len() {
        1 => row.remove(0),
        _ => {
            let page = row[0].page;
            let mut words: Vec<Word> = Vec::new();
            for phrase in row {
                // A superscript may be drawn after the rest of its line.
                let later = words
                    .iter()
                    .rev()
                    .take_while(|word| phrase.words.len() == 1 && word.left > phrase.rect.left)
                    .count();
                let at = words.len() - later;
                words.splice(at..at, phrase.words);
            }
            Line::new(words, page)
        }
    };
    rows(phrases).into_iter().map(join).collect()
}
