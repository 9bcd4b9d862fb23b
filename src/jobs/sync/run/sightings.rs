//! What each source has seen at each address: as the last run left it, then as this one finds it.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    ledger::{Findings, Noted, Staged},
    reach::Reach,
};
use crate::{
    base::{Code, Error, Result},
    corpus::history::{Failure, History, Sighting},
    crawl::Footprint,
    jobs::sync::{Manifest, naming::canonical, unit::Verdict},
};

/// A source's place in the manifest, and an address as it was requested.
type Key = (usize, String);

/// The addresses that proved to have no page, each with its canonical form and the proof.
type Gone = BTreeMap<Key, (String, Error)>;

pub struct Sightings {
    pub manifest: Arc<Manifest>,
    pub reach: Reach,
    pub held: BTreeMap<Key, Held>,
    /// Those that no longer hold.
    pub forgotten: Vec<Sighting>,
    pub failures: Vec<Failure>,
}

pub struct Held {
    pub sighting: Sighting,
    pub standing: Standing,
    /// Whether the store has it just so.
    pub is_stored: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Unvisited,
    Confirmed,
    Failed,
}

impl Sightings {
    /// A page has left the manifest only if no source reaches it, so that renaming or splitting a
    /// source during an outage deletes nothing.
    pub fn load(history: &History, manifest: Arc<Manifest>) -> Result<Self> {
        let reach = Reach::of(&manifest);
        let ids = manifest.sources.iter().map(|source| source.source_id.as_str());
        let places: HashMap<_, _> = ids.zip(0..).collect();
        let (mut held, mut forgotten) = (BTreeMap::new(), Vec::new());
        for sighting in history.sightings(&manifest.manifest_id)? {
            let own = places.get(sighting.source_id.as_str());
            match own.filter(|&&own| reach.includes(own, &sighting.address)) {
                Some(&own) => {
                    let key = (own, sighting.address.clone());
                    held.insert(
                        key,
                        Held { sighting, standing: Standing::Unvisited, is_stored: true },
                    );
                }
                None => forgotten.push(sighting),
            }
        }
        let mut sightings =
            Self { manifest, reach, held, forgotten: Vec::new(), failures: Vec::new() };
        for orphan in &forgotten {
            for heir in sightings.reach.sources(&orphan.address) {
                sightings.inherit((heir, orphan.address.clone()), orphan);
            }
        }
        Ok(Self { forgotten, ..sightings })
    }

    pub fn update(&mut self, findings: &mut Findings) -> Result<()> {
        let mut gone = Gone::new();
        for Noted { source, address, verdict } in findings.noted.drain(..) {
            let key = (source, address.to_string());
            match verdict {
                _ if source >= self.manifest.sources.len() => {}
                Verdict::Read(staged) => self.read(key, *staged),
                Verdict::Same => self.mark(&key, Standing::Confirmed),
                Verdict::Gone(error) => _ = gone.insert(key, (canonical(&address), error)),
                Verdict::Failed(error) => {
                    self.mark(&key, Standing::Failed);
                    self.fail(key, error);
                }
            }
        }
        self.correct_redirects();
        self.keep_targets(&findings.incomplete, &gone)?;
        self.forget_disproved(&findings.incomplete, gone);
        Ok(())
    }

    /// One source may find a page at an address that another last saw redirect, and could not check.
    fn correct_redirects(&mut self) {
        let is_confirmed = |held: &Held| held.standing == Standing::Confirmed;
        let unchecked = self.held.iter().filter(|(_, held)| !is_confirmed(held));
        let mut redirects: HashMap<String, Vec<Key>> = HashMap::default();
        for (key, held) in unchecked {
            let own = Url::parse(&key.1).map(|address| canonical(&address));
            if let Some(own) = own.ok().filter(|own| *own != held.sighting.url) {
                redirects.entry(own).or_default().push(key.clone());
            }
        }
        let pages = self.held.values().filter(|held| is_confirmed(held)).map(|held| &held.sighting);
        let corrections: Vec<_> =
            pages.filter_map(|page| Some((redirects.remove(&page.url)?, page.clone()))).collect();
        for (keys, page) in corrections {
            for key in keys {
                self.forgotten.extend(self.held.remove(&key).map(|held| held.sighting));
                self.inherit(key, &page);
            }
        }
    }

