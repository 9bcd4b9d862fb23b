//! One page load in a tab: what it may request, and how long it may take.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use reqwest::{
    Method,
    header::{CONTENT_DISPOSITION, HeaderMap},
};
use serde_json::{Value, json};
use tokio::{sync::Semaphore, time::sleep};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    RenderOptions,
    polling::Polling,
    settle::{PageProbe, Progress},
    typed_secrets::TypedSecrets,
};
use crate::{
    base::{Code, Error, Result},
    convert::Resources,
    fetch::{Fetcher, Request, Response, credentials::is_same_party, retry},
    url::{as_link, is_web, same_site},
};

const MAX_REQUESTS: u32 = 2000;
/// As many as a browser opens to one host.
const MAX_OPEN_REQUESTS: usize = 6;
const TICK: Duration = Duration::from_millis(25);
/// How long a tab has, after the deadline, to return its snapshot.
const GRACE: Duration = Duration::from_secs(5);

/// Headers that cyte sets itself: the browser's would misstate the client and its encodings.
const OUR_HEADERS: [&str; 4] = ["user-agent", "accept-encoding", "host", "content-length"];

/// A request that a page makes.
pub struct PageRequest {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// Whether it is for the tab's own document.
    pub is_document: bool,
    /// Whether it is for a script or a style sheet.
    pub is_asset: bool,
}

pub struct PageLoad {
    /// With any token, so messages name the document's address instead.
    url: Url,
    options: RenderOptions,
    /// Cancelled once nobody waits for the tab.
    pub done: CancellationToken,
    fetcher: Arc<Fetcher>,
    document: Arc<Response>,
    open_requests: Semaphore,
    /// `None` until a tab is free.
    state: Mutex<Option<LoadState>>,
}

#[derive(Default)]
struct LoadState {
    progress: Progress,
    has_document: bool,
    /// The last document that the tab loaded after its first.
    navigation: Option<Result<Arc<Response>>>,
    secrets: TypedSecrets,
    resources: Resources,
    outages: u32,
    requests: u32,
    polling: Polling,
    /// The open requests that are not polls.
    pending: Vec<Url>,
    /// The requests for data that got an error status or no answer.
    failed_requests: u16,
    failure: Option<Error>,
    /// Whether `failure` is on the page's own site.
    has_own_failure: bool,
    /// Whether a data request to the page's own site got a 404.
    has_data_404: bool,
}

impl PageLoad {
    pub(super) fn new(
        fetcher: Arc<Fetcher>,
        url: Url,
        mut document: Response,
        options: RenderOptions,
    ) -> Arc<Self> {
        // The browser would save the page, not show it.
        document.headers.remove(CONTENT_DISPOSITION);
        let open_requests = Semaphore::new(MAX_OPEN_REQUESTS);
        let (done, state) = (CancellationToken::new(), None.into());
        Arc::new(Self {
            url,
            options,
            done,
            fetcher,
            document: document.into(),
            open_requests,
            state,
        })
    }

    /// What the tab needs to know. `RenderPlan` in `npm/browser/page-load.ts` describes it.
    pub fn plan(&self) -> Value {
        let Self { url, options, fetcher, .. } = self;
        json!({
            "url": url,
            "maxBytes": fetcher.network.max_bytes,
            "browser": options.browser,
            "waitFor": options.wait_for,
            "steps": options.steps(),
            "requiresTargets": options.requires_targets,
            "maxRounds": options.max_rounds,
            "screenshot": options.screenshot,
            "storage": fetcher.storage_for(url).map(|state| state.for_tab(url)),
        })
    }

    /// Starts the clock. A tab that replaces a crashed one begins anew.
    pub fn begin(&self) {
        *self.state.lock().unwrap() = Some(LoadState::default());
    }

    /// Gives the page its whole time again, for the next stage of the work on it.
    pub fn restart_clock(&self) {
        self.with(|state| {
            state.progress.now = Duration::ZERO;
            state.progress.disturb();
        });
    }

    /// Makes the page settle anew, after an action.
    pub fn disturb(&self) {
        self.with(|state| {
            state.progress.disturb();
            state.polling = Polling::default();
        });
    }

    /// How many requests for the site's own data have failed in a way that may pass.
    pub fn outages(&self) -> u32 {
        self.with(|state| state.outages).unwrap_or_default()
    }

    pub(super) fn last_failure(&self) -> Option<Error> {
        self.with(|state| {
            let failure = state.failure.clone()?;
            Some(Error { message: state.secrets.redact(failure.message), ..failure })
        })?
    }

    pub fn time_left(&self) -> Duration {
        let now = self.with(|state| state.progress.now).unwrap_or_default();
        self.fetcher.network.timeout.saturating_sub(now)
    }

