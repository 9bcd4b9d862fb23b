//! The text of links: read for the index, or left in place of the links.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::structure::events;

pub struct TextLink {
    /// As a reader sees it.
    pub text: String,
    pub destination: String,
}

pub fn text_links(markdown: &str) -> Vec<TextLink> {
    let (mut links, mut open) = (Vec::new(), None);
    if !markdown.contains("](") {
        return links;
    }
    for (event, _) in events(markdown) {
        match (event, &mut open) {
            (Event::Start(Tag::Link { dest_url, .. }), _) => {
                open = Some(TextLink { text: String::new(), destination: dest_url.into_string() });
            }
            (Event::Text(text) | Event::Code(text), Some(link)) => link.text += &text,
            (Event::End(TagEnd::Link), _) => links.extend(open.take()),
            _ => {}
        }
    }
    links
}

/// Leaves each link's text, and each image's. An address that is its own text stays.
pub fn unlink(markdown: &str) -> String {
    let (mut cuts, mut text_end): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    let mut open = Vec::new();
    for (event, range) in events(markdown) {
        match event {
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                let is_cut = !matches!(link_type, LinkType::Autolink | LinkType::Email);
                text_end =
                    range.start + if markdown[range.start..].starts_with('!') { 2 } else { 1 };
                cuts.extend(is_cut.then_some(range.start..text_end));
                open.push(is_cut);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                cuts.extend((open.pop() == Some(true)).then_some(text_end..range.end));
                text_end = range.end;
            }
            _ => text_end = range.end,
        }
    }
    let (mut output, mut copied) = (String::with_capacity(markdown.len()), 0);
    for cut in cuts {
        output += &markdown[copied..cut.start.max(copied)];
        copied = cut.end.max(copied);
    }
    output + &markdown[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_the_text_and_its_markup() {
        let markdown =
            "[`a]`](x) [\\*b *c*](<y z> \"t\") [![d](i.png)](u) [](v) <http://e.test> `[f](g)`";
        assert_eq!(unlink(markdown), "`a]` \\*b *c* d  <http://e.test> `[f](g)`");
        let texts: Vec<_> = text_links(markdown).into_iter().map(|link| link.text).collect();
        assert_eq!(texts, ["a]", "*b c", "d", "", "http://e.test"]);
    }
}
