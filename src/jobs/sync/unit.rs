//! A manifest's work, as a unit for each host.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    manifest::{Bounds, Format, ListedUrl, ManifestSource},
    sources::Sources,
};
use crate::{
    crawl::Baseline,
    output::feed::canonical,
    url::{HostKey, digest},
};

#[derive(Serialize, Deserialize)]
pub struct Unit {
    pub host: String,
    /// The lowest among its sources.
    pub tier: u8,
    /// The least gap between requests.
    pub gap: Duration,
    pub is_fresh: bool,
    /// Lowest tier first.
    pub crawls: Vec<SourceCrawl>,
}

/// One source's work on one host.
#[derive(Serialize, Deserialize)]
pub struct SourceCrawl {
    pub source: usize,
    pub format: Format,
    /// With their tokens.
    pub starts: Vec<Url>,
    /// What links and redirects may lead beneath.
    pub roots: Vec<Url>,
    pub follow: bool,
    pub bounds: Bounds,
    /// Its pages in the baseline.
    pub stored: Vec<usize>,
}

/// Lowest tier first, and then in the manifest's order.
pub fn plan_units(sources: &Sources, baseline: &Baseline, is_fresh: bool) -> Vec<Unit> {
    let mut stored: HashMap<usize, Vec<usize>> = HashMap::default();
    for (index, page) in baseline.pages.iter().enumerate() {
        page.source.into_iter().for_each(|source| stored.entry(source).or_default().push(index));
    }
    let (mut units, mut places) = (Vec::new(), HashMap::default());
    for (number, source) in sources.all() {
        let pages = stored.remove(&number).unwrap_or_default().into_iter();
        let pages = pages.map(|index| (index, &baseline.pages[index].capture.url));
        for (host, crawl) in crawls(number, source, pages) {
            let place = *places.entry(host.clone()).or_insert(units.len());
            if place == units.len() {
                let (host, tier) = (host.to_string(), source.priority_tier);
                units.push(Unit { host, tier, gap: Duration::ZERO, is_fresh, crawls: Vec::new() });
            }
            let gap = source.rate_limit_rps.map(|rate| Duration::from_secs_f64(rate.recip()));
            units[place].gap = units[place].gap.max(gap.unwrap_or_default());
            units[place].crawls.push(crawl);
        }
    }
    units
}

/// One for each host that the source names, the seed's first.
fn crawls<'a>(
    number: usize,
    source: &ManifestSource,
    stored_pages: impl Iterator<Item = (usize, &'a Url)>,
) -> Vec<(HostKey, SourceCrawl)> {
    let (mut crawls, mut places, mut seen) = (Vec::new(), HashMap::default(), HashSet::default());
    for (order, ListedUrl { url, signed, .. }) in source.entries().enumerate() {
        let place = *places.entry(HostKey::of(url)).or_insert(crawls.len());
        if place == crawls.len() {
            let (starts, roots, follow, stored) = Default::default();
            let crawl = SourceCrawl {
                source: number,
                format: source.extractor,
                starts,
                roots,
                follow,
                bounds: source.bounds(),
                stored,
            };
            crawls.push((HostKey::of(url), crawl));
        }
        let crawl = &mut crawls[place].1;
        let is_prefix = order > 0 || source.allowed_prefixes.is_empty();
        crawl.starts.extend(
            seen.insert(digest(canonical(url))).then(|| signed.as_deref().unwrap_or(url).clone()),
        );
        crawl.follow |= is_prefix && source.follows();
        crawl.roots.extend((is_prefix || !source.follows()).then(|| url.clone()));
    }
    // With `--scope domain`, a page may be on a host that the source does not name.
    let following = crawls.iter().position(|(_, crawl)| crawl.follow).unwrap_or_default();
    for (index, url) in stored_pages {
        crawls[places.get(&HostKey::of(url)).copied().unwrap_or(following)].1.stored.push(index);
    }
    // The seed may be a short address that redirects to a prefix on another host.
    let (seed_host, seed) = &mut crawls[0];
    if !seed.follow && places.len() > 1 {
        seed.roots.extend(source.listed().filter(|url| HostKey::of(url) != *seed_host).cloned());
    }
    crawls
}
