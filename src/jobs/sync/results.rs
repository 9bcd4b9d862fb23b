//! What a run's decisions come to, besides the stored pages.

use foldhash::HashSet;

use super::sources::Sources;
use crate::{
    corpus::{Decision, PageFailure, refusal},
    crawl::RequestCause,
    output::feed::{RunFailure, canonical},
    url::digest,
};

const MAX_NOTES: usize = 50;

#[derive(Default)]
pub struct RunResults {
    /// Digests of the accepted pages' addresses.
    pub confirmed: HashSet<u128>,
    failures: Vec<PageFailure>,
    notes: Vec<String>,
}

impl RunResults {
    pub fn add(&mut self, decision: Decision, sources: &Sources) {
        let is_required = |cause, source, address: &_| {
            cause == RequestCause::Named && sources.requires(source, address)
        };
        match decision {
            Decision::Accept { observation, .. } => {
                self.confirmed.extend(observation.page().map(|it| digest(&it.url)))
            }
            Decision::Fail(failure) => {
                // A broken link is no failure of the run, nor is a prefix that is only a folder.
                let PageFailure { source, address, cause, error, is_stored, .. } = &failure;
                let is_folder = *cause == RequestCause::Named && error.status == Some(403);
                if *is_stored
                    || is_required(*cause, *source, address)
                    || !(error.is_gone() || is_folder)
                {
                    self.failures.push(failure);
                }
            }
            Decision::Skip { reason, refused: Some(it), .. }
                if is_required(it.cause, it.source, &it.address) =>
            {
                self.failures.push(PageFailure::of(&it, refusal(&it, reason), false));
            }
            Decision::Note(note) => self.notes.push(note),
            _ => {}
        }
    }

    /// In order, each page once. A listed page that is gone is a fault to fix only once its record
    /// has been `deleted` by an earlier run.
    pub fn failures(&mut self, sources: &Sources, deleted: &[String]) -> Vec<RunFailure> {
        let deleted: HashSet<_> = deleted.iter().map(digest).collect();
        let mut seen = HashSet::default();
        self.failures.sort_by(|a, b| (&a.address, a.source).cmp(&(&b.address, b.source)));
        let failures = self.failures.drain(..).filter(|PageFailure { address, error, .. }| {
            let page = digest(canonical(address));
            !(error.is_gone() && deleted.contains(&page)) && seen.insert(page)
        });
        let reported = |PageFailure { source, address, error, .. }| {
            let source_id = sources.get(source).source_id.clone();
            RunFailure { url: address.into(), source_id, problem: error.into() }
        };
        failures.map(reported).collect()
    }

    /// With `more`, in order, each once.
    pub fn notes(&mut self, more: Vec<String>) -> impl Iterator<Item = String> {
        self.notes.extend(more);
        self.notes.sort_unstable();
        self.notes.dedup();
        self.notes.drain(..).take(MAX_NOTES)
    }
}
