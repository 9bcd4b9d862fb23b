//! What Firecrawl's routes answer.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    document::Document,
    store::{JobStatus, PageError},
};
use crate::server::error::ApiError;

/// A request that was not carried out.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "FirecrawlFailure")]
pub struct Failure<'a> {
    /// Always false.
    success: bool,
    /// The cause, for programs.
    code: &'a str,
    /// The field or subject, the cause and what to try.
    error: &'a str,
}

impl<'a> From<&'a ApiError> for Failure<'a> {
    fn from(ApiError { error, .. }: &'a ApiError) -> Self {
        Self { success: false, code: &error.code, error: &error.message }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Scraped {
    pub success: bool,
    pub data: Document,
}

#[derive(Serialize, JsonSchema)]
pub struct Mapped {
    pub success: bool,
    pub links: Vec<MappedLink>,
}

/// An address in v1, and an object in v2.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum MappedLink {
    V1(String),
    V2 { url: String },
}

#[derive(Serialize, JsonSchema)]
pub struct JobStarted {
    pub success: bool,
    pub id: String,
    /// Where its status is.
    pub url: String,
    /// The addresses of a batch that were left out.
    #[serde(rename = "invalidURLs", skip_serializing_if = "Option::is_none")]
    pub invalid_urls: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobProgress {
    pub success: bool,
    pub status: JobStatus,
    /// How many documents there are so far.
    pub completed: u32,
    /// How many addresses a batch has. For a crawl, it equals `completed`.
    pub total: u32,
    /// Always 0.
    pub credits_used: u32,
    #[schemars(with = "String")]
    pub expires_at: Timestamp,
    /// Where the next documents are, if more are stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Why the job failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[schemars(with = "Vec<Document>")]
    pub data: Vec<Box<RawValue>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobErrors {
    pub errors: Vec<PageError>,
    pub robots_blocked: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct JobCancelled {
    pub success: bool,
    pub status: JobStatus,
}

#[derive(Serialize, JsonSchema)]
pub struct ActiveCrawls {
    pub success: bool,
    pub crawls: Vec<ActiveCrawl>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
pub struct ActiveCrawl {
    pub id: String,
    /// Always "local".
    pub team_id: &'static str,
    pub url: String,
}
