//! Recognises what a reader uses and does not read: buttons, permalink marks and code toolbars.

use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    text::{mentions, weight},
};

pub fn control_reason(node: DomNode) -> Option<DropReason> {
    match node.tag() {
        Tag::Button if !is_content_button(node) => Some(DropReason::Control),
        Tag::Dialog => Some(DropReason::Overlay),
        Tag::Noscript if is_script_notice(node) => Some(DropReason::ScriptNotice),
        Tag::A if is_permalink(node) => Some(DropReason::Permalink),
        _ if is_code_popup(node) => Some(DropReason::Overlay),
        _ if is_code_toolbar(node) || is_zoom_prompt(node) => Some(DropReason::Control),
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
        || button.holds(Holds::HEADING)
        || button.classes().any(|class| class.contains("summary"))
        || (button.holds(Holds::IMAGE)
            && button.ancestors().take(3).any(|ancestor| ancestor.tag() == Tag::Figure))
        || button.ancestors().take(2).any(is_the_heading)
        || button
            .parent()
            .is_some_and(|parent| is_in_sentence(parent) || parent.is(Hints::TAB_LIST))
        || (button.size() >= MIN_QUESTION_SIZE
            && (button.has(Attr::AriaControls)
                || button.holds(Holds::PARAGRAPH)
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
        && node.size() <= MAX_TOOLBAR_SIZE
        && node.ancestors().take(2).any(is_code)
        && node
            .parent()
            .is_some_and(|parent| parent.size() > node.size() || !parent.tag().is_code())
}

/// A type or a description that appears when the pointer is over a name in code.
fn is_code_popup(node: DomNode) -> bool {
    const MAX_LEVELS: usize = 8;
    let is_code = |ancestor: DomNode| ancestor.tag() == Tag::Pre || ancestor.is_code_listing();
    (node.is(Hints::CODE_POPUP) || node.attr_is(Attr::Role, "tooltip"))
        && node.ancestors().take(MAX_LEVELS).any(is_code)
}

/// "Click to enlarge", within the button that an image is.
fn is_zoom_prompt(node: DomNode) -> bool {
    let is_image_button = |parent: DomNode| {
        parent.attr_is(Attr::Role, "button")
            && parent.parent().is_some_and(|above| above.tag() == Tag::Figure)
    };
    node.tag() == Tag::Span
        && !node.holds(Holds::IMAGE)
        && node.parent().is_some_and(is_image_button)
}
