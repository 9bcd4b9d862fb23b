//! A worker's end of the queue.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::{sync::mpsc, time::timeout};

use super::protocol::{Payload, Report, WORKERS_OWN, decode, encode};
use crate::{
    base::{Job, Result, options},
    crawl::{Baseline, CrawlOptions, Outcome},
    fetch::Access,
    jobs::sync::{
        options::WorkerOptions,
        worker::{Past, Worker},
    },
};

/// A report is sent once it is about this large, or this old.
const REPORT_BYTES: usize = 256 << 10;
const REPORT_AGE: Duration = Duration::from_millis(500);

/// Does an encoded unit, and emits its encoded reports.
pub async fn work(payload: &str, own: WorkerOptions, access: Access, job: &Job) -> Result<()> {
    let Payload { number, unit, options: carried, may_be_private, pages, journal } =
        decode(payload)?;
    let mut options = CrawlOptions::default();
    (options.read.fetch, options.read.render) = (own.fetch, own.render);
    let mut options = json!(options);
    for (name, value) in
        carried.into_iter().filter(|(name, _)| !WORKERS_OWN.contains(&name.as_str()))
    {
        options[name] = value;
    }
    let access = Access { private: access.private && may_be_private, ..access };
    let worker = Worker::new(options::read(&options.to_string())?, &own.credentials, access)?;
    let past = Past { baseline: Baseline::new(pages).into(), journal: Arc::new(journal) };
    let (sender, mut outcomes) = mpsc::channel(1);
    let reporting = async {
        let (observations, notes) = Default::default();
        let mut report = Report {
            unit: number,
            attempt: fastrand::u32(..),
            number: 0,
            observations,
            notes,
            is_last: false,
        };
        let mut unreported = Vec::new().into_iter();
        while !report.is_last {
            let _ = timeout(REPORT_AGE, fill(&mut report, &mut unreported, &mut outcomes)).await;
            if report.is_last || report.observations.len() + report.notes.len() > 0 {
                job.emit(&encode(&report)).await;
                report = Report {
                    number: report.number + 1,
                    observations: Vec::new(),
                    notes: Vec::new(),
                    ..report
                };
            }
        }
        Ok(())
    };
    // The sender outlives an error, so that a failed unit never sends its last report.
    let working = async {
        worker.work(unit, past, sender.clone()).await?;
        drop(sender);
        Ok(())
    };
    job.unless_stopped(async { tokio::try_join!(working, reporting).map(drop) }).await
}

async fn fill(
    report: &mut Report,
    unreported: &mut std::vec::IntoIter<Outcome>,
    outcomes: &mut mpsc::Receiver<Vec<Outcome>>,
) {
    let mut bytes = 0;
    while bytes < REPORT_BYTES {
        match unreported.next() {
            Some(Outcome::Observed(mut observation)) => {
                let content = observation.content.take();
                bytes += 600
                    + content
                        .as_ref()
                        .map_or(0, |it| it.markdown.len() + it.links.len() + 40 * it.anchors.len());
                report.observations.push((*observation, content));
            }
            Some(Outcome::Note(note) | Outcome::Warning(note)) => report.notes.push(note),
            Some(_) => {}
            None => match outcomes.recv().await {
                Some(batch) => *unreported = batch.into_iter(),
                None => return report.is_last = true,
            },
        }
    }
}
