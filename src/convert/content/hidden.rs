//! Drops what a reader never sees, and keeps what a click or a script would reveal.

use foldhash::HashSet;

use super::controls::control_reason;
use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    writer::language,
};

/// Unless `within_menus`, menus are not looked into, since they will be dropped whole.
pub fn drop_hidden<'a>(body: DomNode<'a>, within_menus: bool) {
    let mut seen = Preceding::default();
    let visit = |node: DomNode<'a>| {
        if node.tag() == Tag::Text {
            seen.text = if node.size() > 0 { Some(node) } else { seen.text };
            return false;
        }
        if node.tag().is_non_text() && !node.has(Attr::Style) || !node.is_kept() {
            return false;
        }
        let reason = if is_hidden(node, &seen) && !is_the_page(node, body, seen.h1) {
            Some(DropReason::Hidden)
        } else if is_duplicate(node) {
            Some(DropReason::Duplicate)
        } else {
            control_reason(node)
        };
        if let Some(ids) = node.attr(Attr::AriaControls) {
            seen.controlled.extend(ids.split_ascii_whitespace());
        }
        if reason.is_none() {
            drop_copies_after(node);
        }
        match node.tag() {
            Tag::Pre => seen.code = Some(node),
            Tag::H1 if reason.is_none() => seen.h1 = Some(node),
            _ => {}
        }
        reason.inspect(|&reason| node.drop_as(reason)).is_none()
            && !node.is(Hints::MATH)
            && (within_menus || !is_site_menu(node))
    };
    body.walk(visit).for_each(drop);
}

/// What came before an element, and may be what reveals it.
#[derive(Default)]
struct Preceding<'a> {
    /// The ids that buttons control.
    controlled: HashSet<&'a str>,
    text: Option<DomNode<'a>>,
    code: Option<DomNode<'a>>,
    h1: Option<DomNode<'a>>,
}

pub fn is_site_menu(node: DomNode) -> bool {
    matches!(node.tag(), Tag::Nav | Tag::Footer)
        && !node.holds(Holds::MAIN | Holds::H1)
        && node.link_size() > node.prose_size()
        && !node.is(Hints::TOC)
}

/// Pages hide themselves until their scripts have run, or while a dialog is open.
fn is_the_page(node: DomNode, body: DomNode, shown_title: Option<DomNode>) -> bool {
    const MIN_ARTICLE_SIZE: u32 = 500;
    if node.holds(Holds::MAIN | Holds::H1) {
        let is_shown = |title: DomNode| {
            title.tag() == Tag::H1
                && shown_title.is_some_and(|shown| {
                    shown.size() == title.size() && shown.text() == title.text()
                })
        };
        // A hidden copy of what is shown is left over from another layout.
        let is_copy = || {
            node.prose_size() < body.prose_size() / 3 * 2
                && node.walk(|inner| inner.holds(Holds::H1)).take(32).any(is_shown)
        };
        return node.prose_size() > body.prose_size() / 4 && !is_copy();
    }
    // Text that keeps its place in the layout while it is invisible is waiting to fade in.
    let is_waiting = node.style("visibility").is_some() && node.style("display") != Some("none");
    let fades_in =
        || node.declarations().any(|(name, _)| name == "opacity" || name.starts_with("animation"));
    let is_most = node.prose_size() > body.prose_size() / 4 * 3;
    node.holds(Holds::PARAGRAPH | Holds::HEADING)
        && !node.is(Hints::POPUP | Hints::NAVISH | Hints::CONSENT | Hints::OVERLAY)
        && (is_waiting && (is_most || fades_in())
            || is_most && node.prose_size() >= MIN_ARTICLE_SIZE)
}

