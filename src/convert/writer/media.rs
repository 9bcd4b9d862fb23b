//! Images, however lazily they load, and links to embedded video and sound.

use super::{
    MarkdownWriter,
    escape::destination,
    output::{Gap, Mark},
};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Tag},
    text::starts_with_ignore_case,
};

/// Words in the address of a frame that plays something. Other frames are advertisements, forms and
/// trackers more often than not.
const PLAYERS: [&str; 8] =
    ["youtube", "vimeo", "player", "video", "/embed", "wistia", "asciinema", "loom.com"];

impl MarkdownWriter<'_, '_> {
    pub(super) fn image(&mut self, node: DomNode) {
        let description = node.attr(Attr::Alt).unwrap_or_default();
        if node.is(Hints::EMOJI) {
            return self.out.text(description);
        }
        let is_tracking_pixel = |key| node.number(key).is_some_and(|pixels| pixels <= 2);
        if !self.style.images
            || (is_tracking_pixel(Attr::Width) || is_tracking_pixel(Attr::Height))
                && !node.has(Attr::LazySrc)
        {
            return;
        }
        let Some(address) = image_source(node).and_then(|source| self.resolver.absolute(source))
        else {
            return;
        };
        // A lazy image is often followed by a copy for readers without scripts, or for other screens.
        let is_fallback = node.parent().is_some_and(|parent| parent.tag() == Tag::Noscript);
        let is_repeated = self.last_image.1 == self.out.len() && self.out.gap >= Gap::Block;
        if !((is_fallback || is_repeated) && address == self.last_image.0) {
            self.last_image.0.clone_from(&address);
            self.out.image(description, &destination(address));
            self.last_image.1 = self.out.len();
        }
    }

    pub(super) fn embed(&mut self, node: DomNode) {
        let Some(address) = embed_source(node).and_then(|source| self.resolver.absolute(&source))
        else {
            return;
        };
        if !self.style.links || self.out.is_in_link() {
            return;
        }
        let kind = if node.tag() == Tag::Audio { "Audio" } else { "Video" };
        self.out.gap(Gap::Block);
        self.out.open_mark(Mark::Link(destination(address)));
        self.out.text(node.filled(Attr::Title).or(node.filled(Attr::AriaLabel)).unwrap_or(kind));
        self.out.close_mark();
        self.out.gap(Gap::Block);
    }
}

fn is_address(source: &&str) -> bool {
    !starts_with_ignore_case(source, "data:")
        && !source.starts_with(['#', '{'])
        && *source != "about:blank"
}

pub fn image_source(image: DomNode<'_>) -> Option<&str> {
    let single = |key| image.filled(key).filter(is_address);
    let picture = image.parent().filter(|parent| parent.tag() == Tag::Picture);
    let alternatives = picture.into_iter().flat_map(DomNode::children).take(16);
    let mut sets = std::iter::once(image)
        .chain(alternatives)
        .flat_map(|node| [node.attr(Attr::LazySrcset), node.attr(Attr::Srcset)]);
    // Where a lazy source is given, `src` is a placeholder.
    single(Attr::LazySrc)
        .or_else(|| largest(image.attr(Attr::LazySrcset)?))
        .or_else(|| largest(image.attr(Attr::Srcset)?))
        .or_else(|| single(Attr::Src))
        .or_else(|| sets.find_map(|set| largest(set?)))
}

/// The widest or densest candidate. An address may hold commas, but never a space.
fn largest(srcset: &str) -> Option<&str> {
    let mut best: Option<(f32, &str)> = None;
    let mut rest = srcset;
    loop {
        rest = rest.trim_start_matches(|character: char| {
            character == ',' || character.is_ascii_whitespace()
        });
        let (address, after) = rest.split_at(
            rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len()),
        );
        if address.is_empty() {
            return best.map(|(_, address)| address);
        }
        let descriptor;
        (descriptor, rest) = if address.ends_with(',') {
            ("", after)
        } else {
            after.split_once(',').unwrap_or((after, ""))
        };
        let size = descriptor.trim_ascii().trim_end_matches(['w', 'x']).parse().unwrap_or(1.0);
        if is_address(&address) && best.is_none_or(|(largest, _)| size > largest) {
            best = Some((size, address.trim_end_matches(',')));
        }
    }
}

fn embed_source(node: DomNode) -> Option<String> {
    if let Some(id) = node.filled(Attr::VideoId) {
        let site =
            if node.name().contains("vimeo") { "vimeo.com/" } else { "www.youtube.com/watch?v=" };
        return Some(format!("https://{site}{id}"));
    }
    let holders =
        std::iter::once(node).chain(node.children().filter(|child| child.tag() == Tag::Source));
    let source = holders
        .flat_map(|holder| [holder.filled(Attr::LazySrc), holder.filled(Attr::Src)])
        .flatten()
        .find(is_address)?;
    let plays = matches!(node.tag(), Tag::Video | Tag::Audio)
        || PLAYERS.iter().any(|word| source.contains(word));
    plays.then(|| source.to_owned())
}
