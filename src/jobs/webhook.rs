//! Posting an event to a receiver, signed, and again after a failure that may pass.

use std::{sync::Arc, time::Duration};

use reqwest::{
    Method,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use ring::hmac;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use crate::{
    base::{
        Code, Error, Result,
        options::{Seconds, invalid},
    },
    fetch::{Access, Delay, FetchOptions, Fetcher, Limit, Network, Request, retry},
    url::Address,
};

/// With the backoff, these span about half a minute.
pub const RETRIES: u8 = 6;
const TIMEOUT: Seconds = Seconds(10.0);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
/// A receiver that was written for Firecrawl looks for the second.
const SIGNATURE_HEADERS: [&str; 2] = ["x-cyte-signature", "x-firecrawl-signature"];

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct WebhookOptions {
    /// Post each run to this address, as JSON, when it ends.
    #[schemars(title = "url")]
    pub webhook: Option<String>,
    /// Sign every webhook's body with this key, by HMAC-SHA256.
    #[schemars(title = "secret")]
    pub webhook_secret: Option<String>,
}

/// What all of a process's webhooks share.
#[derive(Clone)]
pub struct WebhookSender {
    fetch: FetchOptions,
    access: Access,
    key: Option<hmac::Key>,
}

pub struct Webhook {
    sender: WebhookSender,
    address: Address,
    headers: HeaderMap,
}

impl WebhookSender {
    /// Takes the route to the network from `fetch`, and none of its credentials.
    pub fn new(options: &WebhookOptions, fetch: &FetchOptions, access: Access) -> Result<Self> {
        let secret = options.webhook_secret.as_deref();
        if secret.is_some_and(str::is_empty) {
            return Err(invalid("webhookSecret", "it is empty"));
        }
        let FetchOptions { connection, user_agent, .. } = fetch.clone();
        let (timeout, retries) = (TIMEOUT, 0);
        let fetch = FetchOptions { connection, user_agent, timeout, retries, ..Default::default() };
        let key = secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()));
        Ok(Self { fetch, access, key })
    }

    /// Fails at once for an address that could never be posted to.
    pub fn to(&self, address: &str, headers: HeaderMap) -> Result<Webhook> {
        let address = Address::parse(address)
            .map_err(|_| invalid("webhook", "expected an http or https address"))?;
        let webhook = Webhook { sender: self.clone(), address, headers };
        webhook
            .fetcher()?
            .check_literal(&webhook.address.url)
            .map_err(|it| webhook.discreet(it))?;
        Ok(webhook)
    }
}

impl Webhook {
    /// Follows no redirect, which would take the body to an address that nobody named.
    pub async fn deliver(&self, body: String, retries: u8) -> Result<()> {
        let mut headers = self.headers.clone();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(key) = &self.sender.key {
            let signature = format!("sha256={}", hex::encode(hmac::sign(key, body.as_bytes())));
            for name in SIGNATURE_HEADERS {
                headers.insert(name, signature.parse().expect("hex is plain ASCII"));
            }
        }
        let mut tries = 0;
        loop {
            let fetcher = self.fetcher()?;
            let request = Request {
                method: Method::POST,
                headers: headers.clone(),
                body: Some(body.clone().into()),
                limit: Some(Limit::Cut(0)),
                ..Request::get(fetcher.signed(), "*/*")
            };
            tries += 1;
            let backoff = retry::backoff(tries);
            let (error, wait) = match fetcher.send(&request).await {
                Ok(response) if response.status.is_success() => return Ok(()),
                Ok(response) => {
                    let status = response.status;
                    let may_pass = retry::is_transient(status) || status.is_server_error();
                    let wait = retry::after(&response.headers).unwrap_or(backoff);
                    let message = format!("{} answered HTTP {status}.", response.url);
                    (Error::new(Code::HttpStatus, message), may_pass.then_some(wait))
                }
                Err(error) => {
                    let may_pass = matches!(error.code, Code::Network | Code::Timeout);
                    (error, may_pass.then_some(backoff))
                }
            };
            match wait.filter(|_| tries <= retries) {
                Some(wait) => sleep(wait.min(MAX_RETRY_AFTER)).await,
                None => return Err(self.discreet(error)),
            }
        }
    }

    /// A new one for each try, since a fetcher gives up on a host that has been down.
    fn fetcher(&self) -> Result<Arc<Fetcher>> {
        let WebhookSender { fetch, access, .. } = &self.sender;
        let network = Network::new(fetch, Delay::Milliseconds(0), access.clone())?;
        Ok(Fetcher::new(&network, self.address.clone()))
    }

    /// A webhook's path is often its secret, so an error names only its origin.
    fn discreet(&self, error: Error) -> Error {
        let url = &self.address.url;
        let name = format!("The webhook at {}", url.origin().ascii_serialization());
        let lower = name.replacen("The", "the", 1);
        let message = match error.message.strip_prefix(url.as_str()) {
            Some(rest) => name + rest,
            None => error.message.replace(url.as_str(), &lower),
        };
        Error { message, ..error }
    }
}
