//! Finds a page's sections by heading or by fragment, and the fragment for a place in it.

use std::{collections::BTreeMap, ops::Range};

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    sections::{Section, sections},
    structure::{Heading, line_start, slug},
};
use crate::{
    base::{Code, Error, Result},
    text::{TokenCounter, truncate_chars, words},
};

/// A place that `#id` leads to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub id: String,
    /// A byte offset in `Page::markdown`, within the first block that the element wrote or precedes.
    pub offset: usize,
}

/// A heading of a page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OutlineEntry {
    /// From 1 to 6.
    pub level: u8,
    /// Its text.
    pub heading: String,
    /// The fragment that names it, without the `#`.
    pub anchor: String,
    /// An estimate of the tokens in its section, subsections too.
    pub tokens: usize,
}

pub struct AnchorIndex<'a> {
    markdown: &'a str,
    /// The page's own anchors, each at the start of its line.
    anchors: Vec<(usize, &'a str)>,
    sections: Vec<Section>,
}

impl<'a> AnchorIndex<'a> {
    pub fn new(markdown: &'a str, anchors: &'a [Anchor]) -> Self {
        let mut anchors: Vec<_> = anchors.iter().map(|a| (a.offset, a.id.as_str())).collect();
        anchors.retain(|(offset, _)| *offset < markdown.len());
        anchors.sort_by_key(|(offset, _)| *offset);
        let (mut line, mut read) = (line_start(markdown, 0), 0);
        for (offset, _) in &mut anchors {
            let unread = &markdown.as_bytes()[read..*offset];
            line = memchr::memrchr(b'\n', unread).map_or(line, |newline| read + newline + 1);
            (read, *offset) = (*offset, line);
        }
        Self { markdown, anchors, sections: sections(markdown) }
    }

    /// Each fragment with the offset where it starts to apply, in order. None applies past its
    /// section: a heading without one takes its parent's, or else an empty one.
    pub fn fragments(&self) -> Vec<(usize, &str)> {
        let mut fragments: BTreeMap<_, _> = self.own_fragments().into_iter().collect();
        for Section { own, parent, .. } in &self.sections[1..] {
            let above = parent.and_then(|parent| fragments.get(&self.sections[parent].own.start));
            let above = above.copied().unwrap_or_default();
            fragments.entry(own.start).or_insert(above);
        }
        fragments.into_iter().skip_while(|(_, id)| id.is_empty()).collect()
    }

    /// The best fragment for each place that has one. A page without anchors of its own is taken
    /// to be Markdown, whose headings are reached by their slugs.
    fn own_fragments(&self) -> Vec<(usize, &str)> {
        if self.anchors.is_empty() {
            let below_title = self.headings().filter(|(heading, _)| heading.level > 1);
            return below_title.map(|(heading, _)| (heading.offset, &*heading.slug)).collect();
        }
        let places = self.anchors.chunk_by(|a, b| a.0 == b.0);
        places.filter_map(|place| Some((place[0].0, self.best_anchor(place[0].0)?))).collect()
    }

    pub(super) fn outline(&self, range: Range<usize>) -> Vec<OutlineEntry> {
        let counter = TokenCounter::new(self.markdown);
        let within = self.headings().filter(|(heading, _)| range.contains(&heading.offset));
        let entries = within.map(|(heading, section)| OutlineEntry {
            level: heading.level,
            heading: heading.text.clone(),
            anchor: self.best_anchor(heading.offset).unwrap_or(&heading.slug).to_owned(),
            tokens: counter.tokens(section),
        });
        entries.collect()
    }

    /// The section that `name` means: an anchor, a heading, `Parent > Heading`, or part of a heading.
    pub(super) fn find(&self, name: &str) -> Result<Range<usize>> {
        let name = name.trim();
        let fragment =
            percent_decode_str(name.strip_prefix('#').unwrap_or(name)).decode_utf8_lossy();
        let wanted = normalize(name);
        let by_heading = |is_match: &dyn Fn(&Heading) -> bool| {
            self.headings().find(|(heading, _)| is_match(heading)).map(|(_, section)| section)
        };
        let by_anchor = |is_match: &dyn Fn(&str) -> bool| {
            self.anchors
                .iter()
                .find(|(_, id)| is_match(id))
                .map(|(offset, _)| self.range_at(*offset))
        };
        let has_words = |heading: &Heading| normalize(&heading.text) == wanted;
        let found = by_heading(&|heading| heading.text == name)
            .or_else(|| by_anchor(&|id| id == fragment))
            .or_else(|| by_heading(&|heading| heading.slug == fragment))
            .or_else(|| by_heading(&|heading| heading.text.eq_ignore_ascii_case(name)))
            .or_else(|| by_heading(&|heading| !wanted.is_empty() && has_words(heading)))
            .or_else(|| by_anchor(&|id| id.eq_ignore_ascii_case(&fragment)))
            .or_else(|| self.by_path(name))
            .or_else(|| self.by_part(&wanted));
        found.ok_or_else(|| self.not_found(name))
    }

    fn headings(&self) -> impl Iterator<Item = (&Heading, Range<usize>)> {
        (self.sections.iter()).filter_map(|s| Some((s.heading.as_ref()?, s.own.start..s.end)))
    }

