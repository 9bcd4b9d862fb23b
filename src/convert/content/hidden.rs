//! Drops what a reader never sees or reads: hidden text, controls and permalink marks.

use foldhash::HashSet;

use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    text::{mentions, weight},
};

/// Unless `within_menus`, menus are not looked into, since they will be dropped whole.
pub fn drop_hidden(body: DomNode, within_menus: bool) {
    // The elements that a button somewhere before them reveals.
    let mut controlled = HashSet::default();
    let visit = |node: DomNode<'_>| {
        if node.tag() == Tag::Text
            || node.tag().is_non_text() && !node.has(Attr::Style)
            || !node.is_kept()
        {
            return false;
        }
        let reason = if is_hidden(node, &controlled) && !is_the_page(node, body) {
            Some(DropReason::Hidden)
        } else {
            control_reason(node)
        };
        if let Some(ids) = node.attr(Attr::AriaControls) {
            controlled.extend(ids.split_ascii_whitespace().map(str::to_owned));
        }
        reason.inspect(|&reason| node.drop_as(reason)).is_none()
            && !node.is(Hints::MATH)
            && (within_menus || !is_site_menu(node))
    };
    body.walk(visit).for_each(drop);
}

pub fn is_site_menu(node: DomNode) -> bool {
    matches!(node.tag(), Tag::Nav | Tag::Footer)
        && !node.holds(Holds::MAIN | Holds::H1)
        && node.link_size() > node.prose_size()
        && !node.is(Hints::TOC)
}

/// Pages hide themselves until their scripts have run, or while a dialog is open.
fn is_the_page(node: DomNode, body: DomNode) -> bool {
    node.holds(Holds::MAIN | Holds::H1) && node.prose_size() > body.prose_size() / 4
}

fn is_hidden(node: DomNode, controlled: &HashSet<String>) -> bool {
    let hints = node.hints();
    if hints.any(Hints::SCREEN_READER | Hints::ICON) {
        // Such a name on much text is a modifier, as in `field--label-visually-hidden`.
        const MAX_NOTE_SIZE: u32 = 2000;
        return !node.holds(Holds::H1 | Holds::MATH) && node.size() < MAX_NOTE_SIZE;
    }
    let is_undisplayed = node.attr(Attr::Hidden).is_some_and(|value| value != "until-found")
        || node.attr(Attr::Style).is_some_and(style_hides)
        || (hints.any(Hints::UNDISPLAYED) && !hints.any(Hints::SELF_STYLED));
    let is_aria_hidden = node.attr_is(Attr::AriaHidden, "true") && is_decoration(node);
    if !is_undisplayed && !is_aria_hidden {
        return false;
    }
    let opens_on_click = hints.any(Hints::TAB_PANEL | Hints::PANEL)
        || (node.tag().is_block() && node.parent().is_some_and(|parent| parent.is(Hints::PANEL)))
        || (node.attr(Attr::Id).is_some_and(|id| controlled.contains(id))
            && !hints.any(Hints::NAVISH | Hints::POPUP));
    !opens_on_click
}

/// `aria-hidden` text is still displayed. It marks icons and copies, but also the visible half of
/// a text that screen readers get in other words.
fn is_decoration(node: DomNode) -> bool {
    let is_paired = || {
        node.parent().is_some_and(|parent| {
            parent.elements().take(4).any(|sibling| sibling.is(Hints::SCREEN_READER))
        })
    };
    let is_read =
        node.holds(Holds::PRE) || node.is(Hints::LABEL) || (node.size() > 1 && is_paired());
    node.size() > 0 && !is_read
}

fn style_hides(style: &str) -> bool {
    style.split(';').filter_map(|declaration| declaration.split_once(':')).any(|(name, value)| {
        let value = value.split('!').next().unwrap_or_default().trim_ascii();
        let is = |text: &str, word: &str| text.trim_ascii().eq_ignore_ascii_case(word);
        (is(name, "display") && is(value, "none"))
            || (is(name, "visibility") && (is(value, "hidden") || is(value, "collapse")))
            || ((is(name, "left") || is(name, "text-indent")) && value.starts_with("-999"))
    })
}

