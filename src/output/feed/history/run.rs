//! A run as users see it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Code, Error};

/// One pass over a manifest's sources.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// `crawl_` and 12 hex digits.
    pub run_id: String,
    /// The manifest that was synced.
    pub manifest_id: String,
    /// Its revision.
    pub manifest_revision: u64,
    /// When the run was accepted, in ISO 8601.
    pub started_at: String,
    /// When it ended. For a killed run, when that was noticed.
    pub ended_at: Option<String>,
    /// How far it has come.
    pub status: Status,
    /// What it found. All are 0 until it commits.
    pub counters: Counters,
    /// How many of the updated records changed because the extractor, the model or the manifest did.
    pub reprocessed: u32,
    /// The first 100 pages that failed.
    pub failures: Vec<RunFailure>,
    /// What a person should know about the run.
    pub notes: Vec<String>,
    /// Why the run failed, if it did.
    pub error: Option<Problem>,
}

/// How far a run has come. Only the two completed ones change the records.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RunStatus")]
pub enum Status {
    Running,
    Completed,
    CompletedWithErrors,
    Failed,
}

/// What a run found.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunCounters")]
pub struct Counters {
    /// The pages that the site gave or vouched for: new, updated and unchanged together.
    pub fetched: u32,
    /// Pages that had no record.
    pub new: u32,
    /// Pages whose record changed.
    pub updated: u32,
    /// Records whose page is proved gone.
    pub deleted: u32,
    /// Pages that were checked, and are the same.
    pub unchanged: u32,
    /// Pages that failed. Their last good records stay.
    pub errors: u32,
}

/// A page that a run could not read.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunFailure {
    /// The address as it was requested.
    pub url: String,
    /// The source that asked for it.
    pub source_id: String,
    #[serde(flatten)]
    pub problem: Problem,
}

/// What went wrong.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The cause, for programs.
    pub code: Code,
    /// The cause and what to try, for people.
    pub message: String,
}

impl From<Error> for Problem {
    fn from(Error { code, message, .. }: Error) -> Self {
        Self { code, message }
    }
}

impl Run {
    pub(super) fn begin(manifest_id: &str, manifest_revision: u64) -> Self {
        Self {
            run_id: format!("crawl_{:012x}", fastrand::u64(..1 << 48)),
            manifest_id: manifest_id.into(),
            manifest_revision,
            started_at: now(),
            ended_at: None,
            status: Status::Running,
            counters: Counters::default(),
            reprocessed: 0,
            failures: Vec::new(),
            notes: Vec::new(),
            error: None,
        }
    }

    pub(super) fn failed(self, error: Error) -> Self {
        Self { error: Some(error.into()), ..self }.ended(Status::Failed)
    }

    pub(super) fn ended(self, status: Status) -> Self {
        Self { status, ended_at: Some(now()), ..self }
    }
}

/// Always with milliseconds, so that times sort as text.
fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
