//! Footnotes, as `[^1]` in the text and `[^1]: …` where the page has the note.

use foldhash::{HashMap, HashSet};

use super::MarkdownWriter;
use crate::convert::dom::{Attr, DomNode, DropReason, Hints, Holds, Tag};

const MAX_LABEL_SIZE: u32 = 8;

/// The label of each reference and each note, by its node.
#[derive(Default)]
pub struct Footnotes {
    references: HashMap<usize, String>,
    notes: HashMap<usize, String>,
}

impl Footnotes {
    pub fn find(body: DomNode) -> Self {
        let mut footnotes = Self::default();
        let mut waiting = HashMap::<&str, Vec<DomNode>>::default();
        let mut labels = HashSet::default();
        let mut reference_ids = HashSet::default();
        let mut last_note_end = 0;
        for node in body.kept() {
            if let Some(target) = reference_target(node) {
                waiting.entry(target).or_default().push(node);
                reference_ids.extend(
                    [Some(node), node.parent()]
                        .into_iter()
                        .flatten()
                        .filter_map(|own| own.attr(Attr::Id)),
                );
            }
            if waiting.is_empty() || node.id() < last_note_end {
                continue;
            }
            let Some(references) = node.attr(Attr::Id).and_then(|id| waiting.remove(id)) else {
                continue;
            };
            let Some(note) = note_at(node).filter(|note| !note.contains(references[0])) else {
                continue;
            };
            let mut label: String =
                references[0].text().chars().filter(|c| c.is_alphanumeric()).collect();
            if label.is_empty() || !labels.insert(label.to_lowercase()) {
                label = format!("note-{}", footnotes.notes.len() + 1);
            }
            drop_backlinks(note, &label, &reference_ids);
            footnotes
                .references
                .extend(references.iter().map(|reference| (reference.id(), label.clone())));
            footnotes.notes.insert(note.id(), label);
            last_note_end = note.end();
        }
        footnotes
    }

    pub fn is_note(&self, node: DomNode) -> bool {
        !self.notes.is_empty() && self.notes.contains_key(&node.id())
    }

    pub fn has_reference_within(&self, node: DomNode) -> bool {
        !self.references.is_empty()
            && node.descendants().take(4).any(|inner| self.references.contains_key(&inner.id()))
    }
}

fn reference_target(node: DomNode<'_>) -> Option<&str> {
    if node.tag() != Tag::A || node.size() > MAX_LABEL_SIZE {
        return None;
    }
    let target = node.attr(Attr::Href)?.strip_prefix('#')?;
    let is_raised =
        node.parent().into_iter().chain(node.elements()).any(|near| near.tag() == Tag::Sup);
    let is_named =
        node.has(Attr::FootnoteRef) || (node.is(Hints::FOOTNOTE) && !node.has_class("internal"));
    (is_raised || is_named).then_some(target)
}

/// The block that is the note, given the element that a reference leads to.
fn note_at(target: DomNode) -> Option<DomNode> {
    let is_note = |node: &DomNode| {
        matches!(node.tag(), Tag::Li | Tag::P | Tag::Div | Tag::Aside)
            && !node.holds(Holds::HEADING)
            && node.size() > 0
    };
    Some(target).filter(is_note)
}

/// Drops a note's backlinks and its own number, which the label replaces.
fn drop_backlinks(note: DomNode, label: &str, reference_ids: &HashSet<&str>) {
    let mut is_opening = true;
    for node in note.kept() {
        let leads_back = node
            .attr(Attr::Href)
            .and_then(|href| href.strip_prefix('#'))
            .is_some_and(|id| reference_ids.contains(id));
        let is_number = is_opening
            && node.tag() != Tag::Text
            && (1..=MAX_LABEL_SIZE).contains(&node.size())
            && node.size() < note.size()
            && node.text().trim_matches(|c: char| !c.is_alphanumeric()) == label;
        if leads_back || is_number || node.is(Hints::BACKLINK) {
            node.drop_as(DropReason::Moved);
        }
        is_opening &= node.tag() != Tag::Text || node.size() == 0;
    }
}

impl MarkdownWriter<'_, '_> {
    /// Writes the element if it is a reference or a note.
    pub(super) fn footnote(&mut self, node: DomNode) -> bool {
        if self.footnotes.notes.is_empty() {
            return false;
        }
        if let Some(label) = self.footnotes.references.get(&node.id()) {
            self.out.footnote_reference(label);
            return true;
        }
        let Some(label) = self.footnotes.notes.get(&node.id()) else { return false };
        let is_open = self.out.open_container(format!("[^{label}]: "), "    ", false);
        let start = self.out.len();
        self.children(node);
        self.out.end_footnote(start);
        if is_open {
            self.out.close_container();
        }
        true
    }
}
