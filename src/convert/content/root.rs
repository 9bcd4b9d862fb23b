//! Finds the element that a documentation page's markup names as its content.

use super::{boilerplate::Trust, hidden::is_site_menu};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, PROFILES, Tag},
    metadata::{HeadMetadata, JsonLd},
    text::mentions,
    writer::is_data_table,
};

const MIN_ARTICLE_SIZE: u32 = 2000;
const MAX_NOTICE_SIZE: u32 = 400;

/// The signs of a page's type and main container, gathered in one walk.
#[derive(Default)]
pub struct PageScan<'a> {
    main: Option<DomNode<'a>>,
    authored: Vec<DomNode<'a>>,
    /// The first banner that says which version of the documentation this is.
    pub version_notice: Option<DomNode<'a>>,
    /// The opening section of a landing page.
    hero: Option<DomNode<'a>>,
    is_generated: bool,
    has_social_card: bool,
    pub is_forum: bool,
}

impl<'a> PageScan<'a> {
    pub fn of(body: DomNode<'a>, head: &HeadMetadata, json_ld: &JsonLd) -> Self {
        let is_generated = head
            .metas(&["generator"])
            .any(|name| PROFILES.iter().any(|profile| mentions(name, profile.generators)));
        let has_social_card = head.has_social_card();
        let mut scan = Self { is_generated, has_social_card, ..Self::default() };
        let mut forum_names = 0;
        // The size of the paragraphs within and outside elements that are named as comments.
        let (mut in_comments, mut elsewhere, mut comments, mut comment_end) = (0, 0, 0, 0);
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
            // A forum that comes after an article is that article's comments.
            forum_names += usize::from(
                hints.any(Hints::FORUM)
                    && (forum_names > 0 || elsewhere < MIN_ARTICLE_SIZE)
                    && node.tag().is_block()
                    && node.prose_size() > node.link_size(),
            );
            if hints.any(Hints::COMMENTISH)
                && node.id() >= comment_end
                && node.holds(Holds::PARAGRAPH)
                && !node.holds(Holds::H1 | Holds::MAIN)
            {
                (comments, comment_end) = (comments + 1, node.end());
            } else if node.tag() == Tag::P {
                *(if node.id() < comment_end { &mut in_comments } else { &mut elsewhere }) +=
                    node.prose_size();
            }
            if hints.any(Hints::VERSION_NOTICE) && (1..MAX_NOTICE_SIZE).contains(&node.size()) {
                scan.version_notice.get_or_insert(node);
            }
            if hints.any(Hints::HERO) && node.holds(Holds::H1) && node != body {
                scan.hero.get_or_insert(node);
            }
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
        // In a thread, the opening post is marked up as its replies are.
        let is_all_comments = comments >= 2 && in_comments > elsewhere * 10;
        scan.is_forum = forum_names >= 2 || is_all_comments || json_ld.is_discussion;
        scan
    }

    /// The content container, or `None` if the page is not documentation.
    pub fn documentation_root(&self, body: DomNode<'a>) -> Option<(DomNode<'a>, Trust)> {
        let main = self.main.filter(|main| main.size() > 0 || main.holds(Holds::IMAGE));
        if let [authored] = self.authored[..]
            && authored.prose_size() * 2 >= main.unwrap_or(body).prose_size()
            && authored.size() > 0
        {
            // A landing page's hero and feature cards come before the author's text.
            let hero = self.hero.filter(|hero| hero.end() <= authored.id());
            let landing =
                hero.and_then(|hero| hero.ancestors().find(|above| above.contains(authored)));
            return Some(
                landing.map_or((authored, Trust::Authored), |root| (root, Trust::Documentation)),
            );
        }
        // A page may mark only its first section as the main one.
        let main =
            main.filter(|main| self.is_generated || main.prose_size() * 2 > body.prose_size());
        if self.is_forum
            || !(self.is_generated || !self.has_social_card && is_plain(main.unwrap_or(body)))
        {
            return None;
        }
        Some(match main {
            Some(main) if main.is(Hints::DOCS_MAIN) => (main, Trust::Authored),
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
