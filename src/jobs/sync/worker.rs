//! Crawling one unit. It needs no store, so it runs the same here and on a queue's worker.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio::sync::mpsc;

use super::{
    convert::Converter,
    credentials::TrustedOrigins,
    options::{CredentialOptions, WorkerOptions},
    unit::{SourceCrawl, Unit},
};
use crate::{
    base::Result,
    crawl::{
        Baseline, Crawl, CrawlOptions, Extent, Journal, Outcome, Plan, Reason, Roots, Settings,
        SitemapCache,
    },
    fetch::{Access, Network, Reader},
    url::{Address, Secrets},
};

pub struct Worker {
    anonymous: Requester,
    /// Sends the headers and cookies, so it serves only the trusted origins.
    signed_in: Requester,
    trusted: TrustedOrigins,
    /// The store's folder, which a local source may hold.
    pub store: Option<PathBuf>,
}

struct Requester {
    options: CrawlOptions,
    network: Arc<Network>,
}

/// What a unit is told of earlier runs.
#[derive(Clone)]
pub struct Past {
    pub baseline: Arc<Baseline>,
    pub journal: Arc<dyn Journal>,
}

/// Fails now on options that would fail every unit.
pub fn check_worker(options: &WorkerOptions) -> Result<()> {
    let mut crawl = CrawlOptions::default();
    (crawl.read.fetch, crawl.read.render) = (options.fetch.clone(), options.render.clone());
    Worker::new(crawl, &options.credentials, Access { private: false, files: false, browser: None })
        .map(drop)
}

impl Worker {
    pub fn new(
        mut options: CrawlOptions,
        credentials: &CredentialOptions,
        access: Access,
    ) -> Result<Self> {
        let extract = &mut options.read.extract;
        (extract.frontmatter, extract.explain) = (false, false);
        (extract.structure.metadata, extract.structure.tables) = (false, false);
        Plan::check(&options)?;
        let trusted = TrustedOrigins::new(credentials, &options.read)?;
        let requester = |options: CrawlOptions| -> Result<_> {
            let network = Network::new(&options.read.fetch, options.delay, access.clone())?;
            Ok(Requester { options, network })
        };
        let anonymous =
            CrawlOptions { read: options.read.clone().without_credentials(), ..options.clone() };
        Ok(Self {
            anonymous: requester(anonymous)?,
            signed_in: requester(options)?,
            trusted,
            store: None,
        })
    }

    /// A slow reader of `outcomes` slows the crawl.
    pub async fn work(
        &self,
        unit: Unit,
        past: Past,
        outcomes: mpsc::Sender<Vec<Outcome>>,
    ) -> Result<()> {
        let following: Vec<_> = unit.crawls.iter().filter(|crawl| crawl.follow).collect();
        let wanted = following.iter().flat_map(|crawl| &crawl.roots);
        let cache =
            || SitemapCache::new(Roots::widened(wanted, self.anonymous.options.scope)).into();
        let sitemap_cache = (following.len() > 1).then(cache);
        for source in unit.crawls {
            let plan = self.plan(source, unit.gap)?;
            let limit = plan.max_pages;
            let (baseline, journal) = (past.baseline.clone(), Some(past.journal.clone()));
            let (is_fresh, sitemap_cache) = (unit.is_fresh, sitemap_cache.clone());
            let mut crawl =
                Crawl::start(Plan { baseline, journal, is_fresh, sitemap_cache, ..plan });
            let mut left_out = 0;
            while let Some(mut batch) = crawl.next().await? {
                left_out += batch
                    .iter()
                    .filter(|it| matches!(it, Outcome::Skipped { reason: Reason::Limit, .. }))
                    .count();
                batch.retain(|it| {
                    matches!(it, Outcome::Observed(_) | Outcome::Warning(_) | Outcome::Note(_))
                });
                // Their reader is dropped only along with this work.
                let _ = outcomes.send(batch).await;
            }
            if left_out > 0 {
                let _ = outcomes
                    .send(vec![Outcome::Note(limit_note(&unit.host, left_out, limit))])
                    .await;
            }
        }
        Ok(())
    }

    fn plan(&self, source: SourceCrawl, gap: Duration) -> Result<Plan> {
        let SourceCrawl { source, format, starts, roots, follow, bounds, stored } = source;
        // A plan sends credentials to the origin of its first address only.
        let (Requester { options, network }, named) =
            match starts.iter().find(|url| self.trusted.includes(url)) {
                Some(named) => (&self.signed_in, named),
                None => (&self.anonymous, &starts[0]),
            };
        let options = &bounds.apply(options.clone());
        network.set_min_gap(named, gap);
        let plan = Plan::with_starts(
            Address { secrets: Secrets::of(&starts), ..Address::of(named.clone()) },
            starts,
            options,
            network,
        )?;
        let (is_local, output) = (plan.is_local(), self.store.clone());
        let convert = Arc::new(Converter::new(format, follow, options)?);
        Ok(Plan {
            settings: Settings::new(
                &options.read,
                &plan.reader.fetcher,
                format,
                (follow, plan.extent == Extent::Domain),
            ),
            reader: Reader { convert, ..plan.reader },
            source,
            roots: Some(roots),
            extent: if follow { plan.extent } else { Extent::Path },
            depth: if follow || is_local { plan.depth } else { Some(0) },
            max_pages: plan.max_pages.filter(|_| follow),
            revisits: stored,
            output,
            ..plan
        })
    }
}

fn limit_note(host: &str, left_out: usize, limit: Option<u32>) -> String {
    let pages =
        limit.map(|limit| format!("the limit of {limit} pages, which --max-pages raises, or "));
    format!(
        "Left {left_out} addresses of {host} unfetched, at {}the limit on overlong or repeating \
         addresses. Their records are kept.",
        pages.unwrap_or_default()
    )
}
