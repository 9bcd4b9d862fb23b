//! Runs: each waits for its turn, has its units done, and commits whole or not at all.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    sync::{Notify, Semaphore},
    time::{sleep, timeout},
};

use super::{
    event::SyncEvent, executor::Executor, manifest::Manifest, options::SyncOptions, queue::Relay,
    rewriting::Rewriter, sources::Sources, worker::Worker,
};
use crate::{
    base::{Code, Error, Job, Result, blocking, options::invalid, to_json},
    corpus::PageStore,
    fetch::Access,
    jobs::webhook::{RETRIES, Webhook, WebhookSender},
    output::feed::{History, NumberedRun, OpenRun, Run, RunFailure, Snapshot},
    url::{is_local, is_private, literal_ip},
};

/// How often a waiting run looks for the end of another process's.
const TURN_POLL: Duration = Duration::from_millis(200);
/// How long a job that has been stopped still waits for its webhook.
const WEBHOOK_GRACE: Duration = Duration::from_secs(2);

/// Makes runs in one store.
pub struct Tracker {
    pub history: SharedHistory,
    executor: Executor,
    webhook: Option<Webhook>,
    slots: Semaphore,
    run_ended: Notify,
}

/// A run that has its id and its place in line.
pub struct Accepted {
    manifest: Arc<Manifest>,
    open: OpenRun,
}

/// One connection for all of a process's runs, used off the threads that do network I/O.
#[derive(Clone)]
pub struct SharedHistory(Arc<Mutex<History>>);

impl SharedHistory {
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&History) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let history = self.0.clone();
        // A panic rolls its transaction back, so the connection stays good.
        blocking(move || work(&history.lock().unwrap_or_else(|poisoned| poisoned.into_inner())))
            .await
    }
}

impl Accepted {
    pub fn run(&self) -> &Run {
        &self.open.entry.run
    }
}

impl Tracker {
    /// At most `slots` runs work at once.
    pub async fn open(
        options: SyncOptions,
        slots: usize,
        relay: Arc<Relay>,
        access: Access,
    ) -> Result<Self> {
        options.model.provider_mode()?;
        if options.queue.is_some() && options.crawl.read.has_credentials() {
            let problem = "headers, cookies, a storage state and typed values never go into a queue; \
                           give them to cyte worker";
            return Err(invalid("queue", problem));
        }
        // Options that would fail every run are refused now.
        Worker::new(options.crawl.clone(), &options.credentials, access.clone())?;
        let sender =
            WebhookSender::new(&options.webhook, &options.crawl.read.fetch, access.clone())?;
        let webhook =
            options.webhook.webhook.as_deref().map(|url| sender.to(url, Default::default()));
        let webhook = webhook.transpose()?;
        let folder = options.store.folder()?.to_owned();
        let history = blocking(move || History::create(&folder)).await?;
        Ok(Self {
            history: SharedHistory(Arc::new(history.into())),
            executor: Executor { relay: options.queue.is_some().then_some(relay), options, access },
            webhook,
            slots: Semaphore::new(slots),
            run_ended: Notify::new(),
        })
    }

    pub async fn accept(&self, manifest: Manifest) -> Result<Accepted> {
        if !self.executor.access.private {
            refuse_private(&manifest)?;
        }
        if !self.executor.access.files || self.executor.relay.is_some() {
            refuse_local(&manifest)?;
        }
        if self.executor.relay.is_some() && manifest.has_tokens() {
            return Err(invalid(
                "queue",
                "an address with a token never goes into a queue; give the token to cyte worker as a --header",
            ));
        }
        let begin = |history: &History| {
            let open = history.begin(&manifest.manifest_id, manifest.revision, &manifest)?;
            Ok(Accepted { manifest: manifest.into(), open })
        };
        self.history.with(begin).await
    }

