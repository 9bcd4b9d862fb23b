//! Finds a page's sections by heading or by fragment, and the fragment for a place in it.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    definitions::{TermStyle, term_style},
    sections::{Section, sections},
    structure::{Heading, line_start, plain_text, slug},
};
use crate::{
    base::{Code, Error, Result},
    text::{TokenCounter, truncate_bytes, truncate_chars, words},
};

/// A line is read this far, which takes in a long signature.
const MAX_TERM_BYTES: usize = 2000;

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
    /// Those of them that begin a page of a paged document.
    pages: Vec<(usize, &'a str)>,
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
        let pages = anchors.iter().copied().filter(|(_, id)| is_page_number(id)).collect();
        let mut index = Self { markdown, anchors, pages, sections: sections(markdown) };
        let places = index.anchors.iter().map(|&(line, id)| (index.heading_for(line, id), id));
        index.anchors = places.collect();
        index.anchors.sort_by_key(|(line, _)| *line);
        index
    }

    /// The heading just below the line, if the id names that and not the line, which is then only
    /// a badge or a link to the source. Otherwise the line itself.
    fn heading_for(&self, line: usize, id: &str) -> usize {
        let own = &self.section_at(line).own;
        let is_last = own.start < line
            && self
                .markdown
                .get(line..own.end)
                .is_some_and(|rest| rest.len() < MAX_TERM_BYTES && !rest.trim_end().contains('\n'));
        if !is_last || is_page_number(id) || self.term_at(line) == Some(TermStyle::Code) {
            return line;
        }
        let is_named =
            similarity(id, self.line(own.end)) > similarity(id, &plain_text(self.line(line)));
        if is_named { own.end } else { line }
    }

    /// Each fragment with the offset where it starts to apply, in order. None applies past its
    /// section: a heading without one takes its parent's, or else an empty one. A paged document
    /// is cited by its pages alone, which is all that a viewer follows.
    pub fn fragments(&self) -> Vec<(usize, &str)> {
        if self.is_paged() {
            // A blank page begins where the next does, and gives way to it.
            return self.pages.iter().copied().collect::<BTreeMap<_, _>>().into_iter().collect();
        }
        let mut fragments: BTreeMap<_, _> = self.own_fragments().into_iter().collect();
        for Section { own, parent, .. } in &self.sections[1..] {
            let above = parent.and_then(|parent| fragments.get(&self.sections[parent].own.start));
            let above = above.copied().unwrap_or_default();
            fragments.entry(own.start).or_insert(above);
        }
        fragments.into_iter().skip_while(|(_, id)| id.is_empty()).collect()
    }

    pub fn is_paged(&self) -> bool {
        !self.pages.is_empty()
    }

    /// The best fragment for each place that has one. A page without anchors of its own is taken
    /// to be Markdown, whose headings are reached by their slugs.
    fn own_fragments(&self) -> Vec<(usize, &str)> {
        if self.anchors.is_empty() {
            let below_title = self.headings().filter(|(heading, _)| heading.level > 1);
            return below_title.map(|(heading, _)| (heading.offset, &*heading.slug)).collect();
        }
        let (mut fragments, mut definition_end) = (Vec::new(), 0);
        for line in self.anchors.chunk_by(|a, b| a.0 == b.0).map(|place| place[0].0) {
            let Some(id) = self.best_anchor(line) else { continue };
            if self.term_at(line).is_some() {
                definition_end = self.section_at(line).own.end;
            } else if line < definition_end && similarity(id, self.line(line)) == 0 {
                // A generated id within a definition would cite a paragraph without its term.
                continue;
            } else {
                definition_end = 0;
            }
            fragments.push((line, id));
        }
        fragments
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

    /// What a link's fragment leads to, as in a browser: by an id, or in Markdown by a slug.
    pub(super) fn follow(&self, fragment: &str) -> Option<Range<usize>> {
        let id = decode(fragment);
        let by_slug = || self.headings().find(|(heading, _)| heading.slug == id);
        let found = match self.anchors.iter().find(|(_, known)| *known == id) {
            Some((line, id)) => self.range_at(*line, id),
            None => by_slug().filter(|_| !id.is_empty())?.1,
        };
        Some(found)
    }

    /// The section that `name` means: an anchor, a heading, `Parent > Heading`, or part of a heading.
    pub(super) fn find(&self, name: &str) -> Result<Range<usize>> {
        let name = name.trim();
        let fragment = decode(name);
        let wanted = normalize(name);
        let by_heading = |is_match: &dyn Fn(&Heading) -> bool| {
            self.headings().find(|(heading, _)| is_match(heading)).map(|(_, section)| section)
        };
        let by_anchor = |is_match: &dyn Fn(&str) -> bool| {
            self.anchors
                .iter()
                .find(|(_, id)| is_match(id))
                .map(|(line, id)| self.range_at(*line, id))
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
        let ids = here.iter().take_while(|(offset, _)| *offset == line).map(|(_, id)| *id);
        ids.min_by_key(|id| std::cmp::Reverse(similarity(id, self.line(line))))
    }

    fn line(&self, start: usize) -> &'a str {
        truncate_bytes(&self.markdown[start..], MAX_TERM_BYTES).lines().next().unwrap_or_default()
    }

    fn term_at(&self, line: usize) -> Option<TermStyle> {
        // A term with several spellings has a line for each.
        let rest = &self.markdown[line..];
        let paragraph = || truncate_bytes(rest, MAX_TERM_BYTES).split("\n\n").next();
        term_style(self.line(line)).or_else(|| term_style(paragraph()?))
    }

    fn section_at(&self, line: usize) -> &Section {
        &self.sections[self.sections.partition_point(|s| s.own.start <= line).max(1) - 1]
    }

    fn anchors_after(&self, line: usize) -> &[(usize, &'a str)] {
        &self.anchors[self.anchors.partition_point(|(offset, _)| *offset <= line)..]
    }

    /// A document's page, a heading's section, a definition, or else all that `id` is cited for.
    fn range_at(&self, line: usize, id: &str) -> Range<usize> {
        let section = self.section_at(line);
        if is_page_number(id) {
            let next = self.pages.iter().find(|(start, _)| *start > line);
            return line..next.map_or(self.markdown.len(), |(start, _)| *start);
        } else if section.heading.is_some() && section.own.start == line {
            return line..section.end;
        } else if let Some(style) = self.term_at(line) {
            return line..self.definition_end(line, style);
        }
        let next = self.anchors_after(line).first();
        line..next.map_or(usize::MAX, |(offset, _)| *offset).min(section.own.end).max(line)
    }

    /// Terms in a row share the text after them, which runs to the next term that is no member
    /// of theirs. Other anchors within it, such as an index's, do not end it.
    fn definition_end(&self, line: usize, style: TermStyle) -> usize {
        let limit = self.section_at(line).own.end.max(line);
        let mut text = line;
        for next in self.markdown[line..limit].split_inclusive('\n') {
            let is_blank = next.trim_matches(['>', ' ', '\r', '\n']).is_empty();
            if !is_blank && self.term_at(text).is_none() {
                break;
            }
            text += next.len();
        }
        if text == limit {
            // The text opens with a heading of its own.
            let next = self.section_at(limit);
            let is_deeper = next.parent.is_some_and(|it| self.sections[it].own.end == limit);
            return if is_deeper { next.end } else { limit };
        }
        let from_line = &self.anchors[self.anchors.partition_point(|(offset, _)| *offset < line)..];
        let (terms, later) = from_line.split_at(from_line.partition_point(|it| it.0 < text));
        let is_member = |other: &str| {
            let mut rests = terms.iter().filter_map(|(_, id)| other.strip_prefix(id));
            rests.any(|rest| rest.starts_with('.'))
        };
        // A bold line beneath a signature is the title of a note.
        let is_peer = |start: usize| self.term_at(start).is_some_and(|other| other >= style);
        let mut places = later.chunk_by(|a, b| a.0 == b.0).take_while(|place| place[0].0 < limit);
        let next = places.find(|it| is_peer(it[0].0) && !it.iter().any(|(_, id)| is_member(id)));
        next.map_or(limit, |place| place[0].0)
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

/// The page's address with a fragment. One with a hash route has no room for it.
pub fn address_with(page: &str, fragment: &str) -> String {
    match Url::parse(page) {
        Ok(mut url) if !fragment.is_empty() && url.fragment().is_none() => {
            // `follow` decodes it once.
            url.set_fragment(Some(&fragment.replace('%', "%25")));
            url.into()
        }
        _ => page.into(),
    }
}

fn decode(fragment: &str) -> Cow<'_, str> {
    percent_decode_str(fragment.strip_prefix('#').unwrap_or(fragment)).decode_utf8_lossy()
}

fn is_page_number(id: &str) -> bool {
    id.strip_prefix("page=").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// How many letters of an id's words are at the start of the line.
fn similarity(id: &str, line: &str) -> usize {
    let (id, text) = (id.to_lowercase(), truncate_chars(line, 200).to_lowercase());
    id.split(|c: char| !c.is_alphabetic()).filter(|word| text.contains(word)).map(str::len).sum()
}

/// A heading's words in lower case, without punctuation.
fn normalize(text: &str) -> String {
    words(&text.to_lowercase().replace('_', " ")).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
#[path = "anchor_tests.rs"]
mod tests;
