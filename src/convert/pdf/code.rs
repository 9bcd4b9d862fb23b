//! Code listings: which lines are one, and the spaces and blank lines that its layout stands for.

use super::{
    blocks::{Block, Role, Text},
    geometry::{mode, share},
    line::{Line, Word},
    paragraphs::has_leader_to_page,
};

/// More spaces than this in a row are not from the listing.
const MAX_SPACES: usize = 200;
const MAX_BLANK_LINES: usize = 2;

/// Whether a line is in a fixed pitch, but for a comment or a line number.
pub fn is_code(line: &Line) -> bool {
    let comment = line.words.iter().position(opens_comment);
    let code = &line.words[..comment.map_or(line.words.len(), |at| at + 1)];
    let is_line_number = |word: &&Word| {
        !word.style.is_fixed_pitch
            && word.size < 0.9 * line.size
            && word.baseline > line.baseline - 1.0
            && !word.text.contains(char::is_alphabetic)
    };
    let has_letters =
        |word: &Word| word.text.contains(|character: char| character.is_ascii_alphanumeric());
    let mut words = code.iter().skip_while(is_line_number).peekable();
    words.peek().is_some_and(|word| word.style.is_fixed_pitch)
        && words.all(|word| word.style.is_fixed_pitch || !has_letters(word))
        && !has_leader_to_page(line)
}

pub fn opens_comment(word: &Word) -> bool {
    word.style.is_fixed_pitch && ["#", "##", "//", "/*", ";;"].contains(&&*word.text)
}

/// Whether a document is prose from a typewriter, in which a fixed pitch does not mark code.
pub fn is_typewritten<'a>(phrases: impl Iterator<Item = &'a Line> + Clone) -> bool {
    const MIN_FIXED: f32 = 0.8;
    const MIN_PROSE: f32 = 0.3;
    let is_plain =
        |word: &Word| word.text.trim_end_matches([',', '.']).chars().all(char::is_alphabetic);
    let is_prose = |phrase: &Line| {
        phrase.words.len() > 3 && is_plain(phrase.first()) && share(&phrase.words, is_plain) > 0.85
    };
    share(phrases.clone().flat_map(|phrase| &phrase.words), |word| word.style.is_fixed_pitch)
        > MIN_FIXED
        && share(
            phrases.flat_map(|phrase| std::iter::repeat_n(is_prose(phrase), phrase.words.len())),
            |is_prose| is_prose,
        ) > MIN_PROSE
}

/// Corrects a region's listings by what follows them.
pub fn settle(blocks: Vec<Block>) -> Vec<Block> {
    let mut settled: Vec<Block> = Vec::new();
    for block in blocks {
        match (&mut settled[..], block) {
            ([.., Block::Text(listing), Block::Text(aside)], Block::Text(mut rest))
                if interrupts(listing, aside, &rest) =>
            {
                listing.lines.append(&mut aside.lines);
                listing.lines.append(&mut rest.lines);
                settled.pop();
            }
            (_, block) => settled.push(block),
        }
    }
    for index in 1..settled.len() {
        if let [Block::Text(terms), Block::Text(definition)] = &mut settled[index - 1..=index]
            && defines(definition, terms)
        {
            terms.role = Role::Terms;
        }
    }
    settled
}

/// The distance from the last line of one text to the first of the next, in ems.
fn distance(above: &Text, below: &Text) -> f32 {
    (below.first().baseline - above.last().baseline) / below.first().size
}

/// Whether a line in another font is within a listing, as a remark or a placeholder is.
fn interrupts(listing: &Text, aside: &Text, rest: &Text) -> bool {
    const MAX_DISTANCE: f32 = 1.35;
    (listing.role, rest.role, aside.lines.len()) == (Role::Code, Role::Code, 1)
        && !matches!(aside.role, Role::Heading(_))
        && aside.indent >= listing.indent - 1.0
        && rest.indent >= listing.indent - 1.0
        && aside.indent < listing.indent + 2.0 * aside.first().size
        && distance(listing, aside).max(distance(aside, rest)) < MAX_DISTANCE
}

/// Whether what looks like a listing is the terms of a definition, which is indented below them.
fn defines(definition: &Text, terms: &Text) -> bool {
    const MAX_TERMS: usize = 8;
    let left = terms.first().rect.left;
    let is_indented = |line: &Line| line.rect.left > left + line.size;
    matches!((terms.role, definition.role), (Role::Code, Role::Paragraph | Role::ListItem(_)))
        && terms.lines.len() <= MAX_TERMS
        && !terms.lines.iter().any(|line| is_indented(line) || line.last().text.ends_with('{'))
        && definition.lines.iter().all(is_indented)
        && distance(terms, definition)
            < if definition.lines.len() > 1 || terms.lines.len() == 1 { 2.6 } else { 1.5 }
}

/// The width of a character.
pub fn pitch(lines: &[Line]) -> f32 {
    let words = lines.iter().flat_map(|line| &line.words).filter(|word| word.style.is_fixed_pitch);
    let (width, length) = words.fold((0.0, 0), |(width, length), word| {
        (width + word.right - word.left, length + word.length())
    });
    (width / length.max(1) as f32).max(0.1)
}

pub fn text(lines: &[Line]) -> String {
    let pitch = pitch(lines);
    let spaces = |width: f32| ((width / pitch).round() as usize).min(MAX_SPACES);
    let left = lines.iter().map(|line| line.rect.left).fold(f32::MAX, f32::min);
    let distances = lines.windows(2).map(|pair| pair[1].baseline - pair[0].baseline);
    let leading = mode(
        distances
            .filter(|&distance| (0.0..1.8 * lines[0].size).contains(&distance))
            .map(|distance| (distance, 1)),
    );
    let leading = leading.unwrap_or(1.2 * lines[0].size);
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        if let Some(above) = lines[..index].last() {
            let distance = if above.page == line.page {
                (line.baseline - above.baseline) / leading
            } else {
                1.0
            };
            text.push_str(&"\n".repeat(((distance + 0.6) as usize).clamp(1, MAX_BLANK_LINES + 1)));
        }
        text.push_str(&" ".repeat(spaces(line.rect.left - left)));
        text.push_str(&line.first().text);
        for pair in line.words.windows(2) {
            let least = usize::from(
                pair[1].follows_space
                    || (!pair[1].style.is_fixed_pitch && pair[0].is_apart_from(&pair[1])),
            );
            text.push_str(&" ".repeat(spaces(pair[1].left - pair[0].right).max(least)));
            text.push_str(&pair[1].text);
        }
    }
    unwrap(text)
}

/// Rejoins the lines that a typesetter broke, and marked with a hooked arrow.
fn unwrap(text: String) -> String {
    const AT_END: [&str; 3] = ["←-", "←↩", "↩"];
    const AT_START: [&str; 4] = ["˓→", "↪→", ",→", "↪"];
    if text.is_ascii() {
        return text;
    }
    let (mut whole, mut is_broken) = (String::new(), false);
    for line in text.lines() {
        let rest = AT_START.iter().find_map(|arrow| line.trim_start().strip_prefix(arrow));
        match rest.or(is_broken.then(|| line.trim_start())) {
            Some(_) if whole.ends_with('␣') => {
                whole.replace_range(whole.len() - '␣'.len_utf8().., " ")
            }
            None if !whole.is_empty() => whole.push('\n'),
            _ => {}
        }
        let line = rest.unwrap_or(if is_broken { line.trim_start() } else { line });
        let start = AT_END.iter().find_map(|arrow| line.strip_suffix(arrow));
        is_broken = start.is_some();
        whole.push_str(start.unwrap_or(line));
    }
    whole
}
