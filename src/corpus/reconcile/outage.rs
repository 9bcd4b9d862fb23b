//! Telling an outage from a change, once the whole run is known.

use foldhash::{HashMap, HashSet};

use super::{Candidate, Departure, NewPage, Reconciler, Texts, page_of};
use crate::{
    base::Result,
    corpus::{
        compare::{Change, Doubt, Shingles},
        fate::Fate,
    },
    url::{HostKey, UrlKey, digest},
};

/// Fewer pages than this can go, or be merged into one, without it looking like an outage.
const MIN_PAGES: usize = 3;

const NEAR_COPY: &str = "gives the same text as other pages, as a notice would";

/// The new texts that stand in for others.
#[derive(Default)]
pub(super) struct Notices {
    /// Groups of doubtful texts.
    groups: HashSet<usize>,
    /// Digests of masked texts, and of masked titles.
    texts: HashSet<u64>,
    titles: HashSet<u64>,
    /// Whether most pages are notices, so that any that shares little with its text is one.
    is_site_down: bool,
    /// The new pages that are near copies of a doubtful text, each with its group.
    new_pages: Vec<(NewPage, usize)>,
}

impl Notices {
    /// Completes "The address ...", if the candidate is a notice.
    pub fn verdict(&self, candidate: &Candidate) -> Option<String> {
        match candidate.doubt {
            Some(Doubt { sign: Some(sign), .. }) => {
                Some(format!("shares little with its stored text, and {sign}"))
            }
            Some(Doubt { text, .. }) if self.texts.contains(&text.new) => Some(NEAR_COPY.into()),
            Some(Doubt { shares_little, title, .. })
                if shares_little && self.is_site_down
                    || title.is_some_and(|it| self.titles.contains(&it.new)) =>
            {
                Some("has lost much of its stored text, while other pages give a notice".into())
            }
            _ => candidate
                .group
                .filter(|group| self.groups.contains(group))
                .map(|_| NEAR_COPY.into()),
        }
    }

    /// The pages that were accepted before the notice was known.
    pub fn accepted(&self) -> impl Iterator<Item = (&NewPage, &'static str)> {
        let copies = self.new_pages.iter().filter(|(_, group)| self.groups.contains(group));
        copies.map(|(page, _)| (page, NEAR_COPY))
    }
}

impl Reconciler {
    pub(super) fn find_notices(&mut self, texts: &dyn Texts) -> Result<Notices> {
        self.excuse_hubs();
        let mut notices = Notices::default();
        // For each group, the stored texts that it would replace, and the texts that it has now.
        let mut groups: HashMap<usize, [HashSet<&str>; 2]> = HashMap::default();
        for candidate in &self.waiting {
            let replaced =
                candidate.earlier.map(|it| &*self.baseline.pages[it].capture.content_hash);
            let Some(group) = candidate.group else { continue };
            let [before, after] = groups.entry(group).or_default();
            before.extend(replaced);
            after.extend(
                candidate.is_short.then_some(&*page_of(&candidate.observation).content_hash),
            );
            if let Some(Doubt { sign: Some(_), .. }) = candidate.doubt {
                notices.groups.insert(group);
            }
        }
        for page in self.new_pages.drain(..).filter(|_| !self.doubtful_texts.is_empty()) {
            let shingles = Shingles::of(&texts.stored(&page.url)?.markdown);
            notices
                .new_pages
                .extend(self.doubtful_texts.find(&shingles.sketch()).map(|it| (page, it)));
        }
        for (page, group) in &notices.new_pages {
            let [_, after] = groups.entry(*group).or_default();
            after.extend((!after.is_empty()).then_some(&*page.content_hash));
        }
        // A rewritten page may have an alias, or be repeated at length by a new page. So beside
        // one stored page, only a short text that varies, as by a request id, is a notice.
        let is_notice = |[before, after]: &[HashSet<&str>; 2]| before.len() > 1 || after.len() > 1;
        let found: Vec<_> =
            groups.iter().filter(|(_, it)| is_notice(it)).map(|(&group, _)| group).collect();
        notices.groups.extend(found);
        let doubts = || self.waiting.iter().filter_map(|candidate| candidate.doubt);
        notices.texts = converging(doubts().map(|it| it.text), 2);
        notices.titles = converging(doubts().filter_map(|it| it.title), MIN_PAGES);
        let known = self.waiting.iter().filter(|candidate| notices.verdict(candidate).is_some());
        let known: Vec<_> = known.filter_map(|it| it.doubt).map(|it| it.text.new).collect();
        notices.is_site_down =
            known.len() >= MIN_PAGES && known.len() * 2 > self.askers.iter().flatten().count();
        notices.texts.extend(known);
        Ok(notices)
    }

