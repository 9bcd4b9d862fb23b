//! Finds the headings that a page's bookmarks name.

use foldhash::HashMap;

use super::{
    headings::MAX_LINES,
    line::{Line, text_of},
    outline::Bookmark,
    tables::Part,
};
use crate::{convert::text::letters, text::is_listed};

/// Each of a page's bookmarks is compared with each of its lines.
const MAX_BOOKMARKS: usize = 200;
/// How far from a heading its bookmark may lead, in ems.
const MAX_OFFSET: f32 = 6.0;

/// A line of a heading that a bookmark names.
#[derive(Clone, Copy)]
pub struct Mark {
    pub depth: usize,
    pub is_first_line: bool,
}

/// A line's region, and its index there.
pub type Place = (usize, usize);

struct Candidate<'a> {
    place: Place,
    line: &'a Line,
    letters: String,
}

pub fn locate(bookmarks: &[Bookmark], regions: &[Vec<Part>]) -> HashMap<Place, Mark> {
    let mut marks = HashMap::default();
    if bookmarks.is_empty() {
        return marks;
    }
    let mut lines = Vec::new();
    for (region, parts) in regions.iter().enumerate() {
        for (index, part) in parts.iter().enumerate() {
            if let Part::Line(line) = part {
                lines.push(Candidate {
                    place: (region, index),
                    line,
                    letters: letters(&line.text()),
                });
            }
        }
    }
    for bookmark in bookmarks.iter().take(MAX_BOOKMARKS) {
        let titles = [letters(&bookmark.title), letters(without_number(&bookmark.title))];
        let is_free = |run: &&[Candidate]| {
            run.iter().all(|own| !own.letters.is_empty() && !marks.contains_key(&own.place))
        };
        let runs = (1..=MAX_LINES).flat_map(|length| lines.windows(length)).filter(is_free);
        let named = runs.filter(|run| spells(run, &titles)).max_by_key(|run| rank(run, bookmark));
        let opened = || {
            lines.windows(1).filter(is_free).find(|run| opens_with(&run[0], &titles[0], bookmark))
        };
        for (index, own) in named.or_else(opened).unwrap_or_default().iter().enumerate() {
            marks.insert(own.place, Mark { depth: bookmark.depth, is_first_line: index == 0 });
        }
    }
    marks
}

/// Whether some lines are one of the titles, but for a section's number or a footnote's mark.
fn spells(run: &[Candidate], titles: &[String]) -> bool {
    let end = &run[run.len() - 1].letters;
    let unmarked = end.trim_end_matches(|last: char| last.is_ascii_digit());
    if !titles
        .iter()
        .any(|title| [end, unmarked].iter().any(|end| title.ends_with(end) || end.ends_with(title)))
    {
        return false;
    }
    let text = run.iter().map(|own| own.line.text()).collect::<Vec<_>>().join(" ");
    let words = run
        .iter()
        .flat_map(|own| own.line.words.iter().filter(|word| word.size > 0.8 * own.line.size));
    let unmarked = words.map(|word| &*word.text).collect::<Vec<_>>().join(" ");
    [&text, without_number(&text), without_number(&unmarked)]
        .iter()
        .any(|text| titles.contains(&letters(text)))
}

/// The most prominent type wins, then the nearest to where the bookmark leads, then the longest.
fn rank(run: &[Candidate], bookmark: &Bookmark) -> impl Ord + use<> {
    let last = run[run.len() - 1].line;
    let distance = bookmark.top.map_or(last.baseline, |top| (last.baseline - top).abs());
    (last.size.round() as i32, last.is_bold(), std::cmp::Reverse(distance as i64), run.len())
}

/// A reference manual's bookmark has only the name, of a heading that also has a summary.
fn opens_with(Candidate { line, .. }: &Candidate, title: &str, bookmark: &Bookmark) -> bool {
    bookmark.top.is_some_and(|top| (line.baseline - top).abs() < MAX_OFFSET * line.size)
        && line.phrases().next().is_some_and(|name| letters(&text_of(name)) == title)
}

/// A title less its `3.1`, `A` or `Chapter 3`.
fn without_number(title: &str) -> &str {
    let is_number = |word: &str| {
        let is_part = |part: &str| {
            part.len() <= 1
                || part.chars().all(|sign| sign.is_ascii_digit() || "IVX".contains(sign))
        };
        word.trim_end_matches(':').split('.').all(is_part)
    };
    let mut words = title.trim().splitn(3, ' ');
    match (words.next(), words.next(), words.next()) {
        (Some(first), Some(_), _) if is_number(first) => &title.trim()[first.len() + 1..],
        (Some(label), Some(number), Some(rest)) if is_number(number) && is_division(label) => rest,
        _ => title,
    }
}

fn is_division(label: &str) -> bool {
    const LABELS: &str = "chapter appendix part section annex kapitel anhang chapitre annexe capítulo capitolo глава";
    is_listed(LABELS, &label.to_lowercase())
}
