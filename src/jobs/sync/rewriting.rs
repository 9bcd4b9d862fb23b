//! Having a model write the records of changed pages. What changed is settled before it is asked.

use std::sync::Arc;

use futures_util::{StreamExt, stream};

use super::{event::SyncEvent, options::SyncOptions};
use crate::{
    base::{Job, Result, blocking},
    corpus::PageStore,
    fetch::{Access, Delay, Network},
    llm::{CACHE_FILE, Distiller, Rewrite, Usage},
    output::feed::{Draft, Snapshot, Writing},
};

pub struct Rewriter {
    distiller: Option<Arc<Distiller>>,
    pub writing: Writing,
}

impl Rewriter {
    pub async fn new(options: &SyncOptions, access: &Access) -> Result<Self> {
        let network = Network::new(&options.crawl.read.fetch, Delay::Auto, access.clone())?;
        let (model, replies) = (options.model.clone(), options.store.folder()?.join(CACHE_FILE));
        let distiller = blocking(move || Distiller::new(&model, &network, &replies)).await?;
        let model = distiller.as_ref().map(|distiller| distiller.model().into());
        Ok(Self { distiller, writing: Writing { model, is_thorough: options.rewrite } })
    }

    pub async fn rewrite(
        &self,
        snapshot: &mut Snapshot,
        store: &Arc<PageStore>,
        job: &Job,
    ) -> Result<()> {
        snapshot.notes.extend((snapshot.spared > 0).then(|| self.spared_note(snapshot.spared)));
        let Some(distiller) = &self.distiller else { return Ok(()) };
        let open = snapshot.drafts.iter_mut().filter(|draft| draft.is_open());
        let writes: Vec<_> = open.map(|draft| Box::pin(write(distiller, store, draft))).collect();
        let total = writes.len();
        let mut written =
            stream::iter(writes).buffer_unordered(distiller.max_in_flight()).enumerate();
        while let Some((done, result)) = written.next().await {
            result?;
            job.emit(&SyncEvent::Rewriting { pages: done + 1, total }).await;
        }
        drop(written);
        snapshot.notes.extend(usage_notes(distiller.usage()));
        Ok(())
    }

    fn spared_note(&self, count: usize) -> String {
        match &self.writing.model {
            Some(model) => format!(
                "{model} did not write {count} of the unchanged records. --rewrite gives them to it."
            ),
            None => format!(
                "A model wrote {count} of the unchanged records. --rewrite restores the pages' own text."
            ),
        }
    }
}

/// The draft stays as it is if the model gives nothing usable.
async fn write(
    distiller: &Distiller,
    store: &Arc<PageStore>,
    Draft { version, labels, .. }: &mut Draft,
) -> Result<()> {
    let (reader, hash) = (store.clone(), version.hash.clone());
    let markdown = blocking(move || reader.text(&hash)).await?;
    let Some(Rewrite { title, content, section_path }) =
        distiller.rewrite(&version.url, markdown).await?
    else {
        return Ok(());
    };
    let store = store.clone();
    version.content = blocking(move || store.hold_text(content)).await?;
    (version.title, version.section_path) =
        labels.take().map_or((title, section_path), |labels| *labels);
    (version.anchors, version.writer) = (None, Some(distiller.model().into()));
    Ok(())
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
