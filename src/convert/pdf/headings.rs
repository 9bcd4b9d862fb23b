//! The headings that no bookmark names, but that their type sets apart.

use foldhash::HashMap;

use super::{
    blocks::{Block, Body, Role, Text},
    line::Line,
    markers::{Marker, has_leader, is_caption, section_depth},
};

use crate::convert::text::letters;

/// Type this much larger than the body's is a heading's.
pub const MIN_RELATIVE_SIZE: f32 = 1.12;
pub const MAX_LINES: usize = 4;
const MAX_WORDS: usize = 20;
/// Between two words of a heading, in ems.
const MAX_GAP: f32 = 4.0;
/// More words than this read as a sentence.
const SENTENCE_WORDS: usize = 8;
/// Sizes this close, in points, are the same.
const SIZE_TOLERANCE: f32 = 0.2;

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

/// Whether a block is short, and made of words, and nothing else by its label or layout.
fn could_be_heading(block: &Text) -> bool {
    if block.lines.len() > MAX_LINES
        || !matches!(
            block.role,
            Role::Paragraph | Role::ListItem(Marker::Number(_) | Marker::Label)
        )
    {
        return false;
    }
    let (text, phrases) = (block.text(), block.first().phrases().count());
    let words = text.split(' ').count();
    let letters = text.chars().filter(|character| character.is_alphabetic()).count();
    let is_words = letters >= 2 && letters * 2 >= text.chars().count().saturating_sub(words);
    let is_sentence = text.ends_with([',', ';']) || (text.ends_with('.') && words > SENTENCE_WORDS);
    let is_in_contents =
        has_leader(&text) || (phrases > 1 && block.last().last().text.parse::<u32>().is_ok());
    // Only a section's number stands apart from its title. A running head has parts too.
    let is_in_parts = phrases > 2
        || block.first().words.windows(2).skip(1).any(|pair| pair[0].gap_to(&pair[1]) > MAX_GAP);
    let is_technical = text.contains(['=', '@']) || text.starts_with(['-', '−']);
    is_words
        && words <= MAX_WORDS
        && !(is_in_parts || is_sentence || is_in_contents || is_technical || is_caption(&text))
}

/// The "Chapter 3" above a chapter's title.
fn is_label_of(block: &Text, title: &Text) -> bool {
    let (label, line) = (block.first(), title.first());
    matches!(title.role, Role::Heading(_))
        && block.text().split(' ').count() <= 2
        && line.page == label.page
        && line.size >= label.size
}

fn is_heading(block: &Text, next: Option<&Block>, body: Body, has_outline: bool) -> bool {
    let next = match next {
        _ if !could_be_heading(block) => return false,
        None => return false,
        Some(Block::Text(title)) if is_label_of(block, title) => return false,
        Some(Block::Text(text)) => Some(text.first()),
        Some(Block::Table(_)) => None,
    };
    if block.first().size >= MIN_RELATIVE_SIZE * body.size {
        stands_out_by_size(block.first(), next, body)
    } else {
        stands_out_by_style(block, next, body, has_outline)
    }
}

fn stands_out_by_size(line: &Line, next: Option<&Line>, body: Body) -> bool {
    /// Against the body's size. Type this large is a heading even in lower case.
    const DISPLAY_SIZE: f32 = 1.4;
    let is_prose_like_it = |next: &Line| {
        (next.size - line.size).abs() < SIZE_TOLERANCE
            && next.is_bold() == line.is_bold()
            && next.words.len() > SENTENCE_WORDS
    };
    let is_fragment = line.first().text.starts_with(char::is_lowercase)
        && line.size <= DISPLAY_SIZE * body.size
        && !line.is_bold();
    !is_fragment && !next.is_some_and(is_prose_like_it)
}

/// Whether a block of about the body's size is bold, in capitals, or numbered in a font of its own.
fn stands_out_by_style(block: &Text, next: Option<&Line>, body: Body, has_outline: bool) -> bool {
    let (text, line) = (block.text(), block.first());
    if block.lines.len() > 2 || line.size <= 0.9 * body.size || text.starts_with(char::is_lowercase)
    {
        return false;
    }
    let is_numbered = section_depth(&text).is_some_and(|depth| depth > 1);
    let is_bold = block.lines.iter().all(Line::is_bold) && !body.is_bold;
    if has_outline {
        return is_bold && is_numbered;
    }
    let is_prose = |next: &Line| next.words.len() > 6 && next.text().contains(char::is_lowercase);
    let is_capitals = text.matches(char::is_uppercase).count() > 5
        && !text.contains(char::is_lowercase)
        && next.is_some_and(is_prose);
    let has_own_font = block.lines.len() == 1
        && !text.ends_with('.')
        && next.is_some_and(|next| next.font() != line.font());
    let is_among_bold = next.is_some_and(|next| {
        next.is_bold()
            && next.size >= line.size - SIZE_TOLERANCE
            && section_depth(&next.text()).or(section_depth(&text)).is_none()
    });
    if is_numbered {
        is_bold || is_capitals || has_own_font
    } else {
        (is_bold || is_capitals) && !is_among_bold
    }
}

/// The first heading, if it is the `stated` title. Where none is stated, it must open the document,
/// and be larger than any other.
pub fn title(blocks: &[Block], stated: Option<&str>) -> Option<usize> {
    const MAX_BLOCKS_BEFORE: usize = 3;
    let mut headings = blocks.iter().enumerate().filter_map(|(index, block)| match block {
        Block::Text(text @ Text { role: Role::Heading(_), .. }) => Some((index, text)),
        _ => None,
    });
    let (index, first) = headings.next().filter(|(_, text)| text.first().page == 1)?;
    let is_title = match stated {
        Some(stated) => letters(stated) == letters(&first.text()),
        None => {
            index <= MAX_BLOCKS_BEFORE
                && headings.all(|(_, other)| other.last().size < first.last().size - SIZE_TOLERANCE)
        }
    };
    is_title.then_some(index)
}

/// Renumbers the headings so that no level is skipped. Only a title has the first, if there is one.
pub fn number_levels(blocks: &mut [Block], title: Option<usize>, has_title: bool) {
    let mut open: Vec<usize> = Vec::new();
    for (index, block) in blocks.iter_mut().enumerate() {
        match block {
            Block::Text(Text { role: Role::Heading(depth), .. }) if title == Some(index) => {
                *depth = 0
            }
            Block::Text(Text { role: Role::Heading(depth), .. }) => {
                open.truncate(open.partition_point(|above| *above < *depth));
                open.push(*depth);
                *depth = open.len() - usize::from(!has_title);
            }
            _ => {}
        }
    }
}
