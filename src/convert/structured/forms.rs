//! A page in other forms than Markdown, which clients of the HTTP API may ask for.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::convert::{
    dom::{DomNode, Tag},
    links::Resolver,
    markup::Markup,
    text::one_line,
    writer::media::image_source,
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WantedForms {
    pub html: bool,
    pub raw_html: bool,
    pub text: bool,
    pub images: bool,
    pub links: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    /// The content that was kept, with no scripts or styles.
    pub html: Option<String>,
    /// The document as it was fetched or rendered.
    pub raw_html: Option<String>,
    pub text: Option<String>,
    /// The addresses of the images in the content.
    pub images: Option<Vec<String>>,
    /// The addresses of all the page's links.
    pub links: Option<Vec<String>>,
    /// A PNG, in Base64.
    pub screenshot: Option<String>,
}

impl WantedForms {
    /// Of what is kept beneath `roots`. `raw` is the document, if that is HTML.
    pub(in crate::convert) fn write(
        self,
        roots: &[DomNode],
        raw: Option<&str>,
        resolver: &mut Resolver,
    ) -> Option<Box<Forms>> {
        if self == Self::default() {
            return None;
        }
        let html = self.html.then(|| {
            let mut markup = Markup::default();
            roots.iter().for_each(|&root| write_html(root, &mut markup, resolver));
            markup.into_html()
        });
        let images = self.images.then(|| {
            let nodes = roots.iter().flat_map(|&root| [root].into_iter().chain(root.kept()));
            let sources = nodes.filter(|node| node.tag() == Tag::Img).filter_map(image_source);
            let mut seen = HashSet::default();
            let addresses = sources.filter_map(|source| resolver.absolute(source));
            addresses.filter(|address| seen.insert(address.clone())).collect()
        });
        let text = self.text.then(|| {
            let mut text = String::new();
            roots.iter().for_each(|&root| write_text(root, &mut text));
            text.trim().to_owned()
        });
        let raw_html = raw.filter(|_| self.raw_html).map(String::from);
        Some(Forms { html, raw_html, text, images, ..Forms::default() }.into())
    }
}

fn is_shown(node: DomNode) -> bool {
    use Tag::*;
    let is_for_browsers =
        matches!(node.tag(), Base | Embed | Frame | Link | Meta | Noscript | Object);
    node.is_kept() && !node.tag().is_non_text() && !is_for_browsers
}

/// The depth of a tree is bounded, and so is this recursion.
fn write_html(node: DomNode, out: &mut Markup, resolver: &mut Resolver) {
    use Tag::*;
    if !is_shown(node) {
        return;
    }
    let is_plain = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
    let name = Some(node.name()).filter(|name| node.tag().is_element() && is_plain(name));
    if let Some(name) = name {
        let value = |(name, value)| match name {
            "href" | "src" | "action" | "formaction" => Some((name, resolver.absolute(value)?)),
            "style" | "srcset" => None,
            _ => (is_plain(name) && !name.starts_with("on")).then(|| (name, String::from(value))),
        };
        let attributes: Vec<_> = node.attributes().filter_map(value).collect();
        out.open_with(
            name,
            &attributes.iter().map(|(name, it)| (*name, &**it)).collect::<Vec<_>>(),
        );
    }
    out.text(node.own_text());
    node.children().for_each(|child| write_html(child, out, resolver));
    let is_void = matches!(node.tag(), Area | Br | Col | Hr | Img | Input | Source | Wbr);
    name.filter(|_| !is_void).into_iter().for_each(|name| out.close(name));
}

fn write_text(node: DomNode, out: &mut String) {
    let end_line = |out: &mut String| {
        out.truncate(out.trim_end().len());
        out.push('\n');
    };
    match node.tag() {
        _ if !is_shown(node) => {}
        Tag::Text => {
            let text = node.own_text();
            if text.starts_with(char::is_whitespace) && !out.ends_with(char::is_whitespace) {
                out.push(' ');
            }
            out.push_str(&one_line(text));
            if text.ends_with(char::is_whitespace) && !out.ends_with(char::is_whitespace) {
                out.push(' ');
            }
        }
        Tag::Td | Tag::Th => {
            node.children().for_each(|child| write_text(child, out));
            out.push('\t');
        }
        tag if tag.is_block() || tag == Tag::Br => {
            end_line(out);
            match tag.is_preformatted() {
                true => out.push_str(&node.raw_text()),
                false => node.children().for_each(|child| write_text(child, out)),
            }
            end_line(out);
        }
        _ => node.children().for_each(|child| write_text(child, out)),
    }
}
