//! Markdown and plain text, which pass through but for relative links.

use std::borrow::Cow;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use serde::Deserialize;
use url::Url;

use super::{
    Page,
    links::{LinkCollector, Resolver},
    text::{one_line, printable, uncoloured},
};
use crate::markdown::relink;

#[derive(Default, Deserialize)]
struct DeclaredMetadata {
    title: Option<String>,
    description: Option<String>,
}

pub fn with_absolute_links<'a>(text: Cow<'a, str>, url: Option<&Url>) -> Cow<'a, str> {
    let Some(url) = url else { return text };
    let mut resolver = Resolver::new(Some(url), None);
    let absolute = relink(&text, |target| {
        let is_relative = Url::parse(&target.destination).is_err();
        is_relative.then(|| resolver.absolute(&target.destination))?
    });
    absolute.into()
}

pub fn read(text: &str, resolver: &mut Resolver) -> Page {
    let markdown =
        printable(&uncoloured(text).replace("\r\n", "\n").replace('\r', "\n")).into_owned();
    let mut links = LinkCollector::default();
    let mut frontmatter = DeclaredMetadata::default();
    let mut heading = None;
    // All the text so far, and where in it each open element began.
    let mut seen = String::new();
    let mut open = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Text(text) | Event::Code(text) => seen.push_str(&text),
            Event::SoftBreak | Event::HardBreak => seen.push(' '),
            Event::Start(tag) => open.push((tag, seen.len())),
            Event::End(end) => {
                let Some((tag, start)) = open.pop() else { continue };
                let text = || Some(one_line(&seen[start..])).filter(|text| !text.is_empty());
                match (tag, end) {
                    (Tag::Link { link_type: LinkType::Email, .. }, _) => {}
                    (Tag::Link { dest_url, .. }, _) => links.add(resolver, &dest_url, text),
                    (_, TagEnd::Heading(HeadingLevel::H1)) if heading.is_none() => heading = text(),
                    (_, TagEnd::MetadataBlock(_)) if start == 0 => {
                        frontmatter = serde_saphyr::from_str(&seen).unwrap_or_default();
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Page {
        title: frontmatter.title.as_deref().map(one_line).or(heading).unwrap_or_default(),
        description: frontmatter.description.as_deref().map(one_line),
        links: links.finish(),
        markdown,
        ..Page::default()
    }
}
