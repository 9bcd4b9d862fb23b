//! One source on one host, as a plan for the crawl, and what its failures mean.

use std::sync::Arc;

use foldhash::HashSet;
use reqwest::header::LOCATION;
use tokio::sync::mpsc;
use url::Url;

use super::{
    convert::{Converter, shaping},
    notebook::Notebook,
};
use crate::{
    address::Address,
    crawl::{Area, Crawl, CrawlOptions, Outcome, Plan, Reason, Roots},
    error::{Code, Error, Result},
    fetch::{Convert, Fetcher, Network, Reader, RenderOptions, Request},
    track::{
        naming,
        options::WalkOptions,
        unit::{Finding, Verdict, Walk},
    },
};

pub struct Walker<'a> {
    walk: Walk,
    options: &'a WalkOptions,
    render: &'a RenderOptions,
    network: &'a Arc<Network>,
    named: Url,
    converter: Arc<Converter>,
    notebook: Arc<Notebook>,
    found: mpsc::Sender<Finding>,
    required: HashSet<String>,
    roots: Roots,
    /// How many more pages may be followed.
    allowance: Option<u32>,
    has_gaps: bool,
}

impl<'a> Walker<'a> {
    pub fn new(
        mut walk: Walk,
        named: Url,
        network: &'a Arc<Network>,
        options: &'a WalkOptions,
        render: &'a RenderOptions,
        found: mpsc::Sender<Finding>,
    ) -> Result<Self> {
        let shaping = shaping(walk.format, options, render);
        Ok(Self {
            converter: Converter::new(walk.format, walk.follow, options)?.into(),
            notebook: Notebook::new(&mut walk, shaping).into(),
            found,
            required: walk.starts.iter().take(walk.required).map(Url::to_string).collect(),
            roots: Roots::new(&walk.roots),
            allowance: Some(options.max_pages).filter(|&most| most > 0 && walk.follow),
            has_gaps: false,
            walk,
            options,
            render,
            network,
            named,
        })
    }

    /// Returns whether it saw all of the source's pages on this host.
    pub async fn run(mut self, notes: &mut Vec<String>) -> Result<bool> {
        let starts = self.walk.starts.clone();
        self.crawl(self.named.clone(), starts, self.walk.follow, notes).await?;
        let is_complete = !self.has_gaps && !self.notebook.has_failed();
        // A failed page hides those behind it, which may have changed or gone all the same.
        if !is_complete
            && self.walk.follow
            && self.notebook.has_answered()
            && self.allowance != Some(0)
        {
            let hidden = self.notebook.unvisited();
            let named = hidden.iter().find(|url| url.origin() == self.named.origin());
            if let Some(named) = named.cloned() {
                self.crawl(named, hidden, false, notes).await?;
            }
        }
        Ok(is_complete)
    }

    async fn crawl(
        &mut self,
        named: Url,
        starts: Vec<Url>,
        follow: bool,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let plan = self.plan(named, starts, follow)?;
        let fetcher = plan.reader.fetcher.clone();
        let mut crawl = Crawl::start(plan);
        let mut left_out = 0;
        while let Some(outcome) = crawl.next().await? {
            match outcome {
                Outcome::Failed { url, depth, error } => self.failed(url, depth, error),
                Outcome::Skipped { reason: Reason::Limit, .. } => left_out += 1,
                Outcome::Skipped { url, reason } => self.skipped(&url, reason, &fetcher).await,
                Outcome::Warning(warning) => {
                    self.has_gaps = true;
                    notes.push(warning);
                }
                _ => {}
            }
            self.pass_on().await;
        }
        self.pass_on().await;
        let visited = crawl.summary().pages_visited;
        self.allowance = self.allowance.map(|most| most.saturating_sub(visited));
        if left_out > 0 {
            self.has_gaps = true;
            notes.push(self.limit_note(left_out));
        }
        Ok(())
    }

    async fn pass_on(&self) {
        for finding in self.notebook.take_findings() {
            // Its reader is dropped only along with this walk.
            let _ = self.found.send(finding).await;
        }
    }

