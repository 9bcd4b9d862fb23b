//! Doing one unit of work. It needs no store, so it runs the same here and on a queue's worker.

mod convert;
mod credentials;
mod json;
mod notebook;
mod walk;

use std::{sync::Arc, time::Duration};

use tokio::{sync::mpsc, time::timeout};
use url::Url;

use self::credentials::Trusted;

use super::{
    options::{RequestOptions, WorkerOptions},
    unit::{self, Ending, Finding, Report, Unit, Verdict},
};
use crate::{
    base::{Job, Result},
    fetch::{Access, Delay, FetchOptions, Network, RenderOptions},
};

/// A report is sent once it is about this large, or this old.
const REPORT_BYTES: usize = 256 << 10;
const REPORT_AGE: Duration = Duration::from_millis(500);
const UNREAD_FINDINGS: usize = 64;

pub struct Worker {
    anonymous: Arc<Network>,
    /// Sends the headers and cookies, so it serves only the trusted origins.
    signed_in: Arc<Network>,
    trusted: Trusted,
    render: RenderOptions,
}

/// Does an encoded unit, and emits its encoded reports.
pub async fn work(unit: &str, options: WorkerOptions, access: Access, job: &Job) -> Result<()> {
    let unit: Unit = unit::decode(unit)?;
    let access = Access { private: access.private && unit.may_be_private, ..access };
    let requests = unit.requests.over(&options.requests)?;
    let worker = Worker::new(&requests, unit.options.delay, access)?;
    let send = |report| async move { job.emit(&unit::encode(&report)).await };
    job.unless_stopped(worker.work(unit, send)).await
}

/// Fails now on options that would fail every unit.
pub fn check_worker(options: &WorkerOptions) -> Result<()> {
    Worker::new(&options.requests, Delay::Auto, Access { private: false, browser: None }).map(drop)
}

impl Worker {
    pub fn new(options: &RequestOptions, delay: Delay, access: Access) -> Result<Self> {
        let FetchOptions { header, cookie, .. } = FetchOptions::default();
        let anonymous = FetchOptions { header, cookie, ..options.fetch.clone() };
        Ok(Self {
            anonymous: Network::new(&anonymous, delay, access.clone())?,
            signed_in: Network::new(&options.fetch, delay, access)?,
            trusted: Trusted::new(options)?,
            render: options.render.clone(),
        })
    }

    /// A slow `send` slows the crawl.
    pub async fn work<Sent: Future<Output = ()>>(
        &self,
        unit: Unit,
        send: impl Fn(Report) -> Sent,
    ) -> Result<()> {
        let (unit_number, attempt) = (unit.number, fastrand::u32(..));
        let report = |number, findings, ending| Report {
            unit: unit_number,
            attempt,
            number,
            findings,
            ending,
        };
        let (found, mut findings) = mpsc::channel(UNREAD_FINDINGS);
        let reporting = async {
            let mut number = 0;
            while let Some(batch) = next_batch(&mut findings).await {
                send(report(number, batch, None)).await;
                number += 1;
            }
            Ok(number)
        };
        let (ending, number) = tokio::try_join!(self.walk_all(unit, found), reporting)?;
        send(report(number, Vec::new(), Some(ending))).await;
        Ok(())
    }

    async fn walk_all(&self, unit: Unit, found: mpsc::Sender<Finding>) -> Result<Ending> {
        let mut ending = Ending::default();
        for walk in unit.walks {
            // A plan sends credentials to the origin of its first address only.
            let trusted = walk.starts.iter().find(|url| self.trusted.includes(url));
            let (network, named): (_, &Url) = match trusted {
                Some(named) => (&self.signed_in, named),
                None => (&self.anonymous, &walk.starts[0]),
            };
            network.set_min_gap(named, unit.gap);
            let named = named.clone();
            let walker = walk::Walker::new(
                walk,
                named,
                network,
                &unit.options,
                &self.render,
                found.clone(),
            )?;
            walker.run(&mut ending).await?;
        }
        Ok(ending)
    }
}

async fn next_batch(findings: &mut mpsc::Receiver<Finding>) -> Option<Vec<Finding>> {
    let first = findings.recv().await?;
    let (mut bytes, mut batch) = (size(&first), vec![first]);
    let filling = async {
        while bytes < REPORT_BYTES
            && let Some(finding) = findings.recv().await
        {
            bytes += size(&finding);
            batch.push(finding);
        }
    };
    let _ = timeout(REPORT_AGE, filling).await;
    Some(batch)
}

/// Roughly its length once encoded.
fn size(finding: &Finding) -> usize {
    let rest = match &finding.verdict {
        Verdict::Read(reading) => {
            let links: usize = reading.footprint.links.iter().map(String::len).sum();
            let text = reading.text.as_ref();
            500 + links + text.map_or(0, |text| text.markdown.len() + 40 * text.anchors.len())
        }
        Verdict::Same => 0,
        Verdict::Gone(error) | Verdict::Failed(error) => 50 + error.message.len(),
    };
    50 + finding.address.as_str().len() + rest
}
