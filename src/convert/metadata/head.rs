//! What a page declares about itself, wherever in the document it does so.

use crate::convert::{
    Refresh,
    dom::{Attr, Dom, DomNode, Tag},
    text::one_line,
};

#[derive(Default)]
pub struct HeadMetadata<'a> {
    pub title: String,
    pub lang: Option<&'a str>,
    pub base: Option<&'a str>,
    /// The `<link>` elements.
    pub links: Vec<DomNode<'a>>,
    pub frames: Vec<&'a str>,
    pub inline_frames: Vec<&'a str>,
    pub json_ld: Vec<DomNode<'a>>,
    pub has_scripts: bool,
    pub has_password_field: bool,
    /// A refresh within `<noscript>`.
    pub fallback_refresh: Option<&'a str>,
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
                Tag::Link => head.links.push(node),
                Tag::Script if node.attr_is(Attr::Type, "application/ld+json") => {
                    head.json_ld.push(node)
                }
                Tag::Input => head.has_password_field |= node.attr_is(Attr::Type, "password"),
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
        let is_fallback = meta.parent().is_some_and(|parent| parent.tag() == Tag::Noscript);
        match is_fallback {
            true if meta.attr_is(Attr::HttpEquiv, "refresh") => {
                self.fallback_refresh = Some(content)
            }
            true => {}
            false => self.metas.extend(names.map(|name| (name, content))),
        }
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

    /// The name and content of each `<meta>`, in order.
    pub fn all_metas(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.metas.iter().copied()
    }

    pub fn meta(&self, names: &'static [&'static str]) -> Option<String> {
        self.metas(names).map(one_line).find(|content| !content.is_empty())
    }

    /// Whether the page describes itself for social networks, as those of a plain manual do not.
    pub fn has_social_card(&self) -> bool {
        self.metas(&["og:title", "og:type"]).next().is_some()
    }

    pub fn refresh<T>(&self, resolve: impl FnOnce(&'a str) -> Option<T>) -> Option<Refresh<T>> {
        Refresh::parse(self.metas(&["refresh"]).next()?, resolve)
    }
}
