//! Drops what a reader never sees or reads: hidden text, controls and permalink marks.

use foldhash::HashSet;

use crate::convert::{
    dom::{Attr, Hints, Holds, Node, Reason, Tag},
    text::{mentions, weight},
};

/// Unless `within_menus`, menus are not looked into, since they will be dropped whole.
pub fn drop_unseen(body: Node, within_menus: bool) {
    // The elements that a button somewhere before them reveals.
    let mut controlled = HashSet::default();
    let visit = |node: Node<'_>| {
        if node.tag() == Tag::Text
            || node.tag().is_mute() && !node.has(Attr::Style)
            || !node.is_kept()
        {
            return false;
        }
        let reason = if is_hidden(node, &controlled) && !is_the_page(node, body) {
            Some(Reason::Hidden)
        } else {
            unread(node)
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

pub fn is_site_menu(node: Node) -> bool {
    matches!(node.tag(), Tag::Nav | Tag::Footer)
        && !node.holds(Holds::MAIN | Holds::H1)
        && node.link_size() > node.prose_size()
        && !node.is(Hints::TOC)
}

/// Pages hide themselves until their scripts have run, or while a dialog is open.
fn is_the_page(node: Node, body: Node) -> bool {
    node.holds(Holds::MAIN | Holds::H1) && node.prose_size() > body.prose_size() / 4
}

fn is_hidden(node: Node, controlled: &HashSet<String>) -> bool {
    let hints = node.hints();
    if hints.any(Hints::SCREEN_READER | Hints::ICON) {
        // Such a name on much text is a modifier, as in `field--label-visually-hidden`.
        const NOTE: u32 = 2000;
        return !node.holds(Holds::H1 | Holds::MATH) && node.size() < NOTE;
    }
    let is_undisplayed = node.attr(Attr::Hidden).is_some_and(|value| value != "until-found")
        || node.attr(Attr::Style).is_some_and(style_hides)
        || (hints.any(Hints::UNDISPLAYED) && !hints.any(Hints::SELF_STYLED));
    let is_unspoken = node.attr_is(Attr::AriaHidden, "true") && is_decoration(node);
    if !is_undisplayed && !is_unspoken {
        return false;
    }
    let opens_on_click = hints.any(Hints::TAB_PANEL | Hints::PANEL)
        || (node.tag().is_block() && node.parent().is_some_and(|parent| parent.is(Hints::PANEL)))
        || (node.attr(Attr::Id).is_some_and(|id| controlled.contains(id))
            && !hints.any(Hints::NAVISH | Hints::POPUP));
    !opens_on_click
}

/// `aria-hidden` hides nothing from the eye. It marks icons and copies, but also the visible half of
/// a text that screen readers get in other words.
fn is_decoration(node: Node) -> bool {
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

fn unread(node: Node) -> Option<Reason> {
    match node.tag() {
        Tag::Button if !is_worded_button(node) => Some(Reason::Control),
        Tag::Dialog => Some(Reason::Overlay),
        Tag::Noscript if is_script_notice(node) => Some(Reason::ScriptNotice),
        Tag::A if is_permalink(node) => Some(Reason::Permalink),
        _ if is_code_toolbar(node) => Some(Reason::Control),
        _ => None,
    }
}

/// A button whose content is the page's own: a question that unfolds, a tab, a term in a sentence,
/// or a picture that enlarges.
fn is_worded_button(button: Node) -> bool {
    const QUESTION: u32 = 16;
    if button.is(Hints::TOOLBAR) {
        return false;
    }
    let is_the_heading = |ancestor: Node| {
        (ancestor.tag().is_heading() || ancestor.tag() == Tag::Dt)
            && button.size() * 2 > ancestor.size()
            && !button.has(Attr::Title)
    };
    let is_in_sentence = |parent: Node| parent.tag() == Tag::P && parent.size() > button.size() * 3;
    button.attr_is(Attr::Role, "tab")
        || button.holds(Holds::HEADING | Holds::PARAGRAPH)
        || button.classes().any(|class| class.contains("summary"))
        || (button.holds(Holds::IMAGE)
            && button.ancestors().take(3).any(|ancestor| ancestor.tag() == Tag::Figure))
        || button.ancestors().take(2).any(is_the_heading)
        || button
            .parent()
            .is_some_and(|parent| is_in_sentence(parent) || parent.is(Hints::TAB_LIST))
        || (button.size() >= QUESTION
            && (button.has(Attr::AriaControls)
                || button.is(Hints::PANEL)
                || button.text().ends_with(['?', '？'])))
}

fn is_script_notice(noscript: Node) -> bool {
    const NOTICE: u32 = 400;
    (1..NOTICE).contains(&noscript.size())
        && mentions(&noscript.text(), &["javascript", "browser", " js "])
}

fn is_permalink(link: Node) -> bool {
    const LABEL: u32 = 4;
    let is_named = link.is(Hints::PERMALINK);
    if link.size() > LABEL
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
fn is_code_toolbar(node: Node) -> bool {
    const LABELS: u32 = 40;
    let is_code = |ancestor: Node| {
        ancestor.is(Hints::CODE_BLOCK)
            || (ancestor.holds(Holds::PRE) && !ancestor.holds(Holds::HEADING | Holds::PARAGRAPH))
    };
    node.is(Hints::TOOLBAR)
        && !node.holds(Holds::PRE)
        && !node.tag().is_code()
        && (node.size() <= LABELS || node.has_class("ttc"))
        && node.ancestors().take(2).any(is_code)
        && node
            .parent()
            .is_some_and(|parent| parent.size() > node.size() || !parent.tag().is_code())
}
