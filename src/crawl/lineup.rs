//! Puts results back in the order of their requests, so that the same site gives the same output
//! whichever answer comes first.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;
use url::Url;

use super::frontier::Leads;
use crate::url::route;

/// How long a slow page holds back the reports of later ones. Their links wait for it regardless.
const PATIENCE: Duration = Duration::from_secs(2);
const MOST_HELD: usize = 512;
const MOST_HELD_BYTES: usize = 32 << 20;

pub type Rank = u64;

pub struct Lineup<T> {
    next: Rank,
    running: BTreeMap<Rank, (Url, Instant)>,
    held: BTreeMap<Rank, Held<T>>,
    held_bytes: usize,
    leads: BTreeMap<Rank, Leads>,
    next_leads: Rank,
}

struct Held<T> {
    url: Url,
    result: T,
    bytes: usize,
}

impl<T> Lineup<T> {
    pub fn new() -> Self {
        let (running, held, leads) = Default::default();
        Self { next: 0, running, held, held_bytes: 0, leads, next_leads: 0 }
    }

    /// A place in line for leads that no page's report waits for.
    pub fn reserve(&mut self) -> Rank {
        self.next += 1;
        self.next - 1
    }

    pub fn begin(&mut self, url: Url) -> Rank {
        let rank = self.reserve();
        self.running.insert(rank, (url, Instant::now()));
        rank
    }

    pub fn finish(&mut self, rank: Rank, result: T, bytes: usize) {
        let (url, _) = self.running.remove(&rank).expect("it began");
        self.held_bytes += bytes;
        self.held.insert(rank, Held { url, result, bytes });
    }

    pub fn running(&self) -> usize {
        self.running.len()
    }

    pub fn unreported(&self) -> usize {
        self.running.len() + self.held.len()
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= MOST_HELD || self.held_bytes >= MOST_HELD_BYTES
    }

    /// The next result to report, if one is due.
    pub fn pop(&mut self) -> Option<(Rank, T)> {
        let (rank, _) =
            self.first_in_line().filter(|&(_, due)| due.is_none_or(|due| due <= Instant::now()))?;
        let held = self.held.remove(&rank)?;
        self.held_bytes -= held.bytes;
        Some((rank, held.result))
    }

    /// When a result will be due even though no request ends.
    pub fn deadline(&self) -> Option<Instant> {
        self.first_in_line()?.1
    }

    /// A page never passes one that would want the same file, since the first of them gets it.
    fn first_in_line(&self) -> Option<(Rank, Option<Instant>)> {
        let now = Instant::now();
        self.held.iter().find_map(|(&rank, held)| {
            let mut earlier = self.running.range(..rank).map(|(_, running)| running);
            let due = earlier.clone().next_back().map(|(_, began)| *began + PATIENCE);
            let is_passing = due.is_some_and(|due| due <= now);
            let must_wait =
                is_passing && earlier.any(|(url, _)| likeness(url) == likeness(&held.url));
            (!must_wait).then_some((rank, due))
        })
    }

    pub fn set_leads(&mut self, rank: Rank, leads: Leads) {
        self.leads.insert(rank, leads);
    }

    /// The next leads, strictly in order.
    pub fn pop_leads(&mut self) -> Option<Leads> {
        let leads = self.leads.remove(&self.next_leads)?;
        self.next_leads += 1;
        Some(leads)
    }
}

/// What the spellings of one page's address have in common.
pub fn likeness(url: &Url) -> String {
    let mut page = url.clone();
    page.set_query(None);
    route::names(&page).join("/").to_lowercase()
}
