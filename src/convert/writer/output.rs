//! The one output buffer.
//!
//! Gaps, list markers and opening marks wait until content arrives. So an empty element writes
//! nothing, and spaces end up outside the emphasis and links that they were in.

use super::emphasis::{Emphasis, EmphasisSpans};
use crate::markdown::Anchor;

/// Each level lengthens every line within it, and renderers give up on very deep nesting.
const MAX_CONTAINERS: usize = 24;

/// The separator before the next content. The widest one asked for wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Gap {
    None,
    Space,
    /// A hard line break.
    Break,
    /// A new block with no blank line before it.
    Line,
    Block,
    Rule,
}

/// A context that must stay on one line, so cannot hold blocks.
#[derive(Clone, Copy, PartialEq)]
pub enum OneLine {
    Heading,
    Cell,
}

#[derive(PartialEq)]
pub enum Mark {
    Emphasis(Emphasis),
    /// An element that Markdown has no syntax for.
    Html(&'static str),
    Link(String),
    /// A link around several blocks that has been written on the first, and is not repeated.
    Used,
}

struct OpenBlock {
    /// What opens its first line.
    marker: String,
    indent: &'static str,
}

pub struct MarkdownBuffer {
    pub(super) text: String,
    pub(super) gap: Gap,
    pub(super) one_line: Option<OneLine>,
    /// Where the content of the current line starts.
    pub(super) line_start: usize,
    block_start: usize,
    containers: Vec<OpenBlock>,
    started_containers: usize,
    /// The indents of the started containers.
    prefix: String,
    /// Hashes, or a bullet within a cell, to write before the next content.
    pub(super) lead: String,
    marks: Vec<Mark>,
    opened_marks: usize,
    pub(super) link_has_text: bool,
    spans: EmphasisSpans,
    /// A code span, held back because the next may touch it, and two such spans would not parse.
    pub(super) code: String,
    pub(super) code_end: usize,
    anchors: Vec<Anchor>,
    placed_anchors: usize,
}

impl MarkdownBuffer {
    pub fn new(capacity: usize) -> Self {
        Self {
            text: String::with_capacity(capacity),
            gap: Gap::Block,
            one_line: None,
            line_start: 0,
            block_start: 0,
            containers: Vec::new(),
            started_containers: 0,
            prefix: String::new(),
            lead: String::new(),
            marks: Vec::new(),
            opened_marks: 0,
            link_has_text: false,
            spans: EmphasisSpans::default(),
            code: String::new(),
            code_end: 0,
            anchors: Vec::new(),
            placed_anchors: 0,
        }
    }

    pub fn finish(mut self) -> (String, Vec<Anchor>) {
        self.end_run();
        self.place_anchors();
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        (self.text, self.anchors)
    }

    pub fn len(&self) -> usize {
        self.text.len() + self.code.len()
    }

    pub fn anchor(&mut self, id: &str) {
        self.anchors.push(Anchor { id: id.to_owned(), offset: 0 });
        if self.gap < Gap::Line {
            self.place_anchors();
        }
    }

    fn place_anchors(&mut self) {
        for anchor in &mut self.anchors[self.placed_anchors..] {
            anchor.offset = self.block_start;
        }
        self.placed_anchors = self.anchors.len();
    }

    #[inline]
    pub fn gap(&mut self, mut gap: Gap) {
        if gap <= self.gap {
            return;
        }
        match self.one_line {
            Some(OneLine::Heading) if self.gap >= Gap::Line => return,
            Some(OneLine::Heading) => gap = Gap::Space,
            Some(OneLine::Cell) if self.len() == self.line_start => return,
            Some(OneLine::Cell) if gap > Gap::Break => gap = Gap::Break,
            None if self.started_containers < self.containers.len() => return,
            _ if gap >= Gap::Line => self.end_run(),
            _ => {}
        }
        self.gap = gap;
    }

    /// Two line breaks in a row are how many pages end a paragraph.
    pub fn line_break(&mut self) {
        self.gap(if self.gap == Gap::Break { Gap::Block } else { Gap::Break });
    }

    /// Opens a quote, list item or footnote, unless one cannot go here. `is_tight` leaves out the
    /// blank line before it.
    pub fn open_container(&mut self, marker: String, indent: &'static str, is_tight: bool) -> bool {
        self.gap(Gap::Block);
        if self.one_line.is_some() || self.containers.len() == MAX_CONTAINERS {
            return false;
        }
        if is_tight && self.started_containers == self.containers.len() {
            self.gap = Gap::Line;
        }
        self.containers.push(OpenBlock { marker, indent });
        true
    }

