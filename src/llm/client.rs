//! One call to a chat-completions API: its response format, its retries and its errors.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until};

use super::{
    ModelOptions,
    endpoint::Endpoint,
    prompt::{Prompt, ReplyShape},
    reply::{ApiResponse, Completion},
};
use crate::{
    base::{Code, Error, Result},
    fetch::{Network, retry},
    text::truncate_chars,
};

/// The response formats to try, strictest first. The last sends no `response_format`.
const FORMATS: [&str; 3] = ["json_schema", "json_object", "text"];
const RETRIES: u8 = 3;
/// A rate limit, or a model that is still loading, takes longer to pass.
const RETRIES_WHEN_BUSY: u8 = 5;
/// A server that sends `Retry-After` is healthy, so it gets more retries.
const RETRIES_WITH_RETRY_AFTER: u8 = 10;
const MAX_WAIT: Duration = Duration::from_secs(300);
const MAX_ERROR_CHARS: usize = 300;
const MAX_REPLY_BYTES: usize = 4 << 20;
/// Phrases in an error that blame the page, not the settings.
const PAGE_ERROR_PHRASES: [&str; 6] =
    ["context", "too long", "too large", "too many tokens", "content_filter", "content management"];

pub struct Client {
    pub endpoint: Endpoint,
    http: reqwest::Client,
    options: ModelOptions,
    /// The first of `FORMATS` that is worth trying.
    format: AtomicUsize,
    /// Whether the server takes the cap on a reply only under its other name.
    renames_cap: AtomicBool,
    has_answered: AtomicBool,
    /// A `Retry-After` holds back every call, not just the one that got it.
    not_before: Mutex<Instant>,
}

pub enum CallFailure {
    /// The key, the model or the address is wrong, so no call can succeed.
    Settings(Error),
    /// The server is down or overloaded.
    Outage(String),
    /// The server will not take this text.
    Page(String),
}

impl Client {
    pub fn new(endpoint: Endpoint, options: &ModelOptions, network: &Network) -> Result<Self> {
        Ok(Self {
            http: network.service_client(&endpoint.url)?,
            endpoint,
            options: options.clone(),
            format: 0.into(),
            renames_cap: false.into(),
            has_answered: false.into(),
            not_before: Instant::now().into(),
        })
    }

    /// What a reply is cached by: the request, less all that is negotiated with the server.
    pub fn cache_key(&self, prompt: &Prompt) -> Value {
        self.request(prompt, self.endpoint.max_tokens_fields()[0])
    }

    fn request(&self, prompt: &Prompt, cap_field: &str) -> Value {
        let mut request = json!({
            "model": self.endpoint.model,
            "messages": [
                { "role": "system", "content": prompt.instructions },
                { "role": "user", "content": prompt.text },
            ],
        });
        if let Some(temperature) = self.options.temperature {
            request["temperature"] = temperature.into();
        }
        if let Some(cap) = self.options.llm_max_tokens {
            request[cap_field] = cap.get().into();
        }
        request
    }

    pub async fn complete(&self, prompt: &Prompt) -> Result<Completion, CallFailure> {
        let mut format =
            if prompt.shape.is_object() { self.format.load(Relaxed) } else { FORMATS.len() - 1 };
        let mut renames_cap = self.renames_cap.load(Relaxed);
        loop {
            let cap_field = self.endpoint.max_tokens_fields()[usize::from(renames_cap)];
            let mut request = self.request(prompt, cap_field);
            match FORMATS[format] {
                "text" => {}
                kind @ "json_object" => request["response_format"] = json!({ "type": kind }),
                kind => {
                    request["response_format"] =
                        json!({ "type": kind, kind: prompt.shape.format() })
                }
            }
            let response = self.send_with_retries(&request).await?;
            if response.status.is_success() {
                // Only a success shows that the format or the cap was to blame for an earlier 400.
                self.renames_cap.fetch_or(renames_cap, Relaxed);
                self.format.fetch_max(format, Relaxed);
                return self.read(&response);
            }
            let blames_cap = request.get(cap_field).is_some() && response.mentions(cap_field);
            if blames_cap && !renames_cap {
                renames_cap = true;
            } else {
                format += 1;
            }
            if !matches!(response.status.as_u16(), 400 | 422) || format == FORMATS.len() {
                return Err(self.explain(&response, prompt));
            }
        }
    }

