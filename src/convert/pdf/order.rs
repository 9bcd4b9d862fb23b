//! Reading order: a page is cut at the gutters between its columns, and each part read downwards.

use std::ops::Range;

use super::{
    file::contains_rtl,
    geometry::{Rect, share},
    line::{Line, MIN_CELL_GAP},
    tables::{Table, is_number},
};

/// How many times a part of a page is cut again.
const MAX_DEPTH: usize = 16;
/// How many gutters are tried in one part of a page.
const MAX_TRIALS: usize = 200;

pub enum Item {
    Phrase(Line),
    Table(Table),
}

impl Item {
    pub fn rect(&self) -> Rect {
        match self {
            Self::Phrase(line) => line.rect,
            Self::Table(table) => table.rect,
        }
    }

    fn phrase(&self) -> Option<&Line> {
        match self {
            Self::Phrase(line) => Some(line),
            Self::Table(_) => None,
        }
    }
}

/// Items with no level gap between them, from left to right.
type Strip = Vec<Item>;

/// An upright gap that runs through some strips.
#[derive(Clone)]
struct Gutter {
    across: Range<f32>,
    strips: Range<usize>,
}

/// Splits items into regions that are each one column wide, in the order of reading.
pub fn regions(items: Vec<Item>, em: f32) -> Vec<Vec<Item>> {
    let mut regions = Vec::new();
    cut(items, em, 0, &mut regions);
    regions
}

fn cut(items: Vec<Item>, em: f32, depth: usize, regions: &mut Vec<Vec<Item>>) {
    let mut strips = strips(items);
    let Some(gutter) = (depth < MAX_DEPTH).then(|| find_gutter(&strips, em)).flatten() else {
        regions.extend((!strips.is_empty()).then(|| strips.into_iter().flatten().collect()));
        return;
    };
    let below = strips.split_off(gutter.strips.end);
    let beside = strips.split_off(gutter.strips.start);
    let (mut left, mut right): (Vec<_>, Vec<_>) =
        beside.into_iter().flatten().partition(|item| item.rect().left < gutter.across.end);
    let phrases = left.iter().chain(&right).filter_map(Item::phrase);
    if share(phrases, |phrase| contains_rtl(&phrase.first().text)) > 0.5 {
        std::mem::swap(&mut left, &mut right);
    }
    for part in
        [strips.into_iter().flatten().collect(), left, right, below.into_iter().flatten().collect()]
    {
        cut(part, em, depth + 1, regions);
    }
}

fn strips(mut items: Vec<Item>) -> Vec<Strip> {
    items.sort_by(|a, b| a.rect().top.total_cmp(&b.rect().top));
    let (mut strips, mut bottom) = (Vec::<Strip>::new(), f32::MIN);
    for item in items {
        let rect = item.rect();
        match strips.last_mut() {
            Some(strip) if rect.top < bottom => strip.push(item),
            _ => strips.push(vec![item]),
        }
        bottom = bottom.max(rect.bottom);
    }
    for strip in &mut strips {
        strip.sort_by(|a, b| a.rect().left.total_cmp(&b.rect().left));
    }
    strips
}

/// The stretches of a strip that hold nothing, with those beyond its two ends.
fn gaps(strip: &Strip, min_width: f32) -> Vec<Range<f32>> {
    let (mut gaps, mut right) = (Vec::new(), f32::MIN);
    for rect in strip.iter().map(Item::rect) {
        if gaps.is_empty() || rect.left - right >= min_width {
            gaps.push(right..rect.left);
        }
        right = right.max(rect.right);
    }
    gaps.push(right..f32::MAX);
    gaps
}

/// The gutter that has the most text beside it, of those that part columns.
fn find_gutter(strips: &[Strip], em: f32) -> Option<Gutter> {
    let min_width = MIN_CELL_GAP * em;
    let gaps: Vec<_> = strips.iter().map(|strip| gaps(strip, min_width)).collect();
    let mut tried: Vec<Gutter> = Vec::new();
    for (index, own) in gaps.iter().enumerate() {
        for gap in &own[1..own.len() - 1] {
            let covers = |gutter: &Gutter| {
                gutter.strips.contains(&index)
                    && gutter.across.start < gap.end
                    && gap.start < gutter.across.end
            };
            if tried.len() < MAX_TRIALS && !tried.iter().any(covers) {
                tried.push(extend(
                    Gutter { across: gap.clone(), strips: index..index + 1 },
                    &gaps,
                    min_width,
                ));
            }
        }
    }
    let size = |gutter: &Gutter| strips[gutter.strips.clone()].iter().map(Vec::len).sum::<usize>();
    tried.sort_by_cached_key(|gutter| std::cmp::Reverse(size(gutter)));
    let gutter = tried.into_iter().find(|gutter| parts_columns(gutter, strips, em))?;
    Some(trim(gutter, strips, em))
}