    pub fn close_container(&mut self) {
        let Some(container) = self.containers.pop() else { return };
        if self.started_containers > self.containers.len() {
            self.started_containers -= 1;
            self.prefix.truncate(self.prefix.len() - container.indent.len());
        }
        self.gap(Gap::Block);
    }

    pub fn is_in_list_item(&self) -> bool {
        self.containers.last().is_some_and(|container| container.indent.starts_with(' '))
    }

    pub fn is_in_link(&self) -> bool {
        self.marks.iter().any(|mark| matches!(mark, Mark::Link(_)))
    }

    pub(super) fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// Returns false, and opens nothing, within another mark of the same kind.
    pub fn open_mark(&mut self, mark: Mark) -> bool {
        let is_new = match mark {
            Mark::Link(_) => !self.is_in_link(),
            _ => !self.marks.contains(&mark),
        };
        if is_new {
            self.marks.push(mark);
        }
        is_new
    }

    pub fn close_mark(&mut self) {
        if self.opened_marks == self.marks.len() {
            self.write_closing_mark();
        }
        self.marks.pop();
    }

    fn write_closing_mark(&mut self) {
        self.flush_code();
        self.opened_marks -= 1;
        match &self.marks[self.opened_marks] {
            Mark::Emphasis(_) => self.spans.close(&mut self.text),
            Mark::Html(name) => self.text.extend(["</", name, ">"]),
            Mark::Link(destination) => {
                self.text.extend(["](", destination, ")"]);
                if self.link_has_text {
                    self.marks[self.opened_marks] = Mark::Used;
                }
            }
            Mark::Used => {}
        }
    }

    /// Ends a run of inline content. Marks that are still open will open again in the next.
    pub(super) fn end_run(&mut self) {
        self.flush_code();
        while self.opened_marks > 0 {
            self.write_closing_mark();
        }
        self.spans.finish_run(&mut self.text);
    }

    /// Whether content would follow the last directly.
    #[inline]
    pub(super) fn is_flowing(&self) -> bool {
        self.gap == Gap::None && self.opened_marks == self.marks.len() && self.lead.is_empty()
    }

    /// Writes all that was waiting for inline content.
    #[inline]
    pub(super) fn begin_inline(&mut self) {
        self.flush_code();
        if self.is_flowing() {
            return;
        }
        self.write_gap();
        if !self.lead.is_empty() {
            self.text.push_str(&self.lead);
            self.lead.clear();
        }
        while let Some(mark) = self.marks.get(self.opened_marks) {
            self.opened_marks += 1;
            match mark {
                Mark::Emphasis(kind) => self.spans.open(*kind, &mut self.text),
                Mark::Html(name) => self.text.extend(["<", name, ">"]),
                Mark::Link(_) => {
                    self.open_bracket();
                    self.link_has_text = false;
                }
                Mark::Used => {}
            }
        }
    }

    pub(super) fn write_gap(&mut self) {
        match std::mem::replace(&mut self.gap, Gap::None) {
            Gap::None => {}
            Gap::Space => self.text.push(' '),
            Gap::Break if self.one_line.is_some() => self.text.push_str("<br>"),
            Gap::Break => {
                self.text.push_str("  ");
                self.new_line();
            }
            gap => self.start_block(gap),
        }
    }

    fn start_block(&mut self, gap: Gap) {
        if !self.text.is_empty() {
            if gap >= Gap::Block {
                self.blank_line();
            }
            if gap == Gap::Rule {
                self.new_line();
                self.text.push_str("---");
                self.blank_line();
            }
            self.new_line();
        }
        for container in &self.containers[self.started_containers..] {
            self.text.push_str(&container.marker);
            self.prefix.push_str(container.indent);
        }
        self.started_containers = self.containers.len();
        (self.block_start, self.line_start) = (self.text.len(), self.text.len());
        self.place_anchors();
    }

    pub(super) fn new_line(&mut self) {
        self.text.push('\n');
        self.text.push_str(&self.prefix);
        self.line_start = self.text.len();
    }

    pub(super) fn blank_line(&mut self) {
        self.text.push('\n');
        self.text.push_str(self.prefix.trim_ascii_end());
    }
}
