//! Running heads, running feet and page numbers: what repeats in the margins from page to page.

use foldhash::{HashMap, HashSet};

use super::{
    geometry::Rect,
    line::{self, Line, Word, text_of},
    page::Page,
    paragraphs::is_footnote_start,
};
use crate::convert::text::letters;

/// The share of the page's height, at its top and at its foot, that is searched.
const MARGIN: f32 = 0.16;
const MAX_ROWS: usize = 3;
/// The least room between the margin's text and the body, in ems.
const MIN_CLEARANCE: f32 = 0.9;
/// Larger type than this, against the body's, is a title even if it repeats.
const MAX_RELATIVE_SIZE: f32 = 1.25;
const MIN_REPEATS: usize = 3;
/// Baselines this close, in points, are at one level.
const LEVEL_TOLERANCE: f32 = 1.0;
/// How many pages apart a head may repeat. Left and right pages often have their own.
pub const PERIOD: u32 = 2;

/// A row of text in a page's margin.
struct Candidate {
    page: usize,
    line: Line,
    /// Its distance from the top of the page or, if negative, from the foot.
    offset: f32,
}

/// What two rows of the margin may have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Pattern {
    Text(String),
    /// A number that is this far from the page's own, within this text.
    Folio(i64, String),
}

pub fn remove(pages: &mut [Page], body_size: f32) {
    let mut candidates: Vec<_> = pages
        .iter()
        .enumerate()
        .flat_map(|(index, page)| candidates(index, page, body_size))
        .collect();
    candidates.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    let mut running = Vec::new();
    for level in candidates.chunk_by(|a, b| b.offset - a.offset < LEVEL_TOLERANCE) {
        let repeats = repeats(level, pages.len());
        let is_margin = repeats.contains(&true) && is_margin(level, pages);
        let is_common = level.len() >= MIN_REPEATS && level.len() * 2 > pages.len();
        let mut counts = HashMap::<String, usize>::default();
        for phrase in level.iter().flat_map(|candidate| candidate.line.phrases()) {
            *counts.entry(text_of(phrase)).or_default() += 1;
        }
        for (candidate, repeats) in level.iter().zip(repeats) {
            // A head that names a short section does not repeat, but says nothing new.
            let is_known = |phrase: &[Word]| {
                counts[&text_of(phrase)] > 1
                    || is_in_body(phrase, &pages[candidate.page.saturating_sub(1)..=candidate.page])
            };
            let is_head =
                is_margin && (repeats || (is_common && candidate.line.phrases().all(is_known)));
            if is_head || is_lone_folio(&candidate.line, &pages[candidate.page]) {
                running.push(candidate);
            }
        }
    }
    for Candidate { page, line, .. } in running {
        let orders: HashSet<_> = line.words.iter().map(|word| word.order).collect();
        pages[*page].phrases.retain(|phrase| !orders.contains(&phrase.first().order));
    }
}

/// For each of the rows at one level, whether it has a pattern that recurs from page to page.
fn repeats(level: &[Candidate], page_count: usize) -> Vec<bool> {
    let mut groups = HashMap::<Pattern, Vec<usize>>::default();
    for (index, candidate) in level.iter().enumerate() {
        patterns(candidate)
            .into_iter()
            .for_each(|pattern| groups.entry(pattern).or_default().push(index));
    }
    let mut repeats = vec![false; level.len()];
    let min_repeats = page_count.div_ceil(2).clamp(2, MIN_REPEATS);
    for mut group in groups.into_values().filter(|group| group.len() > 1) {
        group.sort_by_key(|&index| level[index].page);
        let is_regular = group.windows(2).any(|pair| {
            (1..=PERIOD as usize).contains(&(level[pair[1]].page - level[pair[0]].page))
        });
        let is_folio = |&index: &usize| page_number(&level[index].line.text()).is_some();
        if (group.len() >= min_repeats && is_regular) || group.iter().all(is_folio) {
            group.into_iter().for_each(|index| repeats[index] = true);
        }
    }
    repeats
}

/// Whether a level is outside the body. A heading may happen to open several pages, but other pages
/// then have body text in its place.
fn is_margin(level: &[Candidate], pages: &[Page]) -> bool {
    let (from, to) =
        (level[0].offset - LEVEL_TOLERANCE, level[level.len() - 1].offset + LEVEL_TOLERANCE);
    let is_at_level = |page: &&Page| {
        let edge = if level[0].offset < 0.0 { page.bounds.bottom } else { page.bounds.top };
        page.phrases.iter().any(|phrase| (from..to).contains(&(phrase.baseline - edge)))
    };
    level.len() * 3 >= pages.iter().filter(is_at_level).count() * 2
}

/// Whether a phrase of the margin is also on these pages elsewhere, perhaps with its number apart.
fn is_in_body(phrase: &[Word], pages: &[Page]) -> bool {
    let wanted = letters(&text_of(phrase));
    let has = |run: &[Line]| {
        (run[0].baseline - phrase[0].baseline).abs() > LEVEL_TOLERANCE
            && letters(&run.iter().map(Line::text).collect::<String>()) == wanted
    };
    pages.iter().any(|page| page.phrases.windows(1).chain(page.phrases.windows(2)).any(has))
}

