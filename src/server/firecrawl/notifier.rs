//! A job's webhook. It follows the stored results, so that a slow receiver does not slow the job.

use std::collections::BTreeMap;

use axum::http::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};
use tokio::sync::watch;

use super::{
    request::{Object, check_header_count},
    runner::random_id,
    store::{JobKind, JobStatus, SharedStore},
};
use crate::{
    base::{Error, Result, to_json},
    jobs::webhook::{RETRIES, Webhook, WebhookSender},
    server::error::{ApiError, ApiResult},
};

/// Where a job's events are posted.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an address, or {url, headers, metadata, events}")]
pub enum WebhookRequest {
    Url(String),
    Detailed {
        url: String,
        headers: Option<BTreeMap<String, String>>,
        /// Sent back with each event.
        metadata: Option<Object>,
        /// The default is all of them.
        events: Option<Vec<Event>>,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Event {
    Started,
    Page,
    Completed,
    Failed,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Payload<'a> {
    success: bool,
    r#type: String,
    id: &'a str,
    /// The same in every try of one event.
    webhook_id: String,
    data: Vec<Box<RawValue>>,
    metadata: &'a Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub struct Notifier {
    webhook: Webhook,
    metadata: Object,
    events: Option<Vec<Event>>,
    /// Set while deliveries fail. Pages then get one try each, or they would hold the job for hours.
    is_down: bool,
    first_error: Option<Error>,
}

impl Notifier {
    pub fn new(request: WebhookRequest, sender: &WebhookSender) -> ApiResult<Self> {
        let (url, headers, metadata, events) = match request {
            WebhookRequest::Url(url) => (url, None, None, None),
            WebhookRequest::Detailed { url, headers, metadata, events } => {
                (url, headers, metadata, events)
            }
        };
        check_header_count("webhook", headers.as_ref().map_or(0, BTreeMap::len))?;
        let header =
            |(name, value): (String, String)| Some((name.parse().ok()?, value.parse().ok()?));
        let headers: Option<HeaderMap> = headers.into_iter().flatten().map(header).collect();
        let headers =
            headers.ok_or_else(|| ApiError::invalid("webhook", "a header is malformed"))?;
        Ok(Self {
            webhook: sender.to(&url, headers).map_err(ApiError::of_page)?,
            metadata: metadata.unwrap_or_default(),
            events,
            is_down: false,
            first_error: None,
        })
    }

    /// `count` gives how many documents are stored, and closes once the job's end is. The error is
    /// that of the first event that was not delivered.
    pub async fn follow(
        mut self,
        job: (&str, JobKind),
        store: &SharedStore,
        mut count: watch::Receiver<u32>,
    ) -> Result<()> {
        self.post(job, Event::Started, Vec::new(), None).await;
        let (mut next, mut is_open) = (0, true);
        while is_open {
            is_open = count.changed().await.is_ok();
            while self.wants(Event::Page) && next < *count.borrow() {
                let id = job.0.to_owned();
                let data = store.with(move |store| store.documents(&id, next, 1)).await?;
                self.post(job, Event::Page, data, None).await;
                next += 1;
            }
        }
        let id = job.0.to_owned();
        let ended = store.with(move |store| store.job(&id)).await?;
        match ended.status {
            JobStatus::Completed => self.post(job, Event::Completed, Vec::new(), None).await,
            _ => {
                let error = ended.error.unwrap_or_else(|| "The job was cancelled.".into());
                self.post(job, Event::Failed, Vec::new(), Some(error)).await
            }
        }
        self.first_error.map_or(Ok(()), Err)
    }

    fn wants(&self, event: Event) -> bool {
        self.events.as_ref().is_none_or(|events| events.contains(&event))
    }

    async fn post(
        &mut self,
        (id, kind): (&str, JobKind),
        event: Event,
        data: Vec<Box<RawValue>>,
        error: Option<String>,
    ) {
        if !self.wants(event) {
            return;
        }
        let names = [json!(kind), json!(event)];
        let payload = Payload {
            success: error.is_none(),
            r#type: names.each_ref().map(|name| name.as_str().unwrap_or_default()).join("."),
            id,
            webhook_id: random_id(),
            data,
            metadata: &self.metadata,
            error,
        };
        let retries = if self.is_down && event == Event::Page { 0 } else { RETRIES };
        let error = self.webhook.deliver(to_json(&payload), retries).await.err();
        self.is_down = error.is_some();
        self.first_error = self.first_error.take().or(error);
    }
}
