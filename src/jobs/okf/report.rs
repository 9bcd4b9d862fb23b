//! What the job tells its caller.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    base::Code,
    crawl::{Reason, Summary},
    llm::Usage,
};

/// What a run did to a bundle.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "OkfResult")]
pub struct Report {
    /// The bundle's folder.
    pub output: String,
    /// How many concepts the bundle now holds.
    pub concepts: usize,
    /// The concepts that are new.
    pub created: usize,
    /// The concepts that changed.
    pub updated: usize,
    /// The concepts that did not.
    pub unchanged: usize,
    /// The concepts removed, since their pages are gone.
    pub removed: usize,
    /// The concepts kept from an earlier run, since their pages failed or were not reached.
    pub kept: usize,
    /// The concepts whose title, description and tags are a model's.
    pub distilled: usize,
    /// The text of each recurring block that was left out.
    pub chrome: Vec<String>,
    /// The model's work in this run. It is null if none was used.
    pub usage: Option<Usage>,
    /// The pages that failed.
    pub errors: Vec<Failure>,
    /// With `verbose`: the addresses that `skipped` counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Skipped>")]
    pub skipped_urls: Option<Vec<Skipped>>,
    #[serde(flatten)]
    pub crawl: Summary,
}

/// A page that gave an error.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "OkfFailure")]
pub struct Failure {
    /// The address as it was requested.
    pub url: String,
    /// What went wrong, for a person.
    pub error: String,
    /// What went wrong, for a program.
    pub code: Code,
}

/// An address that was not saved.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "OkfSkipped")]
pub struct Skipped {
    /// The address as it was linked.
    pub url: String,
    /// Why it was not saved.
    pub reason: Reason,
}

/// For the CLI's line of progress.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Event<'a> {
    Page { url: &'a str },
    Failed { error: &'a str },
    Skipped { url: &'a str, reason: Reason },
    Distilled { waiting: usize },
}