/// The outermost rows of a page that stand clear of its body.
fn candidates(index: usize, page: &Page, body_size: f32) -> Vec<Candidate> {
    let mut found = Vec::new();
    for is_foot in [false, true] {
        let depth = |rect: Rect| {
            if is_foot { page.bounds.bottom - rect.bottom } else { rect.top - page.bounds.top }
        };
        let (outer, inner): (Vec<_>, Vec<_>) = page
            .phrases
            .iter()
            .partition(|phrase| depth(phrase.rect) < MARGIN * page.bounds.height());
        let mut rows = line::lines(outer.into_iter().cloned().collect());
        if is_foot {
            rows.reverse();
        }
        let body = inner.iter().map(|phrase| depth(phrase.rect)).reduce(f32::min);
        let is_clear = |at: usize| {
            let next = rows.get(at + 1).map(|row| depth(row.rect)).or(body);
            let is_clear = |next: f32| {
                next - depth(rows[at].rect) - rows[at].rect.height()
                    >= MIN_CLEARANCE * rows[at].size
            };
            next.map_or_else(|| page_number(&rows[at].text()).is_some(), is_clear)
        };
        let count = (0..rows.len().min(MAX_ROWS)).rfind(|&at| is_clear(at)).map_or(0, |at| at + 1);
        let next = rows.get(count).map(|row| row.phrases().count()).unwrap_or_else(|| {
            let nearest = inner.iter().filter(|phrase| {
                body.is_some_and(|body| depth(phrase.rect) < body + phrase.size / 2.0)
            });
            nearest.count()
        });
        let is_plain = |row: &Line| {
            row.size <= MAX_RELATIVE_SIZE * body_size
                && !is_in_table(row, next, page)
                && !is_footnote_start(row)
        };
        found.extend(rows.into_iter().take(count).take_while(is_plain).map(|line| {
            let offset = line.baseline - if is_foot { page.bounds.bottom } else { page.bounds.top };
            Candidate { page: index, line, offset }
        }));
    }
    found
}

/// A table's header repeats too. It has upright rules, or as many cells as the `next` row.
fn is_in_table(row: &Line, next: usize, page: &Page) -> bool {
    (next > 2 && row.phrases().count() == next)
        || page.rules.iter().any(|rule| rule.height() > row.size && rule.touches(row.rect))
}

fn patterns(&Candidate { line: ref row, offset, .. }: &Candidate) -> Vec<Pattern> {
    /// How far down the page, in points, the body may begin.
    const TOP_MARGIN: f32 = 64.0;
    /// Longer rows are prose.
    const MAX_BYTES: usize = 400;
    let text = row.text();
    if text.len() > MAX_BYTES || !text.contains(char::is_alphanumeric) {
        return Vec::new();
    }
    let mut patterns = vec![Pattern::Text(text.clone())];
    let folio = |number: i64, rest: String| Pattern::Folio(number - i64::from(row.page), rest);
    let parts: Vec<_> = text.split(|character: char| !character.is_alphanumeric()).collect();
    // "Lesson 3" may be the heading of page 3.
    let may_be_heading = offset > TOP_MARGIN && !text.contains('|');
    for (index, part) in parts.iter().enumerate().filter(|_| !may_be_heading) {
        let rest = || letters(&[&parts[..index], &parts[index + 1..]].concat().concat());
        patterns.extend(numeral(part).map(|number| folio(number, rest())));
    }
    // A number that stands apart at either end is a page number, whatever is beside it.
    for end in [row.phrases().next(), row.phrases().last()].into_iter().flatten() {
        patterns.extend(page_number(&text_of(end)).map(|number| folio(number, String::new())));
    }
    patterns.sort();
    patterns.dedup();
    patterns
}

/// A page number with nothing beyond it needs no other page to confirm it.
fn is_lone_folio(row: &Line, page: &Page) -> bool {
    let is_last = page.phrases.iter().all(|phrase| phrase.rect.top < row.rect.bottom);
    is_last
        && row.phrases().count() == 1
        && page_number(&row.text()).is_some_and(|number| number == i64::from(page.number))
}

/// The number in `7`, `- 7 -`, `vii`, `7 / 20` or `Page 7 of 20`.
fn page_number(text: &str) -> Option<i64> {
    let text = text.to_lowercase();
    let parts: Vec<_> = text
        .split([' ', '-', '–', '—', '|', '/'])
        .filter(|part| !["", "page", "of"].contains(part))
        .collect();
    match parts[..] {
        [number] => numeral(number),
        [number, total] if text.contains(['/', 'f']) => numeral(total).and(numeral(number)),
        _ => None,
    }
}

/// The value of an Arabic numeral, or of a Roman one as front matter has.
fn numeral(text: &str) -> Option<i64> {
    const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    let roman = || {
        let units = text.trim_start_matches(['x', 'X']);
        let value = UNITS.iter().position(|unit| unit.eq_ignore_ascii_case(units))?;
        Some((10 * (text.len() - units.len()) + value) as i64).filter(|&value| value > 0)
    };
    text.parse::<u32>().ok().map(i64::from).or_else(roman)
}
