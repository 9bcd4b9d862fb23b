//! Bulleted, numbered and task lists.

use super::{
    MarkdownWriter,
    output::{Gap, OneLine},
};
use crate::convert::dom::{Attr, DomNode, DropReason, Hints, Holds, Tag};

/// CommonMark allows nine digits.
const MAX_NUMBER: usize = 999_999_999;
pub(super) const SPACES: &str = "           ";

struct ListState {
    /// The next item's number, if the list is numbered.
    number: Option<usize>,
    is_reversed: bool,
    symbol: char,
    /// `a`, `A`, `i` or `I`, if the items are lettered. Markdown has no such list, so they get
    /// bullets and keep their letters as text.
    lettering: Option<char>,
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
        let lettering = number.and_then(|_| lettering(node));
        let [usual, other] =
            if number.is_some() && lettering.is_none() { ['.', ')'] } else { ['-', '*'] };
        let symbol = if self.last_list == (self.out.len(), usual) { other } else { usual };
        let mut list = ListState { number, is_reversed, symbol, lettering, has_items: false };
        self.items(node, &mut list);
        if list.has_items {
            self.last_list = (self.out.len(), symbol);
        }
    }

    pub(super) fn stray_item(&mut self, node: DomNode) {
        let has_items = self.last_list == (self.out.len(), '-');
        self.item(
            node,
            &mut ListState {
                number: None,
                is_reversed: false,
                symbol: '-',
                lettering: None,
                has_items,
            },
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
        let shown = number.filter(|_| list.lettering.is_none());
        let marker = match shown {
            Some(number) => format!("{number}{} ", list.symbol),
            None => [list.symbol, ' '].iter().collect(),
        };
        // Only a bullet or a first number can interrupt a paragraph.
        let is_tight = list.has_items || (self.out.is_in_list_item() && shown.unwrap_or(1) == 1);
        let length_before = self.out.len();
        if self.out.one_line == Some(OneLine::Cell) {
            self.out.lead.clone_from(&marker);
        }
        let indent = &SPACES[..marker.len()];
        let is_open = self.out.open_container(marker, indent, is_tight);
        self.note_anchor(node);
        if let Some(is_done) = task_state(node) {
            self.out.checkbox(is_done);
        }
        if let Some((number, lettering)) = number.zip(list.lettering) {
            self.out.lead.extend([&letters(number, lettering), ". "]);
        }
        drop_own_marker(node, number);
        self.styled(node);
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

/// The nodes that open an item, up to its first text or sublist.
fn opening(item: DomNode<'_>) -> impl Iterator<Item = DomNode<'_>> {
    let is_content =
        |node: &DomNode| node.tag() == Tag::Li || (node.tag() == Tag::Text && node.size() > 0);
    item.descendants().take(8).take_while(move |node| !is_content(node))
}

/// Whether the item is done, if it is a task.
fn task_state(item: DomNode) -> Option<bool> {
    let stated = |node: DomNode| match node.tag() {
        Tag::Input => node.attr_is(Attr::Type, "checkbox").then(|| node.has(Attr::Checked)),
        _ => node.attr(Attr::AriaChecked).map(|value| value == "true"),
    };
    let nodes = || std::iter::once(item).chain(opening(item));
    // A checklist with nothing checked is only a list with ticks for bullets.
    let has_states = |list: DomNode| {
        list.is(Hints::TASK_LIST)
            && list
                .elements()
                .take(32)
                .any(|item| item.is(Hints::CHECKED) || item.has(Attr::TaskId))
    };
    nodes()
        .find_map(stated)
        .or_else(|| item.parent().is_some_and(has_states).then(|| item.is(Hints::CHECKED)))
}

/// Some generators hide the browser's marker, and write their own.
fn drop_own_marker(item: DomNode, number: Option<usize>) {
    let Some(first) =
        opening(item).find(|node| node.tag() == Tag::Span && (1..5).contains(&node.size()))
    else {
        return;
    };
    let text = first.text();
    let is_number = text
        .strip_suffix(['.', ')'])
        .is_some_and(|digits| number.is_some() && digits.parse().ok() == number);
    if first.size() < item.size()
        && (is_number || matches!(&*text, "•" | "◦" | "▪" | "‣" | "·" | "●"))
    {
        first.drop_as(DropReason::Moved);
    }
}

fn lettering(list: DomNode) -> Option<char> {
    let names = list
        .attr(Attr::Type)
        .into_iter()
        .chain(list.style("list-style-type"))
        .chain(list.style("list-style"));
    names.chain(list.classes().filter(|class| class.len() > 1)).find_map(|name| match name {
        "a" | "lower-alpha" | "lower-latin" | "loweralpha" => Some('a'),
        "A" | "upper-alpha" | "upper-latin" | "upperalpha" => Some('A'),
        "i" | "lower-roman" | "lowerroman" => Some('i'),
        "I" | "upper-roman" | "upperroman" => Some('I'),
        _ => None,
    })
}

/// A number as a browser shows it in a lettered list.
fn letters(mut number: usize, lettering: char) -> String {
    const NUMERALS: [&str; 13] =
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"];
    const VALUES: [usize; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    if !(1..4000).contains(&number) {
        return number.to_string();
    }
    let mut text = String::new();
    if lettering.eq_ignore_ascii_case(&'i') {
        for (numeral, value) in NUMERALS.into_iter().zip(VALUES) {
            text.push_str(&numeral.repeat(number / value));
            number %= value;
        }
    }
    while number > 0 {
        text.insert(0, char::from(b'a' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    if lettering.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
}