    /// The anchor on this line that is most like its text. The others are usually generated ids.
    fn best_anchor(&self, line: usize) -> Option<&'a str> {
        let here = &self.anchors[self.anchors.partition_point(|(offset, _)| *offset < line)..];
        let text =
            truncate_chars(&self.markdown[line..], 200).split('\n').next().unwrap_or_default();
        let text = text.to_lowercase();
        let similarity = |id: &&str| {
            let id = id.to_lowercase();
            let words = id.split(|c: char| !c.is_alphabetic());
            words.filter(|word| text.contains(word)).map(str::len).sum::<usize>()
        };
        let ids = here.iter().take_while(|(offset, _)| *offset == line).map(|(_, id)| *id);
        ids.min_by_key(|id| std::cmp::Reverse(similarity(id)))
    }

    /// A heading's section, or else the text up to the next anchor that is not within this one.
    fn range_at(&self, line: usize) -> Range<usize> {
        let section =
            &self.sections[self.sections.partition_point(|s| s.own.start <= line).max(1) - 1];
        if section.heading.is_some() && section.own.start == line {
            return line..section.end;
        }
        let id = self.best_anchor(line).unwrap_or_default();
        let is_member =
            |other: &str| other.strip_prefix(id).is_some_and(|rest| rest.starts_with('.'));
        let mut later = self.anchors.iter().filter(|(offset, _)| *offset > line);
        let next = later.find(|(_, other)| !is_member(other));
        line..next.map_or(usize::MAX, |(offset, _)| *offset).min(section.own.end).max(line)
    }

    fn by_path(&self, name: &str) -> Option<Range<usize>> {
        let wanted: Vec<_> = name.split(" > ").map(normalize).collect();
        let is_match = |index: &usize| {
            let path = Section::path(&self.sections, *index);
            path.iter().map(|heading| normalize(heading)).collect::<Vec<_>>().ends_with(&wanted)
        };
        let index = (0..self.sections.len()).filter(|_| wanted.len() > 1).find(is_match)?;
        Some(self.sections[index].own.start..self.sections[index].end)
    }

    /// The shortest heading that contains the words, so that a heading's number may be left out.
    fn by_part(&self, wanted: &str) -> Option<Range<usize>> {
        let contains =
            |heading: &Heading| !wanted.is_empty() && normalize(&heading.text).contains(wanted);
        let matching = self.headings().filter(|(heading, _)| contains(heading));
        matching.min_by_key(|(heading, _)| heading.text.len()).map(|(_, section)| section)
    }

    fn not_found(&self, name: &str) -> Error {
        let shorten = |text: &str| truncate_chars(&slug(text), 100).to_owned();
        let wanted = shorten(name);
        let similarity =
            |heading: &Heading| strsim::sorensen_dice(&wanted, &shorten(&heading.text));
        let mut nearest: Vec<_> = self.headings().map(|(h, _)| (similarity(h), &h.text)).collect();
        nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
        let nearest: Vec<_> = nearest.iter().take(5).map(|(_, text)| format!("{text:?}")).collect();
        let advice = match nearest.join(", ") {
            none if none.is_empty() => "It has no headings: try a query.".to_owned(),
            some => format!("The nearest headings are {some}; the outline lists them all."),
        };
        Error::new(Code::NotFound, format!("The page has no section {name:?}. {advice}"))
    }
}

/// A heading's words in lower case, without punctuation.
fn normalize(text: &str) -> String {
    words(&text.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Pets\n\n## 1. Cats\n\n### Food\n\nFish.\n\n## C++\n\n## C\n\n### Food\n\n\
        **Dog**\n\nBarks.\n\n**sit()**\n\nSits.\n\n**Pig**\n\n## 安装\n\nRun it.\n";

    fn anchors() -> Vec<Anchor> {
        let places = [
            ("id3", "## 1."),
            ("the-cats", "Cats"),
            ("Dog", "Dog"),
            ("Dog.sit", "sit"),
            ("Pig", "Pig"),
        ];
        places.map(|(id, text)| Anchor { id: id.into(), offset: PAGE.find(text).unwrap() }).into()
    }

    #[test]
    fn finds_a_section_by_any_of_its_names() {
        let anchors = anchors();
        let index = AnchorIndex::new(PAGE, &anchors);
        let find = |name| PAGE[index.find(name).unwrap()].trim_end();
        for name in ["1. Cats", "## 1. Cats", " CATS ", "#1-cats", "#id3", "the-cats"] {
            assert_eq!(find(name), "## 1. Cats\n\n### Food\n\nFish.", "{name}");
        }
        assert_eq!(find("c++"), "## C++");
        assert_eq!(find("C > Food"), find("#food-1"));
        assert_eq!(find("#Dog"), "**Dog**\n\nBarks.\n\n**sit()**\n\nSits.");
        assert_eq!(find("#%E5%AE%89%E8%A3%85"), "## 安装\n\nRun it.");
        let error = index.find("Fod").unwrap_err();
        assert!(error.message.contains("nearest headings are \"Food\""), "{error}");
    }

    #[test]
    fn prefers_the_anchor_that_reads_like_its_line() {
        let anchors = anchors();
        let index = AnchorIndex::new(PAGE, &anchors);
        assert_eq!(index.fragments()[0], (8, "the-cats"));
        assert_eq!(AnchorIndex::new(PAGE, &[]).fragments()[0], (8, "1-cats"));
    }
}
