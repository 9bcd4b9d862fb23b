//! Lists from Microsoft Word, which writes each item as a paragraph with a level and its own marker.

use super::{MarkdownWriter, list::SPACES};
use crate::convert::dom::{DomNode, DropReason, Tag};

impl MarkdownWriter<'_, '_> {
    /// Writes the list that starts with this element, if one does.
    pub(super) fn word_list(&mut self, first: DomNode) -> bool {
        if level(first).is_none() {
            return false;
        }
        let rest = first.following_siblings().filter(|node| node.size() > 0 && node.is_kept());
        let items = std::iter::once(first).chain(rest).map_while(|item| Some((item, level(item)?)));
        // The level of each open item, and whether it has a container.
        let mut open: Vec<(u8, bool)> = Vec::new();
        for (item, level) in items {
            let has_sibling = self.close_levels(&mut open, level);
            let own =
                item.descendants().take(8).find(|inner| inner.style("mso-list") == Some("Ignore"));
            let label = own.map(DomNode::text).unwrap_or_default();
            let number =
                label.strip_suffix(['.', ')']).and_then(|digits| digits.parse::<u16>().ok());
            // A marker such as "a)" or "2.1" stays as text. A bullet is one symbol in a symbol font.
            if let Some(own) = own.filter(|_| number.is_some() || label.chars().count() == 1) {
                own.drop_as(DropReason::Moved);
            }
            let marker = number.map_or("- ".to_owned(), |number| format!("{number}. "));
            let is_tight = has_sibling || item != first && number.unwrap_or(1) == 1;
            let indent = &SPACES[..marker.len()];
            open.push((level, self.out.open_container(marker, indent, is_tight)));
            self.note_anchor(item);
            self.children(item);
            item.drop_as(DropReason::Moved);
        }
        self.close_levels(&mut open, 0);
        true
    }

    /// Closes the items at this level and deeper. Returns whether there were any.
    fn close_levels(&mut self, open: &mut Vec<(u8, bool)>, level: u8) -> bool {
        let count = open.len();
        while let Some((_, has_container)) = open.pop_if(|(own, _)| *own >= level) {
            if has_container {
                self.out.close_container();
            }
        }
        open.len() < count
    }
}

fn level(paragraph: DomNode) -> Option<u8> {
    let list = Some(paragraph).filter(|node| node.tag() == Tag::P)?.style("mso-list")?;
    list.split(' ').find_map(|word| word.strip_prefix("level")?.parse().ok())
}
