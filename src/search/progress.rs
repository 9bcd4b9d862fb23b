//! A search's line to its caller. The search runs on one thread, which may block.

use serde::Serialize;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::base::{Code, Error, Job, Result};

/// What a search reports on its way to the hits.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum SearchEvent {
    /// The folder that is searched.
    Folder {
        path: String,
    },
    /// In bytes. The total is missing if the server does not give it.
    Download {
        model: String,
        done: u64,
        total: Option<u64>,
    },
    /// In passages.
    Embed {
        done: usize,
        total: usize,
    },
    Note {
        text: String,
    },
}

pub(super) struct Progress {
    stop: CancellationToken,
    job: Option<Job>,
    runtime: Handle,
}

impl Progress {
    pub fn new(stop: CancellationToken, job: Option<Job>) -> Self {
        Self { stop, job, runtime: Handle::current() }
    }

    /// Fails once the search has been stopped.
    pub fn check(&self) -> Result<()> {
        if self.stop.is_cancelled() { Err(stopped()) } else { Ok(()) }
    }

    /// Blocks until `work` ends, or the search is stopped.
    pub fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.runtime.block_on(self.stop.run_until_cancelled(work)).ok_or_else(stopped)?
    }

    pub fn report(&self, event: &SearchEvent) {
        if let Some(job) = &self.job {
            self.runtime.block_on(self.stop.run_until_cancelled(job.emit(event)));
        }
    }
}

fn stopped() -> Error {
    Error::new(Code::Aborted, "The search was stopped.")
}
