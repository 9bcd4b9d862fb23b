//! Vectors from an OpenAI-compatible `/embeddings` API.

use std::{env, time::Duration};

use futures_util::future::try_join_all;
use reqwest::Client;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::Embedder;
use crate::{
    base::{Code, Error, Result, options::invalid},
    fetch::{Service, retry},
    llm::{ApiResponse, OPENAI},
    search::{options::SemanticOptions, progress::Progress},
    text::{one_line, truncate_chars},
};

/// The most that Hugging Face's Text Embeddings Inference takes by default. Others take more.
const TEXTS_PER_REQUEST: usize = 32;
const OPEN_REQUESTS: usize = 4;
const RETRIES: u8 = 4;
const TIMEOUT: Duration = Duration::from_secs(300);
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_ERROR_CHARS: usize = 300;

pub(super) struct Endpoint {
    /// Its login or query may be secret.
    url: Url,
    model: Option<String>,
    key: Option<String>,
    http: Client,
    fingerprint: String,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    pub fn new(base: &Url, model: Option<&str>, options: &SemanticOptions) -> Result<Self> {
        let mut url = base.clone();
        let path = base.path().trim_end_matches('/').trim_end_matches("/embeddings");
        url.set_path(&format!("{path}/embeddings"));
        let key = options.embedding_key.clone().or_else(|| openai_key(&url));
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| key.contains(char::is_control)) {
            return Err(invalid("embeddingKey", "expected one line of text"));
        }
        let identity = format!("{}{} {model:?}", url.origin().ascii_serialization(), url.path());
        Ok(Self {
            http: Service::new(&options.connection)?.client(&url)?,
            fingerprint: hex::encode(&Sha256::digest(identity)[..16]),
            model: model.map(String::from),
            url,
            key,
        })
    }

    async fn request(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut retries = 0;
        let (response, body) = loop {
            let (response, body) = self.send(texts).await.map_err(|cause| Error {
                code: Code::Model,
                ..Service::explain(&self.url, &cause)
            })?;
            let wait = response.retry_after().unwrap_or_else(|| retry::backoff(retries));
            let is_transient = retry::is_transient(response.status) && !response.is_out_of_credit();
            if !is_transient || retries == RETRIES || wait > MAX_WAIT {
                break (response, body);
            }
            tokio::time::sleep(wait).await;
            retries += 1;
        };
        if !response.status.is_success() {
            return Err(self.refusal(&response));
        }
        let mut data = serde_json::from_slice(&body).map_or(Vec::new(), |reply: Reply| reply.data);
        if data.len() != texts.len() || data.iter().any(|it| it.embedding.is_empty()) {
            let advice = "Check --embedding-url, which usually ends in /v1";
            return Err(self.failure(&format!("gave no vector for each text. {advice}")));
        }
        data.sort_by_key(|it| it.index);
        Ok(data.into_iter().map(|it| it.embedding).collect())
    }

    async fn send(&self, texts: &[String]) -> reqwest::Result<(ApiResponse, Vec<u8>)> {
        let mut request = json!({ "input": texts });
        if let Some(model) = &self.model {
            request["model"] = model.as_str().into();
        }
        let mut post = self.http.post(self.url.clone()).timeout(TIMEOUT).json(&request);
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let (mut incoming, mut body) = (post.send().await?, Vec::new());
        while let Some(chunk) = incoming.chunk().await?.filter(|_| body.len() < MAX_REPLY_BYTES) {
            body.extend_from_slice(&chunk);
        }
        Ok((ApiResponse::new(incoming.status(), incoming.headers().clone(), &body), body))
    }

    fn refusal(&self, response: &ApiResponse) -> Error {
        let (status, message) = (response.status.as_u16(), one_line(&response.error_message()));
        // Some servers echo the key.
        let message = self.key.iter().fold(message, |message, key| message.replace(key, "[key]"));
        let message = truncate_chars(&message, MAX_ERROR_CHARS);
        let detail = if message.is_empty() { String::new() } else { format!(" ({message})") };
        let advice = match status {
            401 | 403 => "Check --embedding-key",
            408 | 429 | 500.. => "Try again later: what is done is kept",
            _ => "Check --embedding-model and --embedding-url",
        };
        let error = self.failure(&format!("answered HTTP {status}{detail}. {advice}"));
        Error { status: Some(status), ..error }
    }

    fn failure(&self, what: &str) -> Error {
        let (origin, path) = (self.url.origin().ascii_serialization(), self.url.path());
        Error::new(Code::Model, format!("The embedding API at {origin}{path} {what}."))
    }
}

/// `OPENAI_API_KEY`, if this is the server that it is for.
fn openai_key(url: &Url) -> Option<String> {
    let base = env::var("OPENAI_BASE_URL").ok().filter(|base| !base.trim().is_empty());
    let base = Url::parse(base.as_deref().unwrap_or(OPENAI).trim()).ok()?;
    env::var("OPENAI_API_KEY").ok().filter(|_| base.origin() == url.origin())
}

impl Embedder for Endpoint {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn batch_size(&self) -> usize {
        TEXTS_PER_REQUEST * OPEN_REQUESTS
    }

    fn embed(&self, texts: &[String], progress: &Progress) -> Result<Vec<Vec<f32>>> {
        let requests = texts.chunks(TEXTS_PER_REQUEST).map(|texts| self.request(texts));
        Ok(progress.wait(try_join_all(requests))?.concat())
    }
}
