//! A job as JavaScript holds it: a stream of events, a result, and a way to stop it.

mod browser;

use std::sync::Arc;

use napi::bindgen_prelude::within_runtime_if_available;
use napi_derive::napi;
use serde::Serialize;
use tokio::{
    sync::{Mutex, mpsc},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

use self::browser::{OpenTab, Tabs};
use crate::{
    base::{Error, Job, Result, to_json},
    fetch::Access,
};

/// What JavaScript grants a job.
#[napi(object, object_to_js = false)]
pub struct Grant {
    /// Whether the job may start at a private address.
    pub private: bool,
    /// Whether it may start at a local folder.
    pub files: bool,
    /// Called with each page that needs a browser.
    pub render: OpenTab,
}

#[napi]
pub struct JobHandle {
    events: Mutex<mpsc::Receiver<String>>,
    result: Mutex<JoinHandle<Result<String>>>,
    stop: CancellationToken,
}

impl JobHandle {
    /// Runs `work` off the main thread. Reading its options there keeps the call itself short.
    pub fn start<T: Serialize, F: Future<Output = Result<T>> + Send + 'static>(
        grant: Grant,
        work: impl FnOnce(Job, Access) -> F,
    ) -> Self {
        let stop = CancellationToken::new();
        let (job, events) = Job::new(stop.clone());
        let browser = Arc::new(Tabs(grant.render));
        let work = work(
            job,
            Access { private: grant.private, files: grant.files, browser: Some(browser) },
        );
        let result =
            within_runtime_if_available(|| tokio::spawn(async { Ok(to_json(&work.await?)) }));
        Self { events: events.into(), result: result.into(), stop }
    }
}

#[napi]
impl JobHandle {
    /// The next batch of events. An empty one is the end.
    #[napi]
    pub async fn events(&self) -> Vec<String> {
        let mut events = Vec::new();
        self.events.lock().await.recv_many(&mut events, usize::MAX).await;
        events
    }

    /// Call once, when the events have ended or are of no more interest.
    #[napi]
    pub async fn result(&self) -> napi::Result<String> {
        let mut events = self.events.lock().await;
        while events.recv().await.is_some() {}
        Ok((&mut *self.result.lock().await).await.map_err(Error::from)??)
    }

    #[napi]
    pub fn stop(&self) {
        self.stop.cancel();
    }
}

/// A job whose handle has been collected, or whose worker thread has ended, has no reader.
impl Drop for JobHandle {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}
