//! Drops the boilerplate that the markup identifies beyond doubt: menus, footers and widgets.

use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    text::starts_with_ignore_case,
    writer::is_data_table,
};

/// How much of a container is known to be content.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// A generator's container for the author's own text.
    Authored,
    /// The main part of a documentation page, with whatever the theme adds.
    Documentation,
    /// Any page. What is doubtful is left to the scorer.
    Unknown,
}

pub fn drop_boilerplate(root: DomNode, trust: Trust, is_forum: bool) {
    // Comments with no article before them are a discussion, and the content.
    const MIN_ARTICLE_SIZE: u32 = 200;
    let (mut paragraphs, mut is_thread) = (0, is_forum);
    let visit = |node: DomNode| {
        let tag = node.tag();
        paragraphs += if tag == Tag::P && node.is_kept() { node.prose_size() } else { 0 };
        let is_discussion = is_thread || paragraphs < MIN_ARTICLE_SIZE;
        is_thread |=
            is_discussion && node.is(Hints::COMMENTS) && node.prose_size() > root.prose_size() / 2;
        if tag == Tag::Text
            || !node.is_kept()
            || tag.is_non_text()
            || tag.is_preformatted()
            || tag.is_code()
        {
            return false;
        }
        let reason =
            widget_reason(node, root).or_else(|| landmark_reason(node, root, trust, is_discussion));
        // The names within code or a table of data describe its tokens and cells.
        let is_whole = || {
            node.is_code_listing() && node.tag() == Tag::Table
                || tag == Tag::Table && !node.holds(Holds::BOX) && is_data_table(node)
        };
        reason.inspect(|&reason| node.drop_as(reason)).is_none()
            && !is_whole()
            && !node.is(Hints::CODE_LINE)
    };
    root.walk(visit).for_each(drop);
}

/// Widgets, adverts and dialogs, which are dropped even from within the content.
fn widget_reason(node: DomNode, root: DomNode) -> Option<DropReason> {
    const MAX_WIDGET_SIZE: u32 = 600;
    if node.holds(Holds::MAIN | Holds::PRE) {
        return None;
    }
    let hints = node.hints();
    let is_dialog =
        node.attr_is(Attr::AriaModal, "true") || hints.any(Hints::OVERLAY) && node.tag().is_block();
    if (is_consent_notice(node, root) || is_dialog)
        && !(node.holds(Holds::H1) && node.size() > root.size() / 2)
    {
        return Some(DropReason::Overlay);
    }
    if node.size() > MAX_WIDGET_SIZE || node.holds(Holds::H1) {
        return None;
    }
    if hints.any(Hints::ADVERT) {
        Some(DropReason::Advertisement)
    } else if hints.any(Hints::WIDGET) || is_widget_phrase(node) || is_sign_up_box(node, root) {
        Some(DropReason::Widget)
    } else if node.tag() == Tag::Search
        || node.attr_is(Attr::Role, "search")
        || is_small_form(node, root)
    {
        Some(DropReason::Control)
    } else {
        None
    }
}

/// A cookie policy has the same names as a notice, but is within the content and asks for nothing.
pub fn is_consent_notice(node: DomNode, root: DomNode) -> bool {
    const MAX_LEVELS: usize = 6;
    const MIN_POLICY_SIZE: u32 = 1000;
    let is_in_content = || {
        node.ancestors()
            .take(MAX_LEVELS)
            .any(|above| matches!(above.tag(), Tag::Article | Tag::Main))
            && node.holds(Holds::PARAGRAPH | Holds::TABLE)
    };
    node.is(Hints::CONSENT)
        && (node.holds(Holds::BUTTON | Holds::FIELD)
            || !(is_in_content() || node.size() >= MIN_POLICY_SIZE.max(root.size() / 2)))
}

fn is_sign_up_box(node: DomNode, root: DomNode) -> bool {
    node.is(Hints::SIGN_UP)
        && node.holds(Holds::FIELD)
        && node.size() < root.size() / 2
        && !node.is(Hints::PRODUCT)
}

