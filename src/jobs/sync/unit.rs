//! What passes between a run and whoever fetches for it, in this process or through a queue.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    manifest::Format,
    options::{RequestOptions, WalkOptions},
};
use crate::{
    base::{Code, Error, Result, options, to_json},
    crawl::Footprint,
    markdown::Anchor,
};

/// Rises with any change here that an older cyte would misread.
const PROTOCOL: &str = "cyte/1 ";

/// The request options that a unit may set. The rest hold secrets, or name files and programs.
const CARRIED: [&str; 6] = ["userAgent", "timeout", "retries", "maxBytes", "render", "waitFor"];

/// A manifest's work for one host.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unit {
    pub number: usize,
    pub host: String,
    /// The lowest among its sources.
    pub tier: u8,
    /// The least gap between requests.
    pub gap: Duration,
    /// Not so if the coordinator takes its manifests from others, whatever the worker allows.
    pub may_be_private: bool,
    pub options: WalkOptions,
    pub requests: Carried,
    /// Lowest tier first.
    pub walks: Vec<Walk>,
}

/// One source's work on one host.
#[derive(Debug, Serialize, Deserialize)]
pub struct Walk {
    /// Its place in the manifest.
    pub source: usize,
    pub format: Format,
    pub starts: Vec<Url>,
    /// How many of the starts must be pages. The rest may be mere folders.
    pub required: usize,
    /// What links and redirects may lead beneath.
    pub roots: Vec<Url>,
    pub follow: bool,
    /// Whether sitemaps have listed its pages before.
    pub had_sitemap: bool,
    /// Whether the site is taken at its word, however much it has changed.
    pub is_fresh: bool,
    pub known: Vec<Known>,
    /// The links of the known pages, each once, since most stand in every page's menu.
    pub links: Vec<String>,
}

/// An address that gave a page in an earlier run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Known {
    pub address: String,
    pub shaping: String,
    /// Less its links. It has validators only if they may be used.
    pub footprint: Footprint,
    /// Places in `Walk::links`.
    pub links: Vec<u32>,
}

/// A bounded part of what one attempt at a unit found.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub unit: usize,
    /// A unit may run twice, even at once, and each attempt may see another site.
    pub attempt: u32,
    /// Counts from 0 within the attempt.
    pub number: u32,
    pub findings: Vec<Finding>,
    /// Only in the attempt's last report.
    pub ending: Option<Ending>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Finding {
    pub source: usize,
    /// As it was requested.
    pub address: Url,
    pub verdict: Verdict<Box<Reading>>,
}

/// What became of an address. `Page` is what is held of a page at this stage.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict<Page> {
    Read(Page),
    /// All that was known of it still holds.
    Same,
    /// There is proof that it has no page.
    Gone(Error),
    Failed(Error),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Reading {
    pub shaping: String,
    pub footprint: Footprint,
    /// Whether the footprint has the page's links.
    pub was_followed: bool,
    /// `None` if only the links or the validators have changed.
    pub text: Option<Text>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Text {
    pub title: String,
    pub markdown: String,
    pub anchors: Vec<Anchor>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ending {
    /// The sources whose pages were not all seen, so that a page's absence proves nothing.
    pub incomplete: Vec<usize>,
    pub notes: Vec<String>,
    /// A source, a host, and whether sitemaps list its pages there, for each where that is news.
    pub sitemaps: Vec<(usize, String, bool)>,
}

/// The request options that the coordinator set, which win over a worker's own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Carried(Map<String, Value>);

impl Walk {
    pub fn new(source: usize, format: Format) -> Self {
        let (starts, required, roots, follow, had_sitemap, is_fresh, known, links) =
            Default::default();
        Self {
            source,
            format,
            starts,
            required,
            roots,
            follow,
            had_sitemap,
            is_fresh,
            known,
            links,
        }
    }
}

impl Carried {
    pub fn from(options: &RequestOptions) -> Self {
        let (given, usual) = (json!(options), json!(RequestOptions::default()));
        let set = CARRIED.into_iter().filter(|&name| given[name] != usual[name]);
        Self(set.map(|name| (name.into(), given[name].clone())).collect())
    }

    pub fn over(&self, own: &RequestOptions) -> Result<RequestOptions> {
        let mut merged = json!(own);
        for (name, value) in self.0.iter().filter(|(name, _)| CARRIED.contains(&name.as_str())) {
            merged[name] = value.clone();
        }
        options::read(&merged.to_string())
    }
}

pub fn encode(message: &impl Serialize) -> String {
    PROTOCOL.to_owned() + &to_json(message)
}

pub fn decode<T: DeserializeOwned>(message: &str) -> Result<T> {
    let read = message.strip_prefix(PROTOCOL).and_then(|json| serde_json::from_str(json).ok());
    read.ok_or_else(|| {
        let message = "A message on the queue cannot be read. \
                       Run the same version of cyte on the coordinator and on every worker.";
        Error::new(Code::InvalidOption, message)
    })
}
