//! A running job's line to whoever started it: events go out, and a request to stop comes in.

use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::base::{Code, Error, Result};

/// How far a job may run ahead of its reader.
const UNREAD_EVENTS: usize = 16;

#[derive(Clone)]
pub struct Job {
    events: mpsc::Sender<String>,
    stop: CancellationToken,
}

impl Job {
    /// A job that `stop` stops, and its events as JSON.
    pub fn new(stop: CancellationToken) -> (Self, mpsc::Receiver<String>) {
        let (events, reader) = mpsc::channel(UNREAD_EVENTS);
        (Self { events, stop }, reader)
    }

    /// Waits while the reader is behind. A job that has lost its reader is asked to stop.
    pub async fn emit(&self, event: &impl Serialize) {
        if self.events.send(to_json(event)).await.is_err() {
            self.stop.cancel();
        }
    }

    /// Runs `work`, or drops it with `ABORTED` when the job is asked to stop.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Error::new(Code::Aborted, "The job was stopped.")),
            result = work => result,
        }
    }
}

/// For cyte's own types, whose keys are all strings.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("cyte's types serialise")
}
