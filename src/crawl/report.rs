//! Turns visits into outcomes, and sends them to the reader.

use tokio::sync::mpsc;
use url::Url;

use super::{
    Area, Outcome, Plan, Reason, Visited,
    duplicates::Duplicates,
    frontier::{CrawlRequest, Origin, Outlinks},
    visit::{Read, VisitError},
};
use crate::base::Code;

/// Fewer pages than this can go at once without it looking like an outage.
const MIN_IN_AN_OUTAGE: usize = 3;

pub struct Reporter {
    pub duplicates: Duplicates,
    /// The pages that count toward the limit so far.
    pub pages: usize,
    /// Whether some page in scope has been left out, so that the site is not known in full.
    pub is_partial: bool,
    succeeded: usize,
    skip_copies: bool,
    /// What is gone from a whole site is told at the end, when it can be told from an outage.
    gone: Option<Vec<Url>>,
    outcomes: mpsc::Sender<Outcome>,
}

impl Reporter {
    pub fn new(plan: &Plan, outcomes: mpsc::Sender<Outcome>) -> Self {
        Self {
            duplicates: Duplicates::default(),
            pages: 0,
            is_partial: false,
            succeeded: 0,
            skip_copies: plan.skip_copies,
            gone: matches!(plan.area, Area::Around(_)).then(Vec::new),
            outcomes,
        }
    }

    /// Tells the reader how a visit went, and returns the links to follow from it.
    pub async fn visit(
        &mut self,
        request: CrawlRequest,
        answer: Result<Read, VisitError>,
    ) -> Outlinks {
        let CrawlRequest { url: source, origin: origin @ Origin { depth, .. } } = request;
        let is_gone = match &answer {
            Ok(Read { footprint, .. }) => footprint.moved && footprint.url != source,
            Err(VisitError::Failed(error)) => error.is_gone(),
            Err(VisitError::Skipped(_)) => false,
        };
        match &mut self.gone {
            Some(gone) if is_gone => gone.push(source.clone()),
            None if is_gone => self.emit(Outcome::Gone(source.clone())).await,
            _ => {}
        }
        if origin.is_recheck {
            return Outlinks::default();
        }
        let skip = |reason| Outcome::Skipped { url: source.to_string(), reason };
        let (outcome, outlinks) = match answer {
            Ok(Read { footprint, content }) => {
                let (url, links_discovered) = (footprint.url.clone(), footprint.links.len());
                match self.duplicates.judge(*footprint, origin, self.skip_copies) {
                    (false, outlinks) => (skip(Reason::Duplicate), outlinks),
                    (true, outlinks) => {
                        let page = Visited { source, url, depth, links_discovered, content };
                        (Outcome::Page(page.into()), outlinks)
                    }
                }
            }
            Err(VisitError::Skipped(reason)) => (skip(reason), Outlinks::default()),
            Err(VisitError::Failed(error))
                if error.code == Code::UnsupportedContent && depth > 0 =>
            {
                (skip(Reason::Type), Outlinks::default())
            }
            Err(VisitError::Failed(error)) => {
                (Outcome::Failed { url: source, depth, error }, Outlinks::default())
            }
        };
        self.emit(outcome).await;
        outlinks
    }

    /// Tells which of the pages `saved` before are gone, unless next to nothing is left of the site,
    /// as when its domain is parked or all of it leads to a notice.
    pub async fn losses(&mut self, saved: &[String]) {
        let saved: foldhash::HashSet<_> = saved.iter().map(String::as_str).collect();
        let mut gone = self.gone.take().unwrap_or_default();
        gone.retain(|url| {
            saved.contains(url.as_str()) && !self.duplicates.has_address(url.as_str())
        });
        if self.succeeded < MIN_IN_AN_OUTAGE
            && gone.len() >= MIN_IN_AN_OUTAGE.max(2 * self.succeeded + 1)
        {
            let note = format!(
                "Kept {} saved pages that are missing now, since nearly the whole site is, as in an \
                 outage. If they are gone for good, start again in an empty folder.",
                gone.len()
            );
            return self.emit(Outcome::Note(note)).await;
        }
        self.emit_all(gone.into_iter().map(Outcome::Gone)).await;
    }

    pub async fn emit(&mut self, outcome: Outcome) {
        use Outcome::{Failed, Found, Page, Skipped};
        self.succeeded += usize::from(matches!(outcome, Page(_)));
        self.pages += usize::from(matches!(outcome, Page(_) | Failed { .. } | Found { .. }));
        self.is_partial |= matches!(outcome, Skipped { reason: Reason::Limit | Reason::Depth, .. });
        // Only a dropped `Crawl` refuses it, and that ends the crawl too.
        let _ = self.outcomes.send(outcome).await;
    }

    pub async fn emit_all(&mut self, outcomes: impl IntoIterator<Item = Outcome, IntoIter: Send>) {
        for outcome in outcomes {
            self.emit(outcome).await;
        }
    }
}
