//! The points at which a document can be split, and the cost of a split at each.

use std::{cell::Cell, ops::Range};

use super::parts::{Granularity, Part, Shape, parts};
use crate::text::{TokenCounter, estimate_tokens};

/// The cost of each level of nesting.
const NESTING_COST: u32 = 3;
/// The extra cost before a paragraph, which may continue the previous one.
const PROSE_COST: u32 = 1;
/// The extra cost before code, a list or a table, which the previous text often introduces.
const NON_PROSE_COST: u32 = 2;
/// The cost of separating a heading, label, table header or fence from its content.
pub(super) const MAX_COST: u32 = u32::MAX;

/// A place to cut. A block, item, row, line or sentence that fits the budget has none inside it.
#[derive(Clone, Copy)]
pub(super) struct SplitPoint<'a> {
    pub offset: usize,
    pub cost: u32,
    /// The opening fence or table header to repeat after the split.
    reopen: &'a str,
    /// The fence that ends the code block before it.
    close: &'a str,
}

impl SplitPoint<'_> {
    pub fn at(offset: usize, cost: u32) -> Self {
        Self { offset, cost, reopen: "", close: "" }
    }

    /// 0 between two top-level blocks.
    pub fn depth(&self) -> u32 {
        self.cost / NESTING_COST
    }
}

/// A document's split points, in order. The first starts its content and the last ends it.
pub(super) struct SplitPoints<'a> {
    pub all: Vec<SplitPoint<'a>>,
    markdown: &'a str,
    counter: TokenCounter<'a>,
    budget: usize,
    /// A cache of one offset and the end of the visible text before it, which nested parts share.
    last_end: Cell<(usize, usize)>,
}

impl<'a> SplitPoints<'a> {
    pub fn new(markdown: &'a str, budget: usize) -> Self {
        let (counter, last_end) = (TokenCounter::new(markdown), Cell::default());
        let mut points = Self { all: Vec::new(), markdown, counter, budget, last_end };
        let parts = parts(markdown);
        let mut whole_until = 0;
        for (index, part) in parts.iter().enumerate() {
            if part.range.start < whole_until {
                continue;
            }
            points.push(points.before(part, index.checked_sub(1).map(|last| &parts[last])));
            let own_end = parts.get(index + 1).map_or(markdown.len(), |next| next.range.start);
            if points.fits(part.range.clone()) {
                whole_until = part.range.end;
            } else if !points.fits(part.range.start..own_end) {
                points.split_part(part, part.range.start..own_end);
            }
        }
        points.push(SplitPoint::at(markdown.len(), 0));
        points
    }

    /// The text between two points, with the fences or table header that it needs, if they fit.
    pub fn text(&self, from: SplitPoint, to: SplitPoint) -> String {
        let bare = self.markdown[from.offset..to.offset].trim_ascii_end();
        let line_break = if to.close.is_empty() { "" } else { "\n" };
        let completed = [from.reopen, bare, line_break, to.close].concat();
        if estimate_tokens(&completed) <= self.budget { completed } else { bare.to_owned() }
    }

    /// Whether the text between two points fits the budget, with its repeated fences or header.
    pub fn fit_between(&self, from: SplitPoint, to: SplitPoint) -> bool {
        let overhead = |text: &str| if text.is_empty() { 0 } else { estimate_tokens(text) + 2 };
        self.tokens(from.offset..to.offset) + overhead(from.reopen) + overhead(to.close)
            <= self.budget
    }

    fn fits(&self, range: Range<usize>) -> bool {
        self.tokens(range) <= self.budget
    }

    fn tokens(&self, range: Range<usize>) -> usize {
        if !range.is_empty() && self.last_end.get().0 != range.end {
            self.last_end.set((range.end, self.markdown[..range.end].trim_ascii_end().len()));
        }
        self.counter.tokens(range.start..self.last_end.get().1.min(range.end))
    }

    fn before(&self, part: &Part<'a>, previous: Option<&Part>) -> SplitPoint<'a> {
        let mut point = SplitPoint::at(part.range.start, part.depth * NESTING_COST);
        match part.shape {
            Shape::Heading | Shape::Label => {}
            Shape::Prose => point.cost += PROSE_COST,
            Shape::Row { header } if self.is_small(header) => point.reopen = header,
            _ => point.cost += NON_PROSE_COST,
        }
        let is_title = |last: &Part| matches!(last.shape, Shape::Heading | Shape::Label);
        if previous.is_some_and(|last| last.depth == part.depth && is_title(last)) {
            point.cost = MAX_COST;
        }
        point
    }

    /// A header or fence that would crowd out the content is not repeated.
    fn is_small(&self, text: &str) -> bool {
        text.len() <= 2048 && estimate_tokens(text) <= self.budget / 2
    }

    /// Parts that start on one line share the split point of the outermost.
    fn push(&mut self, point: SplitPoint<'a>) {
        if self.all.last().is_none_or(|last| last.offset < point.offset) {
            self.all.push(point);
        }
    }

    fn split_part(&mut self, part: &Part<'a>, range: Range<usize>) {
        let mut inside = SplitPoint::at(0, (part.depth + 1) * NESTING_COST);
        let first = self.all.len();
        match part.shape {
            Shape::Fenced { opening, closing } => {
                if self.is_small(opening) && self.is_small(closing) {
                    (inside.reopen, inside.close) = (opening, closing);
                }
                self.split(range.clone(), Granularity::LineGroup, inside);
                let visible = self.markdown[range.clone()].trim_ascii_end().len();
                let code = opening.len() + 1..visible.saturating_sub(closing.len());
                for point in &mut self.all[first..] {
                    if !code.contains(&(point.offset - range.start)) {
                        point.cost = MAX_COST;
                    }
                }
            }
            Shape::Lines => self.split(range, Granularity::LineGroup, inside),
            _ => self.split(range, Granularity::Sentence, inside),
        }
    }

    /// Adds the points of one granularity, and finer ones within each piece that is still too long.
    fn split(&mut self, range: Range<usize>, granularity: Granularity, inside: SplitPoint<'a>) {
        let starts = granularity.starts(&self.markdown[range.clone()], self.budget);
        let mut start = range.start;
        for end in starts.into_iter().map(|at| range.start + at).chain([range.end]) {
            if let Some(finer) = granularity.finer().filter(|_| !self.fits(start..end)) {
                self.split(
                    start..end,
                    finer,
                    SplitPoint { cost: inside.cost + NESTING_COST, ..inside },
                );
            }
            if end < range.end {
                self.push(SplitPoint { offset: end, ..inside });
            }
            start = end;
        }
    }
}
