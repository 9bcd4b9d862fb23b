//! Bulleted, numbered and task lists.

use super::{
    MarkdownWriter,
    output::{Gap, OneLine},
};
use crate::convert::dom::{Attr, DomNode, Holds, Tag};

/// CommonMark allows nine digits.
const MAX_NUMBER: usize = 999_999_999;
const SPACES: &str = "           ";

struct ListState {
    /// The next item's number, if the list is numbered.
    number: Option<usize>,
    is_reversed: bool,
    symbol: char,
    has_items: bool,
}

impl MarkdownWriter<'_, '_> {
    pub(super) fn list(&mut self, node: DomNode) {
        let is_reversed = node.has(Attr::Reversed);
        let count = || node.children().filter(|child| child.tag() == Tag::Li).count();
        let number = (node.tag() == Tag::Ol).then(|| {
            node.number(Attr::Start).unwrap_or_else(|| if is_reversed { count() } else { 1 })
        });
        // Two lists in a row would merge, were their markers alike.
        let [usual, other] = if number.is_some() { ['.', ')'] } else { ['-', '*'] };
        let symbol = if self.last_list == (self.out.len(), usual) { other } else { usual };
        let mut list = ListState { number, is_reversed, symbol, has_items: false };
        self.items(node, &mut list);
        if list.has_items {
            self.last_list = (self.out.len(), symbol);
        }
    }

    pub(super) fn stray_item(&mut self, node: DomNode) {
        let has_items = self.last_list == (self.out.len(), '-');
        self.item(
            node,
            &mut ListState { number: None, is_reversed: false, symbol: '-', has_items },
        );
        self.last_list = (self.out.len(), '-');
    }

    fn items(&mut self, parent: DomNode, list: &mut ListState) {
        let mut written_until = 0;
        for child in parent.children() {
            match child.tag() {
                _ if child.id() < written_until => {}
                _ if !child.is_kept() || self.footnotes.is_note(child) => self.node(child),
                // A list of whole sections is only how they are laid out.
                Tag::Li
                    if list.number.is_none()
                        && child.holds(Holds::HEADING)
                        && child.holds(Holds::BOX) =>
                {
                    self.out.gap(Gap::Block);
                    self.note_anchor(child);
                    self.children(child);
                    self.out.gap(Gap::Block);
                }
                Tag::Li => written_until = self.item(child, list),
                Tag::Div | Tag::Span | Tag::Other
                    if child.elements().any(|inner| inner.tag() == Tag::Li) =>
                {
                    self.items(child, list);
                }
                _ => self.node(child),
            }
        }
    }

    /// Also takes in the lists that directly follow the item, which browsers show nested in it.
    /// Returns the id that follows all that it wrote.
    fn item(&mut self, node: DomNode, list: &mut ListState) -> usize {
        let number =
            list.number.map(|next| node.number(Attr::Value).unwrap_or(next).min(MAX_NUMBER));
        let marker = match number {
            Some(number) => format!("{number}{} ", list.symbol),
            None => [list.symbol, ' '].iter().collect(),
        };
        // Only a bullet or a first number can interrupt a paragraph.
        let is_tight = list.has_items || (self.out.is_in_list_item() && number.unwrap_or(1) == 1);
        let length_before = self.out.len();
        if self.out.one_line == Some(OneLine::Cell) {
            self.out.lead.clone_from(&marker);
        }
        let indent = &SPACES[..marker.len()];
        let is_open = self.out.open_container(marker, indent, is_tight);
        self.note_anchor(node);
        if let Some(checkbox) = checkbox(node) {
            self.out.checkbox(checkbox.has(Attr::Checked));
        }
        self.children(node);
        let mut end = node.end();
        let is_blank = |sibling: &DomNode| sibling.tag() == Tag::Text && sibling.size() == 0;
        let siblings = node.following_siblings().filter(|sibling| !is_blank(sibling));
        for sublist in siblings.take_while(|sibling| sibling.tag().is_list()) {
            self.node(sublist);
            end = sublist.end();
        }
        if self.out.one_line != Some(OneLine::Heading) {
            self.out.lead.clear();
        }
        if is_open {
            self.out.close_container();
        }
        self.out.gap(Gap::Block);
        if self.out.len() > length_before {
            list.has_items = true;
            list.number =
                number.map(|own| if list.is_reversed { own.saturating_sub(1) } else { own + 1 });
        }
        end
    }
}

/// The checkbox that opens a task.
fn checkbox(item: DomNode) -> Option<DomNode> {
    if !item.holds(Holds::FIELD) {
        return None;
    }
    let is_content =
        |node: &DomNode| node.tag() == Tag::Li || (node.tag() == Tag::Text && node.size() > 0);
    let mut opening = item.descendants().take(8).take_while(|node| !is_content(node));
    opening.find(|node| node.tag() == Tag::Input && node.attr_is(Attr::Type, "checkbox"))
}
