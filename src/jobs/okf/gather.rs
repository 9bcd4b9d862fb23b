//! Reads the crawl to its end, with the model at work beside it.

use std::{collections::VecDeque, path::Path, sync::Arc};

use foldhash::{HashMap, HashSet};
use tokio::task::JoinSet;
use url::Url;

use super::{
    manifest::Distilled,
    report::{Event, Failure, Skipped},
    summary::PageSummary,
    workspace::{Workspace, stored},
};
use crate::{
    base::{Code, Error, Job, Result, blocking, compute},
    corpus::Folder,
    crawl::{Crawl, Outcome, Reason, Summary, Visited},
};

/// How many pages may be in memory, waiting to be sketched.
const MAX_SKETCHING: usize = 16;

#[derive(Default)]
pub struct Gathered {
    /// Where the start page answered.
    pub site: Option<Url>,
    pub pages: Vec<PageSummary>,
    /// The model's work in this run, by the page's address.
    pub distilled: HashMap<Url, Distilled>,
    pub gone: HashSet<Url>,
    /// Addresses that were passed over, and may be other names for a page.
    pub doubles: Vec<String>,
    pub failures: Vec<Failure>,
    /// Only with `verbose`.
    pub skipped: Vec<Skipped>,
    pub summary: Summary,
}

struct Gatherer<'a> {
    workspace: &'a Arc<Workspace>,
    job: &'a Job,
    gathered: Gathered,
    first_failure: Option<Error>,
    sketching: JoinSet<Result<PageSummary>>,
    /// Indexes of pages. Their content waits in the cache, so a slow model never holds up the crawl.
    for_the_model: VecDeque<usize>,
    distilling: JoinSet<Result<(Url, Option<Distilled>)>>,
    /// The cache without the folder's lock, which an aborted task must not go on holding.
    reader: Option<Arc<Folder>>,
    recipe: Option<String>,
}

pub async fn gather(crawl: &mut Crawl, workspace: &Arc<Workspace>, job: &Job) -> Result<Gathered> {
    let recipe = workspace.distiller.as_ref().map(|distiller| distiller.settings_digest());
    let reader = match (&recipe, workspace.options.output.clone()) {
        (Some(_), root) => {
            blocking(move || Folder::existing(Path::new(&root))).await?.map(Arc::new)
        }
        (None, _) => None,
    };
    let (gathered, sketching, for_the_model, distilling) = Default::default();
    let mut gatherer = Gatherer {
        workspace,
        job,
        gathered,
        first_failure: None,
        sketching,
        for_the_model,
        distilling,
        reader,
        recipe,
    };
    let ending = job.unless_stopped(gatherer.run(crawl)).await;
    while gatherer.sketching.join_next().await.is_some() {}
    ending?;
    let summary = crawl.summary();
    if gatherer.gathered.pages.is_empty() {
        return Err(gatherer.first_failure.unwrap_or_else(|| no_page(&summary)));
    }
    Ok(Gathered { summary, ..gatherer.gathered })
}

fn no_page(Summary { start_url, skipped, notes, .. }: &Summary) -> Error {
    let code =
        if skipped.contains_key(&Reason::Robots) { Code::RobotsDisallowed } else { Code::NotFound };
    Error::new(code, format!("{start_url} gave no page. {}", notes.join(" ")))
}

impl Gatherer<'_> {
    async fn run(&mut self, crawl: &mut Crawl) -> Result<()> {
        let mut is_crawling = true;
        loop {
            self.feed_the_model();
            tokio::select! {
                outcome = crawl.next(), if is_crawling && self.sketching.len() < MAX_SKETCHING => {
                    match outcome? {
                        Some(outcome) => self.take(outcome, crawl).await?,
                        None => is_crawling = false,
                    }
                }
                Some(sketch) = self.sketching.join_next() => self.add(sketch??),
                Some(answer) = self.distilling.join_next() => {
                    let (url, distilled) = answer??;
                    self.gathered.distilled.extend(distilled.map(|distilled| (url, distilled)));
                    let waiting = self.for_the_model.len() + self.distilling.len();
                    self.job.emit(&Event::Distilled { waiting }).await;
                }
                else => return Ok(()),
            }
        }
    }

    async fn take(&mut self, outcome: Outcome, crawl: &mut Crawl) -> Result<()> {
        match outcome {
            Outcome::Started { url, .. } => {
                let named = Url::parse(&crawl.summary().start_url).unwrap_or_else(|_| url.clone());
                self.workspace.check_site(&named, &url)?;
                self.gathered.site = Some(url);
            }
            Outcome::Page(page) => {
                self.job.emit(&Event::Page { url: page.url.as_str() }).await;
                self.sketch(*page);
            }
            Outcome::Failed { url, error, depth } => {
                // A start that fails is the job's own error.
                if depth > 0 {
                    self.job.emit(&Event::Failed { error: &error.message }).await;
                }
                let Error { code, message, .. } = error.clone();
                self.first_failure.get_or_insert(error);
                self.gathered.doubles.push(url.to_string());
                self.gathered.failures.push(Failure { url: url.into(), error: message, code });
            }
            Outcome::Skipped { url, reason } => {
                if self.workspace.options.verbose {
                    self.job.emit(&Event::Skipped { url: &url, reason }).await;
                    self.gathered.skipped.push(Skipped { url: url.clone(), reason });
                }
                self.gathered.doubles.extend((reason == Reason::Duplicate).then_some(url));
            }
            Outcome::Gone(url) => _ = self.gathered.gone.insert(url),
            _ => {}
        }
        Ok(())
    }

    fn sketch(&mut self, mut page: Visited) {
        let journal = self.workspace.journal.clone();
        self.sketching.spawn(compute(move || {
            let content = journal.take_content(&mut page)?;
            Ok(PageSummary::of(page.url, Some(page.source.into()), &content))
        }));
    }

    fn add(&mut self, page: PageSummary) {
        let earlier = self.workspace.entry(&page.url).and_then(|entry| entry.distillation.as_ref());
        if let Some(recipe) = &self.recipe
            && !earlier
                .is_some_and(|earlier| earlier.hash == page.hash && earlier.recipe == *recipe)
        {
            self.for_the_model.push_back(self.gathered.pages.len());
        }
        self.gathered.pages.push(page);
    }

    fn feed_the_model(&mut self) {
        let (Some(distiller), Some(reader), Some(recipe)) =
            (&self.workspace.distiller, &self.reader, &self.recipe)
        else {
            return;
        };
        while self.distilling.len() < distiller.max_in_flight() {
            let Some(at) = self.for_the_model.pop_front() else { break };
            let page = &self.gathered.pages[at];
            let (url, source) =
                (page.url.clone(), page.source.clone().expect("it was just crawled"));
            let (distiller, reader, recipe) = (distiller.clone(), reader.clone(), recipe.clone());
            self.distilling.spawn(async move {
                let page = blocking(move || stored(&reader, &source)).await?.page;
                let answer = distiller.describe(page.markdown).await?;
                Ok((url, answer.map(|answer| Distilled::new(answer, recipe, page.content_hash))))
            });
        }
    }
}