    /// Whether the user's values may be typed into the page at `url`.
    pub fn may_type_at(&self, url: &Url) -> bool {
        self.fetcher.is_named(url)
    }

    /// Keeps a value that is about to be typed from other origins, and from the page's text.
    pub fn keep_secret(&self, value: &str) {
        self.with(|state| state.secrets.add(value));
    }

    pub(super) fn typed_secrets(&self) -> TypedSecrets {
        self.with(|state| state.secrets.clone()).unwrap_or_default()
    }

    /// What the scripts have loaded that the page's conversion may need.
    pub(super) fn take_resources(&self) -> Resources {
        self.with(|state| std::mem::take(&mut state.resources)).unwrap_or_default()
    }

    /// The document in the tab. Fails if an action led to an error, or to no answer.
    pub(super) fn shown_document(&self) -> Result<Arc<Response>> {
        let navigation = self.with(|state| state.navigation.clone()).flatten();
        navigation.unwrap_or_else(|| Ok(self.document.clone()))
    }

    /// Fails for a request that would take what the user typed to another origin.
    fn check_destination(&self, request: &Request, is_document: bool) -> Result<()> {
        let Request { url, method, headers, body, .. } = request;
        if !self.options.actions.has_values() || self.fetcher.is_named(url) {
            return Ok(());
        }
        let secrets = self.typed_secrets();
        let parts = [url.as_str().as_bytes()].into_iter().chain(body.as_deref());
        let mut parts = parts.chain(headers.values().map(|value| value.as_bytes()));
        if (!is_document || method == Method::GET) && !parts.any(|part| secrets.are_in(part)) {
            return Ok(());
        }
        let (page, origin) = (&self.document.url, url.origin().ascii_serialization());
        let message = format!(
            "{page} would send what --actions typed to {origin}, which is not the origin that you \
             named. Log in with your own browser, and pass --storage-state."
        );
        Err(Error::new(Code::Blocked, message))
    }

    /// One hop: the browser follows a redirect itself, since only it can judge what a script may
    /// read of another origin. `None` is a network error.
    pub async fn fetch(&self, request: PageRequest) -> Option<Arc<Response>> {
        let PageRequest { url, method, mut headers, body, is_document, is_asset } = request;
        if is_document && !self.with(|state| std::mem::replace(&mut state.has_document, true))? {
            return Some(self.document.clone());
        }
        let url = as_link(url);
        let round = self.with(|state| {
            state.requests += 1;
            if state.requests > MAX_REQUESTS || !is_web(&url) {
                return None;
            }
            // A page with nothing to show may be polling for its content.
            let round = state.polling.round(&url).or(state.progress.probe.is_blank().then_some(0));
            state.pending.extend(round.map(|_| url.clone()));
            Some(round)
        })??;
        OUR_HEADERS.iter().for_each(|name| drop(headers.remove(*name)));
        if let Some(storage) = &self.fetcher.network.storage {
            storage.remove_from(&mut headers);
        }
        let is_cross_site = !is_same_party(&url, &self.url);
        let request = Request { method, headers, body, is_cross_site, ..Request::get(url, "*/*") };
        let response = async {
            self.check_destination(&request, is_document)?;
            let _permit = self.open_requests.acquire().await;
            match is_asset && request.method == Method::GET {
                true => self.fetcher.send_cached(&request).await,
                false => self.fetcher.send(&request).await.map(Arc::new),
            }
        };
        let response = self.done.run_until_cancelled(response).await?;
        if is_document {
            self.with(|state| record_navigation(state, &request.url, &response));
        }
        if let Some(round) = round {
            self.with(|state| {
                state.polling.answered(&request.url, round);
                self.record_response(state, &request.url, &response, is_asset);
            });
        }
        response.ok()
    }

    fn record_response(
        &self,
        state: &mut LoadState,
        url: &Url,
        response: &Result<Arc<Response>>,
        is_asset: bool,
    ) {
        if let Some(index) = state.pending.iter().position(|pending| pending == url) {
            state.pending.swap_remove(index);
        }
        state.progress.last_response = state.progress.now;
        let has_failed = !response.as_ref().is_ok_and(|response| response.status.as_u16() < 400);
        state.failed_requests += u16::from(has_failed && !is_asset);
        let is_own = same_site(url, &self.url);
        let failure = match response {
            Err(error) => error.clone(),
            Ok(response) if retry::is_transient(response.status) => response.status_error(),
            Ok(response) if response.status.is_success() && !is_asset => {
                let secrets = self.fetcher.secrets();
                let url = state.secrets.hide(secrets.hide(url).into_owned());
                return state.resources.add_from_script(url, &secrets.redact(&response.body));
            }
            Ok(response) => {
                return state.has_data_404 |= is_own && !is_asset && response.status == 404;
            }
        };
        state.outages += u32::from(is_own && !is_asset);
        // Another site's failure is more often a tracker's than the content's.
        if is_own || state.failure.is_none() {
            state.failure = Some(failure);
            state.has_own_failure = is_own;
        }
    }

