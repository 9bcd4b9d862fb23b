//! A page as words and rules, turned so that most of its text is upright.

use std::collections::BTreeMap;

use super::{
    content::{Drawing, PlacedGlyph, draw},
    file::{File, ObjectId},
    fonts::{self, Face},
    geometry::{Matrix, Point, Rect, share},
    line::{self, Line, Word},
    words,
};

/// Links and dots are each compared with every word, so a page's are capped.
const MAX_MARKS: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Condition {
    #[default]
    Readable,
    /// An image, with no more text than a stamp or a page number.
    Scanned,
    /// Its fonts do not say what many of their glyphs are.
    Undecodable,
    /// Some of its content could not be read.
    Damaged,
}

#[derive(Default)]
pub struct Page {
    pub number: u32,
    pub bounds: Rect,
    pub condition: Condition,
    /// The share of it that images cover.
    pub image_cover: f32,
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
        // Invisible text is a scan's text layer, unless it is a little among visible text.
        let has_text_layer =
            drawing.image_area > 0.0 || share(&drawing.glyphs, |glyph| glyph.is_invisible) > 0.5;
        let is_kept = |glyph: &&PlacedGlyph| {
            (has_text_layer || !glyph.is_invisible)
                && !(condition == Condition::Undecodable && is_unknown(glyph))
        };
        for glyph in drawing.glyphs.iter().filter(is_kept) {
            directions.entry(glyph.angle).or_default().push(glyph);
        }
        let main =
            directions.iter().max_by_key(|(_, glyphs)| glyphs.len()).map_or(0, |(&angle, _)| angle);
        let upright = Matrix::levelling(main);
        let mut page = Self {
            number,
            bounds: upright.rect(bounds),
            condition,
            image_cover: drawing.image_area / bounds.area(),
            rules: drawing.paths.rules.iter().map(|&rule| upright.rect(rule)).collect(),
            curves: drawing.paths.curves.iter().map(|&point| upright.point(point)).collect(),
            faces: drawing.fonts.iter().map(|font| font.face.clone()).collect(),
            ..Self::default()
        };
        let scales: Vec<_> = drawing.fonts.iter().map(|font| font.scale()).collect();
        for (angle, glyphs) in directions {
            let words = words::read(&glyphs, &page.faces, &scales, &links);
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

    /// Marks a page whose only text was its running heads, around a large image.
    pub fn review_condition(&mut self) {
        const MIN_COVER: f32 = 0.4;
        if self.condition == Condition::Readable
            && self.phrases.is_empty()
            && self.image_cover > MIN_COVER
        {
            self.condition = Condition::Scanned;
        }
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
    const MAX_UNKNOWN: f32 = 0.3;
    /// The share of a page that a scan covers, where there is text over it.
    const MIN_SCAN_COVER: f32 = 0.8;
    /// With this many curves and no text, the letters have been turned into outlines.
    const MIN_OUTLINE_CURVES: usize = 500;
    let inked = || drawing.glyphs.iter().filter(|glyph| &*glyph.text != " ");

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
    } else if share(inked(), is_unknown) > MAX_UNKNOWN {
        Condition::Undecodable
    } else if is_picture {
        Condition::Scanned
    } else {
        Condition::Readable
    }
}

fn is_unknown(glyph: &PlacedGlyph) -> bool {
    glyph.text.starts_with(fonts::is_unknown)
}
