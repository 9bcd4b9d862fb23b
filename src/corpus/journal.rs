//! The store as a crawl's journal: staging what is observed, and replaying it after a stop.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::BoxFuture;
use url::Url;

use super::store::{PageStore, staged_key};
use crate::{
    base::{Result, blocking},
    crawl::{Answer, Baseline, Content, Journal, Observation, Reason, RequestCause, StoredPage},
    url::digest,
};

/// When a downloaded page is on disk.
#[derive(Clone, Copy)]
pub enum Durability {
    /// Before its request counts as ended, so that a kill loses only what was in flight.
    EachPage,
    /// At the job's next flush, which spares a commit for each page.
    Batched,
}

const MAX_BATCH_BYTES: usize = 2 << 20;

pub struct StoreJournal {
    store: Arc<PageStore>,
    pub baseline: Arc<Baseline>,
    durability: Durability,
    /// By the source and a digest of the address.
    replays: BTreeMap<(usize, u128), Observation>,
}

impl StoreJournal {
    pub fn open(
        store: Arc<PageStore>,
        baseline: Arc<Baseline>,
        durability: Durability,
        is_fresh: bool,
    ) -> Result<Self> {
        let (mut staged, unchanged) = store.unfinished_run(is_fresh)?;
        let is_accepted = |it: &Observation| {
            let stored = |url| baseline.at(url).map(|index| &baseline.pages[index]);
            it.page().is_some_and(|page| {
                stored(&page.url).is_some_and(|stored| {
                    stored.capture.content_hash == page.content_hash
                        && stored.capture.data_hash == page.data_hash
                        && stored.settings == it.settings
                })
            })
        };
        let contests_a_page = |it: &Observation| {
            let mut urls = [&it.address].into_iter().chain(it.page().map(|page| &page.url));
            !is_accepted(it) && urls.any(|url| baseline.reached_by(url).is_some())
        };
        // What would replace or remove a stored page is asked for again, since an outage may have
        // ended. If there is any such page, new ones may be the same notice.
        let was_disturbed = staged.iter().any(contests_a_page);
        staged.retain(|it| match baseline.at(&it.address) {
            Some(_) => is_accepted(it) && it.page().is_some_and(|page| page.url == it.address),
            None => is_accepted(it) || !was_disturbed && !it.is_reused,
        });
        let unchanged = unchanged.lines().filter_map(|key| not_modified(key, &baseline));
        let replays =
            unchanged.chain(staged).map(|it| ((it.source, digest(&it.address)), it)).collect();
        Ok(Self { store, baseline, durability, replays })
    }

    /// The addresses for which a source needs no request.
    pub fn replayable(&self, source: usize) -> impl Iterator<Item = &Url> {
        self.replays
            .range((source, 0)..(source + 1, 0))
            .map(|(_, observation)| &observation.address)
    }

    /// Whether the observation is one of this journal's, which is staged already.
    pub fn is_replay(
        &self,
        observation @ Observation { source, address, .. }: &Observation,
    ) -> bool {
        let staged = self.replays.get(&(*source, digest(address)));
        observation.is_reused
            && staged.is_some_and(|staged| staged.settings == observation.settings)
    }

    fn listing_key(scope: &str) -> String {
        format!("sitemaps of {scope}")
    }
}

/// The observation of a 304, from its key in the store.
fn not_modified(key: &str, baseline: &Baseline) -> Option<Observation> {
    let (source, address) = key.split_once(' ')?;
    let address = address.parse().ok()?;
    let StoredPage { capture, settings, .. } = &baseline.pages[baseline.at(&address)?];
    let answer = Answer::Page(capture.clone().into());
    let observation =
        Observation::unsent(source.parse().ok()?, address, RequestCause::Linked, answer);
    Some(Observation { settings: *settings, is_reused: true, ..observation })
}

impl Journal for StoreJournal {
    fn links(&self, url: &Url) -> Result<String> {
        Ok(self.store.links(url)?.unwrap_or_default())
    }

    fn replay(&self, source: usize, address: &Url) -> Result<Option<(Observation, String)>> {
        let Some(observation) = self.replays.get(&(source, digest(address))) else {
            return Ok(None);
        };
        let links = match (self.store.staged_links(&staged_key(observation))?, observation.page()) {
            (None, Some(page)) => self.links(&page.url)?,
            (links, _) => links.unwrap_or_default(),
        };
        Ok(Some((observation.clone(), links)))
    }

    fn record(&self, observation: &Observation) -> BoxFuture<'_, Result<()>> {
        // A failure may pass, and the scope and robots.txt are checked without a request.
        let is_final = matches!(
            observation.answer,
            Answer::Page(_) | Answer::Gone(_) | Answer::Skipped(Reason::Type)
        );
        if is_final {
            self.store.stage(observation);
        }
        if observation.content.is_some() && !self.baseline.pages.is_empty() {
            self.store.note_garbage();
        }
        let is_due = match self.durability {
            Durability::EachPage if is_final && !observation.is_reused => true,
            _ => self.store.queued_bytes() > MAX_BATCH_BYTES,
        };
        let store = is_due.then(|| self.store.clone());
        Box::pin(async move {
            match store {
                Some(store) => blocking(move || store.flush()).await,
                None => Ok(()),
            }
        })
    }

    fn replay_listing(&self, scope: &str) -> Result<Option<Vec<String>>> {
        let is_resumed = !self.replays.is_empty();
        let links = is_resumed.then(|| self.store.staged_links(&Self::listing_key(scope)));
        Ok(links.transpose()?.flatten().map(|text| text.lines().map(String::from).collect()))
    }

    fn record_listing(&self, scope: &str, links: &[String]) {
        let content = Content { links: links.join("\n"), ..Content::default() };
        self.store.stage_as(Self::listing_key(scope), None, Some(content.into()));
    }
}
