//! Turning links to saved pages into links to their files, and back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::{
    corpus::Decision,
    markdown::{self, Fragments, LinkTarget, TargetKind},
    url::{UrlKey, is_local, is_route, is_web, route},
};

/// A page that has a file.
#[derive(Clone, Copy)]
pub struct LinkedPage<'a> {
    pub url: &'a Url,
    pub hash: &'a str,
    pub path: &'a str,
    pub fragments: &'a Fragments,
}

/// The addresses that gave another's page, each with where it ended and its content's hash.
#[derive(Default)]
pub struct Aliases(BTreeMap<String, (Url, String)>);

impl Aliases {
    pub fn add(&mut self, decision: &Decision) {
        let (Decision::Accept { observation, .. } | Decision::Alias(observation)) = decision else {
            return;
        };
        let page = observation.page().expect("it gave a page");
        let is_alias =
            |address: &&Url| matches!(decision, Decision::Alias(_)) || **address != page.url;
        for address in [&observation.address, &page.url].into_iter().filter(is_alias) {
            self.0.insert(address.to_string(), (page.url.clone(), page.content_hash.clone()));
        }
    }
}

pub struct LocalLinks<'a> {
    pages: Vec<LinkedPage<'a>>,
    /// Most links spell an address exactly as the crawl did, and need no parsing.
    exact: HashMap<String, Destination>,
    by_key: HashMap<UrlKey, Destination>,
    strip_query: bool,
    used_aliases: Mutex<BTreeMap<String, Url>>,
}

/// A page's index, and the alias that leads to it, if it takes one.
type Destination = (usize, Option<String>);

impl<'a> LocalLinks<'a> {
    pub fn new(pages: Vec<LinkedPage<'a>>, aliases: &Aliases, strip_query: bool) -> Self {
        let by_hash: HashMap<_, _> = pages.iter().map(|page| page.hash).zip(0..).collect();
        let (exact, by_key, used_aliases) = Default::default();
        let mut links = Self { pages, exact, by_key, strip_query, used_aliases };
        for index in 0..links.pages.len() {
            links.insert(links.pages[index].url, (index, None));
        }
        for (address, (url, hash)) in &aliases.0 {
            links.add_alias(address, links.page_at(url.as_str()).or(by_hash.get(&**hash).copied()));
        }
        links
    }

    /// Gives a page another address, unless that one is taken.
    pub fn add_alias(&mut self, address: &str, page: Option<usize>) {
        if let (Some(index), Ok(url)) = (page, Url::parse(address))
            && self.page_at(address) != page
        {
            self.insert(&url, (index, Some(address.into())));
        }
    }

    fn insert(&mut self, url: &Url, page: Destination) {
        self.exact.entry(url.to_string()).or_insert(page.clone());
        self.by_key.entry(UrlKey::of(url)).or_insert(page);
    }

    pub fn page_at(&self, address: &str) -> Option<usize> {
        self.find(address).map(|(index, _)| *index)
    }

    fn find(&self, address: &str) -> Option<&Destination> {
        self.exact.get(address).or_else(|| {
            let mut url = Url::parse(address).ok().filter(|url| is_web(url) || is_local(url))?;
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

    /// The text of the page `from`, and the other pages that it links to.
    pub fn rewrite(&self, markdown: &str, from: usize) -> (String, Vec<u32>) {
        let mut linked = BTreeSet::new();
        let body = markdown::relink(markdown, |LinkTarget { kind, destination, .. }| {
            // Plain text keeps its relative addresses, which would be dead here.
            let is_relative =
                !destination.starts_with("http://") && !destination.starts_with("https://");
            let resolved = is_relative.then(|| self.pages[from].url.join(destination).ok());
            let resolved = resolved.flatten().filter(is_web).map(String::from);
            let (address, fragment) = split_fragment(resolved.as_ref().unwrap_or(destination));
            let Some(&(to, ref alias)) = self.find(address).filter(|_| *kind == TargetKind::Link)
            else {
                return resolved;
            };
            linked.extend((to != from).then_some(to as u32));
            let LinkedPage { url, path, fragments, .. } = self.pages[to];
            if let Some(alias) = alias {
                self.used_aliases.lock().unwrap().insert(alias.clone(), url.clone());
            }
            let href = route::relative(self.pages[from].path, path);
            let slug = fragments.slug_for(&percent_decode_str(fragment).decode_utf8_lossy());
            Some(match slug.or_else(|| fragments.slug_for(fragment)) {
                Some(slug) => format!("{href}#{slug}"),
                None => href,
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

/// Points the links of the file at `path` back at the pages that these files hold.
pub fn restore_links(markdown: &str, path: &str, urls: &HashMap<String, Url>) -> String {
    let Ok(file) = Url::parse(&format!("saved:/{}", route::href(path))) else {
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
