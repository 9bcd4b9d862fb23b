//! Decides what of a page is its content, by marking all else as dropped.

mod chrome;
mod explain;
mod hidden;
mod root;
mod scorer;

use self::{
    chrome::{Trust, drop_chrome},
    root::Survey,
    scorer::Genre,
};
use url::Url;

pub use self::{
    explain::explain,
    hidden::drop_unseen,
    scorer::{MODEL, Model},
};
use super::{
    dom::{Node, Reason, Tag},
    metadata::{Head, JsonLd},
};

/// Keeps the page's main content.
pub fn select(body: Node, head: &Head, json_ld: &JsonLd, url: Option<&Url>, model: Model) {
    let survey = Survey::of(body, head, json_ld);
    let (root, trust) = survey.documentation_root(body).unwrap_or((body, Trust::Unknown));
    let heading = root::heading_before(body, root).filter(|_| trust == Trust::Authored);
    keep_only(body, &heading.into_iter().chain([root]).collect::<Vec<_>>());
    if let Some(heading) = heading {
        drop_chrome(heading, Trust::Documentation, false);
    }
    drop_chrome(root, trust, survey.is_forum);
    if trust == Trust::Unknown {
        scorer::drop_clutter(body, Genre::of(head, json_ld, url, survey.is_forum), model);
    }
    // A page with text never comes out empty, even if all of it looks like a frame.
    if !has_text(body) {
        restore(body, |reason| {
            !matches!(reason, Reason::Hidden | Reason::ScriptNotice | Reason::Permalink)
        });
    }
}

/// What the scorer would be given, were the page left to it.
#[cfg(feature = "training")]
pub fn examples(
    body: Node,
    head: &Head,
    json_ld: &JsonLd,
    url: Option<&Url>,
    model: Model,
) -> Vec<(String, Vec<u8>, Vec<u8>)> {
    let is_forum = Survey::of(body, head, json_ld).is_forum;
    drop_chrome(body, Trust::Unknown, is_forum);
    scorer::examples(body, Genre::of(head, json_ld, url, is_forum), model)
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
