//! Change tracking: runs over a manifest's sources, and exports of what changed.
//!
//! A run splits its manifest into a unit of work for each host (`run::planning`). A worker, here or
//! on a queue, does a unit and reports its findings (`work`). The run alone records them
//! (`run::ledger`), decides what they mean for each record (`run::settlement`) and commits.

pub mod export;
mod manifest;
mod naming;
mod options;
mod run;
mod unit;
mod upkeep;
mod work;

use std::{convert::Infallible, future::pending, sync::Arc};

pub use self::{
    manifest::Manifest,
    options::{StoreOptions, SyncOptions, WorkerOptions},
    run::{Event, Relay, Tracker},
    upkeep::{PruneOptions, RunsOptions, prune, runs},
    work::{check_worker, work},
};
use crate::{
    base::{Error, Job, Result, options::List},
    corpus::history::{Problem, Run},
    fetch::Access,
};

/// One run of the user's own manifest. Emits `Event`s.
pub async fn sync(
    manifest: Manifest,
    mut options: SyncOptions,
    relay: Arc<Relay>,
    access: Access,
    job: &Job,
) -> Result<Run> {
    let trusted = &mut options.requests.credentials_for;
    // With one origin there is no doubt whom the credentials are for.
    if let (Some(origin), []) = (manifest.only_origin(), trusted.items()) {
        *trusted = List::One(origin.ascii_serialization());
    }
    let tracker = Tracker::open(options, 1, relay, access).await?;
    let accepted = tracker.accept(manifest).await?;
    match tracker.run(accepted, job, stopped(job)).await? {
        Run { error: Some(Problem { code, message }), .. } => Err(Error::new(code, message)),
        run => Ok(run),
    }
}

/// Waits until the job is asked to stop.
pub async fn stopped(job: &Job) -> Error {
    let Err(error) = job.unless_stopped(pending::<Result<Infallible>>()).await;
    error
}
