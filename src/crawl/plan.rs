//! What a crawl is to do. Jobs differ in these values, never in the loop.

use std::sync::Arc;

use url::Url;

use super::{Area, CrawlOptions, Memory, scope::Globs};
use crate::{
    base::Result,
    convert::Extractor,
    fetch::{Fetcher, Network, Reader},
    url::Address,
};

pub struct Plan {
    /// Its fetcher names the start.
    pub reader: Reader,
    /// More addresses at depth 0, for an `Area::Beneath`.
    pub more_starts: Vec<Url>,
    pub area: Area,
    pub globs: Globs,
    pub depth: Option<u32>,
    pub max_pages: Option<u32>,
    pub concurrency: usize,
    pub strip_query: bool,
    pub sitemaps: bool,
    pub respect_robots: bool,
    /// Whether a page that repeats another's content is skipped.
    pub skip_copies: bool,
    /// Fetch only the start, and report the rest as found.
    pub dry_run: bool,
    pub memory: Option<Arc<dyn Memory>>,
}

impl Plan {
    pub fn new(start: Address, options: &CrawlOptions, network: &Arc<Network>) -> Result<Self> {
        let reader = Reader {
            fetcher: Fetcher::new(network, start),
            convert: Arc::new(Extractor::new(&options.read.extract)?),
            render: options.read.render.clone(),
        };
        Ok(Self {
            reader,
            more_starts: Vec::new(),
            area: Area::Around(options.scope),
            globs: Globs::new(options)?,
            depth: options.depth,
            max_pages: Some(options.max_pages).filter(|&most| most > 0),
            concurrency: options.concurrency.get().into(),
            strip_query: options.strip_query,
            sitemaps: options.sitemap,
            respect_robots: options.respect_robots,
            skip_copies: true,
            dry_run: false,
            memory: None,
        })
    }
}