/// Follows a gap down and up for as long as it stays open.
fn extend(mut gutter: Gutter, gaps: &[Vec<Range<f32>>], min_width: f32) -> Gutter {
    let narrow = |across: &mut Range<f32>, gaps: &[Range<f32>]| {
        let shared = gaps.iter().map(|gap| gap.start.max(across.start)..gap.end.min(across.end));
        let widest = shared.max_by(|a, b| (a.end - a.start).total_cmp(&(b.end - b.start)));
        widest.filter(|gap| gap.end - gap.start >= min_width).map(|gap| *across = gap).is_some()
    };
    let Gutter { across, strips } = &mut gutter;
    strips.end += gaps[strips.end..].iter().take_while(|gaps| narrow(across, gaps)).count();
    strips.start -=
        gaps[..strips.start].iter().rev().take_while(|gaps| narrow(across, gaps)).count();
    gutter
}

/// Tells a gutter between columns from one in a table, a list or a listing. Columns are nearly
/// always drawn one after the other, and the rest row by row.
fn parts_columns(gutter: &Gutter, strips: &[Strip], em: f32) -> bool {
    let is_left = |phrase: &Line| phrase.rect.left < gutter.across.end;
    let mut phrases: Vec<_> =
        strips[gutter.strips.clone()].iter().flatten().filter_map(Item::phrase).collect();
    phrases.sort_by_key(|phrase| phrase.first().order);
    let (left, right): (Vec<&Line>, Vec<&Line>) =
        phrases.iter().partition(|phrase| is_left(phrase));
    if left.is_empty() || right.is_empty() || (is_prose(&left) && is_prose(&right)) {
        return true;
    }
    let (mut fewer, mut more) = (baselines(&left, em), baselines(&right, em));
    if fewer.len() > more.len() {
        std::mem::swap(&mut fewer, &mut more);
    }
    let is_shared = |&baseline: &f32| {
        let at = more.partition_point(|&other| other < baseline - em / 4.0);
        more.get(at).is_some_and(|&other| other < baseline + em / 4.0)
    };
    let crossings: Vec<_> =
        phrases.windows(2).filter(|pair| is_left(pair[0]) != is_left(pair[1])).collect();
    if share(&fewer, is_shared) <= 0.8 {
        return crossings.len() <= 2 + fewer.len() / 2;
    }
    let along_rows =
        crossings.iter().filter(|pair| (pair[0].baseline - pair[1].baseline).abs() < em / 4.0);
    let is_sidebar = (is_prose(&left) || is_prose(&right)) && fewer.len() * 2 < more.len();
    along_rows.count() * 2 < fewer.len()
        && crossings.len() <= 1 + fewer.len() / 5
        && (is_sidebar || !(holds_values(&left, em) || holds_values(&right, em)))
}

/// The baselines of some phrases, from the top down and each once.
fn baselines(phrases: &[&Line], em: f32) -> Vec<f32> {
    let mut baselines: Vec<_> = phrases.iter().map(|phrase| phrase.baseline).collect();
    baselines.sort_by(f32::total_cmp);
    baselines.dedup_by(|below, above| *below - *above < em / 4.0);
    baselines
}

/// Whether one side of a gutter is too narrow for a column of text, or is mostly figures.
fn holds_values(side: &[&Line], em: f32) -> bool {
    /// In ems.
    const MIN_COLUMN_WIDTH: f32 = 4.0;
    Rect::enclosing(side.iter().map(|phrase| phrase.rect)).width() < MIN_COLUMN_WIDTH * em
        || share(side, |phrase| is_number(&phrase.text())) > 0.6
}

/// Whether there are many long lines of about one length.
pub fn is_prose(lines: &[&Line]) -> bool {
    const MIN_LINES: usize = 5;
    const MIN_LETTERS: usize = 25;
    let width = Rect::enclosing(lines.iter().map(|line| line.rect)).width();
    let is_full = |line: &&Line| {
        let letters: usize = line.words.iter().map(|word| word.text.len()).sum();
        line.rect.width() > 0.8 * width
            && letters >= MIN_LETTERS
            && !line.first().style.is_fixed_pitch
    };
    lines.len() >= MIN_LINES && share(lines, is_full) > 0.6
}

/// Ends a gutter where the columns do: at a gap, with all that is above it drawn before all below.
fn trim(mut gutter: Gutter, strips: &[Strip], em: f32) -> Gutter {
    let beside = &strips[gutter.strips.clone()];
    fn orders(strip: &Strip) -> impl Iterator<Item = usize> {
        strip.iter().filter_map(Item::phrase).map(|phrase| phrase.first().order)
    }
    let mut first_below = vec![usize::MAX; beside.len() + 1];
    for (index, strip) in beside.iter().enumerate().rev() {
        first_below[index] = orders(strip).fold(first_below[index + 1], usize::min);
    }
    let (mut above, mut last_above) = (Rect::EMPTY, 0);
    let first = gutter.strips.start;
    for (index, strip) in beside.iter().enumerate() {
        let rect = Rect::enclosing(strip.iter().map(Item::rect));
        if index > 0 && rect.top - above.bottom > em && last_above < first_below[index] {
            if above.left < gutter.across.end && above.right > gutter.across.end {
                gutter.strips.end = first + index;
                break;
            }
            (gutter.strips.start, above) = (first + index, Rect::EMPTY);
        }
        above = Rect::enclosing([above, rect]);
        last_above = orders(strip).fold(last_above, usize::max);
    }
    gutter
}
