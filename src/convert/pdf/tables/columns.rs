//! A table's columns, from its upright rules and from the gaps that line up in its text.

use std::ops::Range;

use super::{
    is_number,
    rules::{Rules, between},
};
use crate::convert::pdf::{
    geometry::share,
    line::{Line, Word, text_of},
    markers::is_marker,
};

/// A wider gap than this, in ems, is more than a space.
pub const WIDE_SPACE: f32 = 0.45;

/// Words that belong to one cell.
#[derive(Clone, Copy)]
pub struct Piece<'a>(pub &'a [Word]);

impl Piece<'_> {
    pub fn left(self) -> f32 {
        self.0[0].left
    }

    pub fn right(self) -> f32 {
        self.0[self.0.len() - 1].right.max(self.left())
    }

    fn middle(self) -> f32 {
        self.left().midpoint(self.right())
    }
}

/// Cuts a line at its wide gaps, and where a rule crosses it.
pub fn pieces<'a>(line: &'a Line, rules: &Rules) -> Vec<Piece<'a>> {
    let is_one_cell = |a: &Word, b: &Word| {
        let gap = a.gap_to(b);
        let crossing = between(&rules.upright, a.rect().center().0, b.rect().center().0);
        let are_figures =
            gap > WIDE_SPACE && is_number(&a.text) && is_number(&b.text) && !a.style.is_fixed_pitch;
        let is_prefix = ["$", "€", "£", "•"].contains(&&*a.text);
        (is_prefix || (!a.is_cut_from(b) && !are_figures))
            && !crossing.iter().any(|rule| rule.covers(line.rect.center().1))
    };
    line.words.chunk_by(is_one_cell).map(Piece).collect()
}

/// The places where one column ends and the next begins, from left to right.
pub fn boundaries(lines: &[Vec<Piece>], rules: &Rules) -> Vec<f32> {
    let pieces = || lines.iter().flatten();
    let left = pieces().map(|piece| piece.middle()).fold(f32::MAX, f32::min);
    let right = pieces().map(|piece| piece.middle()).fold(f32::MIN, f32::max);
    let is_crossed = |at: f32| {
        share(lines, |line| {
            line.iter().any(|piece| piece.left() + 2.0 < at && at < piece.right() - 2.0)
        }) > 0.5
    };
    let mut ruled: Vec<_> =
        between(&rules.upright, left, right).iter().map(|rule| rule.at).collect();
    ruled.dedup();
    ruled.retain(|&at| !is_crossed(at));
    let edges: Vec<_> =
        [f32::MIN].into_iter().chain(ruled.iter().copied()).chain([f32::MAX]).collect();
    let mut all = ruled.clone();
    for edge in edges.windows(2) {
        let inside = |line: &'_ Vec<Piece<'_>>| -> Vec<Range<f32>> {
            let inside = line.iter().filter(|piece| (edge[0]..edge[1]).contains(&piece.middle()));
            let has_cell = |piece: &&Piece| ruled.is_empty() || !is_marker(&text_of(piece.0));
            inside.filter(has_cell).map(|piece| piece.left()..piece.right()).collect()
        };
        let spans: Vec<_> = lines.iter().map(inside).filter(|spans| !spans.is_empty()).collect();
        // Between rules, a gap must be in most lines: justified text has gaps too.
        let needed = if ruled.is_empty() { 1 } else { spans.len().div_ceil(2).max(3) };
        all.extend(gutters(&spans, needed));
    }
    all.sort_by(f32::total_cmp);
    all
}

/// The places that few lines cross, and that `needed` lines have text on both sides of.
fn gutters(lines: &[Vec<Range<f32>>], needed: usize) -> Vec<f32> {
    let mut gutters = valleys(lines.iter().filter(|spans| spans.len() > 1).flatten());
    // Two columns that no line has both of are one, with its header aligned otherwise than its cells.
    let mut index = 0;
    while index < gutters.len() {
        let (from, at) =
            (index.checked_sub(1).map_or(f32::MIN, |before| gutters[before]), gutters[index]);
        let to = gutters.get(index + 1).copied().unwrap_or(f32::MAX);
        let has = |spans: &[Range<f32>], from: f32, to: f32| {
            spans.iter().any(|span| (from..to).contains(&span.start.midpoint(span.end)))
        };
        if lines.iter().filter(|spans| has(spans, from, at) && has(spans, at, to)).count() < needed
        {
            gutters.remove(index);
        } else {
            index += 1;
        }
    }
    gutters
}

/// The places where far fewer spans overlap than on either side. A header may span columns.
fn valleys<'a>(spans: impl Iterator<Item = &'a Range<f32>>) -> Vec<f32> {
    const MAX_DEPTH_RATIO: f32 = 0.34;
    let mut steps: Vec<_> = spans.flat_map(|span| [(span.start, 1), (span.end, -1)]).collect();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    let is_far_below =
        |low: i32, high: i32| high > 0 && low as f32 <= MAX_DEPTH_RATIO * high as f32;
    let (mut valleys, mut depth, mut peak) = (Vec::new(), 0, 0);
    // The lowest stretch since the peak, and its depth.
    let mut lowest: Option<(Range<f32>, i32)> = None;
    for pair in steps.windows(2) {
        depth += pair[0].1;
        let stretch = pair[0].0..pair[1].0;
        match &lowest {
            Some((valley, low)) if is_far_below(*low, depth) => {
                valleys.push(valley.start.midpoint(valley.end));
                (peak, lowest) = (depth, None);
            }
            Some((_, low)) if depth >= *low => {}
            _ if is_far_below(depth, peak) => lowest = Some((stretch, depth)),
            _ => peak = peak.max(depth),
        }
    }
    valleys
}
