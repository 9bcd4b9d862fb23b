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
    base::{Code, Error, Result},
    crawl::{Area, Crawl, CrawlOptions, Outcome, Plan, Reason, Roots},
    fetch::{Convert, Fetcher, Network, Reader, RenderOptions, Request},
    jobs::sync::{
        naming,
        options::WalkOptions,
        unit::{Ending, Finding, Verdict, Walk},
    },
    url::Address,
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
    /// While so, findings are held back.
    is_probing: bool,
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
            is_probing: false,
            walk,
            options,
            render,
            network,
            named,
        })
    }

    pub async fn run(mut self, ending: &mut Ending) -> Result<()> {
        let starts = self.walk.starts.clone();
        self.crawl(self.named.clone(), starts, self.walk.follow, &mut ending.notes).await?;
        self.check_sitemap(ending);
        if !self.has_gaps && !self.notebook.has_failed() && !self.is_in_outage().await? {
            return Ok(());
        }
        ending.incomplete.push(self.walk.source);
        // A failed page hides those behind it, which may have changed or gone all the same.
        if self.walk.follow && self.notebook.has_answered() {
            self.visit(self.notebook.unvisited()).await?;
        }
        Ok(())
    }

    async fn visit(&mut self, pages: Vec<Url>) -> Result<()> {
        let named = pages.iter().find(|url| url.origin() == self.named.origin());
        match named.filter(|_| self.allowance != Some(0)).cloned() {
            Some(named) => self.crawl(named, pages, false, &mut Vec::new()).await,
            None => Ok(()),
        }
    }

    /// A sitemap that was guessed at is not missed by the crawl, though pages may be only there.
    fn check_sitemap(&mut self, ending: &mut Ending) {
        let (host, has_sitemap) = (naming::host(&self.named), self.notebook.has_sitemap());
        if has_sitemap == self.walk.had_sitemap || !self.options.sitemap {
            return;
        }
        if has_sitemap || self.walk.is_fresh {
            ending.sitemaps.push((self.walk.source, host, has_sitemap));
        } else if !self.notebook.unvisited().is_empty() {
            self.has_gaps = true;
            ending.notes.push(format!(
                "The sitemaps of {host} list nothing now, so pages that nothing links to are kept. \
                 If they are gone for good, sync once with --fresh."
            ));
        }
    }

    /// When nearly every page has dropped out of sight, two of them tell an outage, in which they
    /// fail or say the same thing, from a site that has only stopped linking to them.
    async fn is_in_outage(&mut self) -> Result<bool> {
        let mut hidden = self.notebook.unvisited();
        let known = self.notebook.known_count();
        let is_sudden = hidden.len() >= 2 && known - hidden.len() <= (known / 10).max(1);
        if !is_sudden || !self.walk.follow || self.walk.is_fresh {
            return Ok(false);
        }
        hidden.truncate(2);
        self.is_probing = true;
        self.visit(hidden).await?;
        self.is_probing = false;
        let is_outage = self.notebook.has_failed() || self.notebook.has_read_one_text_twice();
        if is_outage {
            self.pass_on().await;
        }
        Ok(is_outage)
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
        if self.is_probing {
            return;
        }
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