fn is_small_form(node: DomNode, root: DomNode) -> bool {
    const MAX_FORM_SIZE: u32 = 200;
    node.tag() == Tag::Form
        && node.size() < MAX_FORM_SIZE.min(root.size() / 2)
        && node.holds(Holds::FIELD | Holds::BUTTON)
        && !node.is(Hints::PRODUCT)
}

/// Themes built from utility classes name nothing, so their widgets are recognised by their text.
fn is_widget_phrase(node: DomNode) -> bool {
    const PHRASES: [&str; 14] = [
        "edit this page",
        "edit on github",
        "edit page",
        "suggest edits",
        "improve this page",
        "was this page helpful",
        "was this helpful",
        "was this article helpful",
        "is this page helpful",
        "did this page help",
        "skip to content",
        "skip to main content",
        "back to top",
        "copy page",
    ];
    const MAX_EXTRA_BYTES: usize = 16;
    if !(7..40).contains(&node.size())
        || !matches!(node.tag(), Tag::A | Tag::Div | Tag::P | Tag::Span)
    {
        return false;
    }
    let Some(first) =
        node.descendants().take(16).find(|inner| inner.tag() == Tag::Text && inner.size() > 0)
    else {
        return false;
    };
    let text = first.own_text().trim_ascii();
    let says = |phrase: &&str| {
        starts_with_ignore_case(text, phrase) && text.len() < phrase.len() + MAX_EXTRA_BYTES
    };
    let stands_alone = || {
        node.tag().is_block()
            || node.parent().is_some_and(|parent| {
                parent
                    .children()
                    .take(8)
                    .all(|sibling| sibling.tag() != Tag::Text || sibling.size() == 0)
            })
    };
    PHRASES.iter().any(says)
        && stands_alone()
        && !node.holds(Holds::HEADING)
        && !node
            .ancestors()
            .take(2)
            .any(|above| above.tag().is_heading() || matches!(above.tag(), Tag::Li | Tag::Td))
}

/// Page landmarks: navigation, site header, footer, sidebar and comments.
fn landmark_reason(
    node: DomNode,
    root: DomNode,
    trust: Trust,
    is_discussion: bool,
) -> Option<DropReason> {
    let (tag, hints) = (node.tag(), node.hints());
    let is_boxed = tag.is_block() || tag == Tag::Other;
    if !is_boxed
        || node.holds(Holds::MAIN)
        || hints.any(Hints::ADMONITION | Hints::FOOTNOTE | Hints::TAB_LIST | Hints::VERSION_NOTICE)
    {
        return None;
    }
    let is_mostly_links = node.link_size() >= node.prose_size();
    let reason = match trust {
        Trust::Authored => {
            let is_box_of_links = tag == Tag::Table
                && is_mostly_links
                && hints.any(Hints::NAVIGATION | Hints::SIDEBAR)
                && !is_own_menu(node);
            let is_menu = tag == Tag::Nav
                || hints.any(Hints::NAVIGATION) && tag == Tag::Div
                || is_box_of_links;
            return (is_menu
                && !hints.any(Hints::TOC)
                && (node.size() < root.size() / 2 || is_box_of_links)
                && !node.holds(Holds::PRE))
            .then_some(DropReason::Navigation);
        }
        // In the flow of a manual, a menu of its sections is the page's own.
        Trust::Documentation
            if tag == Tag::Nav
                && node.link_size() > root.size() / 2
                && root.holds(Holds::MAIN)
                && root.tag() != Tag::Body =>
        {
            return None;
        }
        _ if tag == Tag::Nav || is_layout_menu(node, root) => DropReason::Navigation,
        _ if hints.any(Hints::NAVIGATION)
            && (trust == Trust::Unknown && is_mostly_links
                || trust == Trust::Documentation && !is_own_menu(node)) =>
        {
            DropReason::Navigation
        }
        _ if (tag == Tag::Footer
            || hints.any(Hints::FOOTER)
            || node.attr_is(Attr::Role, "contentinfo"))
            && !is_within(node, &[Tag::Blockquote, Tag::Figure, Tag::Table]) =>
        {
            DropReason::Footer
        }
        _ if (tag == Tag::Header
            || hints.any(Hints::BANNER)
            || node.attr_is(Attr::Role, "banner"))
            && is_site_header(node) =>
        {
            DropReason::Banner
        }
        _ if hints.any(Hints::COMMENTS) && !is_discussion => DropReason::Comments,
        Trust::Unknown
            if hints.any(Hints::TEASERS)
                && !node.holds(Holds::H1)
                && node.size() < root.size() / 2 =>
        {
            DropReason::Teasers
        }
        _ if (tag == Tag::Aside || hints.any(Hints::SIDEBAR)) && is_mostly_links => {
            DropReason::Sidebar
        }
        Trust::Documentation if hints.any(Hints::TOC) && is_page_outline(node) => {
            DropReason::Navigation
        }
        _ => return None,
    };
    // An unclosed tag or a careless class can put the whole page inside a landmark.
    let holds_the_page = node.prose_size() > root.prose_size() / 2
        && (node.holds(Holds::H1) || node.prose_size() > root.prose_size() / 10 * 9);
    (!holds_the_page).then_some(reason)
}

