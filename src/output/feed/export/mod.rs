//! Exports: a run's snapshot, or its difference from an earlier one, as records or as chunks.

mod chunks;
mod diff;
mod record;
mod stream;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::IgnoredAny};

pub use self::{
    chunks::ChunkChange,
    diff::{DiffOptions, diff},
    record::Record,
    stream::{ExportFormat, Pieces},
};
use self::{record::Delta, stream::PieceWriter};
use super::runs::RunsOptions;
use crate::{
    base::{Code, Error, Result, blocking, options::invalid},
    markdown::ChunkOptions,
    output::feed::history::{History, NumberedRun, Pair, Run},
};

/// The options of `exportRun` and `exportStream`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ExportOptions {
    #[serde(flatten)]
    pub runs: RunsOptions,
    /// Give only what changed since the run before.
    pub changed: bool,
    /// Give only what changed since this run.
    #[schemars(title = "run_id")]
    pub since: Option<String>,
    /// Give chunks to upsert and delete, in place of whole records.
    pub chunks: bool,
    #[serde(flatten)]
    pub chunk: ChunkOptions,
}

/// Two snapshots of one manifest, which stay as they are for as long as this is held.
struct RunSpan {
    history: History,
    before: i64,
    after: NumberedRun,
}

/// Every error but the store's own comes before the first piece. With no id, it is the latest run.
pub async fn export(
    run_id: Option<String>,
    options: ExportOptions,
    format: ExportFormat,
) -> Result<(Run, Pieces)> {
    if options.chunk.max_tokens == 0 {
        return Err(invalid("maxTokens", "expected a whole number, 1 or more"));
    }
    let span = RunSpan::open(run_id, options.since.clone(), &options.runs).await?;
    let run = span.after.run.clone();
    Ok((run, Pieces::of(move |out| write(&span, &options, format, out))))
}

fn write(
    span: &RunSpan,
    options: &ExportOptions,
    format: ExportFormat,
    out: &mut PieceWriter,
) -> Result<()> {
    let RunSpan { history, after: NumberedRun { seq, run }, .. } = span;
    let only_changes = options.changed || options.since.is_some();
    let as_of = history.as_of(&run.manifest_id, *seq)?;
    let mut list = out.list(format, run, if options.chunks { "chunks" } else { "records" });
    span.compare(|pair| match (Delta::of(&pair), pair) {
        (Delta::Unchanged, _) if only_changes => Ok(()),
        (Delta::Deleted, _) if options.chunks && !only_changes => Ok(()),
        (_, Pair { before, after }) if options.chunks => {
            let pair = Pair { before: before.filter(|_| only_changes), after };
            chunks::changes(history, pair, &options.chunk, |change| list.push(change))
        }
        (delta, pair) => list.push(&Record::new(history, pair, delta, run, &as_of)?),
    })?;
    list.end();
    Ok(())
}

impl RunSpan {
    async fn open(
        run_id: Option<String>,
        since: Option<String>,
        options: &RunsOptions,
    ) -> Result<Self> {
        let folder = PathBuf::from(options.store.folder()?);
        let manifest_id = options.manifest_id.clone();
        blocking(move || Self::find(History::read(&folder)?.freeze()?, run_id, since, manifest_id))
            .await
    }

    fn find(
        history: History,
        run_id: Option<String>,
        since: Option<String>,
        manifest_id: Option<String>,
    ) -> Result<Self> {
        let since = since.map(|since| settled(&history, &since)).transpose()?;
        let manifest_id = manifest_id.or(since.as_ref().map(|since| since.run.manifest_id.clone()));
        if run_id.is_none() && manifest_id.is_none() && history.manifests::<IgnoredAny>()?.len() > 1
        {
            return Err(invalid(
                "manifestId",
                "the store has several manifests, so name one, or a run",
            ));
        }
        let after = match run_id {
            Some(run_id) => settled(&history, &run_id)?,
            None => history.latest_settled(manifest_id.as_deref(), i64::MAX)?.ok_or_else(|| {
                let of = manifest_id.as_ref().map(|id| format!(" of {id:?}")).unwrap_or_default();
                Error::new(
                    Code::NotFound,
                    format!("No run{of} has ended yet. Run cyte sync first."),
                )
            })?,
        };
        for NumberedRun { run, .. } in since.iter().chain([&after]) {
            if let Some(other) = manifest_id.as_ref().filter(|id| **id != run.manifest_id) {
                let message = format!(
                    "{} is a run of {:?}, not of {other:?}. Only runs of one manifest can be compared.",
                    run.run_id, run.manifest_id
                );
                return Err(Error::new(Code::InvalidOption, message));
            }
        }
        let before = since.map_or(after.seq - 1, |since| since.seq);
        if before > after.seq {
            return Err(invalid("since", format!("expected a run before {}", after.run.run_id)));
        }
        Ok(Self { history, before, after })
    }

    fn compare(&self, visit: impl FnMut(Pair) -> Result<()>) -> Result<()> {
        self.history.compare(&self.after.run.manifest_id, (self.before, self.after.seq), visit)?;
        self.history.check_undisturbed()
    }
}

fn settled(history: &History, run_id: &str) -> Result<NumberedRun> {
    let NumberedRun { seq, run } = history.run(run_id)?;
    let latest = history.latest_settled(Some(&run.manifest_id), seq)?;
    latest.filter(|latest| latest.seq == seq).ok_or_else(|| {
        let message = format!(
            "{} or a run before it is still running. Try again once it has ended.",
            run.run_id
        );
        Error::new(Code::Locked, message)
    })
}
