//! Having a model write the records of changed pages. What changed is settled before it is asked.

use std::sync::Arc;

use futures_util::{StreamExt, stream};

use super::{
    Event, Shared,
    settlement::{Draft, Settlement},
};
use crate::{
    base::{Job, Result, blocking},
    corpus::history::Version,
    fetch::{Access, Delay, Network},
    jobs::sync::SyncOptions,
    llm::{Distiller, Rewrite, Usage},
};

const REPLIES: &str = "model.sqlite";

pub struct Rewriter {
    distiller: Option<Arc<Distiller>>,
    history: Shared,
    seq: i64,
    /// Whether unchanged pages are rewritten too.
    is_thorough: bool,
}

impl Rewriter {
    pub async fn new(
        options: &SyncOptions,
        access: &Access,
        history: &Shared,
        seq: i64,
    ) -> Result<Self> {
        let network = Network::new(&options.requests.fetch, Delay::Auto, access.clone())?;
        let (model, replies) = (options.model.clone(), options.store.folder()?.join(REPLIES));
        let distiller = blocking(move || Distiller::new(&model, &network, &replies)).await?;
        Ok(Self { distiller, history: history.clone(), seq, is_thorough: options.rewrite })
    }

    pub fn name(&self) -> Option<String> {
        self.distiller.as_ref().map(|distiller| distiller.model().into())
    }

    pub async fn rewrite(&self, settlement: &mut Settlement, job: &Job) -> Result<()> {
        let (drafts, spared): (Vec<_>, Vec<_>) = (std::mem::take(&mut settlement.drafts)
            .into_iter())
        .partition(|draft| self.is_thorough || draft.standing.is_none());
        settlement.notes.extend((!spared.is_empty()).then(|| self.spared_note(spared.len())));
        let Some(distiller) = &self.distiller else {
            drafts.into_iter().for_each(|draft| settlement.adopt(draft));
            return Ok(());
        };
        let total = drafts.len();
        let writing = stream::iter(drafts).map(|draft| self.write(distiller, draft));
        let mut written = writing.buffer_unordered(distiller.max_in_flight()).enumerate();
        while let Some((done, draft)) = written.next().await {
            settlement.adopt(draft?);
            job.emit(&Event::Rewriting { pages: done + 1, total }).await;
        }
        settlement.notes.extend(usage_notes(distiller.usage()));
        Ok(())
    }

    /// The draft stays as it is if the model gives nothing usable.
    async fn write(&self, distiller: &Distiller, draft: Draft) -> Result<Draft> {
        if !draft.is_prose {
            return Ok(draft);
        }
        let (hash, seq) = (draft.version.hash.clone(), self.seq);
        let markdown = self.history.with(move |history| history.text(&hash)).await?;
        let rewrite = distiller.rewrite(&draft.version.url, markdown).await?;
        let Some(Rewrite { title, content, section_path }) = rewrite else { return Ok(draft) };
        let content = self.history.with(move |history| history.keep_text(seq, &content)).await?;
        let (title, section_path) = draft.labels.clone().unwrap_or((title, section_path));
        let (anchors, writer) = (None, self.name());
        let version = Version { title, content, section_path, anchors, writer, ..draft.version };
        Ok(Draft { version, ..draft })
    }

    fn spared_note(&self, count: usize) -> String {
        match self.name() {
            Some(model) => format!(
                "{model} did not write {count} of the unchanged records. --rewrite gives them to it."
            ),
            None => format!(
                "A model wrote {count} of the unchanged records. --rewrite restores the pages' own text."
            ),
        }
    }
}

fn usage_notes(usage: Usage) -> impl Iterator<Item = String> {
    let Usage { model, calls, cached, prompt_tokens, completion_tokens, .. } = &usage;
    let spent = (calls + cached > 0).then(|| {
        format!(
            "Calls to {model}: {calls}, and {cached} spared by the cache. \
             Tokens: {prompt_tokens} sent, {completion_tokens} received."
        )
    });
    let missed = usage.discarded + usage.failed;
    let missed = (missed > 0).then(|| {
        format!("{model} gave nothing usable for {missed} of the pages. --rewrite asks it again.")
    });
    spent.into_iter().chain(missed).chain(usage.problems)
}
