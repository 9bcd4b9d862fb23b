//! From a manifest and the last run's sightings to a unit of work for each host.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use url::Url;

use super::sightings::{Sightings, footprint};
use crate::{
    base::Result,
    corpus::history::{History, Sighting},
    jobs::sync::{
        SyncOptions,
        manifest::Source,
        naming::{canonical, host},
        unit::{Carried, Known, Unit, Walk},
    },
};

/// Lowest tier first, and then in the manifest's order.
pub fn units(
    history: &History,
    sightings: &Sightings,
    options: &SyncOptions,
    may_be_private: bool,
) -> Result<Vec<Unit>> {
    let mut sources: Vec<_> = sightings.manifest.sources.iter().enumerate().collect();
    sources.sort_by_key(|(_, source)| source.priority_tier);
    let requests = Carried::from(&options.requests);
    let (mut units, mut numbers) = (Vec::new(), HashMap::default());
    for (place, source) in sources {
        let mut known = known_by_host(sightings, place);
        for (host, mut walk) in walks(place, source) {
            recall(history, &mut walk, known.remove(&host).unwrap_or_default(), options.fresh)?;
            let id = &sightings.manifest.manifest_id;
            walk.had_sitemap = walk.follow && history.had_sitemap(id, &source.source_id, &host)?;
            walk.is_fresh = options.fresh;
            let number = *numbers.entry(host.clone()).or_insert(units.len());
            if number == units.len() {
                units.push(Unit {
                    number,
                    host,
                    tier: source.priority_tier,
                    gap: Duration::ZERO,
                    may_be_private,
                    options: options.walk.clone(),
                    requests: requests.clone(),
                    walks: Vec::new(),
                });
            }
            let gap = source.rate_limit_rps.map(|rate| Duration::from_secs_f64(rate.recip()));
            units[number].gap = units[number].gap.max(gap.unwrap_or_default());
            units[number].walks.push(walk);
        }
    }
    Ok(units)
}

/// One for each host that the source names, the seed's first.
fn walks(place: usize, source: &Source) -> Vec<(String, Walk)> {
    let (mut walks, mut places) = (Vec::new(), HashMap::default());
    let mut seen = HashSet::default();
    for (order, url) in source.listed().enumerate() {
        let index = *places.entry(host(url)).or_insert(walks.len());
        if index == walks.len() {
            walks.push((host(url), Walk::new(place, source.extractor)));
        }
        let walk = &mut walks[index].1;
        let is_prefix = order > 0 || source.allowed_prefixes.is_empty();
        if seen.insert(canonical(url)) {
            walk.starts.push(url.clone());
            walk.required += usize::from(order == 0 || !source.follows());
        }
        walk.follow |= is_prefix && source.follows();
        walk.roots.extend((is_prefix || !source.follows()).then(|| url.clone()));
    }
    // The seed may be a short address that redirects to a prefix on another host.
    let (seed_host, seed) = &mut walks[0];
    if !seed.follow {
        seed.roots.extend(source.listed().filter(|url| host(url) != *seed_host).cloned());
    }
    walks
}

fn known_by_host(sightings: &Sightings, source: usize) -> HashMap<String, Vec<&Sighting>> {
    let mut by_host: HashMap<_, Vec<_>> = HashMap::default();
    for (_, held) in sightings.held.range((source, String::new())..(source + 1, String::new())) {
        if let Ok(address) = Url::parse(&held.sighting.address) {
            by_host.entry(host(&address)).or_default().push(&held.sighting);
        }
    }
    by_host
}

fn recall(
    history: &History,
    walk: &mut Walk,
    sightings: Vec<&Sighting>,
    fresh: bool,
) -> Result<()> {
    let mut places: HashMap<String, u32> = HashMap::default();
    for sighting @ Sighting { address, shaping, links, .. } in sightings {
        let mut footprint = footprint(sighting)?;
        // A page that is not sent again must not leave the crawl without its links.
        if fresh || walk.follow && links.is_none() {
            footprint.validators = None;
        }
        let links =
            links.as_ref().filter(|_| walk.follow).map(|hash| history.text(hash)).transpose()?;
        let place = |link: &str| {
            places.get(link).copied().unwrap_or_else(|| {
                walk.links.push(link.into());
                *places.entry(link.into()).or_insert(walk.links.len() as u32 - 1)
            })
        };
        let links = links.unwrap_or_default().lines().map(place).collect();
        walk.known.push(Known {
            address: address.clone(),
            shaping: shaping.clone(),
            footprint,
            links,
        });
    }
    Ok(())
}
