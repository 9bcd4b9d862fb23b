//! The line between a job and the browser that JavaScript drives.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use napi::{
    Status,
    bindgen_prelude::Buffer,
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use napi_derive::napi;
use serde_json::json;
use tokio::sync::oneshot;

use crate::{
    base::to_json,
    fetch::{Browser, Ending, PageRequest, Visit},
};

/// Weak, so that a job that nobody waits for does not keep the process alive.
pub type OpenTab = ThreadsafeFunction<VisitHandle, (), VisitHandle, Status, false, true>;

pub struct Tabs(pub OpenTab);

impl Browser for Tabs {
    fn render(&self, visit: Arc<Visit>) -> BoxFuture<'_, Ending> {
        let (sender, ending) = oneshot::channel();
        let handle = VisitHandle { visit, ending: Some(sender).into() };
        self.0.call(handle, ThreadsafeFunctionCallMode::NonBlocking);
        let lost = |_| Ending::Failed { cause: "the thread that drives the browser ended.".into() };
        Box::pin(async move { ending.await.unwrap_or_else(lost) })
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
pub struct VisitHandle {
    visit: Arc<Visit>,
    ending: Mutex<Option<oneshot::Sender<Ending>>>,
}

#[napi]
impl VisitHandle {
    /// The address, the size limit and the `RenderOptions`, as JSON.
    #[napi]
    pub fn plan(&self) -> String {
        let Visit { url, options, .. } = &*self.visit;
        to_json(&json!({ "url": url, "maxBytes": self.visit.max_bytes(), "options": options }))
    }

    #[napi]
    pub fn begin(&self) {
        self.visit.begin();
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
        let response = self.visit.fetch(request).await?;
        let headers = response.headers.iter().map(|(name, value)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        });
        Some(TabResponse {
            status: response.status.as_u16(),
            headers: headers.collect(),
            body: response.body.clone().into(),
        })
    }

    /// `glance` is JSON. It was made inside the page, which may have meddled with it.
    #[napi]
    pub fn has_seen_enough(&self, glance: String) -> bool {
        self.visit.has_seen_enough(serde_json::from_str(&glance).unwrap_or_default())
    }

    /// `ending` is JSON.
    #[napi]
    pub fn end(&self, ending: String) {
        let unreadable = |_| Ending::Failed { cause: "its scripts hid the document.".into() };
        if let Some(sender) = self.ending.lock().unwrap().take() {
            // The job may have stopped waiting.
            let _ = sender.send(serde_json::from_str(&ending).unwrap_or_else(unreadable));
        }
    }

    /// Resolves once nobody waits for the tab.
    #[napi]
    pub async fn over(&self) {
        self.visit.over.cancelled().await;
    }
}
