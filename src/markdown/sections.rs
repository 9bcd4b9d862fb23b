//! Divides a document at its headings.

use std::ops::Range;

use super::structure::{Heading, body_start, headings};
use crate::text::truncate_chars;

/// A heading is repeated in every chunk beneath it, so a runaway one is cut to this many characters.
const MAX_HEADING_CHARS: usize = 200;

/// A heading and what follows it. What comes before the first heading is a section with none.
pub(super) struct Section {
    pub heading: Option<Heading>,
    /// Up to the next heading.
    pub own: Range<usize>,
    /// The end of its last subsection.
    pub end: usize,
    pub parent: Option<usize>,
}

pub(super) fn sections(markdown: &str) -> Vec<Section> {
    let end = markdown.len();
    let mut sections =
        vec![Section { heading: None, own: body_start(markdown)..end, end, parent: None }];
    let mut open = vec![(0, u8::MAX)];
    for heading in headings(markdown).into_iter().filter(|heading| !heading.nested) {
        let (index, start) = (sections.len(), heading.offset);
        sections[index - 1].own.end = start;
        while let Some((closed, _)) = open.pop_if(|(_, level)| *level >= heading.level) {
            sections[closed].end = start;
        }
        let parent = open.last().map(|(parent, _)| *parent);
        open.push((index, heading.level));
        sections.push(Section { heading: Some(heading), own: start..end, end, parent });
    }
    sections
}

impl Section {
    /// The headings above a section's text, outermost first.
    pub fn path(sections: &[Self], index: usize) -> Vec<String> {
        let ancestors = std::iter::successors(Some(index), |index| sections[*index].parent);
        let headings = ancestors.filter_map(|index| sections[index].heading.as_ref());
        let mut path: Vec<String> = headings
            .map(|heading| truncate_chars(&heading.text, MAX_HEADING_CHARS).into())
            .collect();
        path.reverse();
        path
    }

    /// Whether it has no text before its first subsection, whose chunk then takes its heading.
    pub fn is_bare(&self, markdown: &str) -> bool {
        let text = markdown[self.own.clone()].trim_ascii();
        match self.heading {
            None => text.is_empty(),
            Some(_) => self.end > self.own.end && !text.contains('\n'),
        }
    }
}
