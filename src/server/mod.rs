//! The HTTP API: cyte's own routes, Firecrawl's and Jina Reader's. It only translates: jobs do the work.

mod body;
mod error;
mod firecrawl;
mod guard;
mod jina;
mod openapi;
mod routes;
mod scraper;

use std::{
    net::SocketAddr,
    num::{NonZeroU16, NonZeroU32, NonZeroU64},
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{extract::State, serve::ListenerExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use tokio::{
    net::{TcpListener, lookup_host},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{
    error::{ApiError, ApiResult},
    firecrawl::{Runner, SharedStore},
    guard::Guard,
    scraper::Scraper,
};
use crate::{
    base::{Code, Error, Job, Result, blocking, options::invalid},
    fetch::Access,
    jobs::{
        sync::{self, Relay, SyncEvent, SyncOptions, Tracker},
        webhook::WebhookSender,
    },
    output::feed::StoreOptions,
};

/// How many runs may be working or waiting. Each holds its manifest and a file.
const MAX_OPEN_RUNS: usize = 256;
/// Each export or search holds a thread and a connection to the store. More wait for their turn.
const MAX_EXPORTS: usize = 32;
/// At shutdown, runs get this long to end, and then responses get this long to be sent.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const SWEEP_GAP: Duration = Duration::from_secs(60);

/// The options of `cyte serve`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServeOptions {
    /// The address to listen on. Any but loopback needs a token.
    #[default("127.0.0.1".into())]
    #[schemars(title = "address")]
    pub host: String,
    /// The port to listen on. 0 takes a free one.
    #[default(8000)]
    pub port: u16,
    /// Require "Authorization: Bearer" with this secret.
    #[schemars(title = "secret")]
    pub token: Option<String>,
    /// How many runs work at once, and how many crawls and batches. Others wait for their turn.
    #[default(NonZeroU16::new(4).unwrap())]
    pub max_runs: NonZeroU16,
    /// Seconds for which the results of a crawl or a batch are kept once it has ended.
    #[default(NonZeroU32::new(86_400).unwrap())]
    #[schemars(title = "seconds")]
    pub keep_results: NonZeroU32,
    /// The most bytes that those results may take on the disk.
    #[default(NonZeroU64::new(1 << 30).unwrap())]
    pub max_result_bytes: NonZeroU64,
    /// The crawl, bundle or folder that /api/search searches, in place of the store.
    #[schemars(title = "folder")]
    pub search_folder: Option<PathBuf>,
    #[serde(flatten)]
    pub sync: SyncOptions,
}

/// What the routes share.
struct Service {
    guard: Guard,
    tracker: Tracker,
    scraper: Scraper,
    runner: Runner,
    webhooks: WebhookSender,
    search_folder: PathBuf,
    store: StoreOptions,
    provider_mode: &'static str,
    /// Taken at shutdown: a stalled connection may outlive the server, and must not hold the job open.
    job: Mutex<Option<Job>>,
    /// Runs are tasks of their own, so that one outlives a client that hangs up.
    runs: TaskTracker,
    open_runs: Arc<Semaphore>,
    exports: Arc<Semaphore>,
    stopping: CancellationToken,
    grace_expired: CancellationToken,
}

type ServiceState = State<Arc<Service>>;

impl Service {
    /// The server's own job, to which work in the background reports.
    fn job(&self) -> ApiResult<Job> {
        self.job.lock().unwrap().clone().ok_or_else(|| ApiError::busy("The server is stopping"))
    }

    /// Removes expired results even while no request comes.
    async fn keep_sweeping(&self) {
        loop {
            // The next request for a job reports what is wrong with the store.
            let _ = self.runner.store.with(|store| store.sweep()).await;
            sleep(SWEEP_GAP).await;
        }
    }
}

/// Serves until the job is stopped. Emits `SyncEvent`s.
pub async fn serve(
    options: ServeOptions,
    relay: Arc<Relay>,
    access: Access,
    job: Job,
) -> Result<()> {
    let guard = Guard::new(options.token.as_deref())?;
    let (listener, address) = listen(&options).await?;
    let ServeOptions { max_runs, keep_results, max_result_bytes, search_folder, sync, .. } =
        options;
    let (max_runs, folder) = (max_runs.get().into(), sync.store.folder()?.to_owned());
    let tracker = Tracker::open(sync.clone(), max_runs, relay, access.clone()).await?;
    let search_folder = search_folder.unwrap_or_else(|| folder.clone());
    let open =
        move || SharedStore::open(&folder, keep_results.get().into(), max_result_bytes.get());
    let service = Arc::new(Service {
        guard,
        tracker,
        runner: Runner::new(blocking(open).await?, max_runs),
        webhooks: WebhookSender::new(&sync.webhook, &sync.crawl.read.fetch, access.clone())?,
        scraper: Scraper::new(&sync, access)?,
        search_folder,
        provider_mode: sync.model.provider_mode()?,
        store: sync.store,
        job: Some(job.clone()).into(),
        runs: TaskTracker::new(),
        open_runs: Semaphore::new(MAX_OPEN_RUNS).into(),
        exports: Semaphore::new(MAX_EXPORTS).into(),
        stopping: CancellationToken::new(),
        grace_expired: CancellationToken::new(),
    });
    // Disable Nagle's algorithm, since a response is written in several parts.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let serving = axum::serve(listener, routes::router(service.clone()))
        .with_graceful_shutdown(service.stopping.clone().cancelled_owned());
    let serving = tokio::spawn(serving.into_future());
    job.emit(&SyncEvent::Listening { url: format!("http://{address}") }).await;

    tokio::select! {
        _ = sync::stopped(&job) => {}
        () = service.keep_sweeping() => {}
    }
    service.stopping.cancel();
    service.job.lock().unwrap().take();
    service.runs.close();
    let _ = timeout(SHUTDOWN_GRACE, service.runs.wait()).await;
    service.grace_expired.cancel();
    service.runs.wait().await;
    let _ = timeout(SHUTDOWN_GRACE, serving).await;
    Ok(())
}

async fn listen(
    ServeOptions { host, port, token, .. }: &ServeOptions,
) -> Result<(TcpListener, SocketAddr)> {
    let found = lookup_host((host.trim().trim_matches(['[', ']']), *port)).await;
    let mut addresses: Vec<_> =
        found.map_err(|_| invalid("host", "expected an address of this machine"))?.collect();
    if token.is_none() && !addresses.iter().all(|address| address.ip().is_loopback()) {
        return Err(invalid("host", "other machines could reach it there, so it needs --token"));
    }
    addresses.sort_by_key(SocketAddr::is_ipv6);
    let bound = TcpListener::bind(&*addresses).await;
    bound.and_then(|listener| listener.local_addr().map(|address| (listener, address))).map_err(
        |cause| {
            let message =
                format!("Cannot listen on {host}:{port}: {cause}. Try another --port or --host.");
            Error::new(Code::Io, message)
        },
    )
}
