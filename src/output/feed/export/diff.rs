//! What changed, for a person: the lines of each updated page as the local extractor read them.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use super::{Delta, ExportFormat, Pieces, RunSpan};
use crate::{
    base::Result,
    output::feed::history::{Cause, History, Pair, Run, Version},
    output::feed::runs::RunsOptions,
};

/// Past this, a page's difference is still right but may not be the shortest.
const MAX_DIFF_TIME: Duration = Duration::from_secs(2);
const CONTEXT_LINES: usize = 2;

/// The options of `cyte diff`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DiffOptions {
    #[serde(flatten)]
    pub runs: RunsOptions,
    /// Compare with this run, in place of the run before.
    #[schemars(title = "run_id")]
    pub since: Option<String>,
}

#[derive(Serialize)]
struct PageDiff<'a> {
    delta_class: Delta,
    canonical_url: &'a str,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    /// Unified hunks.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub async fn diff(
    run_id: Option<String>,
    options: DiffOptions,
    format: ExportFormat,
) -> Result<(Run, Pieces)> {
    let span = RunSpan::open(run_id, options.since, &options.runs).await?;
    let run = span.after.run.clone();
    let pieces = Pieces::of(move |out| {
        let mut list = out.list(format, &span.after.run, "changes");
        span.compare(|pair| match Delta::of(&pair) {
            Delta::Unchanged => Ok(()),
            delta => list.push(&PageDiff::new(&span.history, &pair, delta)?),
        })?;
        list.end();
        Ok(())
    });
    Ok((run, pieces))
}

impl<'a> PageDiff<'a> {
    fn new(history: &History, pair: &'a Pair, delta_class: Delta) -> Result<Self> {
        let latest = pair.latest();
        let before = pair.before.as_ref().filter(|_| delta_class == Delta::Updated);
        let diff = before.map(|before| -> Result<_> {
            let (before, after) = (as_text(history, before)?, as_text(history, latest)?);
            let lines = TextDiff::configure().timeout(MAX_DIFF_TIME).diff_lines(&before, &after);
            let mut hunks = lines.unified_diff();
            Ok(hunks.context_radius(CONTEXT_LINES).missing_newline_hint(false).to_string())
        });
        let (cause, diff) = (before.map(|_| latest.cause), diff.transpose()?);
        Ok(Self { delta_class, canonical_url: &latest.url, title: &latest.title, cause, diff })
    }
}

/// The local extraction, and then any fields, one a line.
fn as_text(history: &History, version: &Version) -> Result<String> {
    let text = history.text(&version.hash)?;
    let data =
        version.data.as_deref().and_then(|it| serde_json::from_str::<serde_json::Value>(it).ok());
    Ok(match data {
        Some(data) => format!("{}\n\n{data:#}\n", text.trim_end()),
        None => text,
    })
}
