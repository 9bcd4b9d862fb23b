//! One call to a chat-completions API: its format, its retries, and what a refusal means.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use reqwest::{StatusCode, header::HeaderMap};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, sleep_until};

use super::{ModelOptions, endpoint::Endpoint, question::Question};
use crate::{
    base::{Code, Error, Result},
    fetch::{Network, retry},
};

/// From the strictest down. The last sends no `response_format`.
const FORMATS: [&str; 3] = ["json_schema", "json_object", "text"];
const RETRIES: u8 = 3;
/// A rate limit, or a model that is still loading, takes longer to pass.
const RETRIES_WHEN_BUSY: u8 = 5;
/// A server that says how long to wait is at work, and deserves more patience.
const RETRIES_AS_ASKED: u8 = 10;
const MAX_WAIT: Duration = Duration::from_secs(300);
const LARGEST_REPLY: usize = 4 << 20;
/// What servers say when the fault is this page's, and not the settings'.
const ABOUT_THE_PAGE: [&str; 6] =
    ["context", "too long", "too large", "too many tokens", "content_filter", "content management"];

pub struct Client {
    pub endpoint: Endpoint,
    http: reqwest::Client,
    options: ModelOptions,
    /// The first of `FORMATS` that is worth trying.
    format: AtomicUsize,
    has_answered: AtomicBool,
    /// A `Retry-After` holds back every call, not just the one that got it.
    not_before: Mutex<Instant>,
}

