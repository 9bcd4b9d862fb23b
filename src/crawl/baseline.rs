//! What a crawl is told of earlier ones: the stored pages, and how far an unfinished run came.

use foldhash::HashMap;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    observation::{Capture, Observation},
    settings::Settings,
};
use crate::{base::Result, url::digest};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredPage {
    /// The source of this run that it belongs to. `None` for the page of another crawl.
    pub source: Option<usize>,
    /// A digest of the name that it is stored under.
    pub source_name: u32,
    /// The address that redirected to it, if one did.
    pub via: Option<Box<str>>,
    pub depth: u32,
    pub settings: Settings,
    pub capture: Capture,
}

/// The stored pages, as they were when the run began.
#[derive(Default)]
pub struct Baseline {
    pub pages: Vec<StoredPage>,
    by_url: HashMap<u128, u32>,
    by_via: HashMap<u128, u32>,
}

impl Baseline {
    pub fn new(pages: Vec<StoredPage>) -> Self {
        let numbered = || pages.iter().zip(0..);
        let by_url = numbered().map(|(page, index)| (digest(&page.capture.url), index)).collect();
        let by_via =
            numbered().filter_map(|(page, index)| Some((digest(page.via.as_ref()?), index)));
        Self { by_url, by_via: by_via.collect(), pages }
    }

    /// The index of the page at exactly this address.
    pub fn at(&self, url: &Url) -> Option<usize> {
        self.by_url.get(&digest(url)).map(|&index| index as usize)
    }

    /// The index of the page that this address led to.
    pub fn reached_by(&self, address: &Url) -> Option<usize> {
        self.at(address).or_else(|| self.by_via.get(&digest(address)).map(|&index| index as usize))
    }
}

/// Where a crawl's observations are kept until the run ends. Its reads are quick enough for the
/// threads that do network I/O.
///
/// No frontier is stored. A resumed crawl starts again from the top, and the journal answers for
/// every address already done, so it makes the same choices as an unbroken one.
pub trait Journal: Send + Sync {
    /// The links of a stored page, as `PageLinks::to_text` gave them.
    fn links(&self, url: &Url) -> Result<String>;

    /// What an unfinished run observed at the address, with the links of its page.
    fn replay(&self, source: usize, address: &Url) -> Result<Option<(Observation, String)>>;

    /// Called as soon as a request ends, which may be before earlier ones do.
    fn record(&self, _observation: &Observation) -> BoxFuture<'_, Result<()>> {
        Box::pin(async { Ok(()) })
    }

    /// What an unfinished run found in the sitemaps of a scope.
    fn replay_listing(&self, _scope: &str) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    fn record_listing(&self, _scope: &str, _links: &[String]) {}
}