    /// Records a probe. Returns whether the page has settled or run out of time.
    pub fn is_ready(&self, probe: PageProbe) -> bool {
        let allowed = self.fetcher.network.timeout;
        self.with(|LoadState { progress, pending, polling, .. }| {
            polling.observe(probe.length);
            progress.observe(probe);
            let left = allowed.saturating_sub(progress.now);
            left.is_zero() || progress.has_settled(!pending.is_empty(), left)
        })
        .unwrap_or_default()
    }

    /// Runs `work` under the page's deadline, and releases the tab however it ends.
    pub(super) async fn with_deadline<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let _guard = self.done.drop_guard_ref();
        let network = &self.fetcher.network;
        let tick = |LoadState { progress, pending, .. }: &mut LoadState| {
            // The clock stops while the page's requests wait for the throttle.
            if !pending.iter().any(|url| network.throttle(url).has_queue()) {
                progress.now += TICK;
            }
            progress.now > network.timeout + GRACE
        };
        let clock = async {
            while self.with(tick) != Some(true) {
                sleep(TICK).await;
            }
        };
        tokio::select! {
            outcome = work => Ok(outcome),
            () = clock => Err(self.timeout("its scripts never let the browser rest")),
        }
    }

    /// Fails if the last probe shows that the page's content did not load. Otherwise gives the number
    /// of requests for data that failed.
    pub(super) fn check(&self, is_shell: bool) -> Result<u16> {
        let state = self.state.lock().unwrap().take().unwrap_or_default();
        let (url, probe) = (&self.document.url, &state.progress.probe);
        let is_empty = is_shell && probe.is_blank();
        if let (true, Some(selector)) = (probe.awaits_selector, &self.options.wait_for) {
            return Err(self.timeout(&format!("nothing matched --wait-for \"{selector}\"")));
        }
        if let Some(failure) = state.failure
            && (is_empty || probe.is_thin() && state.has_own_failure)
        {
            let message = format!("{url} could not load its content. {failure}");
            let message = state.secrets.redact(message);
            return Err(Error { message, ..failure });
        }
        if let Some(pending) = state.pending.first()
            && (is_empty || probe.is_thin() && same_site(pending, url))
        {
            let pending = state.secrets.hide(self.fetcher.secrets().hide(pending).into_owned());
            return Err(self.timeout(&format!("it was still waiting for {pending}")));
        }
        if state.has_data_404 && probe.says_not_found() {
            let message = format!("{url} has no content: HTTP 404 Not Found. Check the address.");
            return Err(Error { status: Some(404), ..Error::new(Code::HttpStatus, message) });
        }
        if is_empty && state.progress.now >= self.fetcher.network.timeout {
            return Err(self.timeout("it was still empty"));
        }
        if is_empty {
            let message = format!(
                "{url} stayed empty after its scripts ran. If its content comes late, pass \
                 --wait-for with a selector for it; if it needs a login, pass --storage-state or --cookie."
            );
            return Err(Error::new(Code::NeedsJavascript, message));
        }
        Ok(state.failed_requests)
    }

    fn timeout(&self, why: &str) -> Error {
        let (url, seconds) = (&self.document.url, self.fetcher.network.timeout.as_secs_f64());
        let message = format!("{url} timed out after {seconds} s: {why}. Try a longer --timeout.");
        Error::new(Code::Timeout, message)
    }

    fn with<T>(&self, work: impl FnOnce(&mut LoadState) -> T) -> Option<T> {
        self.state.lock().unwrap().as_mut().map(work)
    }
}

fn record_navigation(state: &mut LoadState, url: &Url, response: &Result<Arc<Response>>) {
    let error = match response {
        // The browser follows a redirect, and stays where it is after an answer with no content.
        Ok(response) if matches!(response.status.as_u16(), 204 | 205 | 300..400) => return,
        Ok(response) if response.status.is_success() => {
            return state.navigation = Some(Ok(response.clone()));
        }
        Ok(response) => response.status_error(),
        Err(error) => error.clone(),
    };
    let message = error.message.replace(url.as_str(), state.secrets.hide(url.clone()).as_str());
    state.navigation = Some(Err(Error { message: state.secrets.redact(message), ..error }));
}
