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
    /// The nodes of the notes that stand within their sentences, in order.
    sidenotes: Vec<usize>,
    written_sidenotes: usize,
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
            let Some(references) =
                node.attr(Attr::Id).or(node.attr(Attr::Name)).and_then(|id| waiting.remove(id))
            else {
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

/// The id that the element refers to, if it is a footnote's mark.
pub fn reference_target(node: DomNode<'_>) -> Option<&str> {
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
    // The target may be the note's own number, which opens it.
    let opens = |block: &DomNode| {
        target.size() <= MAX_LABEL_SIZE
            && block.size() > target.size()
            && block
                .descendants()
                .take(6)
                .take_while(|inner| inner.tag() != Tag::Text || inner.size() == 0)
                .any(|inner| inner == target)
    };
    let around = target.ancestors().take(3).find(|above| above.tag().is_block());
    let is_named = |block: &DomNode| block.tag() != Tag::Div || block.is(Hints::FOOTNOTE);
    Some(target).filter(is_note).or(around.filter(is_note).filter(is_named).filter(opens))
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
    /// Writes a reference in place of a note that stands within its sentence.
    pub(super) fn sidenote(&mut self, node: DomNode) -> bool {
        let is_sidenote = node.tag() == Tag::Span && node.is(Hints::SIDENOTE) && node.size() > 0;
        if is_sidenote {
            self.footnotes.sidenotes.push(node.id());
            self.out.footnote_reference(&format!("side-{}", self.footnotes.sidenotes.len()));
        }
        is_sidenote
    }

    /// Writes the sidenotes that were met within `root`.
    pub(super) fn write_sidenotes(&mut self, root: DomNode) {
        while let Some(&id) = self.footnotes.sidenotes.get(self.footnotes.written_sidenotes) {
            self.footnotes.written_sidenotes += 1;
            for note in root.walk_range(id..id + 1, |_| true) {
                let marks = note.descendants().take(16).filter(|inner| inner.is(Hints::NOTE_MARK));
                marks.for_each(|mark| mark.drop_as(DropReason::Moved));
                self.note(note, &format!("side-{}", self.footnotes.written_sidenotes));
            }
        }
    }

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
        self.note(node, &label.clone());
        true
    }

    fn note(&mut self, node: DomNode, label: &str) {
        let is_open = self.out.open_container(format!("[^{label}]: "), "    ", false);
        let start = self.out.len();
        self.children(node);
        self.out.end_footnote(start);
        if is_open {
            self.out.close_container();
        }
    }
}
