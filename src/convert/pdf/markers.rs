//! Signs in the text of a line of what it is: a list's marker, a caption's label, a section's number.

use super::{fonts::is_unknown, line::Line};
use crate::text::is_listed;

const BULLETS: &str = "•◦▪▫■□●○‣⁃∙·➢➤►▶✓✔❖◆◇♦";
/// These begin a list item, but may also begin a wrapped line.
const DASHES: &str = "-–—*∗−";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Bullet,
    Dash,
    Number(u32),
    /// Such as `a)` or `(iv)`, which Markdown cannot number by.
    Label,
}

impl Marker {
    fn parse(word: &str) -> Option<Self> {
        if let Ok(sign) = word.parse::<char>() {
            let is_bullet = BULLETS.contains(sign) || is_unknown(sign);
            return is_bullet
                .then_some(Self::Bullet)
                .or(DASHES.contains(sign).then_some(Self::Dash));
        }
        let (label, end) = word.split_at_checked(word.len().checked_sub(1)?)?;
        let bare = label.strip_prefix('(').filter(|_| end == ")").unwrap_or(label);
        let is_letters = (bare.len() == 1 && bare.starts_with(char::is_lowercase))
            || (!bare.is_empty() && bare.chars().all(|letter| "ivx".contains(letter)));
        let is_digits =
            (1..=3).contains(&bare.len()) && bare.bytes().all(|byte| byte.is_ascii_digit());
        match end {
            "." if is_digits => bare.parse().ok().map(Self::Number),
            "." | ")" if is_digits || is_letters => Some(Self::Label),
            "]" => label.strip_prefix('[')?.parse::<u16>().ok().map(|_| Self::Label),
            _ => None,
        }
    }

    /// The marker that a line begins with.
    pub fn of(line: &Line) -> Option<Self> {
        let [first, second, ..] = &line.words[..] else { return None };
        // Word's second level of bullets is a Courier "o".
        let is_ring =
            first.text == "o" && first.style.is_fixed_pitch && !second.style.is_fixed_pitch;
        let marker = if is_ring { Self::Bullet } else { Self::parse(&first.text)? };
        (marker == Self::Bullet || first.is_apart_from(second)).then_some(marker)
    }
}

pub fn is_marker(text: &str) -> bool {
    Marker::parse(text).is_some()
}

/// Whether a text begins like `Table 2` or `Figure A.1`.
pub fn is_caption(text: &str) -> bool {
    const LABELS: &str =
        "table figure fig. chart exhibit diagram graph tabelle abbildung tableau tabla figura";
    let mut words = text.split(' ');
    words.next().is_some_and(|label| is_listed(LABELS, &label.to_lowercase()))
        && words
            .next()
            .is_some_and(|number| number.contains(|character: char| character.is_ascii_digit()))
}

/// Whether dots lead to a page number, as in a table of contents.
pub fn has_leader(text: &str) -> bool {
    ["....", ". . . .", "……"].iter().any(|dots| text.contains(dots))
}

/// Whether a word is only a row of dots or dashes.
pub fn is_filler(word: &str) -> bool {
    word.len() > 3 && word.chars().all(|character| ".…-_=".contains(character))
}

/// The number of parts in the section number that a text begins with: 2 for `3.1 Scope`.
pub fn section_depth(text: &str) -> Option<usize> {
    let (number, title) = text.split_once(' ')?;
    let parts: Vec<_> = number.trim_end_matches('.').split('.').collect();
    let is_number = |part: &&str| part.len() <= 2 && part.parse::<u8>().is_ok();
    let is_letter = parts.len() > 1 && parts[0].parse().is_ok_and(char::is_uppercase);
    let is_numbered = parts[usize::from(is_letter)..].iter().all(is_number);
    (is_numbered && title.starts_with(char::is_alphabetic)).then_some(parts.len())
}
