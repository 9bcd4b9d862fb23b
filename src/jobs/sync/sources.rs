//! A manifest's sources in the order of their work, and which of them a stored page belongs to.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::manifest::{Format, Manifest, ManifestSource};
use crate::{
    base::to_json,
    convert::Kind,
    crawl::{Extent, Roots, StoredPage},
    output::feed::{RecordSource, canonical},
    url::{HostKey, digest, is_local, same_site},
};

/// A source's number is its place by tier, and then in the manifest.
pub struct Sources {
    pub manifest: Arc<Manifest>,
    order: Vec<usize>,
    extent: Extent,
    by_id: HashMap<String, usize>,
    by_host: HashMap<HostKey, Vec<usize>>,
    /// For each source: the canonical addresses that it lists, and what it follows beneath.
    reach: Vec<(HashSet<u128>, Roots)>,
}

impl Sources {
    pub fn new(manifest: Arc<Manifest>, extent: Extent) -> Self {
        let mut order: Vec<_> = (0..manifest.sources.len()).collect();
        order.sort_by_key(|&place| manifest.sources[place].priority_tier);
        let (mut by_id, mut by_host, mut reach) =
            (HashMap::default(), HashMap::<_, Vec<_>>::default(), Vec::new());
        for (number, source) in order.iter().map(|&place| &manifest.sources[place]).enumerate() {
            by_id.insert(source.source_id.clone(), number);
            for host in source.listed().map(HostKey::of).collect::<HashSet<_>>() {
                by_host.entry(host).or_default().push(number);
            }
            let listed = source.listed().map(|url| digest(canonical(url))).collect();
            reach.push((listed, Roots::new(source.followed())));
        }
        Self { manifest, order, extent, by_id, by_host, reach }
    }

    pub fn get(&self, number: usize) -> &ManifestSource {
        &self.manifest.sources[self.order[number]]
    }

    pub fn all(&self) -> impl Iterator<Item = (usize, &ManifestSource)> {
        (0..self.order.len()).map(|number| (number, self.get(number)))
    }

    /// The names under which the sources' pages are stored. A wider `--scope` is part of the name,
    /// so that a later run without it does not take those pages to have left the manifest.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.all().map(|(_, source)| match self.extent {
            Extent::Path => source.source_id.clone(),
            wider => format!("{}\n{}", source.source_id, to_json(&wider)),
        })
    }

    fn parse_name(&self, name: &str) -> (Option<usize>, Option<Extent>) {
        let (id, extent) = name.split_once('\n').unwrap_or((name, ""));
        (self.by_id.get(id).copied(), serde_json::from_str(extent).ok())
    }

    /// The page's own source if that still reaches it, or else the first that does, so that
    /// renaming or splitting a source during an outage deletes nothing.
    pub fn owner(&self, page: &StoredPage, name: &str) -> Option<usize> {
        let via = page.via.as_deref().and_then(|via| Url::parse(via).ok());
        let urls = || [&page.capture.url].into_iter().chain(&via);
        let (own, extent) = self.parse_name(name);
        let reaches = |&number: &usize| {
            let (listed, followed) = &self.reach[number];
            let widened = extent.map(|extent| Roots::widened(self.get(number).followed(), extent));
            urls().any(|url| {
                listed.contains(&digest(canonical(url)))
                    || widened.as_ref().unwrap_or(followed).cover(url)
            })
        };
        // A source's documents may be anywhere on its hosts.
        let is_own_document = |number: &usize| {
            let url = &page.capture.url;
            Kind::of_link(url) == Some(Kind::Document)
                && !is_local(url)
                && self.get(*number).followed().any(|root| same_site(root, url))
        };
        let on_host = urls().filter_map(|url| self.by_host.get(&HostKey::of(url))).flatten();
        own.into_iter().chain(on_host.copied()).find(reaches).or(own.filter(is_own_document))
    }

    pub fn record_source(&self, name: &str) -> Option<RecordSource<'_>> {
        let (rank, _) = self.parse_name(name);
        let source = self.get(rank?);
        Some(RecordSource {
            id: &source.source_id,
            rank: rank?,
            seed: Some(&source.seed_url.url),
            is_prose: source.extractor != Format::ApiJson,
        })
    }

    /// Whether a listed address must be a page. A followed prefix may be a mere folder.
    pub fn requires(&self, number: usize, address: &Url) -> bool {
        let source = self.get(number);
        !source.follows() || source.seed_url.url == *address
    }
}
