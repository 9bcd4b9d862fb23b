//! One page load in a tab: what it may request, and how long it may take.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use reqwest::{
    Method,
    header::{CONTENT_DISPOSITION, HeaderMap},
};
use tokio::{sync::Semaphore, time::sleep};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{
    RenderOptions,
    polling::Polling,
    settle::{PageProbe, Progress},
};
use crate::{
    base::{Code, Error, Result},
    fetch::{Fetcher, Request, Response, retry},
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
    pub url: Url,
    pub options: RenderOptions,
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

    pub fn max_bytes(&self) -> usize {
        self.fetcher.network.max_bytes
    }

    /// Starts the clock. A tab that replaces a crashed one begins anew.
    pub fn begin(&self) {
        *self.state.lock().unwrap() = Some(LoadState::default());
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
        let request = Request { method, headers, body, ..Request::get(url, "*/*") };
        let response = async {
            let _permit = self.open_requests.acquire().await;
            match is_asset && request.method == Method::GET {
                true => self.fetcher.send_cached(&request).await,
                false => self.fetcher.send(&request).await.map(Arc::new),
            }
        };
        let response = self.done.run_until_cancelled(response).await?;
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
            Ok(response) => {
                return state.has_data_404 |= is_own && !is_asset && response.status == 404;
            }
        };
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
            return Err(Error { message, ..failure });
        }
        if let Some(pending) = state.pending.first()
            && (is_empty || probe.is_thin() && same_site(pending, url))
        {
            let pending = self.fetcher.secrets().hide(pending);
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
                 --wait-for with a selector for it; if it needs a login, pass --cookie."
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
