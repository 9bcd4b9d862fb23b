//! What a crawl came to, and why it ended where it did.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use super::decision::{Decision, PageFailure};
use crate::{
    base::{Code, Error},
    crawl::{Plan, Reason, RequestCause, is_beneath},
    fetch::Fetcher,
    url::same_site,
};

/// What a crawl came to.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CrawlSummary")]
pub struct Summary {
    /// The address that the crawl began at.
    pub start_url: String,
    /// The pages that succeeded or failed.
    pub pages_visited: u32,
    /// The pages that gave Markdown.
    pub pages_succeeded: u32,
    /// The pages that gave an error.
    pub pages_failed: u32,
    /// The pages that needed no download, since an earlier run had them.
    pub pages_reused: u32,
    /// How many addresses were passed over, for each reason that occurred.
    pub skipped: BTreeMap<Reason, u32>,
    /// Whether a limit or a stop left pages unvisited.
    pub truncated: bool,
    /// The scope chosen, as a glob. It is null if the start page did not answer.
    pub scope: Option<String>,
    /// Why the crawl ended early or went slowly, and which option changes that.
    pub notes: Vec<String>,
    /// Why the crawl as a whole failed, if its start did or it gave no page.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Error")]
    pub error: Option<Error>,
}

pub(super) struct Tally {
    counts: Summary,
    fetcher: Arc<Fetcher>,
    depth: Option<u32>,
    max_pages: Option<u32>,
    dry_run: bool,
    is_local: bool,
    found: u32,
    /// The error of the start, or else of the first page that failed.
    first_failure: Option<Error>,
    has_start_failed: bool,
    landing: Option<Url>,
    has_links: bool,
    left_own_site_out: bool,
}

impl Tally {
    pub fn new(plan: &Plan) -> Self {
        Self {
            counts: Summary::default(),
            fetcher: plan.reader.fetcher.clone(),
            depth: plan.depth,
            max_pages: plan.max_pages,
            dry_run: plan.dry_run,
            is_local: plan.is_local(),
            found: 0,
            first_failure: None,
            has_start_failed: false,
            landing: None,
            has_links: false,
            left_own_site_out: false,
        }
    }

    pub fn count(&mut self, decision: &Decision) {
        let counts = &mut self.counts;
        match decision {
            Decision::Started { url, scope } => {
                counts.scope = Some(scope.clone());
                self.landing = Some(url.clone());
            }
            Decision::Accept { observation, .. } => {
                counts.pages_succeeded += 1;
                counts.pages_reused += u32::from(observation.is_reused);
                self.has_links |= observation.page().is_some_and(|page| page.link_count > 0);
            }
            Decision::Remove { was_accepted, .. } => {
                counts.pages_succeeded -= u32::from(*was_accepted)
            }
            Decision::Fail(PageFailure { cause, error, .. }) => {
                counts.pages_failed += 1;
                if *cause == RequestCause::Named || self.first_failure.is_none() {
                    self.first_failure = Some(error.clone());
                }
                self.has_start_failed |= *cause == RequestCause::Named && self.landing.is_none();
            }
            Decision::Alias(_) => *counts.skipped.entry(Reason::Duplicate).or_default() += 1,
            Decision::Skip { url, reason, .. } => {
                *counts.skipped.entry(*reason).or_default() += 1;
                if let (Reason::Scope, 0..=1, Some(landing)) =
                    (reason, counts.pages_succeeded, &self.landing)
                {
                    self.left_own_site_out |=
                        Url::parse(url).is_ok_and(|url| same_site(&url, landing));
                }
            }
            Decision::Found { .. } => self.found += 1,
            Decision::Note(note) => counts.notes.push(note.clone()),
        }
    }

    pub fn summary(&self, has_ended: bool) -> Summary {
        let mut summary = self.counts.clone();
        summary.start_url = self.fetcher.named().into();
        summary.pages_visited = summary.pages_succeeded + summary.pages_failed;
        summary.truncated = !has_ended || self.skipped(Reason::Limit) > 0;
        if has_ended {
            let pages = summary.pages_visited + self.found;
            summary.notes.extend(self.limit_note(pages));
            summary.notes.extend(self.depth_note());
            summary.notes.extend(self.scope_note(pages).map(String::from));
            summary.error = self.error(&summary);
        }
        summary
    }

    fn error(&self, Summary { start_url, pages_succeeded, notes, .. }: &Summary) -> Option<Error> {
        let no_page = || {
            let code = if self.skipped(Reason::Robots) > 0 {
                Code::RobotsDisallowed
            } else {
                Code::NotFound
            };
            Error::new(code, format!("{start_url} gave no page. {}", notes.join(" ")))
        };
        (*pages_succeeded + if self.is_local { self.found } else { 0 } == 0
            || self.has_start_failed)
            .then(|| self.first_failure.clone().unwrap_or_else(no_page))
    }

    fn skipped(&self, reason: Reason) -> u32 {
        self.counts.skipped.get(&reason).copied().unwrap_or_default()
    }

    fn has_moved(&self) -> bool {
        let (path, named) =
            (|url: &Url| url.path().trim_end_matches('/').to_owned(), self.fetcher.named());
        self.landing.as_ref().is_some_and(|it| path(it) != path(&named) && !is_beneath(it, &named))
    }

    fn limit_note(&self, pages: u32) -> Option<String> {
        let left = Some(self.skipped(Reason::Limit)).filter(|&left| left > 0)?;
        Some(match self.max_pages.filter(|&limit| pages >= limit) {
            Some(limit) => format!(
                "Stopped at the limit of {limit} pages, leaving {left} found but not fetched. \
                 Raise --max-pages, or set it to 0 for no limit."
            ),
            None => format!(
                "Reached the limit on overlong addresses or repeated pages, which an endless site \
                 gives, and left {left}. --verbose names them."
            ),
        })
    }

    fn depth_note(&self) -> Option<String> {
        let left = Some(self.skipped(Reason::Depth)).filter(|&left| left > 0)?;
        Some(format!(
            "Stopped at depth {}, leaving {left} found beyond it. Raise --depth.",
            self.depth?
        ))
    }

    fn scope_note(&self, pages: u32) -> Option<&'static str> {
        let skipped = |reason| self.skipped(reason) > 0;
        let is_explained =
            [Reason::Limit, Reason::Depth, Reason::Noindex, Reason::Version, Reason::Language]
                .into_iter()
                .any(skipped);
        Some(match pages {
            0 if self.is_local && !is_explained => {
                "It has no file that cyte reads, but for hidden and ignored ones."
            }
            _ if is_explained || self.is_local || self.counts.pages_failed > 0 => return None,
            0 if skipped(Reason::Robots) => {
                "robots.txt forbids the start page. If you may crawl it, pass --no-respect-robots."
            }
            1 if skipped(Reason::Robots) => {
                "Only one page: robots.txt forbids its links. --no-respect-robots overrides that."
            }
            1 if self.left_own_site_out => {
                "Only one page: its links are outside the scope. \
                 Try --scope host, or check --include and --exclude."
            }
            1 if !self.has_links => {
                "Only one page: it has no links. If scripts add them, try --render always."
            }
            1 if !self.dry_run => {
                "Only one page: it links to no other page on its host. \
                 --scope domain takes in subdomains, and --verbose names what was skipped."
            }
            _ if self.left_own_site_out && self.has_moved() => {
                "The start redirected, and the scope is where it landed. --scope host takes in the rest."
            }
            _ => return None,
        })
    }
}
