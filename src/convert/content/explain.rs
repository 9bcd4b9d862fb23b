//! The report of what was left out of a page, and why.

use crate::convert::{
    Dropped,
    dom::{Attr, DomNode, DropReason, Tag},
    text::one_line,
};

const MAX_EXCERPT_CHARS: usize = 80;

pub fn explain(body: DomNode) -> Vec<Dropped> {
    let mut report: Vec<Dropped> = Vec::new();
    let mut last = None;
    let visit = |node: DomNode<'_>| {
        let Some(reason) = node.dropped() else {
            last = last.filter(|_| node.tag() != Tag::Text || node.size() == 0);
            return !node.tag().is_non_text();
        };
        let Some(words) = describe(reason).filter(|_| node.size() > 0) else { return false };
        let text = node.text_where(MAX_EXCERPT_CHARS, |_| true);
        // The scorer drops a paragraph piece by piece.
        let is_piece = matches!(reason, DropReason::LowScore | DropReason::Duplicate)
            && !node.tag().is_block()
            || node.tag() == Tag::Text;
        let element = node.parent().filter(|_| is_piece).unwrap_or(node);
        match report.last_mut().filter(|_| last == Some(element.id())) {
            Some(entry) => entry.text = excerpt(&format!("{} {text}", entry.text)),
            None => report.push(Dropped {
                element: selector(element),
                reason: words.to_owned(),
                text: excerpt(&text),
            }),
        }
        last = Some(element.id());
        false
    };
    body.walk(visit).for_each(drop);
    report
}

fn describe(reason: DropReason) -> Option<&'static str> {
    Some(match reason {
        DropReason::Removed => "matched by remove",
        DropReason::Hidden => "hidden from readers",
        DropReason::ScriptNotice => "notice about JavaScript",
        DropReason::Control => "button or form",
        DropReason::Permalink => "permalink mark",
        DropReason::Navigation => "navigation",
        DropReason::Banner => "site header",
        DropReason::Footer => "footer",
        DropReason::Sidebar => "sidebar",
        DropReason::Overlay => "dialog or consent notice",
        DropReason::Advertisement => "advertisement",
        DropReason::Comments => "readers' comments",
        DropReason::Widget => "page furniture",
        DropReason::Teasers => "teasers for other pages",
        DropReason::Duplicate => "copy of what is kept",
        DropReason::Outside => "outside the content",
        DropReason::LowScore => "scored as clutter",
        DropReason::Moved => return None,
    })
}

fn excerpt(text: &str) -> String {
    text.chars().take(MAX_EXCERPT_CHARS).collect()
}

fn selector(node: DomNode) -> String {
    let mut selector = node.name().to_owned();
    selector.extend(node.filled(Attr::Id).into_iter().flat_map(|id| ["#", id]));
    selector.extend(node.classes().take(2).flat_map(|class| [".", class]));
    excerpt(&one_line(&selector))
}
