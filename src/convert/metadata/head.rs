//! What a page declares about itself, wherever in the document it does so.

use crate::convert::{
    dom::{Attr, Dom, DomNode, Tag},
    text::one_line,
};

#[derive(Default)]
pub struct HeadMetadata<'a> {
    pub title: String,
    pub lang: Option<&'a str>,
    pub base: Option<&'a str>,
    pub feeds: Vec<&'a str>,
    pub frames: Vec<&'a str>,
    pub inline_frames: Vec<&'a str>,
    pub json_ld: Vec<DomNode<'a>>,
    pub has_scripts: bool,
    /// The name and content of each `<meta>`.
    metas: Vec<(&'a str, &'a str)>,
}

impl<'a> HeadMetadata<'a> {
    pub fn read(document: &'a Dom) -> Self {
        let mut head = Self { has_scripts: document.has_scripts, ..Self::default() };
        for node in document.root().walk(|node| !matches!(node.tag(), Tag::Svg | Tag::Template)) {
            match node.tag() {
                Tag::Html => head.lang = node.filled(Attr::Lang),
                Tag::Title if head.title.is_empty() => head.title = one_line(&node.raw_text()),
                Tag::Base => head.base = head.base.or(node.attr(Attr::Href)),
                Tag::Iframe => head.inline_frames.extend(node.filled(Attr::Src)),
                Tag::Frame => head.frames.extend(node.filled(Attr::Src)),
                Tag::Link if is_feed(node) => head.feeds.extend(node.filled(Attr::Href)),
                Tag::Script if node.attr_is(Attr::Type, "application/ld+json") => {
                    head.json_ld.push(node)
                }

                Tag::Meta => head.add_meta(node),
                _ => {}
            }
        }
        head
    }

    fn add_meta(&mut self, meta: DomNode<'a>) {
        let Some(content) = meta.filled(Attr::Content) else { return };
        let keys = [Attr::Name, Attr::Property, Attr::Itemprop, Attr::HttpEquiv];
        let names = keys.into_iter().filter_map(|key| meta.filled(key));
        // A refresh for readers without scripts leads to a notice, and not to the page.
        let is_fallback = meta.parent().is_some_and(|parent| parent.tag() == Tag::Noscript);
        self.metas.extend(names.filter(|_| !is_fallback).map(|name| (name, content)));
    }

    /// The content of each `<meta>` with one of these names, in the order of the names.
    pub fn metas(&self, names: &'static [&'static str]) -> impl Iterator<Item = &'a str> {
        names.iter().flat_map(|name| {
            self.metas
                .iter()
                .filter(|(own, _)| own.eq_ignore_ascii_case(name))
                .map(|&(_, content)| content)
        })
    }

    pub fn meta(&self, names: &'static [&'static str]) -> Option<String> {
        self.metas(names).map(one_line).find(|content| !content.is_empty())
    }

    /// Whether the page describes itself for social networks, as those of a plain manual do not.
    pub fn has_social_card(&self) -> bool {
        self.metas(&["og:title", "og:type"]).next().is_some()
    }

    /// The address in a refresh that is too quick for the page itself to be read.
    pub fn refresh(&self) -> Option<&'a str> {
        const MAX_SECONDS: f32 = 5.0;
        let (delay, rest) = self.metas(&["refresh"]).next()?.split_once([';', ','])?;
        let rest = rest.trim();
        let named = rest.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
        let address = named.map_or(rest, |(_, address)| address).trim().trim_matches(['\'', '"']);
        (delay.trim().parse::<f32>().ok()? <= MAX_SECONDS && !address.is_empty()).then_some(address)
    }
}

fn is_feed(link: DomNode) -> bool {
    (link.attr_is(Attr::Type, "application/rss+xml")
        || link.attr_is(Attr::Type, "application/atom+xml"))
        && link.attr(Attr::Rel).is_some_and(|rel| rel.to_ascii_lowercase().contains("alternate"))
}
