//! Finding out whether a group of addresses is another edition, from a few of its pages.

use foldhash::HashSet;
use url::Url;

use super::{
    Editions, GroupKey,
    marker::{AddressParts, EditionKind, Family, is_clear_language, numbers, split_tag},
};
use crate::crawl::{hints::PageLinks, request::CrawlRequest};

const MAX_SAMPLES: usize = 3;
/// With so many mirrored pages, the structure alone shows an edition.
const MIN_MIRRORED: usize = 3;
/// With so many, it does not matter how much else the group has.
const MANY_MIRRORED: usize = 10;
/// A family with more groups is a list of releases, unless they mirror something.
const MAX_UNKNOWN_GROUPS: usize = 40;

#[derive(Default)]
pub struct Group {
    pub requests: Vec<CrawlRequest>,
    /// The pages that were fetched only to look at them.
    samples: Vec<(Url, PageLinks)>,
}

impl Group {
    pub fn is_linked_from_start(&self) -> bool {
        self.requests
            .iter()
            .any(|request| request.referrer.depth == 1 && !request.referrer.is_listing)
    }
}

/// How a group's addresses stand to the start's own pages.
struct Overlap {
    known: usize,
    mirrored: Vec<Url>,
}

impl Editions {
    /// A page to fetch from each group that is still in doubt.
    pub fn wanted_samples(&self) -> Vec<(CrawlRequest, GroupKey)> {
        let mut wanted = Vec::new();
        for family in self.due_families().iter().filter(|it| !self.wanted.contains(&it.kind)) {
            let groups = &self.held[family];
            for (name, group) in groups {
                let is_decided = self.decided.contains_key(&(family.clone(), name.clone()));
                if is_decided
                    || group.samples.len() == MAX_SAMPLES
                    || self.is_other_edition(family, name, group)
                {
                    continue;
                }
                // Failing a mirrored page, the front page shows what else the group has.
                let first = group
                    .requests
                    .iter()
                    .min_by_key(|it| it.url.as_str().len())
                    .expect("it has one");
                let blind = Some(&first.url).filter(|_| groups.len() <= MAX_UNKNOWN_GROUPS);
                let mut mirrored = self.overlap(family, name, group).mirrored;
                mirrored.truncate(MAX_SAMPLES);
                let mut choices = mirrored.iter().chain(blind);
                let url =
                    choices.find(|url| group.samples.iter().all(|(sampled, _)| sampled != *url));
                let request = |url: &Url| CrawlRequest {
                    url: url.clone(),
                    signed: None,
                    referrer: first.referrer,
                };
                wanted.extend(url.map(|url| (request(url), (family.clone(), name.clone()))));
            }
        }
        wanted
    }

    /// `links` are empty if the address gave no page.
    pub fn add_sample(&mut self, key: &GroupKey, url: Url, mut links: PageLinks) {
        let is_beside =
            |link: &Url| self.first_group(&AddressParts::of(link)).as_ref() == Some(key);
        links.urls.retain(|link| Url::parse(link).is_ok_and(|link| is_beside(&link)));
        let group = self.held.get_mut(&key.0).and_then(|groups| groups.get_mut(&key.1));
        group.expect("only a held group is sampled").samples.push((url, links));
    }

    fn overlap(&self, family: &Family, name: &str, group: &Group) -> Overlap {
        let found = group
            .samples
            .iter()
            .flat_map(|(_, links)| &links.urls)
            .filter_map(|it| Url::parse(it).ok());
        let (mut seen, mut mirrored) = (HashSet::default(), Vec::new());
        for url in group.requests.iter().map(|request| request.url.clone()).chain(found) {
            let parts = AddressParts::of(&url);
            let is_mirrored = self.mirror_of(&parts, family, name).is_some();
            // A version may hold its own translations, which mirror nothing that was crawled.
            let is_nested =
                || parts.markers(|_, _| false).iter().any(|(it, _)| it.depth() > family.depth());
            let is_counted = (is_mirrored || !is_nested()) && seen.insert(parts.digest());
            if is_counted && is_mirrored {
                mirrored.push(url);
            }
        }
        Overlap { known: seen.len(), mirrored }
    }

    pub(super) fn is_other_edition(&self, family: &Family, name: &str, group: &Group) -> bool {
        // A start that links only to chapter 1.1 has not chosen a version over 1.2.
        let is_later = self.guessed.get(family).is_some_and(|own| numbers(name) > numbers(own));
        if self.wanted.contains(&family.kind) || is_later {
            return false;
        }
        let Overlap { known, mirrored } = self.overlap(family, name, group);
        let is_mostly_mirrored = !mirrored.is_empty()
            && (name.is_empty() || mirrored.len() >= MANY_MIRRORED.min(known.div_ceil(2)));
        let is_mirror = is_mostly_mirrored && mirrored.len() >= MIN_MIRRORED;
        let samples = || group.samples.iter().map(|(url, links)| (url, &links.hints));
        // Release notes or a guide to a country may reuse the manual's file names, but hardly its titles.
        let compared =
            samples().filter(|(_, hints)| hints.title != 0).filter_map(|(url, hints)| {
                Some(self.mirror_of(&AddressParts::of(url), family, name)?? == hints.title)
            });
        let has_same_titles = compared.reduce(|a, b| a || b);
        if family.kind == EditionKind::Language {
            let mut tags = samples().filter_map(|(_, hints)| hints.lang.as_deref().map(split_tag));
            let is_clear = is_mirror && (name.is_empty() || is_clear_language(name));
            return match tags.next().zip(self.language.as_deref().map(split_tag)) {
                // A site may have little in its start's language, and all the rest in this one.
                Some((tag, own)) if tag.0 != own.0 => {
                    !mirrored.is_empty() || self.pages.len() >= known
                }
                Some((tag, own)) if tag != own && tag == split_tag(name) => !mirrored.is_empty(),
                Some(_) => is_clear && has_same_titles != Some(false) && group.samples.len() > 1,
                None => is_clear && (self.is_dry_run || !group.samples.is_empty()),
            };
        }
        let is_declared = samples().any(|(url, hints)| {
            let version = hints.declared.version.as_deref();
            version.is_some_and(|version| version.eq_ignore_ascii_case(name))
                && mirrored.contains(url)
        });
        match has_same_titles {
            // One page says little, as `?v=` may name a video, unless the manual has no more.
            Some(is_same) => {
                is_declared
                    || is_same
                        && is_mostly_mirrored
                        && (mirrored.len() > 1 || known > 1 && self.pages.len() <= known)
            }
            None => is_mirror && (group.samples.len() == MAX_SAMPLES || self.is_dry_run),
        }
    }
}
