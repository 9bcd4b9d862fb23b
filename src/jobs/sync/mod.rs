//! Change tracking: runs over a manifest's sources.
//!
//! A run splits its manifest into a unit of work for each host. A `Worker` crawls a unit, here or
//! beyond a queue. The `Tracker` reconciles what they observe, and commits the records.

mod convert;
mod credentials;
mod event;
mod executor;
mod json;
mod manifest;
mod options;
mod queue;
mod results;
mod rewriting;
mod sources;
mod tracker;
mod unit;
mod worker;

use std::{convert::Infallible, future::pending, sync::Arc};

pub use self::{
    credentials::TrustedOrigins,
    event::SyncEvent,
    manifest::Manifest,
    options::{SyncOptions, WorkerOptions},
    queue::{Relay, work},
    tracker::Tracker,
    worker::check_worker,
};
use crate::{
    base::{Error, Job, Result, options::List},
    fetch::Access,
    output::feed::{Problem, Run},
};

/// One run of the user's own manifest. Emits `SyncEvent`s.
pub async fn sync(
    manifest: Manifest,
    mut options: SyncOptions,
    relay: Arc<Relay>,
    access: Access,
    job: &Job,
) -> Result<Run> {
    let trusted = &mut options.credentials.credentials_for;
    // With one origin there is no doubt whom the credentials are for.
    if let (Some(origin), []) = (manifest.only_origin(), trusted.items()) {
        *trusted = List::One(origin.ascii_serialization());
    }
    let tracker = Tracker::open(options, 1, relay, access).await?;
    let accepted = tracker.accept(manifest).await?;
    let run = tracker.run(accepted, job, stopped(job)).await?;
    tracker.announce(&run, job).await;
    match run {
        Run { error: Some(Problem { code, message }), .. } => Err(Error::new(code, message)),
        run => Ok(run),
    }
}

/// Waits until the job is asked to stop.
pub async fn stopped(job: &Job) -> Error {
    let Err(error) = job.unless_stopped(pending::<Result<Infallible>>()).await;
    error
}
