//! The bridge between a job and the browser that JavaScript drives.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use napi::{
    Status,
    bindgen_prelude::Buffer,
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use napi_derive::napi;
use tokio::sync::oneshot;

use crate::{
    base::to_json,
    fetch::{Browser, PageLoad, PageRequest, RenderOutcome},
};

/// Weak, so that a job that nobody waits for does not keep the process alive.
pub type OpenTab = ThreadsafeFunction<PageLoadHandle, (), PageLoadHandle, Status, false, true>;

pub struct Tabs(pub OpenTab);

impl Browser for Tabs {
    fn render(&self, load: Arc<PageLoad>) -> BoxFuture<'_, RenderOutcome> {
        let (sender, outcome) = oneshot::channel();
        let handle = PageLoadHandle { load, outcome: Some(sender).into() };
        self.0.call(handle, ThreadsafeFunctionCallMode::NonBlocking);
        let lost =
            |_| RenderOutcome::Failed { cause: "the thread that drives the browser ended.".into() };
        Box::pin(async move { outcome.await.unwrap_or_else(lost) })
    }
}

#[napi(object)]
pub struct TabRequest {
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Buffer>,
    pub is_document: bool,
    pub is_asset: bool,
}

#[napi(object)]
pub struct TabResponse {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Buffer,
}

#[napi]
pub struct PageLoadHandle {
    load: Arc<PageLoad>,
    outcome: Mutex<Option<oneshot::Sender<RenderOutcome>>>,
}

#[napi]
impl PageLoadHandle {
    /// As JSON.
    #[napi]
    pub fn plan(&self) -> String {
        to_json(&self.load.plan())
    }

    #[napi]
    pub fn begin(&self) {
        self.load.begin();
    }

    #[napi]
    pub fn restart_clock(&self) {
        self.load.restart_clock();
    }

    #[napi]
    pub fn disturb(&self) {
        self.load.disturb();
    }

    /// In milliseconds.
    #[napi]
    pub fn time_left(&self) -> f64 {
        self.load.time_left().as_millis() as f64
    }

    #[napi]
    pub fn outages(&self) -> u32 {
        self.load.outages()
    }

    #[napi]
    pub fn may_type_at(&self, url: String) -> bool {
        url.parse().is_ok_and(|url| self.load.may_type_at(&url))
    }

    #[napi]
    pub fn keep_secret(&self, value: String) {
        self.load.keep_secret(&value);
    }

    #[napi]
    pub async fn fetch(&self, request: TabRequest) -> Option<TabResponse> {
        let TabRequest { url, method, headers, body, is_document, is_asset } = request;
        let header =
            |(name, value): (String, String)| Some((name.try_into().ok()?, value.try_into().ok()?));
        let request = PageRequest {
            url: url.parse().ok()?,
            method: method.parse().ok()?,
            headers: headers.into_iter().filter_map(header).collect(),
            body: body.map(Vec::from),
            is_document,
            is_asset,
        };
        let response = self.load.fetch(request).await?;
        let headers = response.headers.iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        Some(TabResponse {
            status: response.status.as_u16(),
            headers: headers.collect(),
            body: response.body.clone().into(),
        })
    }

    /// `probe` is JSON. It was made inside the page, which may have tampered with it.
    #[napi]
    pub fn is_ready(&self, probe: String) -> bool {
        self.load.is_ready(serde_json::from_str(&probe).unwrap_or_default())
    }

    /// `outcome` is JSON.
    #[napi]
    pub fn end(&self, outcome: String) {
        let unreadable =
            |_| RenderOutcome::Failed { cause: "its scripts hid the document.".into() };
        if let Some(sender) = self.outcome.lock().unwrap().take() {
            // The job may have stopped waiting.
            let _ = sender.send(serde_json::from_str(&outcome).unwrap_or_else(unreadable));
        }
    }

    /// Resolves once nobody waits for the tab.
    #[napi]
    pub async fn done(&self) {
        self.load.done.cancelled().await;
    }
}
