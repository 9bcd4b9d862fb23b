//! One page's time in a tab: what it may request, and how long it may take.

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
    settle::{Glance, Progress},
};
use crate::{
    base::{Code, Error, Result},
    fetch::{Fetcher, Request, Response, retry},
    url::{as_link, is_web, same_site},
};

const MAX_REQUESTS: u32 = 2000;
/// As many as a browser opens to one host.
const MAX_OPEN: usize = 6;
const TICK: Duration = Duration::from_millis(25);
/// How long a tab has, after the deadline, to hand over what it shows.
const GRACE: Duration = Duration::from_secs(5);

/// The browser's values for these would misstate who asks, and what it can decode.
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

pub struct Visit {
    pub url: Url,
    pub options: RenderOptions,
    /// Cancelled once nobody waits for the tab.
    pub over: CancellationToken,
    fetcher: Arc<Fetcher>,
    document: Arc<Response>,
    open: Semaphore,
    /// `None` while the visit waits for a tab.
    state: Mutex<Option<State>>,
}

#[derive(Default)]
struct State {
    progress: Progress,
    has_document: bool,
    requests: u32,
    polling: Polling,
    /// The requests that the page is taken to be waiting for.
    awaited: Vec<Url>,
    failure: Option<Error>,
    /// Whether `failure` is on the page's own site.
    has_own_failure: bool,
    /// Whether the page asked its own site for data that is not there.
    met_404: bool,
}

impl Visit {
    pub(super) fn new(
        fetcher: Arc<Fetcher>,
        mut document: Response,
        options: RenderOptions,
    ) -> Arc<Self> {
        // The browser would save the page, not show it.
        document.headers.remove(CONTENT_DISPOSITION);
        let open = Semaphore::new(MAX_OPEN);
        let (url, over, state) = (document.url.clone(), CancellationToken::new(), None.into());
        Arc::new(Self { url, options, over, fetcher, document: document.into(), open, state })
    }

    pub fn max_bytes(&self) -> usize {
        self.fetcher.network.max_bytes
    }

    /// Starts the clock. A tab that replaces a crashed one begins anew.
    pub fn begin(&self) {
        *self.state.lock().unwrap() = Some(State::default());
    }

    /// One hop: the browser follows a redirect itself, since only it can judge what a script may
    /// read of another origin. `None` is a network error.
    pub async fn fetch(&self, asked: PageRequest) -> Option<Arc<Response>> {
        let PageRequest { url, method, mut headers, body, is_document, is_asset } = asked;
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
            let round = state.polling.round(&url).or(state.progress.glance.is_blank().then_some(0));
            state.awaited.extend(round.map(|_| url.clone()));
            Some(round)
        })??;
        OUR_HEADERS.iter().for_each(|name| drop(headers.remove(*name)));
        let request = Request { method, headers, body, ..Request::get(url, "*/*") };
        let answer = async {
            let _place = self.open.acquire().await;
            match is_asset && request.method == Method::GET {
                true => self.fetcher.send_once(&request).await,
                false => self.fetcher.send(&request).await.map(Arc::new),
            }
        };
        let answer = self.over.run_until_cancelled(answer).await?;
        if let Some(round) = round {
            self.with(|state| {
                state.polling.answered(&request.url, round);
                self.note(state, &request.url, &answer, is_asset);
            });
        }
        answer.ok()
    }

    fn note(&self, state: &mut State, url: &Url, answer: &Result<Arc<Response>>, is_asset: bool) {
        if let Some(place) = state.awaited.iter().position(|awaited| awaited == url) {
            state.awaited.swap_remove(place);
        }
        state.progress.last_answer = state.progress.now;
        let is_own = same_site(url, &self.url);
        let failure = match answer {
            Err(error) => error.clone(),
            Ok(response) if retry::is_transient(response.status) => response.status_error(),
            Ok(response) => return state.met_404 |= is_own && !is_asset && response.status == 404,
        };
        // Another site's failure is more often a tracker's than the content's.
        if is_own || state.failure.is_none() {
            state.failure = Some(failure);
            state.has_own_failure = is_own;
        }
    }

    /// Whether the tab should hand over what it shows.
    pub fn has_seen_enough(&self, glance: Glance) -> bool {
        let allowed = self.fetcher.network.timeout;
        self.with(|State { progress, awaited, polling, .. }| {
            polling.observe(glance.length);
            progress.observe(glance);
            let left = allowed.saturating_sub(progress.now);
            left.is_zero() || progress.has_settled(!awaited.is_empty(), left)
        })
        .unwrap_or_default()
    }

    /// Runs the clock while the browser works, and lets the tab go however that ends.
    pub(super) async fn oversee<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let _guard = self.over.drop_guard_ref();
        let network = &self.fetcher.network;
        let tick = |State { progress, awaited, .. }: &mut State| {
            // A page is not to blame for the time that its requests wait for their turn.
            if !awaited.iter().any(|url| network.throttle(url).has_queue()) {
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
            ending = work => Ok(ending),
            () = clock => Err(self.timeout("its scripts never let the browser rest")),
        }
    }

    /// Fails if what the tab showed last is not the page.
    pub(super) fn check(&self, is_shell: bool) -> Result<()> {
        let state = self.state.lock().unwrap().take().unwrap_or_default();
        let (url, glance) = (&self.url, &state.progress.glance);
        let is_empty = is_shell && glance.is_blank();
        if let (true, Some(selector)) = (glance.is_awaited, &self.options.wait_for) {
            return Err(self.timeout(&format!("nothing matched --wait-for \"{selector}\"")));
        }
        if let Some(failure) = state.failure
            && (is_empty || glance.is_thin() && state.has_own_failure)
        {
            let message = format!("{url} could not load its content. {failure}");
            return Err(Error { message, ..failure });
        }
        if let Some(awaited) = state.awaited.first()
            && (is_empty || glance.is_thin() && same_site(awaited, url))
        {
            return Err(self.timeout(&format!("it was still waiting for {awaited}")));
        }
        if state.met_404 && glance.says_not_found() {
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
        Ok(())
    }

    fn timeout(&self, why: &str) -> Error {
        let (url, seconds) = (&self.url, self.fetcher.network.timeout.as_secs_f64());
        let message = format!("{url} timed out after {seconds} s: {why}. Try a longer --timeout.");
        Error::new(Code::Timeout, message)
    }

    fn with<T>(&self, work: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.state.lock().unwrap().as_mut().map(work)
    }
}