fn is_hidden(node: DomNode, seen: &Preceding) -> bool {
    let hints = node.hints();
    if hints.any(Hints::SCREEN_READER | Hints::ICON) {
        // Such a name on much text is a modifier, as in `field--label-visually-hidden`.
        const MAX_NOTE_SIZE: u32 = 2000;
        return !node.holds(Holds::H1 | Holds::MATH)
            && node.size() < MAX_NOTE_SIZE
            && !fills_a_cell(node);
    }
    let is_undisplayed = node.attr(Attr::Hidden).is_some_and(|value| value != "until-found")
        || node.declarations().any(hides)
        || (hints.any(Hints::UNDISPLAYED) && !hints.any(Hints::SELF_STYLED));
    let is_aria_hidden = node.attr_is(Attr::AriaHidden, "true") && is_decoration(node);
    (is_undisplayed || is_aria_hidden) && !opens_on_click(node, seen)
}

fn hides((name, value): (&str, &str)) -> bool {
    let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
    (is(name, "display") && is(value, "none"))
        || (is(name, "visibility") && (is(value, "hidden") || is(value, "collapse")))
        || ((is(name, "left") || is(name, "text-indent")) && value.starts_with("-999"))
}

/// A tab, a folded section, an answer under its question, or a sample in another language.
fn opens_on_click(node: DomNode, seen: &Preceding) -> bool {
    let is_in_panel = |parent: DomNode| parent.is(Hints::PANEL | Hints::ADMONITION);
    if node.is(Hints::TAB_PANEL | Hints::PANEL)
        || node.tag().is_block() && node.parent().is_some_and(is_in_panel)
    {
        return true;
    }
    !node.is(Hints::NAVISH | Hints::OVERLAY | Hints::CONSENT)
        && (node.attr(Attr::Id).is_some_and(|id| seen.controlled.contains(id))
            && !node.is(Hints::POPUP)
            || seen.text.is_some_and(|text| answers(node, text))
            || is_alternative_sample(node, seen.code)
            || is_slide_of_article(node))
}

/// Whether it is one of a run of like sections, which an article shows one at a time.
fn is_slide_of_article(node: DomNode) -> bool {
    const MIN_OTHER_SLIDES: usize = 3;
    const MIN_SLIDE_SIZE: u32 = 60;
    let is_like = |other: &DomNode| {
        other.tag() == node.tag()
            && other.classes().next() == node.classes().next()
            && other.holds(Holds::PARAGRAPH)
            && other.prose_size() >= MIN_SLIDE_SIZE.max(other.link_size())
            && !other.holds(Holds::FIELD)
    };
    let near = node.preceding_siblings().take(16).chain(node.following_siblings().take(16));
    node.has(Attr::Class)
        && is_like(&node)
        && near.filter(|other| is_like(other) && other.declarations().any(hides)).count()
            >= MIN_OTHER_SLIDES
        && node.ancestors().take(6).any(|above| above.tag() == Tag::Article)
}

/// Whether the element is prose that unfolds under the question or toggle that holds `text`.
fn answers(node: DomNode, text: DomNode) -> bool {
    const MIN_ANSWER_SIZE: u32 = 30;
    const MAX_QUESTION_SIZE: u32 = 200;
    let is_prose = node.tag().is_block()
        && node.prose_size() >= MIN_ANSWER_SIZE.max(node.link_size())
        && !node.holds(Holds::FIELD);
    let around = || {
        text.ancestors()
            .take(4)
            .take_while(|above| above.size() <= MAX_QUESTION_SIZE && !above.contains(node))
    };
    let is_toggle = |above: DomNode| above.has(Attr::AriaExpanded) || above.is(Hints::PANEL);
    let is_question = text.own_text().trim_end().ends_with(['?', '？'])
        && around().any(|above| above.tag() != Tag::P)
        && node.parent().is_some_and(|parent| parent.size() <= node.size() + MAX_QUESTION_SIZE);
    is_prose
        && node.parent().is_some_and(|parent| parent.contains(text))
        && (is_question || around().any(is_toggle))
}

/// Whether the element is only code, in another language than the code before it.
fn is_alternative_sample(node: DomNode, previous: Option<DomNode>) -> bool {
    let opening = std::iter::once(node).chain(node.descendants().take(4));
    let mut code = opening.filter(|inner| inner.tag() == Tag::Pre && inner.size() == node.size());
    node.holds(Holds::PRE)
        && code.next().map(language).is_some_and(|own| {
            !own.is_empty() && previous.is_none_or(|previous| language(previous) != own)
        })
}