pub struct Completion {
    pub text: String,
    pub is_cut_off: bool,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

pub enum Failure {
    /// The key, the model or the address is wrong, so no call can succeed.
    Settings(Error),
    /// The server is down or overloaded.
    Outage(String),
    /// The server will not take this text.
    Page(String),
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Client {
    pub fn new(endpoint: Endpoint, options: &ModelOptions, network: &Network) -> Result<Self> {
        Ok(Self {
            http: network.service_client(&endpoint.url)?,
            endpoint,
            options: options.clone(),
            format: 0.into(),
            has_answered: false.into(),
            not_before: Instant::now().into(),
        })
    }

    /// All that shapes the reply, less the format.
    pub fn request(&self, question: &Question) -> Value {
        let mut request = json!({
            "model": self.endpoint.model,
            "messages": [
                { "role": "system", "content": question.instructions },
                { "role": "user", "content": question.text },
            ],
        });
        if let Some(temperature) = self.options.temperature {
            request["temperature"] = temperature.into();
        }
        if let Some(cap) = self.options.llm_max_tokens {
            request[self.endpoint.name_of_token_cap()] = cap.get().into();
        }
        request
    }

    pub async fn complete(&self, question: &Question) -> Result<Completion, Failure> {
        let mut format = self.format.load(Relaxed);
        loop {
            let mut request = self.request(question);
            match FORMATS[format] {
                "text" => {}
                kind @ "json_object" => request["response_format"] = json!({ "type": kind }),
                kind => {
                    let schema =
                        json!({ "name": "page", "strict": true, "schema": question.schema() });
                    request["response_format"] = json!({ "type": kind, kind: schema });
                }
            }
            let answer = self.send_patiently(&request).await?;
            if answer.status.is_success() {
                // Only a success shows that the format was to blame for an earlier 400.
                self.format.fetch_max(format, Relaxed);
                return self.read(&answer);
            }
            format += 1;
            if !matches!(answer.status.as_u16(), 400 | 422) || format == FORMATS.len() {
                return Err(self.explain(&answer));
            }
        }
    }

    async fn send_patiently(&self, request: &Value) -> Result<Answer, Failure> {
        let mut retries = 0;
        loop {
            while let Some(moment) = self.held_until() {
                sleep_until(moment).await;
            }
            match self.send(request).await {
                Ok(answer) if retry::is_transient(answer.status) && !answer.is_out_of_credit() => {
                    let is_busy = matches!(answer.status.as_u16(), 429 | 503);
                    let most = if is_busy { RETRIES_WHEN_BUSY } else { RETRIES };
                    match answer.wait_asked_for() {
                        Some(wait) if wait <= MAX_WAIT && retries < RETRIES_AS_ASKED => {
                            let mut not_before = self.not_before.lock().unwrap();
                            *not_before = (Instant::now() + wait).max(*not_before);
                        }
                        None if retries < most => sleep(retry::backoff(retries)).await,
                        _ => return Ok(answer),
                    }
                }
                Ok(answer) => return Ok(answer),
                // The model may still be at work on a call that timed out, and charge for it.
                Err(cause) if cause.is_timeout() => {
                    let seconds = self.options.llm_timeout.0;
                    let what = format!("timed out after {seconds} s. Try a longer --llm-timeout");
                    return Err(Failure::Outage(self.sentence(&what)));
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
                    return Err(Failure::Outage(self.sentence(&what)));
                }
            }
            retries += 1;
        }
    }

    fn held_until(&self) -> Option<Instant> {
        Some(*self.not_before.lock().unwrap()).filter(|&moment| moment > Instant::now())
    }

    async fn send(&self, request: &Value) -> reqwest::Result<Answer> {
        let post = self.http.post(self.endpoint.url.clone()).headers(self.endpoint.headers.clone());
        let mut response =
            post.timeout(self.options.llm_timeout.duration()).json(request).send().await?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await?.filter(|_| body.len() < LARGEST_REPLY) {
            body.extend_from_slice(&chunk);
        }
        Ok(Answer { status: response.status(), headers: response.headers().clone(), body })
    }

    fn read(&self, answer: &Answer) -> Result<Completion, Failure> {
        let reply: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
        let choice = &reply["choices"][0];
        if !choice.is_object() {
            let what = "gave no chat completion. Check --base-url, which usually ends in /v1";
            return Err(Failure::Outage(self.sentence(what)));
        }
        self.has_answered.store(true, Relaxed);
        let tokens = |name| reply["usage"][name].as_u64().unwrap_or_default();
        Ok(Completion {
            text: choice["message"]["content"].as_str().unwrap_or_default().into(),
            is_cut_off: matches!(
                choice["finish_reason"].as_str(),
                Some("length" | "content_filter")
            ),
            prompt_tokens: tokens("prompt_tokens"),
            completion_tokens: tokens("completion_tokens"),
        })
    }

    fn explain(&self, answer: &Answer) -> Failure {
        let status = answer.status.as_u16();
        let complaint: String =
            self.endpoint.redact(&answer.complaint()).chars().take(300).collect();
        let said = if complaint.is_empty() { complaint } else { format!(" ({complaint})") };
        let sentence = |advice| self.sentence(&format!("answered HTTP {status}{said}. {advice}"));
        let settings = |advice| {
            Failure::Settings(Error {
                status: Some(status),
                ..Error::new(Code::Model, sentence(advice))
            })
        };
        let body = String::from_utf8_lossy(&answer.body).to_lowercase();
        let is_about_the_page = ABOUT_THE_PAGE.iter().any(|words| body.contains(words));
        match status {
            _ if answer.is_out_of_credit() => settings("Check the account's credit"),
            401 => settings("Check --api-key"),
            408 | 425 | 429 | 500.. => Failure::Outage(sentence("Try again later")),
            400 | 413 | 422 if is_about_the_page || status == 413 => {
                Failure::Page(sentence("If the page is too long, lower --llm-piece-tokens"))
            }
            _ if self.has_answered.load(Relaxed) => Failure::Page(sentence("Try again later")),
            403 => settings("Check --api-key, and that it may use this model"),
            _ => settings("Check --model and --base-url"),
        }
    }

    fn sentence(&self, what: &str) -> String {
        format!("The model {} at {} {what}.", self.endpoint.model, self.endpoint.shown())
    }
}

impl Answer {
    /// OpenAI and Azure give milliseconds too, in a header of their own.
    fn wait_asked_for(&self) -> Option<Duration> {
        let exact =
            self.headers.get("retry-after-ms").and_then(|value| value.to_str().ok()?.parse().ok());
        exact.map(Duration::from_millis).or_else(|| retry::after(&self.headers))
    }

    /// OpenAI says so with a 429, though no wait will help.
    fn is_out_of_credit(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED
            || memchr::memmem::find(&self.body, b"insufficient_quota").is_some()
    }

    fn complaint(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let text = places.into_iter().find_map(Value::as_str).unwrap_or_default();
        super::wording::one_line(text)
    }
}
