//! One request to one address: paced, guarded, under a deadline, and tried again if that may help.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use reqwest::{
    cookie::CookieStore,
    header::{self, HeaderMap},
};
use tokio::time::{Instant, sleep, timeout};
use url::{Position, Url};

use super::{
    Network, Request, Response, body, credentials,
    failure::{Failure, Kind},
    render::Assets,
    retry, ssrf,
    throttle::{MAX_PAUSE, Throttle},
};
use crate::{
    base::{Code, Error, Result},
    url::{Address, is_private, literal_ip},
};

/// Fetches an address that the user named, and whatever it leads to.
pub struct Fetcher {
    pub(super) network: Arc<Network>,
    pub(super) assets: Assets,
    named: Address,
    /// Whether the named host proved private, which opens private addresses to the rest of the job.
    began_private: OnceLock<bool>,
    https_is_closed: AtomicBool,
}

impl Fetcher {
    pub fn new(network: &Arc<Network>, named: Address) -> Arc<Self> {
        let (assets, began_private, https_is_closed) = Default::default();
        Arc::new(Self { network: network.clone(), assets, named, began_private, https_is_closed })
    }

    /// The named address: over http, once a bare domain's https port has proved closed.
    pub fn named(&self) -> Url {
        let mut url = self.named.url.clone();
        if self.https_is_closed.load(Relaxed) {
            url.set_scheme("http").expect("both schemes are special");
        }
        url
    }

    /// The `user:password` that came with the named address.
    pub fn login(&self) -> Option<&str> {
        self.named.login.as_deref()
    }

    /// Any status is an answer, a redirect too.
    pub async fn send(&self, request: &Request<'_>) -> Result<Response> {
        let throttle = self.network.throttle(&request.url);
        let mut retries = 0;
        loop {
            let (started, result) = self.attempt(request, &throttle).await?;
            let may_pass = match &result {
                Ok(response) if !retry::is_transient(response.status) => false,
                Ok(response) => self.heed(response, &throttle, started, retries),
                Err(failure) => self.may_pass(failure, &request.url, &throttle, retries),
            };
            let may_repeat = request.method.is_idempotent() && !throttle.is_down();
            if !(may_pass && may_repeat && retries < self.network.retries) {
                return result.map_err(|failure| failure.error);
            }
            sleep(retry::backoff(retries)).await;
            retries += 1;
        }
    }

    /// Eases off as an error status asks. Returns whether the wait is short enough to try again.
    fn heed(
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
        let asked = retry::after(&response.headers);
        if let Some(pause) = asked.or(is_too_fast.then(|| retry::backoff(retries))) {
            throttle.pause(pause, || told_to_wait(response, pause.as_secs()));
        }
        // Someone who asked for one page is waiting for it, while a crawl has time.
        let longest = if throttle.has_answered() { MAX_PAUSE } else { self.network.timeout };
        asked.is_none_or(|asked| asked <= longest.min(MAX_PAUSE))
    }

    fn may_pass(&self, failure: &Failure, url: &Url, throttle: &Throttle, retries: u8) -> bool {
        let kind = failure.kind;
        if kind != Kind::Permanent {
            throttle.failed(&failure.error);
        }
        if kind == Kind::Closed && self.named.bare && self.is_named(url) && !throttle.has_answered()
        {
            self.https_is_closed.store(true, Relaxed);
        }
        match kind {
            Kind::Dropped => true,
            // A host that has never answered is more likely mistyped than restarting.
            Kind::Closed | Kind::Unreachable => throttle.has_answered(),
            Kind::TimedOut => throttle.has_answered() && retries == 0,
            Kind::Permanent => false,
        }
    }

    /// Fails if the address itself shows that it is private and beyond this job's reach.
    pub fn check_literal(&self, url: &Url) -> Result<()> {
        match literal_ip(url).is_some_and(is_private) && !self.may_be_private(url) {
            true => Err(ssrf::refusal(url, self.network.access.private)),
            false => Ok(()),
        }
    }

    fn may_be_private(&self, url: &Url) -> bool {
        let began_private = self.began_private.get().copied();
        self.network.access.private
            && began_private.unwrap_or_else(|| url.host() == self.named.url.host())
    }

    fn is_named(&self, url: &Url) -> bool {
        credentials::may_go_to(&self.named(), url)
    }

    /// Tries the public internet first, so that a job is private only if its start has to be.
    async fn attempt(
        &self,
        request: &Request<'_>,
        throttle: &Throttle,
    ) -> Result<(Instant, Result<Response, Failure>)> {
        let url = &request.url;
        let proxy = self.network.clients.proxy_for(url);
        let may_be_private = self.may_be_private(url);
        let mut public_only = self.began_private.get() != Some(&true)
            && !self.is_plainly_private(url, proxy.is_some()).await;
        loop {
            if !public_only && !may_be_private {
                return Err(ssrf::refusal(url, self.network.access.private));
            }
            let client = self.network.clients.get(url, proxy.clone(), public_only)?;
            let started = throttle.start().await?;
            let exchange = async {
                let answer = self.build(&client, request).send().await;
                let answer = answer.map_err(|cause| Failure::of(url, &cause))?;
                if !retry::is_transient(answer.status()) {
                    throttle.answered(started.elapsed());
                }
                let peer_is_private =
                    answer.remote_addr().is_some_and(|peer| is_private(peer.ip()));
                self.began_private
                    .get_or_init(|| !public_only && (proxy.is_some() || peer_is_private));
                let cookies = answer.headers().get_all(header::SET_COOKIE).into_iter();
                let mut cookies = cookies.filter(|set| credentials::is_for_one_site(set, url));
                self.network.jar.set_cookies(&mut cookies, url);
                body::read(answer, request, self.network.max_bytes).await
            };
            let allowed = self.network.timeout;
            match timeout(allowed, exchange).await {
                Ok(Err(failure)) if failure.error.code == Code::PrivateAddress => {
                    public_only = false
                }
                Ok(result) => return Ok((started, result)),
                Err(_) => return Ok((started, Err(Failure::timeout(url, allowed)))),
            }
        }
    }

    async fn is_plainly_private(&self, url: &Url, proxied: bool) -> bool {
        // A proxied name costs a lookup, so the named host, once known to be public, is spared it.
        let is_known = self.began_private.get().is_some() && url.host() == self.named.url.host();
        !is_known && ssrf::is_plainly_private(url, proxied).await
    }

    fn build(&self, client: &reqwest::Client, request: &Request) -> reqwest::RequestBuilder {
        let url = &request.url;
        let mut headers = HeaderMap::with_capacity(8);
        headers.insert(header::USER_AGENT, self.network.user_agent.clone());
        headers.extend(request.headers.clone());
        if self.is_named(url) {
            let login = self.login().map(credentials::basic);
            headers.extend(login.map(|login| (header::AUTHORIZATION, login)));
            headers.extend(self.network.credentials.clone());
        }
        credentials::merge_cookies(&mut headers, self.network.jar.cookies(url));
        let is_same = |other: &Url| other[..Position::AfterQuery] == url[..Position::AfterQuery];
        if let Some(validators) = request.validators.filter(|validators| is_same(&validators.url)) {
            headers.extend(validators.conditions());
        }
        let builder = client.request(request.method.clone(), url.clone()).headers(headers);
        request.body.iter().fold(builder, |builder, body| builder.body(body.clone()))
    }
}

fn told_to_wait(response: &Response, seconds: u64) -> Error {
    let host = response.url.host_str().unwrap_or_default();
    let message = format!("{host} asked for no more requests for {seconds} s. Try again then.");
    Error { message, ..response.status_error() }
}
