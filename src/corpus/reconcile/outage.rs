//! Telling an outage from a change, once the whole run is known.

use foldhash::{HashMap, HashSet};

use super::{Candidate, Departure, NewPage, Reconciler, Texts, page_of};
use crate::{
    base::Result,
    corpus::{
        compare::{Doubt, Shingles},
        fate::Fate,
    },
    url::{HostKey, UrlKey},
};

/// Fewer pages than this can go, or be merged into one, without it looking like an outage.
const MIN_PAGES: usize = 3;

const NEAR_COPY: &str = "gives the same text as other pages, as a notice would";

/// The new texts that stand in for others.
#[derive(Default)]
pub(super) struct Notices {
    /// Groups of doubtful texts.
    groups: HashSet<usize>,
    /// Those of `Doubt`.
    digests: HashSet<u64>,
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
            Some(Doubt { digest, .. }) if self.digests.contains(&digest) => Some(NEAR_COPY.into()),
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
        let mut notices = Notices::default();
        // For each group, the stored texts that it would replace, and the texts that it has now.
        let mut groups: HashMap<usize, [HashSet<&str>; 2]> = HashMap::default();
        let mut copies: HashMap<u64, HashSet<&str>> = HashMap::default();
        for candidate in &self.waiting {
            let replaced =
                candidate.earlier.map(|it| &*self.baseline.pages[it].capture.content_hash);
            if let Some(Doubt { digest, .. }) = candidate.doubt {
                copies.entry(digest).or_default().extend(replaced);
            }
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
        let known = self.waiting.iter().filter(|candidate| notices.verdict(candidate).is_some());
        let known: Vec<_> = known.filter_map(|it| it.doubt).map(|it| it.digest).collect();
        copies.retain(|_, replaced| replaced.len() >= MIN_PAGES);
        notices.digests = copies.into_keys().chain(known).collect();
        Ok(notices)
    }

    /// The stored pages to keep although they are gone, since over half of their host's or their
    /// source's are. A page whose content is `arriving` at another address has only moved.
    pub(super) fn mass_loss(&self, arriving: &HashSet<u64>) -> HashSet<usize> {
        if self.is_fresh {
            return HashSet::default();
        }
        let pages = &self.baseline.pages;
        let target = |it: &Departure| it.observation.target().map(|url| UrlKey::of(url).place);
        let has_arrived =
            |it: &&Departure| pages[it.index].capture.identities().any(|id| arriving.contains(&id));
        let leaving: Vec<_> = self.departures.iter().filter(|it| !has_arrived(it)).collect();
        let merged = count(leaving.iter().filter_map(|it| target(it)));
        let is_lost = |it: &&Departure| match it.fate {
            Fate::Gone => true,
            // Many pages that lead to one, such as a parking page, have not moved there.
            Fate::Moved => target(it).is_some_and(|target| merged[&target] >= MIN_PAGES),
            _ => false,
        };
        let lost: Vec<_> = leaving.into_iter().filter(is_lost).map(|it| it.index).collect();
        if lost.len() < MIN_PAGES {
            return HashSet::default();
        }
        let sites = |index: usize| {
            let host = HostKey::of(&pages[index].capture.url);
            [(host.clone(), None), (host, self.askers[index])]
        };
        let asked =
            count((0..pages.len()).filter(|&index| self.askers[index].is_some()).flat_map(sites));
        let losses = count(lost.iter().copied().flat_map(sites));
        let is_down = |site| losses[&site] >= MIN_PAGES && losses[&site] * 2 > asked[&site];
        lost.into_iter().filter(|&index| sites(index).into_iter().any(is_down)).collect()
    }
}

fn count<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
