//! What the job tells its caller.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{base::Code, corpus::Summary, crawl::Reason, llm::Usage, output::okf::BundleCounts};

/// What a run did to a bundle.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "OkfResult")]
pub struct OkfReport {
    /// The bundle's folder.
    pub output: String,
    #[serde(flatten)]
    pub counts: BundleCounts,
    /// The model's work in this run. It is null if none was used.
    pub usage: Option<Usage>,
    /// The pages that failed.
    pub errors: Vec<OkfFailure>,
    /// With `verbose`: the addresses that `skipped` counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<OkfSkipped>")]
    pub skipped_urls: Option<Vec<OkfSkipped>>,
    #[serde(flatten)]
    pub crawl: Summary,
}

/// A page that gave an error.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OkfFailure {
    /// The address as it was requested.
    pub url: String,
    /// What went wrong, for a person.
    pub error: String,
    /// What went wrong, for a program.
    pub code: Code,
}

/// An address that was not saved.
#[derive(Debug, Serialize, JsonSchema)]
pub struct OkfSkipped {
    /// The address as it was linked.
    pub url: String,
    /// Why it was not saved.
    pub reason: Reason,
}

/// For the CLI's line of progress.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum OkfEvent<'a> {
    Page { url: &'a str },
    Failed { error: &'a str },
    Skipped { url: &'a str, reason: Reason },
    Distilled { waiting: usize },
}