    async fn send_with_retries(&self, request: &Value) -> Result<ApiResponse, CallFailure> {
        let mut retries = 0;
        loop {
            while let Some(moment) = self.paused_until() {
                sleep_until(moment).await;
            }
            match self.send(request).await {
                Ok(response)
                    if retry::is_transient(response.status) && !response.is_out_of_credit() =>
                {
                    let is_busy = matches!(response.status.as_u16(), 429 | 503 | 529);
                    let max_retries = if is_busy { RETRIES_WHEN_BUSY } else { RETRIES };
                    match response.retry_after() {
                        Some(wait) if wait <= MAX_WAIT && retries < RETRIES_WITH_RETRY_AFTER => {
                            let mut not_before = self.not_before.lock().unwrap();
                            *not_before = (Instant::now() + wait).max(*not_before);
                        }
                        None if retries < max_retries => sleep(retry::backoff(retries)).await,
                        _ => return Ok(response),
                    }
                }
                Ok(response) => return Ok(response),
                // The model may still be at work on a call that timed out, and charge for it.
                Err(cause) if cause.is_timeout() => {
                    let seconds = self.options.llm_timeout.0;
                    let what = format!("timed out after {seconds} s. Try a longer --llm-timeout");
                    return Err(CallFailure::Outage(self.describe_error(&what)));
                }
                Err(_) if retries < RETRIES => sleep(retry::backoff(retries)).await,
                Err(cause) => {
                    let causes =
                        std::iter::successors(Some(&cause as &dyn std::error::Error), |cause| {
                            cause.source()
                        });
                    let cause = causes.skip(1).last().map(ToString::to_string).unwrap_or_default();
                    let what = format!(
                        "cannot be reached ({cause}). Check --base-url, and that the server is up"
                    );
                    return Err(CallFailure::Outage(self.describe_error(&what)));
                }
            }
            retries += 1;
        }
    }

    fn paused_until(&self) -> Option<Instant> {
        Some(*self.not_before.lock().unwrap()).filter(|&moment| moment > Instant::now())
    }

    async fn send(&self, request: &Value) -> reqwest::Result<ApiResponse> {
        let post = self.http.post(self.endpoint.url.clone()).headers(self.endpoint.headers.clone());
        let mut incoming =
            post.timeout(self.options.llm_timeout.duration()).json(request).send().await?;
        let mut body = Vec::new();
        while let Some(chunk) = incoming.chunk().await?.filter(|_| body.len() < MAX_REPLY_BYTES) {
            body.extend_from_slice(&chunk);
        }
        Ok(ApiResponse::new(incoming.status(), incoming.headers().clone(), &body))
    }

    fn read(&self, response: &ApiResponse) -> Result<Completion, CallFailure> {
        let what = "gave no chat completion. Check --base-url, which usually ends in /v1";
        let completion =
            response.completion().ok_or_else(|| CallFailure::Outage(self.describe_error(what)))?;
        self.has_answered.store(true, Relaxed);
        Ok(completion)
    }

    fn explain(&self, response: &ApiResponse, prompt: &Prompt) -> CallFailure {
        let status = response.status.as_u16();
        let message = self.endpoint.redact(&response.error_message());
        let message = truncate_chars(&message, MAX_ERROR_CHARS);
        let detail = if message.is_empty() { String::new() } else { format!(" ({message})") };
        let describe_error =
            |advice| self.describe_error(&format!("answered HTTP {status}{detail}. {advice}"));
        let settings = |advice| {
            CallFailure::Settings(Error {
                status: Some(status),
                ..Error::new(Code::Model, describe_error(advice))
            })
        };
        let is_about_the_page = PAGE_ERROR_PHRASES.iter().any(|words| response.mentions(words));
        match status {
            _ if response.is_out_of_credit() => settings("Check the account's credit"),
            401 => settings("Check --api-key"),
            408 | 425 | 429 | 500.. => CallFailure::Outage(describe_error("Try again later")),
            400 | 413 | 422 if is_about_the_page || status == 413 => {
                CallFailure::Page(describe_error(match prompt.shape {
                    ReplyShape::Fields(_) => "If the page is too long, lower --llm-piece-tokens",
                    ReplyShape::Schema(_) => "If the page is too long, narrow it with --select",
                }))
            }
            _ if self.has_answered.load(Relaxed) => {
                CallFailure::Page(describe_error("Try again later"))
            }
            403 => settings("Check --api-key, and that it may use this model"),
            _ => settings("Check --model and --base-url"),
        }
    }

    fn describe_error(&self, what: &str) -> String {
        format!("The model {} at {} {what}.", self.endpoint.model, self.endpoint.display_url())
    }
}
