//! Running a crawl or a batch in the background, from cyte's own job into the store.

use std::{
    sync::{Arc, Mutex},
    vec,
};

use foldhash::HashMap;
use jiff::Timestamp;
use ring::rand::{SystemRandom, generate};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{
    document::{Document, ScrapedPage},
    notifier::Notifier,
    scrape_options::Layout,
    store::{JobKind, JobStatus, PageError, STOPPED, SharedStore},
};
use crate::{
    base::{Code, Error, Job, Result, to_json},
    convert::Extractor,
    crawl::{Plan, Reason},
    fetch::{Access, Delay, Fetcher, Network},
    jobs::{
        crawl::{self, SiteOptions},
        extract::{self, Input, ManyOptions},
        sync::SyncEvent,
    },
    server::{
        Service,
        error::{ApiError, ApiResult},
    },
    url::Address,
};

/// How many crawls and batches may be working or waiting.
pub const MAX_OPEN_JOBS: usize = 64;
const MAX_EVENTS_A_WRITE: usize = 32;

pub struct Runner {
    pub store: SharedStore,
    open: Arc<Semaphore>,
    working: Semaphore,
    stops: Mutex<HashMap<String, CancellationToken>>,
}

pub enum Work {
    Crawl(String, Box<SiteOptions>),
    Batch(Vec<String>, Box<ManyOptions>),
}

/// What this module reads of the events of `crawl` and `extractMany`.
#[derive(Deserialize)]
pub struct JobEvent {
    pub success: Option<bool>,
    #[serde(default)]
    pub url: String,
    code: Option<Code>,
    reason: Option<Reason>,
    /// A message for a page, and an `Error` in a summary.
    #[serde(default)]
    error: Value,
}

impl JobEvent {
    pub fn parse(event: &str) -> Self {
        serde_json::from_str(event).expect("a job's events are of this shape")
    }

    /// Why the whole crawl failed, if this is its summary.
    pub fn job_error(&self) -> Option<Error> {
        Error::deserialize(&self.error).ok()
    }

    fn page_error(self) -> Option<PageError> {
        let (code, error) = match (self.code, self.reason) {
            (Some(code), _) => (code, self.error.as_str()?.into()),
            (_, Some(Reason::Robots)) => (Code::RobotsDisallowed, "robots.txt forbids it.".into()),
            _ => return None,
        };
        Some(PageError { id: random_id(), timestamp: Timestamp::now(), url: self.url, code, error })
    }
}

impl Work {
    fn kind(&self) -> JobKind {
        if matches!(self, Self::Crawl(..)) { JobKind::Crawl } else { JobKind::BatchScrape }
    }

    /// A batch's addresses, as they may be stored.
    fn sources(&self) -> Vec<String> {
        let Self::Batch(urls, _) = self else { return Vec::new() };
        urls.iter().flat_map(|url| Address::parse(url)).map(|it| it.url.into()).collect()
    }

    /// Fails now on what would fail every page. Gives where a crawl starts.
    fn check(&self, access: &Access) -> Result<String> {
        let (read, schema) = match self {
            Self::Crawl(_, options) => (&options.crawl.read, &options.schema),
            Self::Batch(_, options) => (&options.page.read, &options.page.schema),
        };
        read.render.check()?;
        schema.check(read.extract.structure.fields.is_set())?;
        Extractor::new(&read.extract)?;
        let network = Network::new(&read.fetch, Delay::Auto, access.clone())?;
        let Self::Crawl(url, options) = self else { return Ok(String::new()) };
        let start = Fetcher::new(&network, Address::parse(url)?);
        Plan::check(&options.crawl)?;
        start.check_literal(&start.named()).map(|()| start.named().into())
    }

    pub async fn run(self, access: Access, job: Job) -> Result<()> {
        match self {
            Self::Crawl(url, options) => crawl::crawl(&url, *options, access, &job).await,
            Self::Batch(urls, options) => {
                let inputs = urls.into_iter().map(Input::Address).collect();
                job.unless_stopped(extract::extract_many(inputs, *options, access, &job)).await
            }
        }
    }
}

impl Runner {
    pub fn new(store: SharedStore, max_working: usize) -> Self {
        let (open, working) = (Semaphore::new(MAX_OPEN_JOBS).into(), Semaphore::new(max_working));
        Self { store, open, working, stops: Mutex::default() }
    }

