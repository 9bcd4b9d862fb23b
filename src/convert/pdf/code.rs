//! The text of a code listing, with the spaces and blank lines that its layout stands for.

use super::{geometry::mode, line::Line};

/// More spaces than this in a row are not from the listing.
const MAX_SPACES: usize = 200;
const MAX_BLANK_LINES: usize = 2;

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
