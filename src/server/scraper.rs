//! Reading pages for clients: which of the server's options apply, and how many are read at once.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use foldhash::HashMap;
use tokio::{sync::Semaphore, time::timeout};
use url::Url;

use super::error::{ApiError, ApiResult};
use crate::{
    base::{Code, Error, Result},
    convert::{ExtractOptions, Page},
    crawl::CrawlOptions,
    fetch::{Access, RenderOptions},
    jobs::{
        extract::{self, Input, PageOptions},
        sync::{SyncOptions, TrustedOrigins},
    },
    llm::{ModelOptions, SchemaOptions},
    url::{Address, HostKey},
};

/// How many requests for a page may be working or waiting.
pub const MAX_OPEN_SCRAPES: usize = 1024;
/// Each may hold a body of `--max-bytes` and its tree.
const MAX_WORKING: usize = 128;
const MAX_WORKING_PER_HOST: usize = 32;

pub struct Scraper {
    /// With the operator's credentials, and nothing that shapes a page: that is each client's choice.
    options: CrawlOptions,
    model: ModelOptions,
    trusted: TrustedOrigins,
    pub access: Access,
    open: Semaphore,
    working: Semaphore,
    hosts: Mutex<HashMap<HostKey, Weak<Semaphore>>>,
}

impl Scraper {
    pub fn new(sync: &SyncOptions, access: Access) -> Result<Self> {
        let mut options = sync.crawl.clone();
        let trusted = TrustedOrigins::new(&sync.credentials, &options.read)?;
        let RenderOptions { render, browser, max_rounds, .. } = options.read.render;
        options.read.render = RenderOptions { render, browser, max_rounds, ..Default::default() };
        options.read.extract = ExtractOptions::default();
        Ok(Self {
            options,
            model: sync.model.clone(),
            trusted,
            access,
            open: Semaphore::new(MAX_OPEN_SCRAPES),
            working: Semaphore::new(MAX_WORKING),
            hosts: Mutex::default(),
        })
    }

    /// The operator's credentials are among them only if they are meant for all of `urls`.
    pub fn crawl_options<'a>(&self, urls: impl IntoIterator<Item = &'a Url>) -> CrawlOptions {
        let mut options = self.options.clone();
        if !urls.into_iter().all(|url| self.trusted.includes(url)) {
            options.read = options.read.without_credentials();
        }
        options
    }

    pub fn page_options<'a>(&self, urls: impl IntoIterator<Item = &'a Url>) -> PageOptions {
        let schema = SchemaOptions { model: self.model.clone(), ..SchemaOptions::default() };
        PageOptions { read: self.crawl_options(urls).read, schema, ..PageOptions::default() }
    }

    /// `typed` is the address as the client gave it, with any token. The inner error is the page's.
    pub async fn scrape(
        &self,
        typed: &str,
        options: PageOptions,
        deadline: Option<Duration>,
    ) -> ApiResult<Result<Page>> {
        let url = parse_address(typed)?.url;
        let reading = extract::extract(Input::Address(typed.into()), options, self.access.clone());
        Ok(self.in_turn(&url, deadline, reading).await?.map(Page::from))
    }

    /// Runs `work` once the limits allow. A slow host takes only its own share of the places.
    pub async fn in_turn<T>(
        &self,
        url: &Url,
        deadline: Option<Duration>,
        work: impl Future<Output = Result<T>>,
    ) -> ApiResult<Result<T>> {
        let _open =
            self.open.try_acquire().map_err(|_| ApiError::busy("Too many pages are open"))?;
        let host = self.permits_of(url);
        let work = async {
            let _permits = (host.acquire().await, self.working.acquire().await);
            work.await
        };
        let Some(deadline) = deadline else { return Ok(work.await) };
        Ok(timeout(deadline, work).await.unwrap_or_else(|_| {
            let message =
                format!("{url} took more than {} ms. Try a longer timeout.", deadline.as_millis());
            Err(Error::new(Code::Timeout, message))
        }))
    }

    fn permits_of(&self, url: &Url) -> Arc<Semaphore> {
        let (mut hosts, host) = (self.hosts.lock().unwrap(), HostKey::of(url));
        hosts.get(&host).and_then(Weak::upgrade).unwrap_or_else(|| {
            let permits = Arc::new(Semaphore::new(MAX_WORKING_PER_HOST));
            hosts.retain(|_, permits| permits.strong_count() > 0);
            hosts.insert(host, Arc::downgrade(&permits));
            permits
        })
    }
}

/// Only a web address, and never a path.
pub fn parse_address(typed: &str) -> ApiResult<Address> {
    Address::parse(typed).map_err(ApiError::of_page)
}
