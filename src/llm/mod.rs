//! Running a language model over pages, with checks so that it cannot damage them.
//!
//! `SchemaFiller` takes data from a page. `Distiller::describe` and `Distiller::rewrite` each split a page into
//! prompts and checks every reply. A page whose reply fails gives `None`, and its caller keeps
//! the local extraction. Only wrong settings, or a broken cache, give an error.

mod boilerplate;
mod cache;
mod client;
mod describe;
mod endpoint;
mod options;
mod passage;
mod prompt;
mod reply;
mod rewrite;
mod schema;
mod usage;
mod wording;

use std::{
    path::Path,
    sync::{Arc, Mutex, Once},
};

use futures_util::future::try_join_all;
use tokio::sync::Semaphore;

pub use self::{
    boilerplate::find_boilerplate,
    describe::Description,
    endpoint::OPENAI,
    options::{ModelOptions, Provider},
    passage::{Passage, passages},
    reply::ApiResponse,
    rewrite::Rewrite,
    schema::{SchemaFiller, SchemaOptions},
    usage::Usage,
};
use self::{
    cache::ReplyCache,
    client::{CallFailure, Client},
    endpoint::Endpoint,
    prompt::{Prompt, Rejection},
    usage::Fallback,
};
use crate::{
    base::{Error, Result},
    fetch::Network,
};

/// The name of the file of cached replies.
pub const CACHE_FILE: &str = "model.sqlite";
/// A prompt whose reply was rejected is sent once more in a later run, and then no more.
const MAX_REPLIES: u32 = 2;
/// A circuit breaker: after this many consecutive outages, the run makes no more calls.
const MAX_OUTAGES: u32 = 5;

/// One run's use of a model. Any number of tasks may call it at once: it bounds the calls itself.
pub struct Distiller {
    client: Client,
    cache: ReplyCache,
    piece_tokens: usize,
    concurrency: usize,
    /// Holds one permit until a call has been answered, so that a wrong key is sent only once.
    permits: Semaphore,
    release_permits: Once,
    state: Mutex<DistillerState>,
}

#[derive(Default)]
struct DistillerState {
    usage: Usage,
    settings_error: Option<Error>,
    outages: u32,
    last_outage: String,
}

/// A part of a page: its prompt, and the check that the reply must pass.
trait Piece {
    type Checked;
    fn prompt(&self) -> &Prompt;
    fn check(&self, reply: &str) -> Result<Self::Checked, Rejection>;
}

impl Distiller {
    /// `None` unless a model is named. `cache` is an SQLite file in a folder that exists; opening it
    /// waits for the disk.
    pub fn new(
        options: &ModelOptions,
        network: &Network,
        cache: &Path,
    ) -> Result<Option<Arc<Self>>> {
        let Some(endpoint) = Endpoint::from_options(options)? else { return Ok(None) };
        let usage = Usage { model: endpoint.model.clone(), ..Usage::default() };
        Ok(Some(Arc::new(Self {
            client: Client::new(endpoint, options, network)?,
            cache: ReplyCache::open(cache)?,
            piece_tokens: options.llm_piece_tokens.get() as usize,
            concurrency: options.llm_concurrency.get().into(),
            permits: Semaphore::new(1),
            release_permits: Once::new(),
            state: DistillerState { usage, ..DistillerState::default() }.into(),
        })))
    }

    pub fn model(&self) -> &str {
        &self.client.endpoint.model
    }

    /// How many pages to process at once to keep the model busy. More would only take memory.
    pub fn max_in_flight(&self) -> usize {
        self.concurrency * 2
    }

    pub fn usage(&self) -> Usage {
        self.state.lock().unwrap().usage.clone()
    }

    /// The checked replies for all of a page's pieces, or `None` if any fails. Replies are cached
    /// either way.
    async fn ask_all<P: Piece>(&self, pieces: &[P]) -> Result<Option<Vec<P::Checked>>> {
        let answers = try_join_all(pieces.iter().map(|piece| self.ask(piece))).await?;
        let answers: Result<_, Fallback> = answers.into_iter().collect();
        Ok(answers.map_err(|fallback| self.count(fallback)).ok())
    }

    fn count(&self, fallback: Fallback) {
        self.state.lock().unwrap().usage.count(fallback);
    }

    async fn ask<P: Piece>(&self, piece: &P) -> Result<Result<P::Checked, Fallback>> {
        let key = ReplyCache::key(&self.client.cache_key(piece.prompt()));
        if let Some((reply, times)) = self.cache.get(key).await? {
            let answer = piece.check(&reply);
            if answer.is_ok() || times >= MAX_REPLIES {
                self.state.lock().unwrap().usage.cached += 1;
                return Ok(answer.map_err(Fallback::Discarded));
            }
        }
        // Held until the reply is in the cache, so that a kill loses only the calls still open.
        let _permit = self.permits.acquire().await.expect("the semaphore is never closed");
        let completion = match self.call(piece.prompt()).await? {
            Ok(completion) => completion,
            Err(problem) => return Ok(Err(Fallback::Failed(problem))),
        };
        let answer = completion.text.as_deref().map_err(|why| *why).and_then(|it| piece.check(it));
        self.cache.put(key, completion.text.unwrap_or_default()).await?;
        Ok(answer.map_err(Fallback::Discarded))
    }

    async fn call(&self, prompt: &Prompt) -> Result<Result<reply::Completion, String>> {
        match &*self.state.lock().unwrap() {
            DistillerState { settings_error: Some(error), .. } => return Err(error.clone()),
            DistillerState { outages: MAX_OUTAGES.., last_outage, .. } => {
                return Ok(Err(last_outage.clone()));
            }
            _ => {}
        }
        let result = self.client.complete(prompt).await;
        let mut state = self.state.lock().unwrap();
        match result {
            Ok(completion) => {
                self.release_permits.call_once(|| self.permits.add_permits(self.concurrency - 1));
                state.outages = 0;
                let usage = &mut state.usage;
                usage.calls += 1;
                usage.prompt_tokens = usage.prompt_tokens.saturating_add(completion.prompt_tokens);
                usage.completion_tokens =
                    usage.completion_tokens.saturating_add(completion.completion_tokens);
                Ok(Ok(completion))
            }
            Err(CallFailure::Settings(error)) => {
                Err(state.settings_error.get_or_insert(error).clone())
            }
            Err(CallFailure::Outage(problem)) => {
                state.outages += 1;
                state.last_outage.clone_from(&problem);
                Ok(Err(problem))
            }
            Err(CallFailure::Page(problem)) => Ok(Err(problem)),
        }
    }
}
