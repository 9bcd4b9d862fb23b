//! The running text of some lines, as spans of one style.

use std::sync::Arc;

use super::{
    file::{contains_rtl, reorder_bidi},
    fonts::SOFT_HYPHEN,
    hyphens::{Join, Vocabulary},
    line::{Line, Style, Word},
    markers::has_leader,
    paragraphs::is_footnote_start,
};

/// How far small type is above the baseline in a superscript, and below it in a subscript, in ems.
const MIN_RISE: f32 = 0.2;
const MIN_DROP: f32 = 0.1;

#[derive(Clone, Default, PartialEq)]
pub struct Format {
    pub style: Style,
    pub is_superscript: bool,
    pub is_subscript: bool,
    pub link: Option<Arc<str>>,
}

pub struct Span {
    pub text: String,
    pub format: Format,
    pub page: u32,
    pub follows_space: bool,
}

pub fn spans(lines: &[Line], vocabulary: &Vocabulary) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut above: Option<&Line> = None;
    for line in lines {
        let join = above
            .replace(line)
            .map_or(Join::Directly, |above| vocabulary.join(above.last(), line.first()));
        if join == Join::Mended
            && let Some(span) =
                spans.last_mut().filter(|span| span.text.ends_with(['-', SOFT_HYPHEN]))
        {
            span.text.pop();
        }
        let mut add = |text: &str, format: Format, follows_space: bool| match spans.last_mut() {
            // A word that a page break cuts stays whole, on the first page.
            Some(span) if span.format == format && (span.page == line.page || !follows_space) => {
                span.text.extend([if follows_space { " " } else { "" }, text]);
            }
            _ => spans.push(Span { text: text.into(), format, page: line.page, follows_space }),
        };
        let text = line.text();
        if contains_rtl(&text) {
            add(&reorder_bidi(&text), Format::default(), join == Join::Space);
        } else if has_leader(&text) {
            add(&shorten_leaders(&text), Format::default(), join == Join::Space);
        } else {
            add(&line.first().text, format(line.first(), line), join == Join::Space);
            for (index, pair) in line.words.windows(2).enumerate() {
                let follows_mark = index == 0 && is_footnote_start(line);
                add(
                    &pair[1].text,
                    format(&pair[1], line),
                    follows_mark || pair[0].is_apart_from(&pair[1]),
                );
            }
        }
    }
    spans
}

fn format(word: &Word, line: &Line) -> Format {
    let rise =
        if word.size < 0.9 * line.size { (line.baseline - word.baseline) / line.size } else { 0.0 };
    let (is_superscript, is_subscript) = (rise > MIN_RISE, rise < -MIN_DROP);
    let is_plain = is_superscript || is_subscript || word.style.is_fixed_pitch;
    let style = Style {
        is_bold: word.style.is_bold && !is_plain,
        is_italic: word.style.is_italic && !is_plain,
        ..word.style
    };
    Format { style, is_superscript, is_subscript, link: word.link.clone() }
}

/// Writes each row of dots as an ellipsis.
fn shorten_leaders(text: &str) -> String {
    let is_leader = |character| matches!(character, '.' | '…' | ' ');
    let characters: Vec<_> = text.chars().collect();
    let runs = characters.chunk_by(|&a, &b| is_leader(a) == is_leader(b)).map(String::from_iter);
    runs.map(|run| if has_leader(&run) { " … ".into() } else { run }).collect()
}
