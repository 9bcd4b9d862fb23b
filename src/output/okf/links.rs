//! Turning links to bundled pages into links to their concepts.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{index, plan::Concept};
use crate::{
    markdown::{self, LinkTarget, TargetKind},
    url::{UrlKey, is_route, is_web, route},
};

pub struct ConceptLinks<'a> {
    concepts: &'a [Concept<'a>],
    /// Most links spell an address exactly as the crawl did, and need no parsing.
    exact: HashMap<String, LinkedConcept>,
    by_key: HashMap<UrlKey, LinkedConcept>,
    strip_query: bool,
    used_aliases: Mutex<BTreeMap<String, Url>>,
}

/// A concept's index, and the alias that leads to it, if it takes one.
type LinkedConcept = (usize, Option<String>);

impl<'a> ConceptLinks<'a> {
    pub fn new(concepts: &'a [Concept<'a>], strip_query: bool) -> Self {
        let (exact, by_key, used_aliases) = Default::default();
        let mut links = Self { concepts, exact, by_key, strip_query, used_aliases };
        for (index, Concept { page, .. }) in concepts.iter().enumerate() {
            links.insert(&page.url, (index, None));
        }
        links
    }

    /// Gives a concept another address, unless that one is taken.
    pub fn add_alias(&mut self, address: &str, concept: Option<usize>) {
        if let (Some(index), Ok(url)) = (concept, Url::parse(address))
            && self.concept_at(address) != concept
        {
            self.insert(&url, (index, Some(address.into())));
        }
    }

    fn insert(&mut self, url: &Url, concept: LinkedConcept) {
        self.exact.entry(url.to_string()).or_insert(concept.clone());
        self.by_key.entry(UrlKey::of(url)).or_insert(concept);
    }

    pub fn concept_at(&self, address: &str) -> Option<usize> {
        self.find(address).map(|(index, _)| *index)
    }

    fn find(&self, address: &str) -> Option<&LinkedConcept> {
        self.exact.get(address).or_else(|| {
            let mut url = Url::parse(address).ok().filter(is_web)?;
            if self.strip_query {
                url.set_query(None);
            }
            self.by_key.get(&UrlKey::of(&url))
        })
    }

    /// The aliases that `rewrite` has needed, each with its page's address.
    pub fn used_aliases(&self) -> BTreeMap<String, Url> {
        self.used_aliases.lock().unwrap().clone()
    }

    /// The body of the concept `from`, and the other concepts that it links to.
    pub fn rewrite(&self, markdown: &str, from: usize) -> (String, Vec<u32>) {
        let mut linked = BTreeSet::new();
        let body = markdown::relink(markdown, |LinkTarget { kind, destination, .. }| {
            // Plain text keeps its relative addresses, which would be dead here.
            let is_relative =
                !destination.starts_with("http://") && !destination.starts_with("https://");
            let resolved = is_relative.then(|| self.concepts[from].page.url.join(destination).ok());
            let resolved = resolved.flatten().filter(is_web).map(String::from);
            let (address, fragment) = split_fragment(resolved.as_ref().unwrap_or(destination));
            let Some(&(to, ref alias)) = self.find(address).filter(|_| *kind == TargetKind::Link)
            else {
                return resolved;
            };
            linked.extend((to != from).then_some(to as u32));
            let Concept { page, path, .. } = &self.concepts[to];
            if let Some(alias) = alias {
                self.used_aliases.lock().unwrap().insert(alias.clone(), page.url.clone());
            }
            let href = route::href(&relative_path(&self.concepts[from].path, path));
            let slug = page.slug_for(&percent_decode_str(fragment).decode_utf8_lossy());
            Some(match slug.or_else(|| page.slug_for(fragment)) {
                Some(slug) => format!("{href}#{slug}"),
                None => href,
            })
        });
        (body, linked.into_iter().collect())
    }
}

/// The way from one file of the bundle to another.
fn relative_path(from: &str, to: &str) -> String {
    let folders = index::folders_of(from).zip(index::folders_of(to)).skip(1);
    let shared = folders.take_while(|(a, b)| a == b).last().map_or(0, |(it, _)| it.len() + 1);
    "../".repeat(from[shared..].matches('/').count()) + &to[shared..]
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

/// Points the links of the file at `path` back at the pages of these concepts.
pub fn restore_links(markdown: &str, path: &str, urls: &HashMap<String, Url>) -> String {
    let Ok(file) = Url::parse(&format!("bundle:/{}", route::href(path))) else {
        return markdown.into();
    };
    markdown::relink(markdown, |LinkTarget { destination, .. }| {
        let target =
            file.join(destination).ok().filter(|target| target.scheme() == file.scheme())?;
        let url =
            urls.get(&*percent_decode_str(target.path().strip_prefix('/')?).decode_utf8_lossy())?;
        Some(format!("{url}{}", destination.find('#').map_or("", |at| &destination[at..])))
    })
}