    /// A page that leads to several new ones has been split, and is no notice.
    fn excuse_hubs(&mut self) {
        let is_part = |it: &&Candidate| it.earlier.is_none() && it.group.is_none();
        let parts =
            count(self.waiting.iter().filter(is_part).filter_map(|it| it.observation.parent));
        for Candidate { observation, doubt, .. } in &mut self.waiting {
            let is_hub =
                parts.get(&digest(&page_of(observation).url)).is_some_and(|&count| count > 1);
            doubt.iter_mut().filter(|it| is_hub && it.is_by_shape).for_each(|it| it.sign = None);
        }
    }

    /// The stored pages to keep although they are gone, since over half of their host's or their
    /// source's are, or since it gave no page at all. `sound` are the candidates that are no notice.
    pub(super) fn mass_loss(&self, sound: &[&Candidate]) -> HashSet<usize> {
        if self.is_fresh || self.departures.is_empty() {
            return HashSet::default();
        }
        let pages = &self.baseline.pages;
        let sites = |index: usize| {
            let host = HostKey::of(&pages[index].capture.url);
            [(host.clone(), None), (host, self.askers[index])]
        };
        let urls = |it: &&Candidate| digest(&page_of(&it.observation).url);
        let sound_urls: HashSet<_> = sound.iter().map(urls).collect();
        let has_page = |index: &usize| {
            [&self.accepted, &sound_urls]
                .iter()
                .any(|it| it.contains(&digest(&pages[*index].capture.url)))
        };
        let asked = || (0..pages.len()).filter(|&index| self.askers[index].is_some());
        let (healthy, asked) =
            (count(asked().filter(has_page).flat_map(sites)), count(asked().flat_map(sites)));
        let is_silent = |index: usize| {
            let [host, _] = sites(index);
            asked[&host] > 1 && !healthy.contains_key(&host)
        };

        // A page has only moved if its text is at another address, or within the page that it leads to.
        let arriving: HashSet<_> =
            sound.iter().flat_map(|it| page_of(&it.observation).identities()).collect();
        let absorbing: HashSet<_> =
            sound.iter().filter(|it| it.is_target && it.doubt.is_none()).map(urls).collect();
        let has_moved = |it: &&Departure| {
            pages[it.index].capture.identities().any(|id| arriving.contains(&id))
                || it.observation.page().is_some_and(|page| absorbing.contains(&digest(&page.url)))
        };
        let leaving: Vec<_> = self.departures.iter().filter(|it| !has_moved(it)).collect();
        let target = |it: &Departure| it.observation.target().map(|url| UrlKey::of(url).place);
        let merged = count(leaving.iter().filter_map(|it| target(it)));
        let is_lost = |it: &&Departure| match (&it.fate, target(it).map(|target| merged[&target])) {
            (Fate::Gone, _) => true,
            // Many pages that lead to one, such as a parking page, have not moved there.
            (Fate::Moved, Some(MIN_PAGES..)) => true,
            (Fate::Moved, Some(merged)) => {
                is_silent(it.index) && (merged > 1 || it.observation.page().is_none())
            }
            _ => false,
        };
        let lost: Vec<_> = leaving.into_iter().filter(is_lost).map(|it| it.index).collect();
        let losses = count(lost.iter().copied().flat_map(sites));
        let is_down = |site| losses[&site] >= MIN_PAGES && losses[&site] * 2 > asked[&site];
        lost.into_iter()
            .filter(|&index| is_silent(index) || sites(index).into_iter().any(is_down))
            .collect()
    }
}

/// The new digests that take the place of at least so many different old ones.
fn converging(changes: impl Iterator<Item = Change>, least: usize) -> HashSet<u64> {
    let distinct: HashSet<_> = changes.map(|Change { old, new }| (old, new)).collect();
    let counts = count(distinct.into_iter().map(|(_, new)| new));
    counts.into_iter().filter(|&(_, count)| count >= least).map(|(new, _)| new).collect()
}

fn count<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
