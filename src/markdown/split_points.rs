//! The places at which a document can be cut, and how much harm a cut at each would do.

use std::{cell::Cell, ops::Range};

use super::parts::{Grain, Part, Shape, parts};
use crate::text::{Ruler, estimate_tokens};

/// The harm of each level of nesting.
const LEVEL: u32 = 3;
/// A paragraph may carry on from the last, as a heading or a label does not.
const BEFORE_PROSE: u32 = 1;
/// Code, a list or a table is often introduced by the text before it.
const BEFORE_ILLUSTRATION: u32 = 2;
/// The harm of parting a heading, label, table header or fence from what it belongs to.
pub(super) const LAST_RESORT: u32 = u32::MAX;

/// A place to cut. A block, item, row, line or sentence that fits the budget has none inside it.
#[derive(Clone, Copy)]
pub(super) struct Seam<'a> {
    pub offset: usize,
    pub harm: u32,
    /// What makes the text after it a code block or table again: the opening fence, or the header.
    reopen: &'a str,
    /// The fence that ends the code block before it.
    close: &'a str,
}

impl Seam<'_> {
    pub fn at(offset: usize, harm: u32) -> Self {
        Self { offset, harm, reopen: "", close: "" }
    }

    /// 0 between two top-level blocks.
    pub fn depth(&self) -> u32 {
        self.harm / LEVEL
    }
}

/// A document and its seams, in order. The first starts its content and the last ends it.
pub(super) struct Seams<'a> {
    pub all: Vec<Seam<'a>>,
    markdown: &'a str,
    ruler: Ruler<'a>,
    budget: usize,
    /// An offset, and where the visible text before it ends. Any number of nested parts share one.
    last_end: Cell<(usize, usize)>,
}

impl<'a> Seams<'a> {
    pub fn new(markdown: &'a str, budget: usize) -> Self {
        let (ruler, last_end) = (Ruler::new(markdown), Cell::default());
        let mut seams = Self { all: Vec::new(), markdown, ruler, budget, last_end };
        let parts = parts(markdown);
        let mut whole_until = 0;
        for (index, part) in parts.iter().enumerate() {
            if part.range.start < whole_until {
                continue;
            }
            seams.push(seams.before(part, index.checked_sub(1).map(|last| &parts[last])));
            let own_end = parts.get(index + 1).map_or(markdown.len(), |next| next.range.start);
            if seams.fits(part.range.clone()) {
                whole_until = part.range.end;
            } else if !seams.fits(part.range.start..own_end) {
                seams.split_part(part, part.range.start..own_end);
            }
        }
        seams.push(Seam::at(markdown.len(), 0));
        seams
    }

    /// The text between two seams, with the fences or table header that it needs, if they fit.
    pub fn text(&self, from: Seam, to: Seam) -> String {
        let bare = self.markdown[from.offset..to.offset].trim_ascii_end();
        let line_break = if to.close.is_empty() { "" } else { "\n" };
        let mended = [from.reopen, bare, line_break, to.close].concat();
        if estimate_tokens(&mended) <= self.budget { mended } else { bare.to_owned() }
    }

    /// Whether the text between two seams is within the budget, once it is mended.
    pub fn fit_between(&self, from: Seam, to: Seam) -> bool {
        let mending = |text: &str| if text.is_empty() { 0 } else { estimate_tokens(text) + 2 };
        self.tokens(from.offset..to.offset) + mending(from.reopen) + mending(to.close)
            <= self.budget
    }

    fn fits(&self, range: Range<usize>) -> bool {
        self.tokens(range) <= self.budget
    }

    fn tokens(&self, range: Range<usize>) -> usize {
        if !range.is_empty() && self.last_end.get().0 != range.end {
            self.last_end.set((range.end, self.markdown[..range.end].trim_ascii_end().len()));
        }
        self.ruler.tokens(range.start..self.last_end.get().1.min(range.end))
    }

    fn before(&self, part: &Part<'a>, previous: Option<&Part>) -> Seam<'a> {
        let mut seam = Seam::at(part.range.start, part.depth * LEVEL);
        match part.shape {
            Shape::Heading | Shape::Label => {}
            Shape::Prose => seam.harm += BEFORE_PROSE,
            Shape::Row { header } if self.is_small(header) => seam.reopen = header,
            _ => seam.harm += BEFORE_ILLUSTRATION,
        }
        let is_title = |last: &Part| matches!(last.shape, Shape::Heading | Shape::Label);
        if previous.is_some_and(|last| last.depth == part.depth && is_title(last)) {
            seam.harm = LAST_RESORT;
        }
        seam
    }

    /// A header or fence that would crowd out the content is not repeated.
    fn is_small(&self, text: &str) -> bool {
        text.len() <= 2048 && estimate_tokens(text) <= self.budget / 2
    }

    /// Parts that start on one line share the seam of the outermost.
    fn push(&mut self, seam: Seam<'a>) {
        if self.all.last().is_none_or(|last| last.offset < seam.offset) {
            self.all.push(seam);
        }
    }

    fn split_part(&mut self, part: &Part<'a>, range: Range<usize>) {
        let mut inside = Seam::at(0, (part.depth + 1) * LEVEL);
        let first = self.all.len();
        match part.shape {
            Shape::Fenced { opening, closing } => {
                if self.is_small(opening) && self.is_small(closing) {
                    (inside.reopen, inside.close) = (opening, closing);
                }
                self.split(range.clone(), Grain::Stanza, inside);
                let visible = self.markdown[range.clone()].trim_ascii_end().len();
                let code = opening.len() + 1..visible.saturating_sub(closing.len());
                for seam in &mut self.all[first..] {
                    if !code.contains(&(seam.offset - range.start)) {
                        seam.harm = LAST_RESORT;
                    }
                }
            }
            Shape::Lines => self.split(range, Grain::Stanza, inside),
            _ => self.split(range, Grain::Sentence, inside),
        }
    }

    /// Adds the seams of one grain, and finer ones within each piece that is still too long.
    fn split(&mut self, range: Range<usize>, grain: Grain, inside: Seam<'a>) {
        let starts = grain.starts(&self.markdown[range.clone()], self.budget);
        let mut start = range.start;
        for end in starts.into_iter().map(|at| range.start + at).chain([range.end]) {
            if let Some(finer) = grain.finer().filter(|_| !self.fits(start..end)) {
                self.split(start..end, finer, Seam { harm: inside.harm + LEVEL, ..inside });
            }
            if end < range.end {
                self.push(Seam { offset: end, ..inside });
            }
            start = end;
        }
    }
}