/// A row of links above or below a page that is laid out as a table, or a column of them beside it.
fn is_layout_menu(node: DomNode, root: DomNode) -> bool {
    const MIN_LINKS: u32 = 3;
    const MAX_LINK_SIZE: u32 = 20;
    const MAX_PROSE_SIZE: u32 = 80;
    if !matches!(node.tag(), Tag::Tr | Tag::Td)
        || node.link_size() < node.prose_size() * 2
        || node.prose_size() > MAX_PROSE_SIZE
        || node.holds(Holds::PRE | Holds::H1)
    {
        return false;
    }
    let is_filled = |other: DomNode| other.size() > 0;
    let is_page =
        |other: DomNode| other.prose_size() > root.prose_size() / 2 && other.size() > node.size();
    let (before, after) =
        (|| node.preceding_siblings().take(6), || node.following_siblings().take(6));
    let is_beside_page = !before().any(is_filled) && after().any(is_page)
        || !after().any(is_filled) && before().any(is_page);
    is_beside_page && {
        let links =
            node.descendants().filter(|inner| inner.tag() == Tag::A && inner.size() > 0).count()
                as u32;
        let table = node.ancestors().find(|above| above.tag() == Tag::Table);
        links >= MIN_LINKS
            && node.link_size() <= links * MAX_LINK_SIZE
            && !table.is_some_and(is_data_table)
    }
}

fn is_own_menu(node: DomNode) -> bool {
    matches!(node.tag(), Tag::Table | Tag::Ul | Tag::Pre) && node.is(Hints::OWN_MENU)
}

fn is_within(node: DomNode, tags: &[Tag]) -> bool {
    node.ancestors().take(4).any(|ancestor| tags.contains(&ancestor.tag()))
}

/// The site's header is a row of links. An article's has its title and summary.
fn is_site_header(node: DomNode) -> bool {
    const LEVELS: usize = 12;
    let is_in_content = node.ancestors().take(LEVELS).any(|ancestor| {
        matches!(
            ancestor.tag(),
            Tag::Article | Tag::Main | Tag::Section | Tag::Li | Tag::Table | Tag::Figure
        ) || ancestor.attr_is(Attr::Role, "main")
    });
    let is_hero = node.is(Hints::HERO) && node.holds(Holds::H1);
    !is_in_content
        && !is_hero
        && node.holds(Holds::LINK)
        && !matches!(node.tag(), Tag::Tr | Tag::Td | Tag::Th)
        && node.link_size() * 2 > node.prose_size()
        && !(node.holds(Holds::HEADING)
            && node.descendants().take(64).filter(|inner| inner.tag() == Tag::A).count() == 1
            && !node.holds(Holds::H1))
}

/// The "On this page" box, as against a table of contents that the author put in the text.
fn is_page_outline(node: DomNode) -> bool {
    node.is(Hints::SIDEISH | Hints::POPUP)
        || node.tag() == Tag::Other
        || starts_with_ignore_case(&node.text_where(16, |_| true), "on this page")
}
