//! Writes what is kept of a document as GitHub-flavoured Markdown that renders back to its text.

mod admonition;
mod code;
mod code_text;
pub(super) mod div_table;
mod emphasis;
mod escape;
mod footnotes;
pub(super) mod icon;
mod inline;
mod language;
mod list;
mod math;
mod mathml;
pub(super) mod media;
mod output;
#[cfg(test)]
mod round_trip;
mod syntax;
pub(super) mod table;
mod tabs;
mod word_list;

use foldhash::HashMap;

use self::{
    emphasis::Emphasis,
    footnotes::Footnotes,
    output::{Gap, Mark, MarkdownBuffer},
};
pub use self::{footnotes::reference_target, language::language, table::is_data_table};
use super::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    links::Resolver,
    text::letters,
};
use crate::markdown::Anchor;

#[derive(Clone, Copy)]
pub struct Style {
    pub links: bool,
    pub images: bool,
    pub anchors: bool,
}

pub struct MarkdownWriter<'a, 'r> {
    out: MarkdownBuffer,
    style: Style,
    resolver: &'r mut Resolver<'a>,
    footnotes: Footnotes,
    /// The label of each tab panel still to come, by its node.
    tab_labels: HashMap<usize, String>,
    /// The address of a link around a card, which the card's heading will carry.
    card_link: Option<String>,
    /// Where the last list ended, and its marker.
    last_list: (usize, char),
    /// The last image's address, and where it ended.
    last_image: (String, usize),
    /// The letters of the title, until another heading has been written.
    title: String,
    /// What is left of the page's budget for padding merged cells and short rows.
    spare_cells: usize,
    /// Whether a style makes the newlines in text into line breaks.
    keeps_newlines: bool,
}

impl<'a, 'r> MarkdownWriter<'a, 'r> {
    pub fn new(body: DomNode, style: Style, resolver: &'r mut Resolver<'a>) -> Self {
        Self {
            out: MarkdownBuffer::new(body.size() as usize * 3 / 2),
            style,
            resolver,
            footnotes: Footnotes::find(body),
            tab_labels: HashMap::default(),
            card_link: None,
            last_list: (0, ' '),
            last_image: (String::new(), 0),
            title: String::new(),
            spare_cells: table::MAX_ADDED_CELLS,
            keeps_newlines: false,
        }
    }

    /// `heading` is the element that the title came from, and is not written again.
    pub fn title(&mut self, title: &str, heading: Option<DomNode>) {
        if let Some(heading) = heading {
            heading.drop_as(DropReason::Moved);
            self.note_anchors_within(heading);
        }
        self.title = letters(title);
        self.out.open_heading(1);
        self.out.text(title);
        self.out.close_heading();
    }

    pub fn root(&mut self, root: DomNode) {
        self.out.gap(Gap::Block);
        self.node(root);
        self.write_sidenotes(root);
    }

    pub fn finish(self) -> (String, Vec<Anchor>) {
        let (markdown, mut anchors) = self.out.finish();
        let mut seen = foldhash::HashSet::default();
        anchors.retain(|anchor| seen.insert(anchor.id.clone()));
        (markdown, anchors)
    }

    fn children(&mut self, node: DomNode) {
        for child in node.children() {
            self.node(child);
        }
    }

    fn node(&mut self, node: DomNode) {
        let tag = node.tag();
        if let Some(reason) = node.dropped() {
            if matches!(reason, DropReason::Permalink | DropReason::Moved) {
                self.note_anchors_within(node);
            }
            // The text before and after a dropped block must not run together.
            if node.holds(Holds::BLOCK) {
                self.out.gap(if reason == DropReason::Hidden { Gap::Space } else { Gap::Block });
            }
            return;
        }
        if tag == Tag::Text {
            return self.text(node.own_text());
        }
        if tag.is_block() {
            self.out.gap(Gap::Block);
        }
        self.note_anchor(node);
        if !self.special(node) {
            self.element(node);
        }
        if tag.is_block() {
            self.out.gap(Gap::Block);
        }
    }

