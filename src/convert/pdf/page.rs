//! A page as words and rules, turned so that most of its text is upright.

use std::{collections::BTreeMap, sync::Arc};

use unicode_normalization::char::compose;

use super::{
    content::{Drawing, PlacedGlyph, draw},
    file::{File, ObjectId},
    fonts::{Face, UNKNOWN},
    geometry::{Matrix, Point, Rect, share},
    line::{self, Line, MIN_WORD_GAP, Style, Word},
};

/// Links and dots are each compared with every word, so a page's are capped.
const MAX_MARKS: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Condition {
    #[default]
    Readable,
    /// An image, with no more text than a stamp or a page number.
    Scanned,
    /// Its fonts do not say what most of their glyphs are.
    Undecodable,
    /// Some of its content could not be read.
    Damaged,
}

#[derive(Default)]
pub struct Page {
    pub number: u32,
    pub bounds: Rect,
    pub condition: Condition,
    pub phrases: Vec<Line>,
    /// Lines that run in another direction, each with its place on the page.
    pub sideways: Vec<(Rect, Line)>,
    pub rules: Vec<Rect>,
    pub curves: Vec<Point>,
    pub faces: Vec<Face>,
}

impl Page {
    pub fn read(file: &File, id: ObjectId, number: u32) -> Self {
        let drawing = draw(file, id);
        let (bounds, mut links) = (file.bounds(id), file.links(id));
        links.truncate(MAX_MARKS);
        let condition = condition(&drawing, bounds);
        let mut directions = BTreeMap::<i16, Vec<&PlacedGlyph>>::new();
        for glyph in drawing.glyphs.iter().filter(|_| condition != Condition::Undecodable) {
            directions.entry(glyph.angle).or_default().push(glyph);
        }
        let main =
            directions.iter().max_by_key(|(_, glyphs)| glyphs.len()).map_or(0, |(&angle, _)| angle);
        let upright = Matrix::levelling(main);
        let mut page = Self {
            number,
            bounds: upright.rect(bounds),
            condition,
            rules: drawing.paths.rules.iter().map(|&rule| upright.rect(rule)).collect(),
            curves: drawing.paths.curves.iter().map(|&point| upright.point(point)).collect(),
            faces: drawing.fonts.iter().map(|font| font.face.clone()).collect(),
            ..Self::default()
        };
        let scales: Vec<_> = drawing.fonts.iter().map(|font| font.scale()).collect();
        for (angle, glyphs) in directions {
            let mut words = words(&glyphs, &page.faces, &scales, &links);
            drop_overprinted(&mut words);
            lower_drop_caps(&mut words);
            let phrases = line::phrases(words, number);
            if angle == main {
                page.phrases = phrases;
            } else {
                let to_page = Matrix::levelling(main - angle);
                page.sideways
                    .extend(phrases.into_iter().map(|line| (to_page.rect(line.rect), line)));
            }
        }
        if drawing.paths.dots.len() <= MAX_MARKS {
            drawing.paths.dots.iter().for_each(|&dot| page.add_bullet(upright.rect(dot)));
        }
        page
    }

    /// Writes a dot that is drawn just before a phrase as its bullet.
    fn add_bullet(&mut self, dot: Rect) {
        let is_after = |phrase: &&mut Line| {
            let before = Rect {
                left: phrase.rect.left - 1.5 * phrase.size,
                right: phrase.rect.left,
                ..phrase.rect
            };
            before.encloses(dot) && dot.width() < phrase.size / 2.0 && phrase.first().text != "•"
        };
        if let Some(phrase) = self.phrases.iter_mut().find(is_after) {
            let (left, right) = (dot.left, dot.right);
            let bullet =
                Word { text: "•".into(), left, right, link: None, ..phrase.first().clone() };
            phrase.words[0].follows_space = true;
            phrase.words.insert(0, bullet);
            phrase.rect.left = left;
        }
    }
}

fn condition(drawing: &Drawing, bounds: Rect) -> Condition {
    const MAX_STAMP_GLYPHS: usize = 60;
    const MAX_STAMP_SIZE: f32 = 14.0;
    /// The share of a page that a scan covers, where there is text over it.
    const MIN_SCAN_COVER: f32 = 0.8;
    /// With this many curves and no text, the letters have been turned into outlines.
    const MIN_OUTLINE_CURVES: usize = 500;
    let inked = || drawing.glyphs.iter().filter(|glyph| &*glyph.text != " ");
    let is_unknown = |character| matches!(character, UNKNOWN | '\u{e000}'..='\u{f8ff}');
    let is_picture = match inked().count() {
        0 => drawing.image_area > 0.0 || drawing.paths.curves.len() > MIN_OUTLINE_CURVES,
        count => {
            count <= MAX_STAMP_GLYPHS
                && inked().all(|glyph| glyph.size <= MAX_STAMP_SIZE)
                && drawing.image_area > MIN_SCAN_COVER * bounds.area()
        }
    };
    if drawing.is_damaged {
        Condition::Damaged
    } else if share(inked(), |glyph| glyph.text.starts_with(is_unknown)) > 0.8 {
        Condition::Undecodable
    } else if is_picture {
        Condition::Scanned
    } else {
        Condition::Readable
    }
}

/// Joins glyphs of one direction into words, which are level in their own coordinates.
fn words(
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