fn control_reason(node: DomNode) -> Option<DropReason> {
    match node.tag() {
        Tag::Button if !is_content_button(node) => Some(DropReason::Control),
        Tag::Dialog => Some(DropReason::Overlay),
        Tag::Noscript if is_script_notice(node) => Some(DropReason::ScriptNotice),
        Tag::A if is_permalink(node) => Some(DropReason::Permalink),
        _ if is_code_toolbar(node) => Some(DropReason::Control),
        _ => None,
    }
}

/// Whether a button's text is content: a question that unfolds, a tab, a term in a sentence,
/// or a image that enlarges.
fn is_content_button(button: DomNode) -> bool {
    const MIN_QUESTION_SIZE: u32 = 16;
    if button.is(Hints::TOOLBAR) {
        return false;
    }
    let is_the_heading = |ancestor: DomNode| {
        (ancestor.tag().is_heading() || ancestor.tag() == Tag::Dt)
            && button.size() * 2 > ancestor.size()
            && !button.has(Attr::Title)
    };
    let is_in_sentence =
        |parent: DomNode| parent.tag() == Tag::P && parent.size() > button.size() * 3;
    button.attr_is(Attr::Role, "tab")
        || button.holds(Holds::HEADING | Holds::PARAGRAPH)
        || button.classes().any(|class| class.contains("summary"))
        || (button.holds(Holds::IMAGE)
            && button.ancestors().take(3).any(|ancestor| ancestor.tag() == Tag::Figure))
        || button.ancestors().take(2).any(is_the_heading)
        || button
            .parent()
            .is_some_and(|parent| is_in_sentence(parent) || parent.is(Hints::TAB_LIST))
        || (button.size() >= MIN_QUESTION_SIZE
            && (button.has(Attr::AriaControls)
                || button.is(Hints::PANEL)
                || button.text().ends_with(['?', '？'])))
}

fn is_script_notice(noscript: DomNode) -> bool {
    const MAX_NOTICE_SIZE: u32 = 400;
    (1..MAX_NOTICE_SIZE).contains(&noscript.size())
        && mentions(&noscript.text(), &["javascript", "browser", " js "])
}

fn is_permalink(link: DomNode) -> bool {
    const MAX_MARK_SIZE: u32 = 4;
    let is_named = link.is(Hints::PERMALINK);
    if link.size() > MAX_MARK_SIZE
        || !(is_named || link.attr(Attr::Href).is_some_and(|href| href.contains('#')))
    {
        return false;
    }
    let text = link.text();
    let is_mark = text.chars().all(|character| {
        matches!(
            character,
            '#' | '¶' | '§' | '🔗' | '⚓' | '∞' | '◆' | '\u{fe0f}' | '\u{e000}'..='\u{f8ff}'
        )
    });
    let is_in_code = || {
        link.ancestors()
            .take(2)
            .chain(link.elements())
            .any(|near| near.tag().is_code() || near.tag() == Tag::Pre)
    };
    is_mark
        && (is_named
            || (weight(&text) > 0
                && !is_in_code()
                && link.parent().is_some_and(|parent| parent.size() > link.size())))
}

/// "Copy", "Run" and the name of the language, in or beside a code block.
fn is_code_toolbar(node: DomNode) -> bool {
    const MAX_TOOLBAR_SIZE: u32 = 40;
    let is_code = |ancestor: DomNode| {
        ancestor.is(Hints::CODE_BLOCK)
            || (ancestor.holds(Holds::PRE) && !ancestor.holds(Holds::HEADING | Holds::PARAGRAPH))
    };
    node.is(Hints::TOOLBAR)
        && !node.holds(Holds::PRE)
        && !node.tag().is_code()
        && (node.size() <= MAX_TOOLBAR_SIZE || node.has_class("ttc"))
        && node.ancestors().take(2).any(is_code)
        && node
            .parent()
            .is_some_and(|parent| parent.size() > node.size() || !parent.tag().is_code())
}
