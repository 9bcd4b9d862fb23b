//! Having a model work on pages, in such a way that it cannot damage them.
//!
//! There are two tasks, `Distiller::describe` and `Distiller::rewrite`. Each splits a page into
//! questions and checks every reply. A page whose reply fails gives `None`, and its caller keeps
//! the local extraction. Only wrong settings, or a broken cache, give an error.

mod cache;
mod client;
mod clutter;
mod describe;
mod endpoint;
mod options;
mod passage;
mod question;
mod rewrite;
mod usage;
mod wording;

use std::{
    path::Path,
    sync::{Arc, Mutex, Once},
};

use futures_util::future::try_join_all;
use tokio::sync::Semaphore;

use self::{
    cache::Cache,
    client::{Client, Failure},
    endpoint::Endpoint,
    question::{Flaw, Question},
    usage::Miss,
};
pub use self::{
    clutter::find_clutter,
    describe::Description,
    options::{ModelOptions, Provider},
    passage::{Passage, passages},
    rewrite::Rewrite,
    usage::Usage,
    wording::one_line,
};
use crate::{
    base::{Error, Result},
    fetch::Network,
};

/// A question whose reply was discarded gets one more chance in a later run, and is then let be.
const MAX_REPLIES: u32 = 2;
/// After so many calls in a row have met an outage, the run makes no more.
const MAX_OUTAGES: u32 = 5;

/// One run's use of a model. Any number of tasks may call it at once: it bounds the calls itself.
pub struct Distiller {
    client: Client,
    cache: Cache,
    piece_tokens: usize,
    concurrency: usize,
    /// Holds one permit until a call has been answered, so that a wrong key is sent only once.
    slots: Semaphore,
    widen: Once,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    usage: Usage,
    refusal: Option<Error>,
    outages: u32,
    last_outage: String,
}

/// A question, and the test that its reply must pass.
trait Piece {
    type Answer;
    fn question(&self) -> &Question;
    fn check(&self, reply: &str) -> Result<Self::Answer, Flaw>;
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
            cache: Cache::open(cache)?,
            piece_tokens: options.llm_piece_tokens.get() as usize,
            concurrency: options.llm_concurrency.get().into(),
            slots: Semaphore::new(1),
            widen: Once::new(),
            state: State { usage, ..State::default() }.into(),
        })))
    }

    pub fn model(&self) -> &str {
        &self.client.endpoint.model
    }

    /// How many pages to have under way to keep the model busy. More would only take memory.
    pub fn max_in_flight(&self) -> usize {
        self.concurrency * 2
    }

    pub fn usage(&self) -> Usage {
        self.state.lock().unwrap().usage.clone()
    }

    /// The answers for a whole page, or none. The good ones are cached either way.
    async fn ask_all<P: Piece>(&self, pieces: &[P]) -> Result<Option<Vec<P::Answer>>> {
        let answers = try_join_all(pieces.iter().map(|piece| self.ask(piece))).await?;
        let answers: Result<_, Miss> = answers.into_iter().collect();
        Ok(answers.map_err(|miss| self.count(miss)).ok())
    }

    fn count(&self, miss: Miss) {
        self.state.lock().unwrap().usage.count(miss);
    }

    async fn ask<P: Piece>(&self, piece: &P) -> Result<Result<P::Answer, Miss>> {
        let key = Cache::key(&self.client.request(piece.question()));
        if let Some((reply, times)) = self.cache.get(key).await? {
            let answer = piece.check(&reply);
            if answer.is_ok() || times >= MAX_REPLIES {
                self.state.lock().unwrap().usage.cached += 1;
                return Ok(answer.map_err(Miss::Discarded));
            }
        }
        // Held until the reply is in the cache, so that a kill loses only the calls still open.
        let _slot = self.slots.acquire().await.expect("the semaphore is never closed");
        let completion = match self.call(piece.question()).await? {
            Ok(completion) => completion,
            Err(problem) => return Ok(Err(Miss::Failed(problem))),
        };
        if completion.is_cut_off {
            self.cache.put(key, String::new()).await?;
            return Ok(Err(Miss::Discarded("was cut off")));
        }
        let answer = piece.check(&completion.text);
        self.cache.put(key, completion.text).await?;
        Ok(answer.map_err(Miss::Discarded))
    }

    async fn call(&self, question: &Question) -> Result<Result<client::Completion, String>> {
        match &*self.state.lock().unwrap() {
            State { refusal: Some(error), .. } => return Err(error.clone()),
            State { outages: MAX_OUTAGES.., last_outage, .. } => {
                return Ok(Err(last_outage.clone()));
            }
            _ => {}
        }
        let result = self.client.complete(question).await;
        let mut state = self.state.lock().unwrap();
        match result {
            Ok(completion) => {
                self.widen.call_once(|| self.slots.add_permits(self.concurrency - 1));
                state.outages = 0;
                let usage = &mut state.usage;
                usage.calls += 1;
                usage.prompt_tokens = usage.prompt_tokens.saturating_add(completion.prompt_tokens);
                usage.completion_tokens =
                    usage.completion_tokens.saturating_add(completion.completion_tokens);
                Ok(Ok(completion))
            }
            Err(Failure::Settings(error)) => Err(state.refusal.get_or_insert(error).clone()),
            Err(Failure::Outage(problem)) => {
                state.outages += 1;
                state.last_outage.clone_from(&problem);
                Ok(Err(problem))
            }
            Err(Failure::Page(problem)) => Ok(Err(problem)),
        }
    }
}