    /// Gives the job's id once it is in the store.
    pub async fn start(
        service: Arc<Service>,
        work: Work,
        layout: Layout,
        notifier: Option<Notifier>,
    ) -> ApiResult<String> {
        let url = work.check(&service.scraper.access).map_err(ApiError::of_page)?;
        let server_job = service.job()?;
        let permit = service.runner.open.clone().try_acquire_owned();
        let permit = permit.map_err(|_| ApiError::busy("Too many crawls and batches are open"))?;
        let (id, kind, sources) = (random_id(), work.kind(), work.sources());
        let (own_id, total) = (id.clone(), sources.len() as u32);
        let begun = service.runner.store.with(move |store| store.begin(&own_id, kind, &url, total));
        let lease = begun.await?.ok_or_else(|| {
            ApiError::busy("The stored results are at --max-result-bytes until some expire")
        })?;
        let (own_id, stop) = (id.clone(), service.stopping.child_token());
        service.runner.stops.lock().unwrap().insert(id.clone(), stop.clone());
        service.runs.clone().spawn(async move {
            let (_held, id, runner) = ((permit, lease), &own_id, &service.runner);
            let (count, counted) = watch::channel(0);
            let sources = sources.into_iter();
            let recorder = Recorder { id, store: &runner.store, layout, sources, count };
            let running = runner.run(work, service.scraper.access.clone(), stop, recorder);
            let notifying = async {
                let Some(notifier) = notifier else { return Ok(()) };
                let following = notifier.follow((id, kind), &runner.store, counted);
                service.grace_expired.run_until_cancelled(following).await.unwrap_or(Ok(()))
            };
            let (ran, notified) = tokio::join!(running, notifying);
            if let Err(error) = ran.and(notified) {
                let text = format!("Job {id}: {error}");
                server_job.emit(&SyncEvent::Note { text }).await;
            }
        });
        Ok(id)
    }

    /// Returns whether the job was running. One in another process stops at its next page.
    pub async fn cancel(&self, id: &str) -> Result<bool> {
        let own_id = id.to_owned();
        let ended = self.store.with(move |store| store.end(&own_id, JobStatus::Cancelled, None));
        let was_running = ended.await?;
        self.stops.lock().unwrap().get(id).inspect(|stop| stop.cancel());
        Ok(was_running)
    }

    /// An error is the store's, which could not take the job's end.
    async fn run(
        &self,
        work: Work,
        access: Access,
        stop: CancellationToken,
        mut recorder: Recorder<'_>,
    ) -> Result<()> {
        let (job, events) = Job::new(stop);
        let result = async {
            let _turn = job.unless_stopped(async { Ok(self.working.acquire().await) }).await?;
            tokio::try_join!(work.run(access, job), recorder.record(events))
        };
        let result = result.await;
        let error = result.err().map(|error| match error.code {
            Code::Aborted => STOPPED.into(),
            _ => error.message,
        });
        let status = if error.is_some() { JobStatus::Failed } else { JobStatus::Completed };
        let id = recorder.id.to_owned();
        self.stops.lock().unwrap().remove(&id);
        self.store.with(move |store| store.end(&id, status, error.as_deref())).await.map(drop)
    }
}

struct Recorder<'a> {
    id: &'a str,
    store: &'a SharedStore,
    layout: Layout,
    /// The addresses of a batch that have yet to give their outcome, which come in order.
    sources: vec::IntoIter<String>,
    count: watch::Sender<u32>,
}

impl Recorder<'_> {
    async fn record(&mut self, mut events: mpsc::Receiver<String>) -> Result<()> {
        let (mut batch, mut job_error) = (Vec::new(), None);
        while events.recv_many(&mut batch, MAX_EVENTS_A_WRITE).await > 0 {
            let (mut documents, mut failures) = (Vec::new(), Vec::new());
            for text in batch.drain(..) {
                let (event, source) = (JobEvent::parse(&text), self.sources.next());
                job_error = job_error.or(event.job_error());
                if event.success != Some(true) {
                    failures.extend(event.page_error());
                    continue;
                }
                let source = source.unwrap_or(event.url);
                let page: ScrapedPage = serde_json::from_str(&text).map_err(|cause| {
                    Error::new(
                        Code::TooLarge,
                        format!("Cannot store the data of {source}: {cause}."),
                    )
                })?;
                documents.push(to_json(&Document::new(&source, page, self.layout)));
            }
            if documents.len() + failures.len() > 0 {
                let id = self.id.to_owned();
                let added = self.store.with(move |store| store.add(&id, &documents, &failures));
                self.count.send_replace(added.await?);
            }
        }
        job_error.map_or(Ok(()), Err)
    }
}

/// A UUID of version 4, which nobody can guess.
pub fn random_id() -> String {
    let random = generate(&SystemRandom::new()).expect("the system gives random bytes");
    let mut bytes: [u8; 16] = random.expose();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&bytes[part])).join("-")
}