    fn plan(&self, named: Url, starts: Vec<Url>, follow: bool) -> Result<Plan> {
        let named = Address { url: named, bare: false, login: None };
        let plan = Plan::new(named, &CrawlOptions::default(), self.network)?;
        Ok(Plan {
            reader: Reader {
                convert: self.converter.clone(),
                render: self.render.clone(),
                ..plan.reader
            },
            more_starts: starts,
            area: Area::Beneath(self.walk.roots.clone()),
            depth: (!follow).then_some(0),
            max_pages: self.allowance,
            concurrency: self.options.concurrency.get().into(),
            sitemaps: self.options.sitemap,
            respect_robots: self.options.respect_robots,
            memory: Some(self.notebook.clone()),
            ..plan
        })
    }

    /// Whether the manifest or the last run says that the address is a page.
    fn is_expected(&self, address: &str) -> bool {
        self.required.contains(address) || self.notebook.knows(address)
    }

    fn failed(&mut self, url: Url, depth: u32, error: Error) {
        // A broken link is no failure of the run, nor is a prefix that is only a folder.
        let is_folder = depth == 0 && error.code == Code::HttpStatus && error.status == Some(403);
        if (error.is_gone() || is_folder) && !self.is_expected(url.as_str()) {
            return;
        }
        // Whatever the seed linked to is now unlinked, and that does not show that it is gone.
        self.has_gaps |= self.walk.follow && self.required.contains(url.as_str());
        let verdict = if error.is_gone() { Verdict::Gone(error) } else { Verdict::Failed(error) };
        self.notebook.note(url, verdict);
    }

    async fn skipped(&self, address: &str, reason: Reason, fetcher: &Fetcher) {
        let is_missed = matches!(reason, Reason::Robots | Reason::Type | Reason::Scope);
        let url = (is_missed && self.is_expected(address)).then(|| Url::parse(address));
        let Some(Ok(url)) = url else { return };
        let error = match reason {
            Reason::Robots => Error::new(
                Code::RobotsDisallowed,
                format!("robots.txt forbids {url}. If you may fetch it, pass --no-respect-robots."),
            ),
            Reason::Type => {
                Error::new(Code::UnsupportedContent, format!("{url} is no longer a page of text."))
            }
            _ => return self.redirected_away(url, fetcher).await,
        };
        self.notebook.note(url, Verdict::Failed(error));
    }

    /// The crawl does not say where a redirect that it refused leads, so this asks once more.
    async fn redirected_away(&self, url: Url, fetcher: &Fetcher) {
        let answer = fetcher.send(&Request::get(url.clone(), self.converter.accept())).await.ok();
        let target = answer.as_ref().and_then(|answer| url.join(answer.header(LOCATION)?).ok());
        let target = target.filter(|target| !self.roots.cover(target));
        let is_for_good = answer.is_some_and(|answer| matches!(answer.status.as_u16(), 301 | 308));
        let has_left = target.is_some() && is_for_good && !self.required.contains(url.as_str());
        // The query of a login page's address may hold a token.
        let whither = target.map(|target| format!(" to {}", &target[..url::Position::AfterPath]));
        let message = format!(
            "{url} redirects{}, outside its source's allowed_prefixes. \
             To track the page there, list its new address.",
            whither.unwrap_or_default()
        );
        let error = Error::new(Code::HttpStatus, message);
        self.notebook
            .note(url, if has_left { Verdict::Gone(error) } else { Verdict::Failed(error) });
    }

    fn limit_note(&self, left_out: u32) -> String {
        let (host, most) = (naming::host(&self.named), self.options.max_pages);
        let limit = match self.allowance {
            Some(0) => format!("the limit of {most} pages, which --max-pages raises"),
            _ => "the limit on overlong or repeating addresses".into(),
        };
        format!(
            "Left {left_out} addresses of {host} unfetched, at {limit}. Their records are kept."
        )
    }
}
