//! Puts results back in the order of their requests, so that the same site gives the same output
//! whichever answer comes first.

use std::{collections::BTreeMap, time::Duration};

use tokio::time::Instant;
use url::Url;

use super::request::Outlinks;
use crate::url::UrlKey;

/// How long a slow page holds back the reports of later ones. Their links wait for it regardless.
const MAX_WAIT: Duration = Duration::from_secs(2);
const MAX_HELD: usize = 512;
const MAX_HELD_BYTES: usize = 32 << 20;

pub type Seq = u64;

pub struct ReorderBuffer<T> {
    next: Seq,
    running: BTreeMap<Seq, (Url, Instant)>,
    held: BTreeMap<Seq, Held<T>>,
    held_bytes: usize,
    outlinks: BTreeMap<Seq, Outlinks>,
    next_outlinks: Seq,
}

struct Held<T> {
    url: Url,
    result: T,
    bytes: usize,
}

impl<T> ReorderBuffer<T> {
    pub fn new() -> Self {
        let (running, held, outlinks) = Default::default();
        Self { next: 0, running, held, held_bytes: 0, outlinks, next_outlinks: 0 }
    }

    /// A place in line for links that no page's report waits for.
    pub fn reserve(&mut self) -> Seq {
        self.next += 1;
        self.next - 1
    }

    pub fn begin(&mut self, url: Url) -> Seq {
        let seq = self.reserve();
        self.running.insert(seq, (url, Instant::now()));
        seq
    }

    pub fn finish(&mut self, seq: Seq, result: T, bytes: usize) {
        let (url, _) = self.running.remove(&seq).expect("it began");
        self.held_bytes += bytes;
        self.held.insert(seq, Held { url, result, bytes });
    }

    pub fn running(&self) -> usize {
        self.running.len()
    }

    pub fn unreported(&self) -> usize {
        self.running.len() + self.held.len()
    }

    pub fn is_full(&self) -> bool {
        self.held.len() >= MAX_HELD || self.held_bytes >= MAX_HELD_BYTES
    }

    /// The next result to report, if one is due.
    pub fn pop(&mut self) -> Option<(Seq, T)> {
        let (seq, _) =
            self.first_in_line().filter(|&(_, due)| due.is_none_or(|due| due <= Instant::now()))?;
        let held = self.held.remove(&seq)?;
        self.held_bytes -= held.bytes;
        Some((seq, held.result))
    }

    /// When a result will be due even though no request ends.
    pub fn deadline(&self) -> Option<Instant> {
        self.first_in_line()?.1
    }

    /// A page never passes one that would want the same file, since the first of them gets it.
    fn first_in_line(&self) -> Option<(Seq, Option<Instant>)> {
        let now = Instant::now();
        self.held.iter().find_map(|(&seq, held)| {
            let mut earlier = self.running.range(..seq).map(|(_, running)| running);
            let due = earlier.clone().next_back().map(|(_, began)| *began + MAX_WAIT);
            let may_pass = due.is_some_and(|due| due <= now);
            let must_wait = may_pass
                && earlier.any(|(url, _)| UrlKey::of(url).has_place_of(&UrlKey::of(&held.url)));
            (!must_wait).then_some((seq, due))
        })
    }

    pub fn set_outlinks(&mut self, seq: Seq, outlinks: Outlinks) {
        self.outlinks.insert(seq, outlinks);
    }

    /// The next outlinks, strictly in order.
    pub fn pop_outlinks(&mut self) -> Option<Outlinks> {
        let outlinks = self.outlinks.remove(&self.next_outlinks)?;
        self.next_outlinks += 1;
        Some(outlinks)
    }
}
