//! What a crawl is to do. Jobs differ in these values, never in the loop.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use url::Url;

use super::{
    baseline::{Baseline, Journal},
    options::{CrawlOptions, Extent},
    scope::Globs,
    settings::Settings,
    sitemap::SitemapCache,
};
use crate::{
    base::{Result, options::invalid},
    convert::{Extractor, Kind},
    fetch::{Fetcher, LocalRoots, Network, Reader},
    url::Address,
};

pub struct Plan {
    /// Its fetcher names the start.
    pub reader: Reader,
    pub settings: Settings,
    /// Which of the job's sources this is.
    pub source: usize,
    /// More addresses at depth 0, where there are `roots`.
    pub more_starts: Vec<Url>,
    /// What links may lead beneath. With none, the start page settles that.
    pub roots: Option<Vec<Url>>,
    pub extent: Extent,
    pub globs: Globs,
    pub depth: Option<u32>,
    pub max_pages: Option<u32>,
    pub concurrency: usize,
    pub strip_query: bool,
    /// What a link may lead to.
    pub linked: Kind,
    /// The folder that the job writes to, which a local start may hold.
    pub output: Option<PathBuf>,
    pub sitemaps: bool,
    /// Whether only the sitemaps lead to pages.
    pub ignores_links: bool,
    /// For several crawls of one host.
    pub sitemap_cache: Option<Arc<SitemapCache>>,
    pub respect_robots: bool,
    pub respect_noindex: bool,
    pub all_versions: bool,
    pub all_languages: bool,
    /// Whether to pause before a missing page is asked for again.
    pub waits_to_retry: bool,
    /// Fetch only the start, and report the rest as found.
    pub dry_run: bool,
    /// Download every page, and report the stored ones that a complete crawl does not reach.
    pub is_fresh: bool,
    pub baseline: Arc<Baseline>,
    /// The pages of the baseline that this crawl asks for if it does not come across them.
    pub revisits: Vec<usize>,
    pub journal: Option<Arc<dyn Journal>>,
}

impl Plan {
    pub fn new(start: Address, options: &CrawlOptions, network: &Arc<Network>) -> Result<Self> {
        Self::with_starts(start, Vec::new(), options, network)
    }

    /// `more_starts` are on the host of `start`.
    pub fn with_starts(
        start: Address,
        more_starts: Vec<Url>,
        options: &CrawlOptions,
        network: &Arc<Network>,
    ) -> Result<Self> {
        network.check_local(&start.url)?;
        let local_roots = LocalRoots::new(if more_starts.is_empty() {
            std::slice::from_ref(&start.url)
        } else {
            &more_starts
        });
        let is_local = !local_roots.is_empty();
        options.read.render.check()?;
        if is_local {
            options.read.render.check_for_files()?;
        }
        let fetcher = Fetcher::with_files(network, start, local_roots);
        let mut globs = Globs::new(options)?;
        globs.excludes_logouts = fetcher.has_credentials() || options.read.has_credentials();
        Ok(Self {
            settings: Settings::new(&options.read, &fetcher, (), ()),
            reader: Reader {
                fetcher,
                convert: Arc::new(Extractor::new(&options.read.extract)?),
                render: options.read.render.clone(),
            },
            source: 0,
            more_starts,
            roots: None,
            extent: options.scope,
            globs,
            depth: options.depth,
            max_pages: Some(options.max_pages).filter(|&limit| limit > 0),
            concurrency: options.concurrency.get().into(),
            strip_query: options.strip_query,
            linked: if options.documents { Kind::Document } else { Kind::Page },
            output: None,
            sitemaps: options.sitemap,
            ignores_links: options.ignores_links,
            sitemap_cache: None,
            respect_robots: options.respect_robots && !is_local,
            respect_noindex: options.respect_noindex,
            all_versions: options.all_versions,
            all_languages: options.all_languages,
            waits_to_retry: options.read.fetch.retries > 0,
            dry_run: false,
            is_fresh: false,
            baseline: Arc::default(),
            revisits: Vec::new(),
            journal: None,
        })
    }

    /// Fails on selectors and globs that no plan could use.
    pub fn check(options: &CrawlOptions) -> Result<()> {
        options.read.render.check()?;
        Extractor::new(&options.read.extract).and_then(|_| Globs::new(options)).map(drop)
    }

    /// Fails if the files would be written among those that are read.
    pub fn saving_to(self, output: &Path) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().ok();
        let start =
            self.is_local().then(|| real(&self.reader.fetcher.named().to_file_path().ok()?));
        if start
            .flatten()
            .zip(real(output))
            .is_some_and(|(start, output)| start.starts_with(output))
        {
            return Err(invalid("output", "it holds the folder that is read. Choose another"));
        }
        Ok(Self { output: Some(output.into()), ..self })
    }

    pub fn is_local(&self) -> bool {
        !self.reader.fetcher.local_roots().is_empty()
    }

    pub fn follows_links(&self) -> bool {
        self.depth != Some(0) && !self.is_local()
    }

    /// The stored pages that are this crawl's own.
    pub(super) fn own_pages(&self) -> impl Iterator<Item = &Url> + Clone {
        let pages = self.revisits.iter().map(|&index| &self.baseline.pages[index]);
        pages.filter(|page| page.source.is_some()).map(|page| &page.capture.url)
    }
}