/// `aria-hidden` text is still displayed. It marks icons and copies, but also the visible half of
/// a text that screen readers get in other words.
fn is_decoration(node: DomNode) -> bool {
    const MIN_SLIDE_SIZE: u32 = 60;
    let is_paired = || {
        node.parent().is_some_and(|parent| {
            parent.elements().take(4).any(|sibling| sibling.is(Hints::SCREEN_READER))
        })
    };
    // A carousel marks every slide but the current one, and a card every link but one.
    let is_slide = node.size() >= MIN_SLIDE_SIZE
        && (node.holds(Holds::PARAGRAPH | Holds::HEADING) || node.tag() == Tag::A)
        && !node.is(Hints::POPUP | Hints::NAVISH | Hints::OVERLAY | Hints::CLONE);
    let is_read = node.holds(Holds::PRE)
        || is_slide
        || node.is(Hints::LABEL)
        || (node.size() > 1 && is_paired());
    node.size() > 0 && !is_read && !fills_a_cell(node)
}

/// Whether the element is the last text left in a table's cell, as the label of a tick is.
fn fills_a_cell(node: DomNode) -> bool {
    const MAX_LABEL_SIZE: u32 = 60;
    let is_cell = |above: &DomNode| above.tag() == Tag::Td || above.attr_is(Attr::Role, "cell");
    let around = node.ancestors().take(4).take_while(|above| above.size() <= MAX_LABEL_SIZE);
    let is_other_text =
        |inner: DomNode| inner.tag() == Tag::Text && inner.size() > 0 && !node.contains(inner);
    node.size() > 0 && { around }.find(is_cell).is_some_and(|cell| {
        !cell.holds(Holds::LINK | Holds::BUTTON) && !cell.kept().take(32).any(is_other_text)
    })
}

/// The copy of an image for dark themes, or of a section for narrow screens.
fn is_duplicate(node: DomNode) -> bool {
    const COMPARED_BYTES: usize = 60;
    if node.tag() == Tag::Img {
        let is_dark =
            |source: &str| source.ends_with("#only-dark") || source.ends_with("#gh-dark-mode-only");
        if node.is(Hints::DARK_ONLY) || node.attr(Attr::Src).is_some_and(is_dark) {
            return true;
        }
    }
    if !node.is(Hints::NARROW_ONLY | Hints::DARK_ONLY) || node.size() == 0 {
        return false;
    }
    let opening = |node: DomNode| {
        let text = node.text_where(COMPARED_BYTES, |_| true);
        crate::convert::text::at_most(&text, COMPARED_BYTES).to_owned()
    };
    let mut siblings = node.preceding_siblings().take(4).chain(node.following_siblings().take(4));
    siblings.any(|other| {
        other.is_kept()
            && !other.is(Hints::NARROW_ONLY | Hints::DARK_ONLY)
            && other.size() >= node.size() / 4 * 3
            && opening(other) == opening(node)
    })
}

/// Site builders write a section once for each screen width, and a style sheet shows one.
fn drop_copies_after(node: DomNode) {
    const MIN_SIZE: u32 = 80;
    let is_section = |node: &DomNode| {
        node.tag() == Tag::Div
            && node.size() >= MIN_SIZE
            && node.holds(Holds::PARAGRAPH | Holds::HEADING)
            && !node.has(Attr::Role)
            && !node.is(Hints::TAB_PANEL)
    };
    if is_section(&node) {
        let text = |node: DomNode| node.text_where(usize::MAX, |_| true);
        let is_copy = |other: &DomNode| {
            other.size() == node.size() && is_section(other) && text(*other) == text(node)
        };
        let siblings = node.following_siblings().filter(|other| other.size() > 0);
        siblings.take_while(is_copy).for_each(|copy| copy.drop_as(DropReason::Duplicate));
    }
}
