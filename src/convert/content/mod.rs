//! Decides what of a page is its content, by marking all else as dropped.

mod boilerplate;
mod controls;
mod explain;
mod hidden;
mod root;
mod scorer;

use self::{
    boilerplate::{Trust, drop_boilerplate},
    root::PageScan,
    scorer::Candidates,
};
use url::Url;

#[cfg(any(test, feature = "training"))]
pub use self::scorer::examples::Example;
pub use self::{
    boilerplate::is_consent_notice,
    explain::explain,
    hidden::drop_hidden,
    scorer::{MODEL, Model},
};
use super::{
    dom::{DomNode, DropReason, Tag},
    metadata::{HeadMetadata, JsonLd},
};

/// Keeps the page's main content.
pub fn select(
    body: DomNode,
    head: &HeadMetadata,
    json_ld: &JsonLd,
    url: Option<&Url>,
    model: Model,
) {
    let scan = PageScan::of(body, head, json_ld);
    let (root, trust) = scan.documentation_root(body).unwrap_or((body, Trust::Unknown));
    let heading = root::heading_before(body, root).filter(|_| trust == Trust::Authored);
    let first = heading.unwrap_or(root);
    let notice = scan.version_notice.filter(|notice| notice.end() <= first.id());
    keep_only(body, &notice.into_iter().chain(heading).chain([root]).collect::<Vec<_>>());
    if let Some(heading) = heading {
        drop_boilerplate(heading, Trust::Documentation, false);
    }
    drop_boilerplate(root, trust, scan.is_forum);
    if trust == Trust::Unknown
        && let Some(candidates) = Candidates::of(body, head, json_ld, url, scan.is_forum)
    {
        candidates.drop_low_scoring(model);
    }
    // A page with text never comes out empty, even if all of it looks like boilerplate.
    if !has_text(body) {
        restore(body, |reason| {
            !matches!(reason, DropReason::Hidden | DropReason::ScriptNotice | DropReason::Permalink)
        });
    }
}

/// The training examples of a page: its blocks, as the scorer would get them.
#[cfg(any(test, feature = "training"))]
pub fn examples(
    body: DomNode,
    head: &HeadMetadata,
    json_ld: &JsonLd,
    url: Option<&Url>,
    model: Model,
) -> Vec<Example> {
    let is_forum = PageScan::of(body, head, json_ld).is_forum;
    drop_boilerplate(body, Trust::Unknown, is_forum);
    let candidates = Candidates::of(body, head, json_ld, url, is_forum);
    candidates.map(|candidates| candidates.examples(model)).unwrap_or_default()
}

/// Drops all that is outside `roots`, which are in document order and do not nest.
pub fn keep_only(body: DomNode, roots: &[DomNode]) {
    let mut roots = roots.iter().peekable();
    if roots.peek().is_some_and(|first| first.contains(body)) {
        return;
    }
    let visit = |node: DomNode| {
        while roots.next_if(|root| root.id() < node.id()).is_some() {}
        match roots.peek() {
            Some(&&root) if node.contains(root) => {
                if node.dropped() != Some(DropReason::Removed) {
                    node.restore();
                }
                node != root
            }
            _ => {
                node.drop_as(DropReason::Outside);
                false
            }
        }
    };
    body.walk(visit).for_each(drop);
}

pub fn has_text(body: DomNode) -> bool {
    body.kept().any(|node| node.tag() == Tag::Text && node.size() > 0)
}

/// Undoes the drops whose reason `is_wanted`, except those of the `remove` option.
fn restore(body: DomNode, is_wanted: impl Fn(DropReason) -> bool) {
    for node in body.descendants() {
        if node.dropped().is_some_and(|reason| reason != DropReason::Removed && is_wanted(reason)) {
            node.restore();
        }
    }
}
