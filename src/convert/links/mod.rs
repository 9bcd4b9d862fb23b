//! The links of a whole page.

mod resolve;

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::resolve::Resolver;
use super::{
    Link,
    dom::{Attr, DomNode, Hints, Tag},
    text::{at_most, one_line},
};
use crate::url::is_route;

/// A link around a whole card holds all its text, so titles are cut to this length.
const MAX_TITLE_BYTES: usize = 300;

/// Gathers links in order, each once.
#[derive(Default)]
pub struct LinkCollector {
    list: Vec<Link>,
    seen: HashSet<(u64, Option<u64>)>,
}

impl LinkCollector {
    /// `title` is asked only for a link that is new.
    pub fn add(
        &mut self,
        resolver: &mut Resolver,
        href: &str,
        title: impl FnOnce() -> Option<String>,
    ) {
        let href = href.trim_ascii();
        if href.is_empty() || href.strip_prefix('#').is_some_and(|fragment| !is_route(fragment)) {
            return;
        }
        let Some((target, fragment)) = resolver.target(href) else { return };
        let Some(kind) = target.kind else { return };
        // A second `#` names a place within the route's page.
        let route =
            fragment.filter(|text| is_route(text)).and_then(|route| route.split('#').next());
        let hash = |text: &str, seed| xxh3_64_with_seed(text.as_bytes(), seed);
        if self.seen.insert((hash(&target.address, 0), route.map(|route| hash(route, 1)))) {
            let url = resolve::with_fragment(&target.address, route);
            let mut title = title().unwrap_or_else(|| last_segment(&url));
            title.truncate(at_most(&title, MAX_TITLE_BYTES).len());
            self.list.push(Link { title, url, kind });
        }
    }

    pub fn finish(self) -> Vec<Link> {
        self.list
    }
}

/// The links in and under `roots`, less those under a node that `is_read` refuses.
pub fn collect<'a>(
    roots: &[DomNode<'a>],
    is_read: impl Fn(DomNode<'a>) -> bool,
    resolver: &mut Resolver,
) -> Vec<Link> {
    let mut links = LinkCollector::default();
    let enter = |node: DomNode<'a>| node.tag() != Tag::Template && is_read(node);
    for node in roots.iter().flat_map(|root| root.walk_range(root.id()..root.end(), enter)) {
        if matches!(node.tag(), Tag::A | Tag::Area)
            && let Some(href) = node.attr(Attr::Href)
        {
            links.add(resolver, href, || title(node));
        }
    }
    links.finish()
}

fn title(link: DomNode) -> Option<String> {
    let is_icon = |node: DomNode| {
        matches!(node.tag(), Tag::I | Tag::Span)
            && node.size() > 0
            && node.has(Attr::AriaHidden)
            && node.is(Hints::ICON)
    };
    let text = link.text_where(MAX_TITLE_BYTES, |node| !is_icon(node));
    if !text.is_empty() {
        return Some(text);
    }
    let labels =
        [Attr::AriaLabel, Attr::Title, Attr::Alt].into_iter().filter_map(|key| link.attr(key));
    let image_texts = link.descendants().take(32).filter_map(|node| match node.tag() {
        Tag::Title => node.children().next().map(DomNode::own_text),
        _ => node.attr(Attr::Alt),
    });
    labels.chain(image_texts).map(one_line).find(|text| !text.is_empty())
}

/// The last segment of the path, or the host if there is none.
fn last_segment(url: &str) -> String {
    let path = url.split('?').next().unwrap_or_default();
    let segment = path.rsplit('/').find(|segment| !segment.is_empty()).unwrap_or(url);
    one_line(&percent_decode_str(segment).decode_utf8_lossy())
}