    /// Writes the element if its names or attributes make it more than its tag says.
    fn special(&mut self, node: DomNode) -> bool {
        if !self.tab_labels.is_empty() || node.has(Attr::TabLabel) {
            self.tab_label(node);
        }
        self.footnote(node)
            || self.sidenote(node)
            || self.math(node)
            || self.code_without_pre(node)
            || self.table_of_divs(node)
            || self.tab_list(node)
            || self.admonition(node)
            || self.signature(node)
            || self.word_list(node)
    }

    fn element(&mut self, node: DomNode) {
        match node.tag() {
            Tag::A => self.link(node),
            Tag::B | Tag::Strong if inline::is_unbolded(node) => self.children(node),
            Tag::B | Tag::Strong => self.emphasis(node, Emphasis::Bold),
            Tag::I | Tag::Em | Tag::Var => self.emphasis(node, Emphasis::Italic),
            Tag::S | Tag::Del | Tag::Strike => self.emphasis(node, Emphasis::Struck),
            Tag::Sub | Tag::Sup => self.script(node),
            Tag::Q => self.quotation(node),
            Tag::Br => self.out.line_break(),
            Tag::Hr
                if node.is(Hints::FOOTNOTE)
                    || node.parent().is_some_and(|parent| parent.is(Hints::FOOTNOTE)) => {}
            Tag::Hr => self.out.gap(Gap::Rule),
            Tag::Img => self.image(node),
            Tag::Iframe | Tag::Video | Tag::Audio | Tag::Embed => self.embed(node),
            Tag::Blockquote => self.quote(node, None),
            Tag::Table => self.table(node),
            Tag::Li => self.stray_item(node),
            Tag::Dt | Tag::Summary | Tag::Legend => self.label(node),
            tag if tag.is_heading() => self.heading(node, tag.heading_level().unwrap_or(2)),
            tag if tag.is_list() => self.list(node),
            tag if tag.is_preformatted() => self.code_block(node),
            tag if tag.is_code() => self.inline_code(node),
            tag if tag.is_non_text() => {}
            _ if node.attr_is(Attr::Role, "heading") => {
                self.heading(node, node.number(Attr::AriaLevel).unwrap_or(2).clamp(1, 6));
            }
            _ if node.is(Hints::LABEL) => self.label(node),
            _ => self.other(node),
        }
    }

    fn heading(&mut self, node: DomNode, level: usize) {
        // A heading that was never closed holds the blocks after it.
        let is_unclosed = node.holds(Holds::PRE | Holds::TABLE | Holds::LIST);
        if is_unclosed {
            return self.children(node);
        } else if self.out.one_line.is_some() {
            return self.emphasis(node, Emphasis::Bold);
        }
        // Pages have one title for wide screens and another for narrow ones.
        let title = std::mem::take(&mut self.title);
        if !title.is_empty()
            && self.out.len() < title.len() * 2 + 100
            && letters(&node.text()) == title
        {
            return self.note_anchors_within(node);
        }
        self.out.open_heading(level);
        match self.card_link.take() {
            Some(destination) => self.marked(node, Mark::Link(destination)),
            None => self.children(node),
        }
        self.out.close_heading();
    }

    /// A term, or the title of a box: a line in bold.
    fn label(&mut self, node: DomNode) {
        self.out.gap(Gap::Block);
        if node.holds(Holds::HEADING | Holds::PRE | Holds::LIST) || node.link_size() == node.size()
        {
            self.children(node);
        } else {
            self.emphasis(node, Emphasis::Bold);
        }
        self.out.gap(Gap::Block);
    }

    fn bold_line(&mut self, text: &str) {
        self.out.gap(Gap::Block);
        let is_open = self.out.open_mark(Mark::Emphasis(Emphasis::Bold));
        self.out.text(text);
        if is_open {
            self.out.close_mark();
        }
        self.out.gap(Gap::Block);
    }

    fn note_anchor(&mut self, node: DomNode) {
        if self.style.anchors {
            let name = node.attr(Attr::Name).filter(|_| node.tag() == Tag::A);
            for id in node.attr(Attr::Id).into_iter().chain(name).filter(|id| !id.is_empty()) {
                self.out.anchor(id);
            }
        }
    }

    /// For an element whose descendants are not visited one by one.
    fn note_anchors_within(&mut self, node: DomNode) {
        if self.style.anchors {
            std::iter::once(node).chain(node.descendants()).for_each(|node| self.note_anchor(node));
        }
    }
}
