//! Bindings for change tracking, its HTTP API and its queue.

use std::sync::Arc;

use napi::{Either, bindgen_prelude::Buffer};
use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    base::{Job, Result, blocking, options},
    fetch::Access,
    jobs::sync::{self, Manifest, WorkerOptions},
    output::feed::{self, ChunkChange, ExportFormat, Pieces, Pruned, Record, Run},
    server,
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<sync::SyncOptions>("SyncOptions");
    catalog.options::<server::ServeOptions>("ServeOptions");
    catalog.options::<feed::ExportOptions>("ExportOptions");
    catalog.options::<feed::DiffOptions>("DiffOptions");
    catalog.options::<feed::RunsOptions>("RunsOptions");
    catalog.options::<feed::PruneOptions>("PruneOptions");
    catalog.options::<WorkerOptions>("WorkerOptions");
    catalog.input::<Manifest>();
    catalog.result::<Run>();
    catalog.result::<Record>();
    catalog.result::<ChunkChange>();
    catalog.result::<Pruned>();
}

/// Takes what comes back from a queue to the runs of a `sync` or a `serve`.
#[napi(js_name = "Relay")]
#[derive(Default)]
pub struct RelayHandle(Arc<sync::Relay>);

#[napi]
impl RelayHandle {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub async fn deliver(&self, run_id: String, report: String) -> napi::Result<bool> {
        Ok(self.0.deliver(&run_id, &report).await?)
    }

    #[napi(catch_unwind)]
    pub fn give_up(&self, run_id: String, unit: u32, message: String) {
        self.0.give_up(&run_id, unit as usize, message);
    }

    #[napi(catch_unwind)]
    pub fn abort(&self, run_id: String, message: String) {
        self.0.abort(&run_id, message);
    }
}

#[napi(catch_unwind)]
pub fn sync(
    manifest: Either<Buffer, String>,
    relay: &RelayHandle,
    options: String,
    grant: Grant,
) -> JobHandle {
    let relay = relay.0.clone();
    let given = match manifest {
        Either::A(bytes) => Either::A(bytes.to_vec()),
        Either::B(address) => Either::B(address),
    };
    JobHandle::start(grant, |job, access| async move {
        let options = options::read(&options)?;
        let manifest = match given {
            Either::A(bytes) => Manifest::read(&bytes)?,
            Either::B(address) => Manifest::of_address(&address)?,
        };
        sync::sync(manifest, options, relay, access, &job).await
    })
}

#[napi(catch_unwind)]
pub fn serve(relay: &RelayHandle, options: String, grant: Grant) -> JobHandle {
    let relay = relay.0.clone();
    JobHandle::start(grant, |job, access| async move {
        server::serve(options::read(&options)?, relay, Access { files: false, ..access }, job).await
    })
}

#[napi(catch_unwind)]
pub fn work(unit: String, options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |job, access| async move {
        sync::work(&unit, options::read(&options)?, Access { files: false, ..access }, &job).await
    })
}

/// The worker's concurrency, once its options have proved good.
#[napi(catch_unwind)]
pub fn check_worker(options: String) -> napi::Result<u16> {
    let options: WorkerOptions = options::read(&options)?;
    sync::check_worker(&options)?;
    Ok(options.concurrency.get())
}

#[napi(catch_unwind)]
pub fn export_run(
    run_id: Option<String>,
    as_lines: bool,
    options: String,
    grant: Grant,
) -> JobHandle {
    JobHandle::start(grant, |job, _| async move {
        emit(feed::export(run_id, options::read(&options)?, layout(as_lines)).await?, &job).await
    })
}

#[napi(catch_unwind)]
pub fn diff_run(
    run_id: Option<String>,
    as_lines: bool,
    options: String,
    grant: Grant,
) -> JobHandle {
    JobHandle::start(grant, |job, _| async move {
        emit(feed::diff(run_id, options::read(&options)?, layout(as_lines)).await?, &job).await
    })
}

#[napi(catch_unwind)]
pub fn runs(options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |_, _| blocking(move || feed::runs(&options::read(&options)?)))
}

#[napi(catch_unwind)]
pub fn prune_runs(options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |_, _| blocking(move || feed::prune(&options::read(&options)?)))
}

fn layout(as_lines: bool) -> ExportFormat {
    if as_lines { ExportFormat::Jsonl } else { ExportFormat::Json }
}

async fn emit((run, mut pieces): (Run, Pieces), job: &Job) -> Result<Run> {
    while let Some(piece) = job.unless_stopped(pieces.next()).await? {
        job.emit(&piece).await;
    }
    Ok(run)
}
