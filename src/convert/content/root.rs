//! Finds the element that a documentation page's markup names as its content.

use super::{boilerplate::Trust, hidden::is_site_menu};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    metadata::{HeadMetadata, JsonLd},
    text::mentions,
    writer::is_data_table,
};

const GENERATORS: [&str; 27] = [
    "antora",
    "asciidoc",
    "docbook",
    "docfx",
    "docusaurus",
    "docutils",
    "doxygen",
    "exdoc",
    "gitbook",
    "groff",
    "haddock",
    "javadoc",
    "latex2html",
    "makeinfo",
    "mdbook",
    "mediawiki",
    "mintlify",
    "mkdocs",
    "pandoc",
    "pdoc",
    "rustdoc",
    "sphinx",
    "starlight",
    "texi2",
    "vitepress",
    "vuepress",
    "zensical",
];

/// The signs of a page's type and main container, gathered in one walk.
#[derive(Default)]
pub struct PageScan<'a> {
    main: Option<DomNode<'a>>,
    authored: Vec<DomNode<'a>>,
    is_generated: bool,
    pub is_forum: bool,
}

impl<'a> PageScan<'a> {
    pub fn of(body: DomNode<'a>, head: &HeadMetadata, json_ld: &JsonLd) -> Self {
        let is_generated = head.metas(&["generator"]).any(|name| mentions(name, &GENERATORS));
        let mut scan = Self { is_generated, ..Self::default() };
        let mut forum_names = 0;
        let mut closed_until = 0;
        let is_open = |node: DomNode| {
            let is_open = node.id() >= closed_until;
            if is_open && (!node.is_kept() || node.tag().is_preformatted() || is_site_menu(node)) {
                closed_until = node.end();
            }
            is_open
        };
        for node in std::iter::once(body).chain(body.walk(is_open)) {
            let hints = if node.tag() == Tag::Text { continue } else { node.hints() };
            scan.is_generated |= hints.any(Hints::DOCS_SIGN);
            if !node.is_kept() {
                continue;
            }
            forum_names += usize::from(
                hints.any(Hints::FORUM)
                    && node.tag().is_block()
                    && node.prose_size() > node.link_size(),
            );
            if hints.any(Hints::DOCS_BODY)
                && !scan.authored.last().is_some_and(|last| last.contains(node))
            {
                scan.authored.push(node);
            }
            let is_main = node.tag() == Tag::Main || node.attr_is(Attr::Role, "main");
            if is_main
                && scan.main.is_none_or(|main| {
                    node.size() > main.size()
                        || main.contains(node) && node.size() > main.size() / 2
                })
            {
                scan.main = Some(node);
            }
        }
        scan.is_forum = forum_names >= 2 || json_ld.is_discussion;
        scan
    }

    /// The content container, or `None` if the page is not documentation.
    pub fn documentation_root(&self, body: DomNode<'a>) -> Option<(DomNode<'a>, Trust)> {
        let main = self.main.filter(|main| main.size() > 0 || main.holds(Holds::IMAGE));
        if let [authored] = self.authored[..]
            && authored.prose_size() * 2 >= main.unwrap_or(body).prose_size()
            && authored.size() > 0
        {
            return Some((authored, Trust::Authored));
        }
        // A page may mark only its first section as the main one.
        let main =
            main.filter(|main| self.is_generated || main.prose_size() * 2 > body.prose_size());
        if self.is_forum || !(self.is_generated || is_plain(main.unwrap_or(body))) {
            return None;
        }
        Some(match main {
            // Sphinx's own themes, which wrap nothing else in it.
            Some(main) if main.has_class("body") => (main, Trust::Authored),
            Some(main) => (main, Trust::Documentation),
            None => (body, Trust::Documentation),
        })
    }
}

/// Whether it is only text, with none of the boxes in which sites put their clutter.
fn is_plain(root: DomNode) -> bool {
    const MAX_BOXES: usize = 6;
    let clutter = Hints::RELATED
        | Hints::SOCIAL
        | Hints::PROMO
        | Hints::COMMENTISH
        | Hints::SIDEISH
        | Hints::AUTHOR
        | Hints::PRODUCT
        | Hints::META
        | Hints::FORMISH;
    let (mut boxes, mut blocks) = (0, 0);
    let is_boilerplate = |node: DomNode| {
        matches!(node.tag(), Tag::Nav | Tag::Footer | Tag::Pre)
            || node.is_code_listing()
            || node.is(Hints::NAVIGATION | Hints::FOOTER | Hints::SIDEBAR | Hints::WIDGET)
    };
    for node in root.walk(|node| {
        node.is_kept() && node.size() > 0 && node.holds(Holds::BLOCK) && !is_boilerplate(node)
    }) {
        match node.tag() {
            _ if node.is(clutter) => return false,
            Tag::Table if node.size() > root.size() / 2 && !is_data_table(node) => return false,
            Tag::Div | Tag::Aside
                if node.has(Attr::Class)
                    || node.has(Attr::Id)
                    || node.link_size() > node.prose_size() =>
            {
                boxes += 1
            }
            Tag::P | Tag::Li | Tag::Dd => blocks += 1,
            _ => {}
        }
    }
    boxes <= MAX_BOXES + blocks / 8
}

/// The title and summary that a theme puts just before the author's text.
pub fn heading_before<'a>(body: DomNode<'a>, root: DomNode<'a>) -> Option<DomNode<'a>> {
    const MAX_SUMMARY_SIZE: u32 = 500;
    let holders =
        body.walk(|node| node.is_kept() && node.holds(Holds::H1) && node.id() < root.id());
    let h1 =
        holders.filter(|node| node.tag() == Tag::H1).last().filter(|_| !root.holds(Holds::H1))?;
    let is_heading = |node: &DomNode| {
        !node.contains(root) && node.size() < MAX_SUMMARY_SIZE && node.link_size() * 4 < node.size()
    };
    h1.ancestors().take_while(is_heading).last().filter(|node| node.holds(Holds::PARAGRAPH))
}
