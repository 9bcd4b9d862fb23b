//! Lists and rewrites the destinations of links and images.

use std::{collections::HashSet, fmt::Write, ops::Range};

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::structure::{body_start, parser};

/// Where a link or an image points.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinkTarget {
    pub kind: TargetKind,
    /// With Markdown's escapes resolved.
    pub destination: String,
    /// The bytes that spell the destination, with their angle brackets if they have any.
    pub range: Range<usize>,
    autolink: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TargetKind {
    Link,
    Image,
}

/// The destinations in the order in which they are spelled. One that several references share is
/// listed once, with the kind of the first. Code, raw HTML and frontmatter have none.
pub fn targets(markdown: &str) -> Vec<LinkTarget> {
    let start = body_start(markdown);
    let body = &markdown[start..];
    let mut events = parser(body).into_offset_iter();
    let (mut targets, mut open, mut defined) = (Vec::new(), Vec::new(), HashSet::new());
    let mut text_end = 0;
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, id, .. }) => {
                open.push((TargetKind::Link, link_type, dest_url, id));
                text_end = range.start;
            }
            Event::Start(Tag::Image { link_type, dest_url, id, .. }) => {
                open.push((TargetKind::Image, link_type, dest_url, id));
                text_end = range.start;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let Some((kind, link_type, destination, id)) = open.pop() else { continue };
                let spelling = match link_type {
                    LinkType::Inline => destination_after(body, text_end..range.end, "]("),
                    LinkType::Autolink => Some(range.clone()),
                    LinkType::Email => None,
                    _ => (events.reference_definitions().get(&id))
                        .filter(|definition| defined.insert(definition.span.start))
                        .and_then(|found| destination_after(body, found.span.clone(), "]:")),
                };
                targets.extend(spelling.map(|spelling| LinkTarget {
                    kind,
                    destination: destination.into_string(),
                    range: spelling.start + start..spelling.end + start,
                    autolink: link_type == LinkType::Autolink,
                }));
                text_end = range.end;
            }
            _ => text_end = range.end,
        }
    }
    targets.sort_by_key(|target| target.range.start);
    targets
}

/// Gives each target the destination that `replace` returns for it, and changes no other byte.
/// An autolink, whose text is its destination, becomes an ordinary link with the same text.
pub fn relink(markdown: &str, mut replace: impl FnMut(&LinkTarget) -> Option<String>) -> String {
    let mut output = String::with_capacity(markdown.len());
    let mut copied = 0;
    for target in targets(markdown) {
        let Some(new) = replace(&target).filter(|new| *new != target.destination) else { continue };
        output.push_str(&markdown[copied..target.range.start]);
        if target.autolink {
            if output.ends_with('!') && !output.ends_with("\\!") {
                output.insert(output.len() - 1, '\\');
            }
            output.push_str(&link(&target.destination, &new));
        } else {
            push_destination(&mut output, &new);
        }
        copied = target.range.end;
    }
    output + &markdown[copied..]
}

/// A Markdown link, on one line, that renders exactly this text and leads exactly there.
pub fn link(text: &str, destination: &str) -> String {
    let mut output = format!("[{}](", escape(text));
    push_destination(&mut output, destination);
    output + ")"
}

/// `text` on one line, such that none of it is read as markup in the middle of a Markdown line.
pub fn escape(text: &str) -> String {
    let mut output = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        let is_markup = match c {
            '\\' | '[' | ']' | '*' | '`' | '<' | '~' | '|' => true,
            '&' => opens_entity(&text[index + 1..]),
            '_' => {
                !(text[..index].ends_with(char::is_alphanumeric)
                    && text[index + 1..].starts_with(char::is_alphanumeric))
            }
            _ => false,
        };
        if is_markup {
            output.push('\\');
        }
        output.push(if c.is_control() { ' ' } else { c });
    }
    output
}

fn opens_entity(after_ampersand: &str) -> bool {
    let name = |c: char| c.is_ascii_alphanumeric() || c == '#';
    after_ampersand.trim_start_matches(name).starts_with(';')
}

