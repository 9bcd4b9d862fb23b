//! What ranking needs to know of every chunk and page, small enough to hold in memory. It is made
//! anew at each update, since one page's links change what is known of others.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    decode,
    document::{OutLink, PageProfile},
    encode, postings,
    role::Role,
};
use crate::{
    base::{Code, Error, Result, options::invalid},
    text::Language,
    url::{Address, HostKey, UrlPrefix},
};

/// What a link from an index or a table of contents counts as, beside 1 for one from the text.
const NAVIGATION_LINK: f32 = 0.25;
const MAX_HOSTS_NAMED: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Catalog {
    pub pages: Vec<PageFacts>,
    /// By id, with a gap for each that has been removed.
    pub chunks: Vec<Option<ChunkFacts>>,
    /// Less the gaps.
    pub chunk_count: usize,
}

#[derive(Serialize, Deserialize)]
pub struct PageFacts {
    pub url: String,
    pub key: u64,
    pub language: Language,
    pub chunks: u32,
    /// In all its chunks but navigation.
    pub words: u32,
    /// How many other pages link to it.
    pub in_links: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ChunkFacts {
    /// Its place in `Catalog::pages`.
    pub page: u32,
    pub words: u16,
    pub role: Role,
    /// A hash of its headings and visible text, by which its vector is kept.
    #[serde(with = "postcard::fixint::le")]
    pub content: u64,
}

/// Where links lead: the pages by their keys, each with its first chunk, and the anchors' chunks.
#[derive(Default)]
struct LinkTargets {
    pages: HashMap<u64, (usize, u32)>,
    anchors: HashMap<u64, u32>,
}

impl Catalog {
    pub fn chunk(&self, id: usize) -> Option<&ChunkFacts> {
        self.chunks.get(id)?.as_ref()
    }

    pub fn page_of(&self, chunk: &ChunkFacts) -> &PageFacts {
        &self.pages[chunk.page as usize]
    }

    /// Each chunk with its id.
    pub fn live_chunks(&self) -> impl Iterator<Item = (usize, &ChunkFacts)> {
        self.chunks.iter().enumerate().filter_map(|(id, chunk)| Some((id, chunk.as_ref()?)))
    }

    /// For each page, whether it is beneath `site`. Some are, or else it is an error.
    pub fn pages_of(&self, site: Option<&str>, folder: &str) -> Result<Vec<bool>> {
        let Some(site) = site else { return Ok(vec![true; self.pages.len()]) };
        let expected = "expected an address or a host, such as example.com/docs";
        let prefix = UrlPrefix::parse(site).map_err(|_| invalid("site", expected))?;
        let urls: Vec<_> = self.pages.iter().map(|page| Url::parse(&page.url).ok()).collect();
        for test in [UrlPrefix::holds, UrlPrefix::begins] {
            let is_within = |url: &Option<Url>| url.as_ref().is_some_and(|url| test(&prefix, url));
            if urls.iter().any(is_within) {
                return Ok(urls.iter().map(is_within).collect());
            }
        }
        let hosts: BTreeSet<_> =
            urls.iter().flatten().map(|it| HostKey::of(it).to_string()).collect();
        let hosts: Vec<_> =
            hosts.into_iter().filter(|it| !it.is_empty()).take(MAX_HOSTS_NAMED).collect();
        let hosts = if hosts.is_empty() { "local files".into() } else { hosts.join(", ") };
        let site = Address::shown(site);
        let message =
            format!("No page in {folder} is beneath {site}. Its pages are from: {hosts}.");
        Err(Error::new(Code::NotFound, message))
    }

    /// Replaces the catalog and the postings of links' text. No chunk's id reaches `next_chunk`.
    pub(super) fn rebuild(database: &Connection, next_chunk: u32) -> Result<()> {
        let mut catalog = Self { chunks: vec![None; next_chunk as usize], ..Self::default() };
        let mut targets = LinkTargets::default();
        let mut profiles =
            database.prepare("SELECT first_chunk, profile FROM pages ORDER BY key")?;
        for row in profiles.query_map([], |row| <(u32, Vec<u8>)>::try_from(row))? {
            let (first, profile) = row?;
            catalog.add_page(first, decode(&profile)?, &mut targets);
        }
        let mut linked = HashMap::default();
        let mut links = database.prepare("SELECT links FROM pages")?;
        for row in links.query_map([], |row| row.get::<_, Vec<u8>>(0))? {
            catalog.add_links(decode(&row?)?, &targets, &mut linked);
        }
        postings::replace_links(database, linked)?;
        database
            .execute("REPLACE INTO catalog (rowid, bytes) VALUES (1, ?)", [encode(&catalog)])?;
        Ok(())
    }

    fn add_page(&mut self, first: u32, profile: PageProfile, targets: &mut LinkTargets) {
        let PageProfile { url, key, language, chunks, anchors } = profile;
        let page = self.pages.len();
        for (slot, chunk) in self.chunks.iter_mut().skip(first as usize).zip(&chunks) {
            *slot = Some(ChunkFacts { page: page as u32, ..*chunk });
        }
        if !chunks.is_empty() {
            targets.pages.insert(key, (page, first));
            // Reversed, since the first of two equal ids is the one that a browser finds.
            targets
                .anchors
                .extend(anchors.into_iter().rev().map(|(id, chunk)| (id, first + chunk)));
        }
        let text = chunks.iter().filter(|chunk| chunk.role != Role::Navigation);
        let words = text.map(|chunk| u32::from(chunk.words)).sum();
        self.chunk_count += chunks.len();
        let chunks = chunks.len() as u32;
        self.pages.push(PageFacts { url, key, language, chunks, words, in_links: 0.0 });
    }

    /// Takes in one page's links. It counts once for each page that it links to.
    fn add_links(
        &mut self,
        links: Vec<OutLink>,
        targets: &LinkTargets,
        linked: &mut HashMap<String, Vec<u32>>,
    ) {
        let mut weights = HashMap::<usize, f32>::default();
        for OutLink { page, anchor, is_in_text, terms } in links {
            let Some(&(page, first)) = targets.pages.get(&page) else { continue };
            let weight = weights.entry(page).or_default();
            *weight = weight.max(if is_in_text { 1.0 } else { NAVIGATION_LINK });
            let chunk = targets.anchors.get(&anchor).copied().unwrap_or(first);
            terms.into_iter().for_each(|term| linked.entry(term).or_default().push(chunk));
        }
        weights.into_iter().for_each(|(page, weight)| self.pages[page].in_links += weight);
    }
}
