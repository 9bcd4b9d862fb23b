//! Which sources an address belongs to. A source is named by its place in the manifest.

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::{
    crawl::Roots,
    jobs::sync::{
        Manifest,
        naming::{canonical, host},
    },
};

#[derive(Default)]
pub struct Reach {
    /// For each source, the canonical addresses that it lists.
    listed: Vec<HashSet<String>>,
    followed: Vec<Roots>,
    by_host: HashMap<String, Vec<usize>>,
}

impl Reach {
    pub fn of(manifest: &Manifest) -> Self {
        let mut reach = Self::default();
        for (place, source) in manifest.sources.iter().enumerate() {
            reach.listed.push(source.listed().map(canonical).collect());
            reach.followed.push(Roots::new(source.prefixes().filter(|_| source.follows())));
            for host in source.listed().map(host).collect::<HashSet<_>>() {
                reach.by_host.entry(host).or_default().push(place);
            }
        }
        reach
    }

    pub fn lists(&self, source: usize, canonical: &str) -> bool {
        self.listed[source].contains(canonical)
    }

    pub fn includes(&self, source: usize, address: &str) -> bool {
        self.lists(source, address) || Url::parse(address).is_ok_and(|url| self.has(source, &url))
    }

    pub fn sources(&self, address: &str) -> Vec<usize> {
        let Ok(url) = Url::parse(address) else { return Vec::new() };
        let on_host = self.by_host.get(&host(&url)).into_iter().flatten();
        on_host.copied().filter(|&source| self.has(source, &url)).collect()
    }

    fn has(&self, source: usize, url: &Url) -> bool {
        self.followed[source].cover(url) || self.lists(source, &canonical(url))
    }
}
