//! Fonts: what their codes spell, and whether they are bold, italic or of fixed pitch.

use std::rc::Rc;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::file::{File, FontInfo, Scope};
use crate::convert::text::mentions;

/// Stands for a glyph whose font does not say what it is.
const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
pub const SOFT_HYPHEN: char = '\u{ad}';
/// The width of an average letter, in ems.
pub const LETTER_WIDTH: f32 = 0.5;

/// Whether a character says nothing of its glyph. Those for private use mean something else in each font.
pub fn is_unknown(character: char) -> bool {
    matches!(character, UNKNOWN | '\u{e000}'..='\u{f8ff}')
}

/// One glyph, or one string of a font whose codes cannot be told apart.
#[derive(Clone)]
pub struct Glyph {
    pub text: Rc<str>,
    /// In ems.
    pub advance: f32,
}

/// A font as one page uses it.
pub struct Font {
    scope: Scope,
    resource: Vec<u8>,
    code_length: Option<usize>,
    glyphs: HashMap<Vec<u8>, Glyph>,
    pub is_vertical: bool,
    pub face: Face,
}

impl Font {
    pub fn new(file: &File, scope: Scope, resource: &[u8], info: Option<&FontInfo>) -> Self {
        Self {
            scope,
            resource: resource.to_vec(),
            code_length: file.code_length(scope, resource),
            glyphs: HashMap::default(),
            is_vertical: file.is_vertical(scope, resource),
            face: info.map(Face::new).unwrap_or_default(),
        }
    }

    pub fn codes<'a>(&self, string: &'a [u8]) -> std::slice::Chunks<'a, u8> {
        string.chunks(self.code_length.unwrap_or(string.len()).max(1))
    }

    pub fn glyph(&mut self, file: &File, code: &[u8]) -> Glyph {
        if let Some(glyph) = self.glyphs.get(code) {
            return glyph.clone();
        }
        let decoded = file.decode(self.scope, &self.resource, code);
        let mut text = spelled_out(&decoded.text);
        let advance = decoded.advance.unwrap_or(LETTER_WIDTH * text.chars().count().max(1) as f32);
        if advance == 0.0 {
            text.retain(|character| character != SOFT_HYPHEN);
        } else if text.is_empty() {
            text.push(UNKNOWN);
        }
        if let (&[character], Some(width)) = (text.as_bytes(), decoded.advance) {
            self.face.widths.add(character, width);
        }
        let glyph = Glyph { text: text.into(), advance };
        self.glyphs.insert(code.to_vec(), glyph.clone());
        glyph
    }

    /// The size of the letters, where the font is set at size 1. A Type 3 font has units of its own.
    pub fn scale(&self) -> f32 {
        const USUAL_WIDTHS: std::ops::Range<f32> = 0.1..2.5;
        let mean = self.glyphs.values().map(|glyph| f64::from(glyph.advance)).sum::<f64>() as f32
            / self.glyphs.len() as f32;
        let has_own_units =
            self.code_length == Some(1) && mean > 0.0 && !USUAL_WIDTHS.contains(&mean);
        if has_own_units { mean / LETTER_WIDTH } else { 1.0 }
    }
}

/// Takes ligatures apart, and gives the bullets of symbol fonts their Unicode form.
fn spelled_out(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '\u{fb00}'..='\u{fb06}' | '\u{2f00}'..='\u{2fd5}' => plain.extend(character.nfkc()),
            '\u{f0b7}' | '\u{f0a7}' | '\u{f0a8}' | '\u{f06c}' | '\u{f06e}' | '\u{f071}'
            | '\u{f076}' | '\u{f0d8}' | '\u{f0fc}' => plain.push('•'),
            '\u{2010}' | '\u{2011}' => plain.push('-'),
            _ if character.is_whitespace() => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain
}

/// The look of a font.
#[derive(Clone, Default)]
pub struct Face {
    pub name: String,
    pub is_bold: bool,
    pub is_italic: bool,
    pub widths: Widths,
}

impl Face {
    fn new(info: &FontInfo) -> Self {
        const BOLD: [&str; 8] = ["bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx", "-bd"];
        const ITALIC: [&str; 6] = ["ital", "oblique", "-it", "cmti", "cmsl", "sfti"];
        let is_unnamed = info.name == "Unknown";
        Self {
            name: if is_unnamed {
                String::from_utf8_lossy(&info.resource).into()
            } else {
                info.name.clone()
            },
            is_bold: info.is_bold || mentions(&info.name, &BOLD),
            is_italic: info.is_italic || mentions(&info.name, &ITALIC),
            widths: Widths { is_declared_fixed: info.is_fixed_pitch, ..Widths::default() },
        }
    }
}

/// The widths of the ASCII characters that a font has drawn. Its name is no guide to its pitch.
#[derive(Clone, Copy, Default)]
pub struct Widths {
    range: Option<(f32, f32)>,
    has_narrow: bool,
    has_wide: bool,
    is_declared_fixed: bool,
}

impl Widths {
    fn add(&mut self, character: u8, width: f32) {
        let is_narrow = b"fijlrtI.,:;/()".contains(&character);
        if is_narrow || character.is_ascii_alphanumeric() {
            let has_wide = !is_narrow;
            self.merge(Self {
                range: Some((width, width)),
                has_narrow: is_narrow,
                has_wide,
                ..*self
            });
        }
    }

    pub fn merge(&mut self, other: Self) {
        let ranges = self.range.into_iter().chain(other.range);
        self.range = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.has_narrow |= other.has_narrow;
        self.has_wide |= other.has_wide;
        self.is_declared_fixed |= other.is_declared_fixed;
    }

    /// Digits are of one width in most fonts, so it takes a narrow character to tell.
    pub fn is_fixed_pitch(self) -> bool {
        const TOLERANCE: f32 = 1.03;
        let is_even = self.range.is_none_or(|(least, most)| most <= least * TOLERANCE);
        is_even && (self.is_declared_fixed || (self.has_narrow && self.has_wide))
    }
}
