//! The concepts that the bundle is to hold, one for each stored page, and their paths.

use foldhash::HashMap;
use url::Url;

use super::{
    bundle::{Bundle, CrawlFacts},
    layout::Layout,
    manifest::{ConceptEntry, Distilled},
    summary::PageSummary,
};
use crate::{
    base::{Result, map_parallel},
    url::digest,
};

/// A page with its place in the bundle.
pub struct Concept<'a> {
    pub page: PageSummary,
    pub path: String,
    pub earlier: Option<&'a ConceptEntry>,
    pub distilled: Option<Distilled>,
}

pub struct BundlePlan<'a> {
    /// In the order of their paths.
    pub concepts: Vec<Concept<'a>>,
    pub removed: Vec<&'a ConceptEntry>,
    /// How many concepts this run did not confirm.
    pub kept: usize,
}

impl<'a> BundlePlan<'a> {
    pub fn new(bundle: &'a Bundle, facts: &mut CrawlFacts, site: &Url) -> Result<Self> {
        let (folder, store) = (&bundle.folder, &bundle.folder.store);
        let mut pages = map_parallel(&store.pages(|_, _| None)?, |_, page| {
            Ok(PageSummary::of(&page.capture, &store.expect_content(&page.capture.url)?))
        })?;
        // The shortest address gets a contested name, whichever page came first.
        pages.sort_by(|a, b| (a.url.as_str().len(), &a.url).cmp(&(b.url.as_str().len(), &b.url)));
        let kept =
            pages.iter().filter(|page| !facts.confirmed.contains(&digest(&page.url))).count();

        let removed = bundle.entries().iter().filter(|it| facts.removed.contains(&digest(&it.url)));
        let mut removed: HashMap<_, _> =
            removed.map(|entry| (entry.path.as_str(), entry)).collect();
        let mut layout = Layout::default();
        let keeps_path = |entry: &&ConceptEntry, layout: &mut Layout| {
            folder.may_write(&entry.path) && layout.take(&entry.path)
        };
        let earlier: Vec<_> = pages
            .iter()
            .map(|page| bundle.entry(&page.url).filter(|it| keeps_path(it, &mut layout)))
            .collect();
        let mut concepts = Vec::with_capacity(pages.len());
        for (page, earlier) in pages.into_iter().zip(earlier) {
            let place = || layout.place(&page.url, site, |path| folder.may_write(path));
            let path = earlier.map(|entry| entry.path.clone()).or_else(place);
            let path = path.ok_or_else(|| folder.no_place_for(&page.url))?;
            // A page at a removed one's path is that page respelled, as after a move to another host.
            let earlier = earlier.or_else(|| removed.remove(path.as_str()));
            let distilled = facts.distilled.remove(&page.url).or_else(|| {
                let earlier = earlier?;
                let stands = bundle.options.keeps_labels[usize::from(earlier.hash != page.hash)];
                earlier.distilled().filter(|_| stands || page.is_from_file)
            });
            concepts.push(Concept { page, path, earlier, distilled });
        }
        concepts.sort_by(|a, b| a.path.cmp(&b.path));
        let mut removed: Vec<_> = removed.into_values().collect();
        removed.sort_by_key(|entry| &entry.path);
        Ok(Self { concepts, removed, kept })
    }
}
