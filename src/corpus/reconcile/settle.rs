//! The end of a run: deciding on the pages and removals that waited.

use foldhash::HashSet;

use super::{Candidate, Departure, Reconciler, Texts, identities, outage::Notices, page_of};
use crate::{
    base::{Code, Result},
    corpus::{
        decision::{Decision, PageFailure},
        fate::{Fate, suspect},
    },
    crawl::{Answer, RequestCause},
    url::digest,
};

impl Reconciler {
    /// Removals come before the pages that are accepted, which may take their files.
    pub fn finish(&mut self, texts: &dyn Texts) -> Result<Vec<Decision>> {
        let notices = self.find_notices(texts)?;
        let sound = self.waiting.iter().filter(|candidate| notices.verdict(candidate).is_none());
        let held = self.mass_loss(&sound.collect::<Vec<_>>());

        let mut rejected = self.retract(&notices);
        let is_held = |departure: &&Departure| held.contains(&departure.index);
        let held_targets =
            self.departures.iter().filter(is_held).filter_map(|it| it.observation.page());
        let held_targets = held_targets.map(|page| digest(&page.url)).collect();
        let mut candidates = std::mem::take(&mut self.waiting);
        candidates
            .retain(|candidate| self.screen(candidate, &notices, &held_targets, &mut rejected));
        let mut released: HashSet<_> = candidates
            .iter()
            .filter_map(|it| self.baseline.at(&page_of(&it.observation).url))
            .collect();
        for departure in std::mem::take(&mut self.departures) {
            released.extend(self.depart(departure, &held, &rejected));
        }
        self.admit(candidates, &released);
        self.explain(held.len());
        let mut decisions = std::mem::take(&mut self.decisions);
        decisions.sort_by_key(|decision| !matches!(decision, Decision::Remove { .. }));
        Ok(decisions)
    }

    /// Takes back the new pages that have proved to be a notice, and returns their addresses.
    fn retract(&mut self, notices: &Notices) -> HashSet<u128> {
        for (page, what) in notices.accepted() {
            let (address, error) = (page.url.clone(), suspect(&page.url, what));
            let (source, depth, cause) = (page.source, page.depth, RequestCause::Linked);
            let failure = PageFailure { source, address, depth, cause, error, is_stored: false };
            self.decisions.push(Decision::Remove { url: page.url.clone(), was_accepted: true });
            self.decisions.push(Decision::Fail(failure));
        }
        notices.accepted().map(|(page, _)| digest(&page.url)).collect()
    }

    /// Whether the candidate is a real page. If not, its address joins the `rejected`.
    fn screen(
        &mut self,
        candidate: &Candidate,
        notices: &Notices,
        held_targets: &HashSet<u128>,
        rejected: &mut HashSet<u128>,
    ) -> bool {
        let observation = &candidate.observation;
        let url = &page_of(observation).url;
        let is_stored = self.baseline.at(url).is_some();
        let is_diversion = candidate.is_target && observation.is_diverted() && !self.is_fresh;
        let verdict = notices.verdict(candidate).or_else(|| {
            let is_beneath_notice = observation.parent.is_some_and(|it| rejected.contains(&it));
            let is_stand_in =
                is_diversion && candidate.doubt.is_some() || held_targets.contains(&digest(url));
            (!is_stored && (is_beneath_notice || is_stand_in))
                .then(|| "is reached only by way of a suspect page".into())
        });
        let Some(what) = verdict else {
            rejected.remove(&digest(url));
            return true;
        };
        rejected.extend(Some(digest(url)).filter(|url| !self.accepted.contains(url)));
        if !candidate.is_target {
            let error = suspect(&observation.address, &what);
            self.decisions.push(Decision::Fail(PageFailure::of(observation, error, is_stored)));
        }
        false
    }

    /// Returns the page's index if it is removed.
    fn depart(
        &mut self,
        Departure { index, fate, observation }: Departure,
        held: &HashSet<usize>,
        rejected: &HashSet<u128>,
    ) -> Option<usize> {
        if self.accepted.contains(&digest(&observation.address)) {
            return None;
        }
        let leads_to_notice =
            observation.page().is_some_and(|page| rejected.contains(&digest(&page.url)));
        if held.contains(&index) || leads_to_notice {
            let error = match (fate, &observation.answer) {
                (Fate::Gone, Answer::Gone(error)) => error.clone(),
                _ => suspect(&observation.address, "redirects to what looks like a notice"),
            };
            self.decisions.push(Decision::Fail(PageFailure::of(&observation, error, true)));
            return None;
        }
        self.decisions
            .push(Decision::Remove { url: observation.address.clone(), was_accepted: false });
        // A link to it is now like any other that leads nowhere.
        if observation.cause != RequestCause::Revisit {
            self.report_no_page(observation);
        }
        Some(index)
    }

    /// Accepts the candidates, less the copies. A stored page that stays keeps its content, so that
    /// a new alias moves no file or record.
    fn admit(&mut self, candidates: Vec<Candidate>, released: &HashSet<usize>) {
        let baseline = self.baseline.clone();
        for (index, page) in baseline.pages.iter().enumerate().filter(|_| !candidates.is_empty()) {
            if let Some(source) = page.source
                && !released.contains(&index)
                && !self.accepted.contains(&digest(&page.capture.url))
            {
                self.identities.extend(identities(source, &page.capture));
            }
        }
        for candidate in candidates {
            let url = page_of(&candidate.observation).url.clone();
            let is_taken = self.accepted.contains(&digest(&url));
            if !is_taken && !self.is_copy(&candidate) {
                self.accept(candidate);
                continue;
            }
            if !is_taken && baseline.at(&url).is_some() {
                self.decisions.push(Decision::Remove { url, was_accepted: false });
            }
            self.decisions.push(Decision::Alias(candidate.observation));
        }
    }

    fn explain(&mut self, held: usize) {
        let is_suspect = |decision: &&Decision| matches!(decision, Decision::Fail(it) if it.is_stored && it.error.code == Code::SuspectContent);
        let why = match (held, self.decisions.iter().filter(is_suspect).count()) {
            (0, 0) => return,
            (0, suspects) => format!(
                "{suspects} of the stored pages, since a notice or a login seems to stand in for them"
            ),
            _ => format!(
                "{held} stored pages that are missing now, since most of the site is, as in an outage"
            ),
        };
        let note = format!("Kept {why}. If the change is real, run once with --fresh.");
        self.decisions.push(Decision::Note(note));
    }
}
