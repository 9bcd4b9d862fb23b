//! Decides what of a page is its content, by marking all else as dropped.

mod chrome;
mod explain;
mod hidden;
mod root;

use self::{
    chrome::{Trust, drop_chrome},
    root::Survey,
};
pub use self::{explain::explain, hidden::drop_unseen};
use super::{
    dom::{Node, Reason, Tag},
    metadata::{Head, JsonLd},
};

/// Keeps the page's main content.
pub fn select(body: Node, head: &Head, json_ld: &JsonLd) {
    let survey = Survey::of(body, head, json_ld);
    let (root, trust) = survey.documentation_root(body).unwrap_or((body, Trust::Unknown));
    keep_only(body, &[root]);
    drop_chrome(root, trust, survey.is_forum);
    // A page with text never comes out empty: first its frame comes back, then what it hides.
    if !has_text(body) {
        restore(body, |reason| {
            !matches!(reason, Reason::Hidden | Reason::ScriptNotice | Reason::Permalink)
        });
    }
}

/// Drops all that is outside `roots`, which are in document order and do not nest.
pub fn keep_only(body: Node, roots: &[Node]) {
    let mut roots = roots.iter().peekable();
    if roots.peek().is_some_and(|first| first.contains(body)) {
        return;
    }
    let visit = |node: Node| {
        while roots.next_if(|root| root.id() < node.id()).is_some() {}
        match roots.peek() {
            Some(&&root) if node.contains(root) => {
                if node.dropped() != Some(Reason::Removed) {
                    node.restore();
                }
                node != root
            }
            _ => {
                node.drop_as(Reason::Outside);
                false
            }
        }
    };
    body.walk(visit).for_each(drop);
}

pub fn has_text(body: Node) -> bool {
    body.kept().any(|node| node.tag() == Tag::Text && node.size() > 0)
}

/// What the user removed stays out.
fn restore(body: Node, is_wanted: impl Fn(Reason) -> bool) {
    for node in body.descendants() {
        if node.dropped().is_some_and(|reason| reason != Reason::Removed && is_wanted(reason)) {
            node.restore();
        }
    }
}
