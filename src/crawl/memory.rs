//! What a crawl needs to know of earlier ones, to resume and to skip unchanged pages.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    base::{Error, Result},
    corpus::Content,
    fetch::Validators,
};

/// Keys are addresses as they were requested.
pub trait Memory: Send + Sync {
    /// Whether its methods may wait, as for the disk. If not, they are spared a change of thread,
    /// which costs as much as an unchanged page's request.
    fn may_wait(&self) -> bool {
        true
    }

    fn recall(&self, source: &str) -> Result<Option<Recollection>>;

    /// Called as soon as a request has ended, before its outcome is reported or judged a duplicate.
    /// `content` is given for a page that was downloaded, and must be left as it is.
    fn remember(&self, source: &str, visit: &Visit, content: Option<&mut Content>) -> Result<()>;

    /// Pages that an earlier crawl saved. Those that nothing links to any more are asked for once,
    /// to learn whether they are `Outcome::Gone`.
    fn saved_before(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

pub enum Recollection {
    /// Done by the run that this one resumes, so no request is needed.
    Done(Visit),
    /// From an earlier run: good for a conditional request.
    Earlier(Box<Footprint>),
}

/// How a request ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visit {
    Read(Box<Footprint>),
    Failed(Error),
    /// All that a site's sitemaps list. Its key is not an address.
    Listed(Vec<String>),
}

/// All that the crawl itself needs of a page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Footprint {
    /// The address after redirects.
    pub url: Url,
    /// Whether the address asked for has moved there for good.
    pub moved: bool,
    pub validators: Option<Validators>,
    /// In hex, since JavaScript would round so large a number.
    pub body_hash: String,
    pub content_hash: String,
    pub links: Vec<String>,
    pub feeds: Vec<Url>,
}