    /// Gives the run however it ended. If `stop` comes before the commit, it fails with that error.
    pub async fn run(
        &self,
        Accepted { manifest, open }: Accepted,
        job: &Job,
        stop: impl Future<Output = Error>,
    ) -> Result<Run> {
        let prepared = tokio::select! {
            biased;
            error = stop => Err(error),
            prepared = self.prepare(manifest, &open.entry, job) => prepared,
        };
        let end = move |history: &History| {
            let committed = prepared.and_then(|(snapshot, failures, store)| {
                let run = snapshot.commit(history, &open.entry, failures)?;
                // The run stands even so. At worst the next one resumes with what this one saw.
                let _ = store.end_run();
                Ok(run)
            });
            Ok(committed.unwrap_or_else(|error| history.fail(&open.entry, error)))
        };
        let run = self.history.with(end).await?;
        self.run_ended.notify_waiters();
        job.emit(&SyncEvent::Ended { run: &run }).await;
        Ok(run)
    }

    /// Posts an ended run to the webhook, if there is one. The run stands whatever comes of that.
    pub async fn announce(&self, run: &Run, job: &Job) {
        let Some(webhook) = &self.webhook else { return };
        let stopped = async {
            let error = super::stopped(job).await;
            sleep(WEBHOOK_GRACE).await;
            error
        };
        let error = tokio::select! {
            delivered = webhook.deliver(to_json(run), RETRIES) => delivered.err(),
            error = stopped => Some(error),
        };
        if let Some(error) = error {
            let text = format!("The webhook was not told of {}. {error}", run.run_id);
            job.emit(&SyncEvent::Note { text }).await;
        }
    }

    async fn prepare(
        &self,
        manifest: Arc<Manifest>,
        entry: &NumberedRun,
        job: &Job,
    ) -> Result<(Snapshot, Vec<RunFailure>, Arc<PageStore>)> {
        self.await_turn(entry, job).await?;
        // Taken after the turn, or runs that wait could hold every slot.
        let _slot = self.slots.acquire().await;
        let Executor { options, access, .. } = &self.executor;
        let (id, extent) = (manifest.manifest_id.clone(), options.crawl.scope);
        let sources = Arc::new(blocking(move || Ok(Sources::new(manifest, extent))).await?);
        let store = Arc::new(self.history.with(move |history| history.page_store(&id)).await?);
        let mut results = self.executor.update(&entry.run.run_id, &sources, &store, job).await?;
        let rewriter = Rewriter::new(options, access).await?;
        let (entry, pages, writing) = (entry.clone(), store.clone(), rewriter.writing.clone());
        let project = move |history: &History| {
            let source_of = |name: &str| sources.record_source(name);
            let mut snapshot =
                Snapshot::new(history, &entry, &pages, &results.confirmed, source_of, writing)?;
            let notes = results.notes(std::mem::take(&mut snapshot.notes));
            snapshot.notes = sources.manifest.unused_note().into_iter().chain(notes).collect();
            Ok((results.failures(&sources, &snapshot.deleted), snapshot))
        };
        let (failures, mut snapshot) = self.history.with(project).await?;
        rewriter.rewrite(&mut snapshot, &store, job).await?;
        Ok((snapshot, failures, store))
    }

    async fn await_turn(&self, entry: &NumberedRun, job: &Job) -> Result<()> {
        let mut has_said_so = false;
        loop {
            let (ended, waiting) = (self.run_ended.notified(), entry.clone());
            let ahead = self.history.with(move |history| history.run_ahead_of(&waiting)).await?;
            let Some(ahead) = ahead else { return Ok(()) };
            if !std::mem::replace(&mut has_said_so, true) {
                let text =
                    format!("Waiting for {}, an earlier run of this manifest.", ahead.run_id);
                job.emit(&SyncEvent::Note { text }).await;
            }
            let _ = timeout(TURN_POLL, ended).await;
        }
    }
}

fn refuse_local(manifest: &Manifest) -> Result<()> {
    manifest.addresses().find(|(_, url)| is_local(url)).map_or(Ok(()), |(field, _)| {
        let message = format!("Refused manifest: {field}: only a sync on this machine, with no queue, reads a local folder.");
        Err(Error::new(Code::InvalidManifest, message))
    })
}

/// A name that leads to a private address is refused later, when it is looked up.
fn refuse_private(manifest: &Manifest) -> Result<()> {
    let private = manifest.addresses().find(|(_, url)| literal_ip(url).is_some_and(is_private));
    private.map_or(Ok(()), |(field, url)| {
        let message = format!(
            "Refused manifest: {field}: {url} is a private address. --allow-private admits those."
        );
        Err(Error::new(Code::PrivateAddress, message))
    })
}