    /// A page may be known only by a redirect to it. The end of that redirect is no proof against
    /// the page, so a source that reaches it and was not seen in full keeps it under its own address.
    fn keep_targets(&mut self, incomplete: &HashSet<usize>, gone: &Gone) -> Result<()> {
        let in_doubt = self.held.iter().filter(|(key, held)| {
            held.standing == Standing::Unvisited
                && (gone.contains_key(key) || !incomplete.contains(&key.0))
        });
        let mut targets = Vec::new();
        for sighting in in_doubt.map(|(_, held)| &held.sighting).chain(&self.forgotten) {
            let target = footprint(sighting)?.url;
            if target.as_str() != sighting.address {
                targets.push((String::from(target), sighting.clone()));
            }
        }
        for (target, sighting) in targets {
            for heir in
                self.reach.sources(&target).into_iter().filter(|heir| incomplete.contains(heir))
            {
                self.inherit((heir, target.clone()), &sighting);
            }
        }
        Ok(())
    }

    fn forget_disproved(&mut self, incomplete: &HashSet<usize>, gone: Gone) {
        // A listed page that is gone takes along what its earlier spellings had seen.
        let gone_listed: HashSet<_> = (gone.iter())
            .filter(|((source, _), _)| !self.manifest.sources[*source].follows())
            .map(|((source, _), (url, _))| (*source, url.as_str()))
            .collect();
        let is_disproved = |(key, held): &(Key, Held)| {
            let is_absent = !incomplete.contains(&key.0)
                || gone_listed.contains(&(key.0, held.sighting.url.as_str()));
            held.standing == Standing::Unvisited && (is_absent || gone.contains_key(key))
        };
        let disproved: BTreeMap<_, _>;
        (disproved, self.held) = std::mem::take(&mut self.held).into_iter().partition(is_disproved);
        let lost = disproved.values().map(|held| &held.sighting).chain(&self.forgotten);
        let had_pages: HashSet<_> = lost.map(|sighting| sighting.url.clone()).collect();
        for (key, (url, error)) in gone {
            // A listed address that never had a page, or has had none since, is a fault to fix.
            if !disproved.contains_key(&key) && !had_pages.contains(&url) {
                self.fail(key, error);
            }
        }
        self.forgotten.extend(disproved.into_values().map(|held| held.sighting));
    }

    fn inherit(&mut self, key: Key, from: &Sighting) {
        let (source_id, address) = (self.manifest.sources[key.0].source_id.clone(), key.1.clone());
        let sighting = Sighting { source_id, address, ..from.clone() };
        let inherited = Held { sighting, standing: Standing::Unvisited, is_stored: false };
        self.held.entry(key).or_insert(inherited);
    }

    fn read(&mut self, key: Key, staged: Staged) {
        let earlier = self.held.get(&key);
        let source_id = self.manifest.sources[key.0].source_id.clone();
        let sighting =
            staged.sighting(source_id, key.1.clone(), earlier.map(|held| &held.sighting));
        let Some(sighting) = sighting else { return };
        let is_stored = earlier.is_some_and(|held| held.is_stored && held.sighting == sighting);
        let has_moved = earlier.is_some_and(|held| held.sighting.url != sighting.url);
        let replaced =
            self.held.insert(key, Held { sighting, standing: Standing::Confirmed, is_stored });
        self.forgotten.extend(replaced.filter(|_| has_moved).map(|held| held.sighting));
    }

    fn mark(&mut self, key: &Key, standing: Standing) {
        if let Some(held) = self.held.get_mut(key) {
            held.standing = standing;
        }
    }

    fn fail(&mut self, (source, url): Key, error: Error) {
        let source_id = self.manifest.sources[source].source_id.clone();
        self.failures.push(Failure { url, source_id, problem: error.into() });
    }
}

pub fn footprint(Sighting { address, footprint, .. }: &Sighting) -> Result<Footprint> {
    serde_json::from_str(footprint).map_err(|cause| {
        Error::new(Code::Io, format!("The store's entry for {address} is damaged: {cause}."))
    })
}
