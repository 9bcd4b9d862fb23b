//! Turning links to bundled pages into links to their concepts.

use std::collections::BTreeSet;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{concept::Concept, layout, manifest::Entry};
use crate::{
    markdown::{self, LinkTarget, TargetKind},
    url::{drop_tracking, is_route, is_web, site_host},
};

pub struct Links<'a> {
    concepts: &'a [Concept<'a>],
    hrefs: Vec<String>,
    /// Most links spell an address exactly as the crawl did, and need no parsing.
    exact: HashMap<String, usize>,
    alike: HashMap<String, usize>,
    strip_query: bool,
}

impl<'a> Links<'a> {
    pub fn new(concepts: &'a [Concept<'a>], strip_query: bool) -> Self {
        let hrefs =
            concepts.iter().map(|concept| format!("/{}", layout::href(&concept.path))).collect();
        let (exact, alike) = Default::default();
        let mut links = Self { concepts, hrefs, exact, alike, strip_query };
        for (at, concept) in concepts.iter().enumerate() {
            links.add(concept.sketch.url.as_str(), at);
        }
        for (at, concept) in concepts.iter().enumerate() {
            concept.sketch.source.iter().for_each(|source| links.add(source, at));
        }
        links
    }

    /// Gives a concept another address, unless that one is taken.
    pub fn add(&mut self, address: &str, concept: usize) {
        if let (false, Ok(url)) = (self.exact.contains_key(address), Url::parse(address)) {
            self.exact.insert(address.into(), concept);
            self.alike.entry(likeness(url)).or_insert(concept);
        }
    }

    pub fn concept_at(&self, address: &str) -> Option<usize> {
        self.exact.get(address).copied().or_else(|| {
            let mut url = Url::parse(address).ok().filter(is_web)?;
            if self.strip_query {
                url.set_query(None);
            }
            self.alike.get(&likeness(url)).copied()
        })
    }

    /// The body of the concept `from`, and the other concepts that it links to.
    pub fn rewrite(&self, markdown: &str, from: usize) -> (String, Vec<u32>) {
        let mut linked = BTreeSet::new();
        let body = markdown::relink(markdown, |LinkTarget { kind, destination, .. }| {
            // Markdown that the server sent keeps its relative addresses, which would be dead here.
            let is_relative =
                !destination.starts_with("http://") && !destination.starts_with("https://");
            let resolved =
                is_relative.then(|| self.concepts[from].sketch.url.join(destination).ok());
            let resolved = resolved.flatten().filter(is_web).map(String::from);
            let (address, fragment) = split_fragment(resolved.as_ref().unwrap_or(destination));
            let Some(to) = self.concept_at(address).filter(|_| *kind == TargetKind::Link) else {
                return resolved;
            };
            linked.extend((to != from).then_some(to as u32));
            let sketch = &self.concepts[to].sketch;
            let slug = sketch.slug_for(&percent_decode_str(fragment).decode_utf8_lossy());
            Some(match slug.or_else(|| sketch.slug_for(fragment)) {
                Some(slug) => [&self.hrefs[to], "#", slug].concat(),
                None => self.hrefs[to].clone(),
            })
        });
        (body, linked.into_iter().collect())
    }
}

/// A hash route is part of the address, and marks a place in its page with `?id=` or a second `#`.
fn split_fragment(destination: &str) -> (&str, &str) {
    match destination.split_once('#') {
        Some((_, route)) if is_route(route) => {
            let place = route.split_once('#').or_else(|| route.split_once("?id="));
            let start = destination.len() - route.len();
            place.map_or((destination, ""), |(route, id)| (&destination[..start + route.len()], id))
        }
        parts => parts.unwrap_or((destination, "")),
    }
}

/// What the spellings of one page's address have in common.
pub fn likeness(mut url: Url) -> String {
    drop_tracking(&mut url);
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let path = path.strip_suffix("/index.html").unwrap_or(&path).trim_end_matches('/');
    let (port, query) = (url.port().unwrap_or_default(), url.query().unwrap_or_default());
    let route = url.fragment().unwrap_or_default().trim_matches(['!', '/']);
    format!("{}:{port}{path}?{query}#{route}", site_host(&url))
}

/// Points links to these concepts back at their pages.
pub fn restore(markdown: &str, entries: &HashMap<&str, &Entry>) -> String {
    markdown::relink(markdown, |LinkTarget { destination, .. }| {
        let (href, fragment) =
            destination.split_at(destination.find('#').unwrap_or(destination.len()));
        let path = percent_decode_str(href.strip_prefix('/')?).decode_utf8_lossy();
        Some(format!("{}{fragment}", entries.get(&*path)?.url))
    })
}
