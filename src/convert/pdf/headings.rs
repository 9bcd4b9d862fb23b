//! Headings: the lines that bookmarks name, and those that their type sets apart.

use foldhash::HashMap;

use super::{
    blocks::{Block, Body, Role, Text},
    line::Line,
    markers::{Marker, has_leader, is_caption, section_depth},
    outline::Bookmark,
    tables::Part,
};
use crate::convert::text::letters;

/// Type this much larger than the body's is a heading's.
pub const MIN_RELATIVE_SIZE: f32 = 1.12;
const MAX_LINES: usize = 4;
const MAX_WORDS: usize = 20;
/// Each of a page's bookmarks is compared with each of its lines.
const MAX_BOOKMARKS: usize = 200;

/// A line of a heading that a bookmark names.
#[derive(Clone, Copy)]
pub struct Mark {
    pub depth: usize,
    pub is_first_line: bool,
}

/// Finds the lines that a page's bookmarks name, by their region and their place in it.
pub fn locate(bookmarks: &[Bookmark], regions: &[Vec<Part>]) -> HashMap<(usize, usize), Mark> {
    let mut marks = HashMap::default();
    if bookmarks.is_empty() {
        return marks;
    }
    let mut lines = Vec::new();
    for (region, parts) in regions.iter().enumerate() {
        for (at, part) in parts.iter().enumerate() {
            if let Part::Line(line) = part {
                lines.push(((region, at), line, letters(&line.text())));
            }
        }
    }
    for bookmark in bookmarks.iter().take(MAX_BOOKMARKS) {
        let titles = [letters(&bookmark.title), letters(without_number(&bookmark.title))];
        let is_named = |run: &&[(_, &Line, String)]| {
            let is_end = |title: &String| {
                title.ends_with(&run[run.len() - 1].2) || run[run.len() - 1].2.ends_with(title)
            };
            if !titles.iter().any(is_end)
                || run.iter().any(|(place, _, own)| marks.contains_key(place) || own.is_empty())
            {
                return false;
            }
            let words =
                run.iter().flat_map(|(_, line, _)| line.words.iter().map(move |word| (word, line)));
            let unmarked: Vec<_> = words
                .filter(|(word, line)| word.size > 0.8 * line.size)
                .map(|(word, _)| &*word.text)
                .collect();
            let text = run.iter().map(|(_, line, _)| line.text()).collect::<Vec<_>>().join(" ");
            [&text, without_number(&text), without_number(&unmarked.join(" "))]
                .iter()
                .any(|text| titles.contains(&letters(text)))
        };
        let runs = (1..=MAX_LINES).flat_map(|length| lines.windows(length)).filter(is_named);
        // The largest type wins, then the nearest to where the bookmark leads, then the longest.
        let rank = |run: &&[(_, &Line, String)]| {
            let last = run[run.len() - 1].1;
            let distance = bookmark.top.map_or(last.baseline, |top| (last.baseline - top).abs());
            (last.size.round() as i32, last.is_bold(), -(distance as i64), run.len())
        };
        for (index, (place, ..)) in runs.max_by_key(rank).unwrap_or_default().iter().enumerate() {
            marks.insert(*place, Mark { depth: bookmark.depth, is_first_line: index == 0 });
        }
    }
    marks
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
    crate::text::is_listed(LABELS, &label.to_lowercase())
}

/// How prominent a heading's type is. The greater, the higher the heading.
type Look = (i32, bool, std::cmp::Reverse<usize>);

fn look(text: &Text) -> Look {
    let line = text.last();
    (
        (line.size * 2.0).round() as i32,
        line.is_bold(),
        std::cmp::Reverse(section_depth(&text.text()).unwrap_or(1)),
    )
}

