//! What each source has seen at each address: as the last run left it, then as this one finds it.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use url::Url;

use super::ledger::{Findings, Noted, Staged};
use crate::{
    crawl::Roots,
    error::{Error, Result},
    store::history::{Failure, History, Sighting},
    track::{
        Manifest,
        manifest::Source,
        naming::{canonical, host},
        unit::Verdict,
    },
};

/// A source's place in the manifest, and an address as it was requested.
type Key = (usize, String);

pub struct Sightings {
    pub manifest: Arc<Manifest>,
    pub held: BTreeMap<Key, Held>,
    /// Stored ones that no longer hold.
    pub forgotten: Vec<Sighting>,
    pub failures: Vec<Failure>,
    reaches: Vec<Reach>,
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

/// The addresses that belong to a source.
struct Reach {
    listed: HashSet<String>,
    followed: Roots,
}

impl Reach {
    fn of(source: &Source) -> Self {
        let followed = Roots::new(source.prefixes().filter(|_| source.follows()));
        Self { listed: source.listed().map(canonical).collect(), followed }
    }

    fn includes(&self, url: &Url) -> bool {
        self.listed.contains(&canonical(url)) || self.followed.cover(url)
    }
}

impl Sightings {
    /// A page has left the manifest only if no source reaches it, so that renaming or splitting a
    /// source during an outage deletes nothing.
    pub fn load(history: &History, manifest: Arc<Manifest>) -> Result<Self> {
        let reaches: Vec<_> = manifest.sources.iter().map(Reach::of).collect();
        let mut by_id = HashMap::default();
        let mut by_host: HashMap<String, Vec<usize>> = HashMap::default();
        for (place, source) in manifest.sources.iter().enumerate() {
            by_id.insert(source.source_id.as_str(), place);
            for host in source.listed().map(host).collect::<HashSet<_>>() {
                by_host.entry(host).or_default().push(place);
            }
        }
        let urls = |sighting: &Sighting| {
            [sighting.address.clone(), sighting.url.clone()]
                .into_iter()
                .flat_map(|url| Url::parse(&url))
        };
        let (mut held, mut forgotten) = (BTreeMap::new(), Vec::new());
        for sighting in history.sightings(&manifest.manifest_id)? {
            let own = by_id.get(sighting.source_id.as_str()).copied();
            match own.filter(|&own| urls(&sighting).any(|url| reaches[own].includes(&url))) {
                Some(own) => {
                    _ = held.insert((own, sighting.address.clone()), Held::new(sighting, true))
                }
                None => forgotten.push(sighting),
            }
        }
        for orphan in &forgotten {
            let heir = urls(orphan).find_map(|url| {
                by_host.get(&host(&url))?.iter().find(|&&place| reaches[place].includes(&url))
            });
            if let Some(&heir) = heir {
                let source_id = manifest.sources[heir].source_id.clone();
                let inherited = || Held::new(Sighting { source_id, ..orphan.clone() }, false);
                held.entry((heir, orphan.address.clone())).or_insert_with(inherited);
            }
        }
        Ok(Self { manifest, held, forgotten, failures: Vec::new(), reaches })
    }

    pub fn is_within(&self, source: usize, url: &Url) -> bool {
        self.reaches[source].includes(url)
    }

    pub fn is_listed(&self, source: usize, canonical: &str) -> bool {
        self.reaches[source].listed.contains(canonical)
    }

    pub fn update(&mut self, findings: &mut Findings) {
        let mut gone = BTreeMap::new();
        for Noted { source, address, verdict } in findings.noted.drain(..) {
            let key = (source, address.to_string());
            match verdict {
                _ if source >= self.reaches.len() => {}
                Verdict::Read(staged) => self.read(key, *staged),
                Verdict::Same => self.mark(&key, Standing::Confirmed),
                Verdict::Gone(error) => _ = gone.insert(key, (canonical(&address), error)),
                Verdict::Failed(error) => {
                    self.mark(&key, Standing::Failed);
                    self.fail(key, error);
                }
            }
        }
        // A listed page that is gone takes along what its earlier spellings had seen.
        let gone_listed: HashSet<_> = (gone.iter())
            .filter(|((source, _), _)| !self.manifest.sources[*source].follows())
            .map(|((source, _), (url, _))| (*source, url.as_str()))
            .collect();
        let is_disproved = |(key, held): &(Key, Held)| {
            let is_absent = !findings.incomplete.contains(&key.0)
                || gone_listed.contains(&(key.0, held.sighting.url.as_str()));
            held.standing == Standing::Unvisited && (is_absent || gone.contains_key(key))
        };
        let disproved: BTreeMap<_, _>;
        (disproved, self.held) = std::mem::take(&mut self.held).into_iter().partition(is_disproved);
        let had_pages: HashSet<_> = disproved.values().map(|held| &held.sighting.url).collect();
        for (key, (url, error)) in gone {
            // A listed address that never had a page, or has had none since, is a fault to fix.
            if !disproved.contains_key(&key) && !had_pages.contains(&url) {
                self.fail(key, error);
            }
        }
        self.forgotten.extend(disproved.into_values().map(|held| held.sighting));
    }

    fn read(&mut self, key: Key, staged: Staged) {
        let earlier = self.held.get(&key);
        let source_id = self.manifest.sources[key.0].source_id.clone();
        let sighting =
            staged.sighting(source_id, key.1.clone(), earlier.map(|held| &held.sighting));
        if let Some(sighting) = sighting {
            let is_stored = earlier.is_some_and(|held| held.is_stored && held.sighting == sighting);
            self.held.insert(key, Held { sighting, standing: Standing::Confirmed, is_stored });
        }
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

impl Held {
    fn new(sighting: Sighting, is_stored: bool) -> Self {
        Self { sighting, standing: Standing::Unvisited, is_stored }
    }
}
