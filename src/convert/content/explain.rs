//! The report of what was left out of a page, and why.

use crate::convert::{
    Dropped,
    dom::{Attr, Node, Reason, Tag},
    text::one_line,
};

const EXCERPT: usize = 80;

pub fn explain(body: Node) -> Vec<Dropped> {
    let mut report: Vec<Dropped> = Vec::new();
    let mut last = None;
    let visit = |node: Node<'_>| {
        let Some(reason) = node.dropped() else {
            last = last.filter(|_| node.tag() != Tag::Text || node.size() == 0);
            return !node.tag().is_mute();
        };
        let Some(words) = describe(reason).filter(|_| node.size() > 0) else { return false };
        let text = node.text_where(EXCERPT, |_| true);
        // The scorer drops a paragraph piece by piece.
        let is_piece =
            reason == Reason::LowScore && !node.tag().is_block() || node.tag() == Tag::Text;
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

fn describe(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::Removed => "matched by remove",
        Reason::Hidden => "hidden from readers",
        Reason::ScriptNotice => "notice about JavaScript",
        Reason::Control => "button or form",
        Reason::Permalink => "permalink mark",
        Reason::Navigation => "navigation",
        Reason::Banner => "site header",
        Reason::Footer => "footer",
        Reason::Sidebar => "sidebar",
        Reason::Overlay => "dialog or consent notice",
        Reason::Advertisement => "advertisement",
        Reason::Comments => "readers' comments",
        Reason::Furniture => "page furniture",
        Reason::Outside => "outside the content",
        Reason::LowScore => "scored as clutter",
        Reason::Moved => return None,
    })
}

fn excerpt(text: &str) -> String {
    text.chars().take(EXCERPT).collect()
}

fn selector(node: Node) -> String {
    let mut selector = node.name().to_owned();
    selector.extend(node.filled(Attr::Id).into_iter().flat_map(|id| ["#", id]));
    selector.extend(node.classes().take(2).flat_map(|class| [".", class]));
    excerpt(&one_line(&selector))
}
