//! The model's work on a bundle, which runs beside the crawl.

use std::sync::Arc;

use foldhash::HashMap;
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

use super::report::OkfEvent;
use crate::{
    base::{Job, Result, blocking},
    corpus::PageStore,
    llm::Distiller,
    output::okf::Distilled,
};

/// Describes each page that arrives, given by its address and its content's hash. Their texts
/// wait in the store, so a slow model never holds up the crawl.
pub async fn describe_all(
    distiller: &Distiller,
    store: &Arc<PageStore>,
    pages: UnboundedReceiver<(Url, String)>,
    job: &Job,
) -> Result<HashMap<Url, Distilled>> {
    let pages =
        stream::unfold(pages, async |mut pages| Some(((pages.recv().await?, pages.len()), pages)));
    let describe = async |((url, hash), waiting): ((Url, String), usize)| {
        let (store, key) = (store.clone(), url.clone());
        // A page that has proved a notice is no longer there.
        let content =
            blocking(move || store.flush().and_then(|()| store.content(key.as_str()))).await?;
        let Some(content) = content else { return Ok(None) };
        let answer = distiller.describe(content.markdown).await?;
        job.emit(&OkfEvent::Distilled { waiting }).await;
        Ok(answer.map(|answer| (url, Distilled::new(answer, distiller.settings_digest(), hash))))
    };
    let mut answers =
        std::pin::pin!(pages.map(describe).buffer_unordered(distiller.max_in_flight()));
    let mut distilled = HashMap::default();
    while let Some(answer) = answers.next().await {
        let answer: Result<_> = answer;
        distilled.extend(answer?);
    }
    Ok(distilled)
}
