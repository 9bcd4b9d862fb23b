//! The messages between a coordinator and its workers.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use url::Url;

use crate::{
    base::{Code, Error, Result, to_json},
    corpus::StoreJournal,
    crawl::{Content, Journal, Observation, StoredPage},
    jobs::sync::unit::Unit,
};

/// Rises with any change here that an older cyte would misread.
const PROTOCOL: &str = "cyte/2 ";
/// These hold secrets, or name files and programs, so they are the worker's own.
pub const WORKERS_OWN: [&str; 6] =
    ["header", "cookie", "storageState", "proxy", "caFile", "browser"];

/// A unit, with all that a worker needs to know of the run and the store.
#[derive(Serialize, Deserialize)]
pub struct Payload {
    pub number: usize,
    pub unit: Unit,
    /// The crawl options that the coordinator set, which win over a worker's own.
    pub options: Map<String, Value>,
    /// Not so if the coordinator takes its manifests from others, whatever the worker allows.
    pub may_be_private: bool,
    pub pages: Vec<StoredPage>,
    pub journal: CarriedJournal,
}

/// The links of pages are places in `links`, since most stand in every page's menu.
#[derive(Default, Serialize, Deserialize)]
pub struct CarriedJournal {
    links: Vec<String>,
    stored: HashMap<Url, Vec<usize>>,
    /// By the source's number and the address.
    replays: HashMap<String, (Observation, Vec<usize>)>,
}

impl CarriedJournal {
    fn resolve(&self, places: &[usize]) -> String {
        let lines = places.iter().filter_map(|&place| self.links.get(place).map(String::as_str));
        lines.collect::<Vec<_>>().join("\n")
    }
}

impl Journal for CarriedJournal {
    fn links(&self, url: &Url) -> Result<String> {
        Ok(self.stored.get(url).map(|places| self.resolve(places)).unwrap_or_default())
    }

    fn replay(&self, source: usize, address: &Url) -> Result<Option<(Observation, String)>> {
        let replay = self.replays.get(&format!("{source} {address}"));
        Ok(replay.map(|(observation, places)| (observation.clone(), self.resolve(places))))
    }
}

/// A bounded part of what one attempt at a unit observed.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub unit: usize,
    /// A unit may run twice, even at once.
    pub attempt: u32,
    /// Counts from 0 within the attempt.
    pub number: u32,
    pub observations: Vec<(Observation, Option<Arc<Content>>)>,
    pub notes: Vec<String>,
    pub is_last: bool,
}

/// Adds what the store knows of the unit's pages, and encodes it.
pub fn pack(mut payload: Payload, journal: &StoreJournal) -> Result<String> {
    let mut places: HashMap<String, usize> = HashMap::default();
    let mut intern = |links: String| -> Vec<usize> {
        let place = |link| {
            let next = places.len();
            *places.entry(link).or_insert(next)
        };
        links.lines().map(String::from).map(place).collect()
    };
    for crawl in &mut payload.unit.crawls {
        for index in &mut crawl.stored {
            let page = &journal.baseline.pages[std::mem::replace(index, payload.pages.len())];
            if crawl.follow {
                payload
                    .journal
                    .stored
                    .insert(page.capture.url.clone(), intern(journal.links(&page.capture.url)?));
            }
            payload.pages.push(page.clone());
        }
        for address in journal.replayable(crawl.source) {
            if let Some((observation, links)) = journal.replay(crawl.source, address)? {
                payload
                    .journal
                    .replays
                    .insert(format!("{} {address}", crawl.source), (observation, intern(links)));
            }
        }
    }
    let mut links: Vec<_> = places.into_iter().collect();
    links.sort_unstable_by_key(|(_, place)| *place);
    payload.journal.links = links.into_iter().map(|(link, _)| link).collect();
    Ok(encode(&payload))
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
