//! A walk's memory: it tells the crawl what the last run knew, and turns visits into findings.
//!
//! Pages are taken from here and not from the crawl's outcomes, which leave out an address that
//! leads to a page already seen. Tracking needs every one, since either may be the one that lasts.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::{
    base::{Code, Error, Result},
    corpus::Content,
    crawl::{Footprint, Memory, Recollection, Visit},
    jobs::sync::{
        naming::canonical,
        unit::{Finding, Known, Reading, Text, Verdict, Walk},
    },
};

pub struct Notebook {
    source: usize,
    follow: bool,
    shaping: String,
    known: HashMap<String, Known>,
    /// Where the known addresses redirected to.
    targets: HashSet<String>,
    links: Vec<String>,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// No more pile up than the crawl may run ahead of its reader.
    unsent: Vec<Finding>,
    visited: HashSet<String>,
    has_failed: bool,
    has_answered: bool,
    has_sitemap: bool,
}

impl Notebook {
    /// Takes what the walk knows.
    pub fn new(walk: &mut Walk, shaping: String) -> Self {
        let moved = walk.known.iter().filter(|known| known.footprint.url.as_str() != known.address);
        let targets = moved.map(|known| known.footprint.url.to_string()).collect();
        let known = walk.known.drain(..).map(|known| (known.address.clone(), known)).collect();
        let (source, follow, links) = (walk.source, walk.follow, std::mem::take(&mut walk.links));
        Self { source, follow, shaping, known, targets, links, notes: Mutex::default() }
    }

    pub fn knows(&self, address: &str) -> bool {
        self.known.contains_key(address) || self.targets.contains(address)
    }

    pub fn has_failed(&self) -> bool {
        self.notes.lock().unwrap().has_failed
    }

    /// Whether the host has given a page, or proof that one is gone.
    pub fn has_answered(&self) -> bool {
        self.notes.lock().unwrap().has_answered
    }

    /// Whether sitemaps listed any page.
    pub fn has_sitemap(&self) -> bool {
        self.notes.lock().unwrap().has_sitemap
    }

    pub fn known_count(&self) -> usize {
        self.known.len()
    }

    /// The known addresses that no finding speaks of, in order.
    pub fn unvisited(&self) -> Vec<Url> {
        let visited = &self.notes.lock().unwrap().visited;
        let left = self.known.keys().filter(|address| !visited.contains(*address));
        let mut left: Vec<_> = left.filter_map(|address| Url::parse(address).ok()).collect();
        left.sort_unstable();
        left
    }

    pub fn note(&self, address: Url, verdict: Verdict<Box<Reading>>) {
        let notes = &mut *self.notes.lock().unwrap();
        let is_failure = matches!(verdict, Verdict::Failed(_));
        notes.has_failed |= is_failure;
        notes.has_answered |= !is_failure;
        notes.visited.insert(address.to_string());
        notes.unsent.push(Finding { source: self.source, address, verdict });
    }

    /// Whether the two findings not yet taken have the same new text.
    pub fn has_read_one_text_twice(&self) -> bool {
        let notes = self.notes.lock().unwrap();
        let [
            Finding { verdict: Verdict::Read(one), .. },
            Finding { verdict: Verdict::Read(other), .. },
        ] = &notes.unsent[..]
        else {
            return false;
        };
        one.text.is_some() && one.footprint.content_hash == other.footprint.content_hash
    }

    pub fn take_findings(&self) -> Vec<Finding> {
        std::mem::take(&mut self.notes.lock().unwrap().unsent)
    }

    /// What was known of the address, if this extractor would have made the same of it.
    fn reusable(&self, address: &str) -> Option<&Known> {
        self.known.get(address).filter(|known| known.shaping == self.shaping)
    }

    fn judge(
        &self,
        address: &Url,
        footprint: &Footprint,
        content: &Content,
    ) -> Verdict<Box<Reading>> {
        let known = self.known.get(address.as_str());
        if !footprint.moved && known.is_some_and(|known| is_diverted(address, known, footprint)) {
            let message = format!(
                "{address} redirects to {} for now, so its last record is kept. \
                 If the move is for good, take the old address out of the manifest.",
                footprint.url
            );
            return Verdict::Failed(Error::new(Code::HttpStatus, message));
        }
        let known = self.reusable(address.as_str());
        let is_new =
            known.is_none_or(|known| known.footprint.content_hash != footprint.content_hash);
        let text = is_new.then(|| Text {
            title: content.page.title.clone(),
            markdown: content.page.markdown.clone(),
            anchors: content.anchors.clone(),
        });
        let (shaping, footprint) = (self.shaping.clone(), footprint.clone());
        Verdict::Read(Reading { shaping, footprint, was_followed: self.follow, text }.into())
    }
}

/// Whether an address that was a page itself now leads to another, such as a login form.
fn is_diverted(address: &Url, known: &Known, now: &Footprint) -> bool {
    let own = canonical(address);
    canonical(&now.url) != own && canonical(&known.footprint.url) == own
}

impl Memory for Notebook {
    fn may_wait(&self) -> bool {
        false
    }

    fn recall(&self, address: &str) -> Result<Option<Recollection>> {
        Ok(self.reusable(address).map(|known| {
            let links = known.links.iter().filter_map(|&place| self.links.get(place as usize));
            let footprint =
                Footprint { links: links.cloned().collect(), ..known.footprint.clone() };
            Recollection::Earlier(footprint.into())
        }))
    }

    fn remember(&self, address: &str, visit: &Visit, content: Option<&mut Content>) -> Result<()> {
        if let Visit::Listed(pages) = visit {
            self.notes.lock().unwrap().has_sitemap |= !pages.is_empty();
        }
        let (Visit::Read(footprint), Ok(address)) = (visit, Url::parse(address)) else {
            return Ok(());
        };
        let verdict =
            content.map_or(Verdict::Same, |content| self.judge(&address, footprint, content));
        self.note(address, verdict);
        Ok(())
    }
}
