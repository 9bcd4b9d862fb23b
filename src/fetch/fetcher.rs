//! One request to one address, with throttling, the SSRF guard, a timeout and retries.

use std::{
    borrow::Cow,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use reqwest::{
    cookie::CookieStore,
    header::{self, HeaderMap, HeaderValue},
};
use tokio::time::{Instant, sleep, timeout};
use url::{Position, Url};

use super::{
    LocalRoots, Network, Request, Response, body, credentials, encoding,
    failure::{FailureKind, FetchFailure},
    render::Assets,
    retry, ssrf,
    storage_state::StorageState,
    throttle::{MAX_PAUSE, Throttle},
};
use crate::{
    base::{Code, Error, Result, blocking},
    url::{Address, Secrets, is_private, is_web, literal_ip},
};

/// Fetches an address that the user named, and whatever it leads to.
pub struct Fetcher {
    pub(super) network: Arc<Network>,
    pub(super) assets: Assets,
    named: Address,
    local_roots: LocalRoots,
    /// Whether the named host is private. If so, the job may fetch other private addresses too.
    start_is_private: OnceLock<bool>,
    https_is_closed: AtomicBool,
}

impl Fetcher {
    pub fn new(network: &Arc<Network>, named: Address) -> Arc<Self> {
        Self::with_files(network, named, LocalRoots::default())
    }

    /// One that also reads the files within `local_roots`.
    pub fn with_files(
        network: &Arc<Network>,
        named: Address,
        local_roots: LocalRoots,
    ) -> Arc<Self> {
        let (assets, start_is_private, https_is_closed) = Default::default();
        Arc::new(Self {
            network: network.clone(),
            assets,
            named,
            local_roots,
            start_is_private,
            https_is_closed,
        })
    }

    /// The named address. A bare domain falls back to http once its https port is found closed.
    pub fn named(&self) -> Url {
        self.with_scheme(&self.named.url)
    }

    /// As `named`, with any token that the user gave in it. This is the one to request.
    pub fn signed(&self) -> Url {
        self.with_scheme(self.named.signed.as_ref().unwrap_or(&self.named.url))
    }

    fn with_scheme(&self, url: &Url) -> Url {
        let mut url = url.clone();
        if self.https_is_closed.load(Relaxed) {
            url.set_scheme("http").expect("both schemes are special");
        }
        url
    }

    /// The `user:password` that came with the named address.
    pub fn login(&self) -> Option<&str> {
        self.named.login.as_deref()
    }

    pub fn local_roots(&self) -> &LocalRoots {
        &self.local_roots
    }

    pub fn secrets(&self) -> &Secrets {
        &self.named.secrets
    }

    /// Whether requests to the named origin say who the user is.
    pub fn has_credentials(&self) -> bool {
        let Network { credentials, storage, .. } = &*self.network;
        !credentials.is_empty()
            || storage.is_some()
            || self.login().is_some()
            || !self.secrets().is_empty()
    }

    /// What the saved session holds for the named host.
    pub fn saved_identity(&self) -> Vec<(&str, &str)> {
        self.network.storage.iter().flat_map(|state| state.identity(&self.named.url)).collect()
    }

    /// The saved session, if `url` may see its own part of it. A cookie names no port, so a service
    /// on another port than the named one would otherwise get it too.
    pub(super) fn storage_for(&self, url: &Url) -> Option<&StorageState> {
        let port = self.named.url.port();
        let is_other_host = url.host() != self.named.url.host();
        let may_see = url.port() == port || is_other_host && url.port().is_none();
        self.network.storage.as_ref().filter(|_| may_see)
    }

    /// The address as it is sent. A link gets back its redacted token only on the named origin.
    pub(super) fn as_sent(&self, url: &Url) -> Url {
        if self.is_named(url) { self.secrets().restore(url) } else { url.clone() }
    }

    /// Returns the response whatever its status, and follows no redirect. The address in it, and in
    /// any error, has no credentials.
    pub async fn send(&self, request: &Request<'_>) -> Result<Response> {
        if !is_web(&request.url) {
            let (roots, url) = (self.local_roots.clone(), request.url.clone());
            let (known, max_bytes) =
                (request.validators.and_then(|it| it.etag.clone()), self.network.max_bytes);
            return blocking(move || roots.read(url, known, max_bytes)).await;
        }
        let sent = self.as_sent(&request.url);
        let request = &match self.secrets().hide(&request.url) {
            Cow::Borrowed(_) => Cow::Borrowed(request),
            Cow::Owned(url) => Cow::Owned(Request { url, ..request.clone() }),
        };
        let throttle = self.network.throttle(&request.url);
        let mut retries = 0;
        loop {
            let (started, result) = self.attempt(request, &sent, &throttle).await?;
            let is_retryable = match &result {
                Ok(response) if !retry::is_transient(response.status) => false,
                Ok(response) => self.back_off(response, &throttle, started, retries),
                Err(failure) => self.record_failure(failure, &request.url, &throttle, retries),
            };
            let is_safe_to_retry = request.method.is_idempotent() && !throttle.is_down();
            if !(is_retryable && is_safe_to_retry && retries < self.network.retries) {
                return result.map_err(|failure| failure.error);
            }
            sleep(retry::backoff(retries)).await;
            retries += 1;
        }
    }

    /// Slows or pauses the host after an error status. Returns whether the wait is short enough to
    /// retry.
    fn back_off(
        &self,
        response: &Response,
        throttle: &Throttle,
        started: Instant,
        retries: u8,
    ) -> bool {
        let is_first_failure = throttle.failed(&response.status_error());
        // A page that always fails, or a host that is down, says nothing about the rate.
        let is_too_fast =
            response.status == 429 || response.status == 503 && retries == 0 && is_first_failure;
        if is_too_fast {
            throttle.slow_down(started);
        }
        let retry_after = retry::after(&response.headers);
        if let Some(pause) = retry_after.or(is_too_fast.then(|| retry::backoff(retries))) {
            throttle.pause(pause, || retry_after_error(response, pause.as_secs()));
        }
        // A host that has answered before is being crawled and can wait. A single page cannot.
        let max_wait = if throttle.has_answered() { MAX_PAUSE } else { self.network.timeout };
        retry_after.is_none_or(|retry_after| retry_after <= max_wait.min(MAX_PAUSE))
    }

    /// Records a network failure. Returns whether a retry may succeed.
    fn record_failure(
        &self,
        failure: &FetchFailure,
        url: &Url,
        throttle: &Throttle,
        retries: u8,
    ) -> bool {
        let kind = failure.kind;
        if kind != FailureKind::Permanent {
            throttle.failed(&failure.error);
        }
        if kind == FailureKind::Closed
            && self.named.bare
            && self.is_named(url)
            && !throttle.has_answered()
        {
            self.https_is_closed.store(true, Relaxed);
        }
        match kind {
            FailureKind::Dropped => true,
            // A host that has never answered is more likely mistyped than restarting.
            FailureKind::Closed | FailureKind::Unreachable => throttle.has_answered(),
            FailureKind::TimedOut => throttle.has_answered() && retries == 0,
            FailureKind::Permanent => false,
        }
    }

    /// Fails if the host is a private IP literal that this job may not fetch.
    pub fn check_literal(&self, url: &Url) -> Result<()> {
        match literal_ip(url).is_some_and(is_private) && !self.may_be_private(url) {
            true => Err(ssrf::blocked_error(url, self.network.access.private)),
            false => Ok(()),
        }
    }

    fn may_be_private(&self, url: &Url) -> bool {
        let start_is_private = self.start_is_private.get().copied();
        self.network.access.private
            && start_is_private.unwrap_or_else(|| url.host() == self.named.url.host())
    }

    pub(super) fn is_named(&self, url: &Url) -> bool {
        credentials::is_trusted_origin(&self.named(), url)
    }

    /// Tries public addresses first, so that a job counts as private only if its start host is.
    async fn attempt(
        &self,
        request: &Request<'_>,
        sent: &Url,
        throttle: &Throttle,
    ) -> Result<(Instant, Result<Response, FetchFailure>)> {
        let url = &request.url;
        let proxy = self.network.clients.proxy_for(url);
        let may_be_private = self.may_be_private(url);
        let mut public_only = self.start_is_private.get() != Some(&true)
            && !self.is_private_before_connect(url, proxy.is_some()).await;
        loop {
            if !public_only && !may_be_private {
                return Err(ssrf::blocked_error(url, self.network.access.private));
            }
            let client = self.network.clients.get(url, proxy.clone(), public_only)?;
            let started = throttle.start().await?;
            let exchange = async {
                let incoming = self.build(&client, request, sent).send().await;
                let incoming = incoming.map_err(|cause| FetchFailure::of(url, &cause))?;
                if !retry::is_transient(incoming.status()) {
                    throttle.answered(started.elapsed());
                }
                let peer_is_private =
                    incoming.remote_addr().is_some_and(|peer| is_private(peer.ip()));
                self.start_is_private
                    .get_or_init(|| !public_only && (proxy.is_some() || peer_is_private));
                let cookies = incoming.headers().get_all(header::SET_COOKIE).into_iter();
                let mut cookies = cookies.filter(|set| credentials::is_for_one_site(set, url));
                self.network.jar.set_cookies(&mut cookies, url);
                body::read(incoming, request, self.network.max_bytes).await
            };
            let allowed = self.network.timeout;
            match timeout(allowed, exchange).await {
                Ok(Err(failure)) if failure.error.code == Code::PrivateAddress => {
                    public_only = false
                }
                Ok(result) => return Ok((started, result)),
                Err(_) => return Ok((started, Err(FetchFailure::timeout(url, allowed)))),
            }
        }
    }

    async fn is_private_before_connect(&self, url: &Url, proxied: bool) -> bool {
        // Checking a proxied name costs a DNS lookup, so skip it for the named host once it is
        // known.
        let is_known = self.start_is_private.get().is_some() && url.host() == self.named.url.host();
        !is_known && ssrf::is_private_before_connect(url, proxied).await
    }

    fn build(
        &self,
        client: &reqwest::Client,
        request: &Request,
        sent: &Url,
    ) -> reqwest::RequestBuilder {
        let url = &request.url;
        let mut headers = HeaderMap::with_capacity(8);
        headers.insert(header::USER_AGENT, self.network.user_agent.clone());
        headers.extend(request.headers.clone());
        if self.is_named(url) {
            let login = self.login().map(credentials::basic);
            headers.extend(login.map(|login| (header::AUTHORIZATION, login)));
            headers.extend(self.network.credentials.clone());
        }
        // A part of a compressed body cannot be decoded.
        if !headers.contains_key(header::RANGE) {
            let accepted = HeaderValue::from_static(encoding::ACCEPTED);
            headers.entry(header::ACCEPT_ENCODING).or_insert(accepted);
        }
        let storage = self.storage_for(url).filter(|_| !request.is_cross_site);
        if let Some(saved) = storage.and_then(|state| state.cookies_for(url)) {
            headers.append(header::COOKIE, saved);
        }
        credentials::merge_cookies(&mut headers, self.network.jar.cookies(url));
        let is_same = |other: &Url| other[..Position::AfterQuery] == url[..Position::AfterQuery];
        if let Some(validators) = request.validators.filter(|validators| is_same(&validators.url)) {
            headers.extend(validators.conditions());
        }
        let builder = client.request(request.method.clone(), sent.clone()).headers(headers);
        request.body.iter().fold(builder, |builder, body| builder.body(body.clone()))
    }
}

fn retry_after_error(response: &Response, seconds: u64) -> Error {
    let host = response.url.host_str().unwrap_or_default();
    let message = format!("{host} asked for no more requests for {seconds} s. Try again then.");
    Error { message, ..response.status_error() }
}
