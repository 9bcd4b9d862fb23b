//! What all of a job's requests share: its settings, its cookie jar and what it knows of each host.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use reqwest::{
    cookie::Jar,
    header::{HeaderMap, HeaderValue},
};
use tokio::sync::OnceCell;
use url::Url;

use super::{
    Browser, Delay, FetchOptions, Robots, client::Clients, credentials,
    storage_state::StorageState, throttle::Throttle,
};
use crate::{
    base::{Code, Error, Result, options::invalid},
    url::{HostKey, is_local},
};

/// The capabilities that the host program grants a job.
#[derive(Clone)]
pub struct Access {
    /// Whether the job may start at a private address. False where addresses are untrusted.
    pub private: bool,
    /// Whether it may start at a local folder. Never where addresses come from a client.
    pub files: bool,
    pub browser: Option<Arc<dyn Browser>>,
}

pub struct Network {
    pub(super) access: Access,
    pub(super) clients: Clients,
    pub(super) credentials: HeaderMap,
    pub(super) storage: Option<StorageState>,
    pub(super) user_agent: HeaderValue,
    pub(super) timeout: Duration,
    pub(super) retries: u8,
    pub(super) max_bytes: usize,
    pub(super) jar: Jar,
    delay: Delay,
    throttles: PerHost<Throttle>,
    robots: PerHost<OnceCell<Result<Arc<Robots>>>>,
}

type PerHost<T> = Mutex<HashMap<String, Arc<T>>>;

impl Network {
    pub fn new(options: &FetchOptions, delay: Delay, access: Access) -> Result<Arc<Self>> {
        let user_agent = HeaderValue::try_from(options.user_agent.trim())
            .map_err(|_| invalid("userAgent", "expected one line of text"))?;
        Ok(Arc::new(Self {
            access,
            clients: Clients::new(&options.connection)?,
            credentials: credentials::from_options(options)?,
            storage: options.storage_state.as_ref().map(StorageState::load).transpose()?,
            user_agent,
            timeout: options.timeout.duration(),
            retries: options.retries,
            max_bytes: options.max_bytes.get(),
            jar: Jar::default(),
            delay,
            throttles: PerHost::default(),
            robots: PerHost::default(),
        }))
    }

    /// A client for a service that the operator chose, with the job's proxy and authorities. It has
    /// no deadline, follows no redirect and sends none of the job's credentials.
    pub fn service_client(&self, endpoint: &Url) -> Result<reqwest::Client> {
        self.clients.for_service(endpoint)
    }

    /// Fails unless the job may read `url`, if that is local.
    pub fn check_local(&self, url: &Url) -> Result<()> {
        if self.access.files || !is_local(url) {
            return Ok(());
        }
        let message = format!(
            "{url} is on the local disk, which this job may not read. Give an http or https address."
        );
        Err(Error::new(Code::InvalidUrl, message))
    }

    /// Keeps request starts to this host at least `gap` apart, whatever the job's delay.
    pub fn set_min_gap(&self, url: &Url, gap: Duration) {
        self.throttle(url).set_min_gap(gap);
    }

    pub(super) fn throttle(&self, url: &Url) -> Arc<Throttle> {
        let host = HostKey::of(url).to_string();
        let mut throttles = self.throttles.lock().unwrap();
        throttles.entry(host).or_insert_with(|| Throttle::new(self.delay).into()).clone()
    }

    pub(super) fn robots(&self, url: &Url) -> Arc<OnceCell<Result<Arc<Robots>>>> {
        self.robots.lock().unwrap().entry(url.origin().ascii_serialization()).or_default().clone()
    }
}