/// Makes headings of the paragraphs that look like them, below any that have a more prominent look.
pub fn infer(blocks: &mut [Block], body: Body, page_count: usize) {
    let mut bookmarked = std::collections::BTreeMap::<Look, usize>::new();
    let mut bookmarks = 0;
    for block in &*blocks {
        if let Block::Text(text @ Text { role: Role::Heading(depth), .. }) = block {
            bookmarked
                .entry(look(text))
                .and_modify(|least| *least = *depth.min(least))
                .or_insert(*depth);
            bookmarks += 1;
        }
    }
    // Where bookmarks name most sections, bold type alone is emphasis.
    let has_outline = bookmarks > 2 && bookmarks * 10 > page_count;
    let mut found: Vec<_> = (0..blocks.len())
        .filter_map(|index| match &blocks[index] {
            Block::Text(text) if is_heading(text, blocks.get(index + 1), body, has_outline) => {
                Some((index, look(text)))
            }
            _ => None,
        })
        .collect();
    if has_outline {
        // A label that recurs, such as "Note", names no section.
        let text =
            |index: usize| blocks[index].paragraphs().flatten().map(Line::text).collect::<String>();
        let mut counts = HashMap::<String, usize>::default();
        found.iter().for_each(|&(index, _)| *counts.entry(text(index)).or_default() += 1);
        found.retain(|&(index, _)| counts[&text(index)] < 3);
    }
    let mut looks: Vec<_> =
        found.iter().map(|&(_, look)| look).chain(bookmarked.keys().copied()).collect();
    looks.sort_unstable();
    looks.dedup();
    let mut next = 0;
    for look in looks.into_iter().rev() {
        next = *bookmarked.entry(look).or_insert(next) + 1;
    }
    for (index, look) in found {
        if let Block::Text(text) = &mut blocks[index] {
            text.role = Role::Heading(bookmarked[&look]);
        }
    }
}

fn is_heading(block: &Text, next: Option<&Block>, body: Body, has_outline: bool) -> bool {
    let may_be =
        matches!(block.role, Role::Paragraph | Role::ListItem(Marker::Number(_) | Marker::Label));
    if !may_be || block.lines.len() > MAX_LINES {
        return false;
    }
    let (text, line) = (block.text(), block.first());
    let words = text.split(' ').count();
    let letters = text.chars().filter(|character| character.is_alphabetic()).count();
    let has_page_number =
        line.phrases().count() > 1 && block.last().last().text.parse::<u32>().is_ok();
    if words > MAX_WORDS
        || letters < 2
        || letters * 2 < text.chars().count() - words
        || is_caption(&text)
        || has_leader(&text)
        || has_page_number
        || line.phrases().count() > 2
        || text.contains(['=', '@'])
        || text.starts_with(['-', '−'])
    {
        return false;
    }
    let following = match next {
        // The "Chapter 3" above a chapter's title.
        Some(Block::Text(title @ Text { role: Role::Heading(_), .. }))
            if words <= 2 && title.first().page == line.page && title.first().size >= line.size =>
        {
            return false;
        }
        Some(Block::Text(text)) => Some(text.first()),
        Some(_) => None,
        None => return false,
    };
    let is_sentence = text.ends_with([',', ';']) || (text.ends_with('.') && words > 8);
    let size = line.size / body.size;
    let is_numbered = section_depth(&text).is_some_and(|depth| depth > 1);
    if size >= MIN_RELATIVE_SIZE {
        let is_like_next = following.is_some_and(|next| {
            (next.size - line.size).abs() < 0.2
                && next.is_bold() == line.is_bold()
                && next.words.len() > 8
        });
        return !is_sentence
            && !is_like_next
            && (size > 1.4 || !text.starts_with(char::is_lowercase) || line.is_bold());
    }
    let is_bold = block.lines.iter().all(Line::is_bold) && !body.is_bold;
    let leads_text = following.is_none_or(|next| {
        !next.is_bold()
            || is_numbered
            || next.size < line.size - 0.2
            || section_depth(&next.text()).is_some()
    });
    let is_set_apart = if has_outline {
        is_bold && is_numbered
    } else {
        let is_capitals = letters > 5
            && !text.contains(char::is_lowercase)
            && text.contains(char::is_uppercase)
            && following.is_some_and(|next| {
                next.words.len() > 6 && next.text().contains(char::is_lowercase)
            });
        is_bold
            || is_capitals
            || (is_numbered
                && block.lines.len() == 1
                && !text.ends_with('.')
                && following.is_some_and(|next| next.font() != line.font()))
    };
    is_set_apart
        && leads_text
        && size > 0.9
        && block.lines.len() <= 2
        && !is_sentence
        && !text.starts_with(char::is_lowercase)
}

/// The heading that a document opens with, if no other is as large.
pub fn title(blocks: &[Block]) -> Option<usize> {
    const MAX_BLOCKS_BEFORE: usize = 3;
    let headings = || {
        blocks.iter().enumerate().filter_map(|(index, block)| match block {
            Block::Text(text @ Text { role: Role::Heading(_), .. }) => Some((index, text.last())),
            _ => None,
        })
    };
    let (index, first) =
        headings().next().filter(|&(index, line)| index <= MAX_BLOCKS_BEFORE && line.page == 1)?;
    headings().skip(1).all(|(_, other)| other.size < first.size - 0.2).then_some(index)
}