/// pulldown-cmark gives the range of a whole link only. The destination follows `opener`.
fn destination_after(body: &str, within: Range<usize>, opener: &str) -> Option<Range<usize>> {
    let bytes = &body.as_bytes()[..within.end];
    let escaped =
        |at: usize| bytes[at] == b'\\' && bytes.get(at + 1).is_some_and(u8::is_ascii_punctuation);
    let mut at = within.start;
    while !bytes.get(at..)?.starts_with(opener.as_bytes()) {
        at += if at < bytes.len() && escaped(at) { 2 } else { 1 };
    }
    at += opener.len();
    let mut on_next_line = false;
    while bytes.get(at).is_some_and(|&b| b.is_ascii_whitespace() || (on_next_line && b == b'>')) {
        on_next_line |= matches!(bytes[at], b'\n' | b'\r');
        at += 1;
    }
    let (start, bracketed) = (at, bytes.get(at) == Some(&b'<'));
    let mut depth = 0;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if escaped(at) => at += 1,
            b'>' if bracketed => return Some(start..at + 1),
            _ if bracketed => {}
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' | 0..=b' ' => break,
            _ => {}
        }
        at += 1;
    }
    Some(start..at)
}

fn push_destination(output: &mut String, destination: &str) {
    let bracketed = destination.is_empty() || destination.contains(' ');
    output.extend(bracketed.then_some('<'));
    for (index, c) in destination.char_indices() {
        match c {
            '\\' | '(' | ')' | '<' | '>' | '|' => output.extend(['\\', c]),
            '&' if opens_entity(&destination[index + 1..]) => output.push_str("\\&"),
            // A backslash would not stop a backtick from closing a code span.
            '`' | '\0'..' ' => _ = write!(output, "&#{};", u32::from(c)),
            _ => output.push(c),
        }
    }
    output.extend(bracketed.then_some('>'));
}

#[cfg(test)]
mod tests {
    use super::{super::plain_text, *};

    fn marked(markdown: &str) -> String {
        relink(markdown, |target| Some(format!("{:?}/{}", target.kind, target.destination)))
    }

    #[test]
    fn rewrites_every_form_in_place() {
        for (before, after) in [
            ("[a]( x  \"t](y)\" )", "[a]( Link/x  \"t](y)\" )"),
            ("[![a](i.png)](<p q>)", "[![a](Image/i.png)](<Link/p q>)"),
            ("[`](no)`](a(b)c) [](d) [e]()", "[`](no)`](Link/a\\(b\\)c) [](Link/d) [e](Link/)"),
            ("> [a](\n> x)", "> [a](\n> Link/x)"),
            ("[a\\]](x) [b\\\\](y)", "[a\\]](Link/x) [b\\\\](Link/y)"),
            ("[a][r] [R]\n\n[r]: x 't'", "[a][r] [R]\n\n[r]: Link/x 't'"),
            ("Go!<http://a/_b_>", "Go\\![http://a/\\_b\\_](Link/http://a/_b_)"),
            ("| [a](x\\|y) |\n|-|", "| [a](Link/x\\|y) |\n|-|"),
        ] {
            assert_eq!(marked(before), after);
        }
    }

    #[test]
    fn leaves_code_and_frontmatter_alone() {
        let markdown =
            "---\nt: '[a](b)'\n---\n`[a](b)` <a@b.c>\n\n```\n[a](b)\n```\n\n    [a](b)\n";
        assert_eq!(marked(markdown), markdown);
    }

    #[test]
    fn any_destination_and_text_are_read_back() {
        let parts = [
            "a", " ", "(", ")", "<", ">", "\\", "|", "&amp;", "&", "`", "\"", "\n", "é", "]", "[",
            "*", "_", "#", "!",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let new: String =
                (0..random.usize(0..7)).map(|_| parts[random.usize(..parts.len())]).collect();
            for markdown in ["` [a](b 't') z", "| ![a](b) | z |\n|-|-|", "[a]\n\n[a]: b\n"] {
                let output = relink(markdown, |_| Some(new.clone()));
                assert_eq!(targets(&output)[0].destination, new, "{output}");
                assert_eq!(plain_text(&output), plain_text(markdown), "{output}");
            }
            assert_eq!(plain_text(&link(&new, "b")), new.replace('\n', " ").trim());
        }
    }
}
