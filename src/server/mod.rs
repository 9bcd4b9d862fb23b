//! The HTTP API for sync. It only translates: `jobs::sync` does the work.

mod error;
mod guard;
mod openapi;
mod routes;

use std::{
    net::SocketAddr,
    num::NonZeroU16,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::serve::ListenerExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use tokio::{
    net::{TcpListener, lookup_host},
    sync::Semaphore,
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::guard::Guard;
use crate::{
    base::{Code, Error, Job, Result, options::invalid},
    fetch::Access,
    jobs::sync::{self, Relay, SyncEvent, SyncOptions, Tracker},
    output::feed::StoreOptions,
};

/// How many runs may be working or waiting. Each holds its manifest and a file.
const MAX_OPEN_RUNS: usize = 256;
/// Each export holds a thread and a connection to the store. More wait for their turn.
const MAX_EXPORTS: usize = 32;
/// At shutdown, runs get this long to end, and then responses get this long to be sent.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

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
    /// How many runs work at once. Others wait for their turn.
    #[default(NonZeroU16::new(4).unwrap())]
    pub max_runs: NonZeroU16,
    #[serde(flatten)]
    pub sync: SyncOptions,
}

/// What the routes share.
struct Service {
    tracker: Tracker,
    store: StoreOptions,
    provider_mode: &'static str,
    /// Taken at shutdown: a stalled connection may outlive the server, and must not hold the job open.
    job: Mutex<Option<Job>>,
    /// Runs are tasks of their own, so that one outlives a client that hangs up.
    runs: TaskTracker,
    open_runs: Arc<Semaphore>,
    exports: Arc<Semaphore>,
    grace_expired: CancellationToken,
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
    let service = Arc::new(Service {
        store: options.sync.store.clone(),
        provider_mode: options.sync.model.provider_mode()?,
        tracker: Tracker::open(options.sync, options.max_runs.get().into(), relay, access).await?,
        job: Some(job.clone()).into(),
        runs: TaskTracker::new(),
        open_runs: Semaphore::new(MAX_OPEN_RUNS).into(),
        exports: Semaphore::new(MAX_EXPORTS).into(),
        grace_expired: CancellationToken::new(),
    });
    // Disable Nagle's algorithm, since a response is written in several parts.
    let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
    let closing = CancellationToken::new();
    let serving = axum::serve(listener, routes::router(service.clone(), guard))
        .with_graceful_shutdown(closing.clone().cancelled_owned());
    let serving = tokio::spawn(serving.into_future());
    job.emit(&SyncEvent::Listening { url: format!("http://{address}") }).await;

    sync::stopped(&job).await;
    closing.cancel();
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
