//! What a crawl has left out, and the notes that tell the user how to get it.

use std::collections::BTreeSet;

use url::Url;

use super::{editions::Editions, observation::Reason, outcome::Outcome, plan::Plan};
use crate::convert::Kind;

const MAX_PAGE_NOTES: usize = 20;

#[derive(Default)]
pub struct Omissions {
    reasons: BTreeSet<Reason>,
    documents: usize,
    /// What could not be read of the pages themselves, and how many such notes there were.
    page_notes: (Vec<String>, usize),
}

impl Omissions {
    pub fn add(&mut self, outcome: &Outcome, plan: &Plan) {
        self.reasons.extend(outcome.skip_reason());
        match outcome {
            Outcome::Skipped { url, reason: Reason::Type } => {
                // A stored document is asked for later all the same.
                let url = Url::parse(url)
                    .ok()
                    .filter(|url| plan.is_fresh || plan.baseline.reached_by(url).is_none());
                self.documents +=
                    usize::from(url.is_some_and(|url| Kind::of_link(&url) == Some(Kind::Document)));
            }
            Outcome::Observed(observation) => {
                self.documents += usize::from(observation.is_document);
                let (kept, count) = &mut self.page_notes;
                for note in observation.content.iter().flat_map(|content| &content.details.notes) {
                    kept.extend((kept.len() < MAX_PAGE_NOTES).then(|| note.clone()));
                    *count += 1;
                }
            }
            _ => {}
        }
    }

    pub fn notes(&self, editions: &Editions) -> Vec<String> {
        let noindex = "Left out pages that are marked noindex. --no-respect-noindex takes them.";
        let of_reason =
            |&reason| (reason == Reason::Noindex).then(|| noindex.into()).or(editions.note(reason));
        let documents = match self.documents {
            0 => None,
            1 => Some("Passed over 1 document. --documents reads it.".into()),
            count => Some(format!("Passed over {count} documents. --documents reads them.")),
        };
        let (kept, count) = &self.page_notes;
        let more = (*count > kept.len())
            .then(|| format!("There are {} more such notes.", count - kept.len()));
        self.reasons
            .iter()
            .filter_map(of_reason)
            .chain(documents)
            .chain(kept.iter().cloned())
            .chain(more)
            .collect()
    }
}
