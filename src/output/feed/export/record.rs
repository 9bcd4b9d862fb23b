//! A record as it is exported.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    base::Result,
    output::feed::history::{Cause, History, Pair, Run, Version},
};

/// One page of a snapshot. A deleted one keeps its last content.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "KnowledgeRecord")]
pub struct Record<'a> {
    /// `kr_` and 12 hex digits, made from the manifest's id and the canonical address.
    pub record_id: String,
    /// The run that is exported.
    pub run_id: &'a str,
    /// The address after redirects, in one spelling.
    pub canonical_url: String,
    /// The first source that has the page, by tier and then by place in the manifest.
    pub source_id: String,
    /// The page's title.
    pub title: String,
    /// Markdown, or JSON with sorted keys for `api_json`.
    pub content: String,
    /// With `fields`: their values. A change in them is an update.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Value")]
    pub data: Option<Value>,
    /// Where the page stands in its site, as in `Guides/Authentication`.
    pub section_path: String,
    /// When the site last confirmed the record, in ISO 8601.
    pub as_of: String,
    /// SHA-256 of the local extraction, whatever a model made of it.
    pub content_hash_sha256: String,
    /// How it differs from the run before, or from the run named by `since`.
    pub delta_class: Delta,
    /// For an updated record, what brought about its last change.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Cause")]
    pub cause: Option<Cause>,
}

/// How a record differs between two snapshots.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "DeltaClass")]
pub enum Delta {
    New,
    Updated,
    Unchanged,
    Deleted,
}

impl Delta {
    pub(super) fn of(pair: &Pair) -> Self {
        match (&pair.before, &pair.after) {
            (None, _) => Self::New,
            (_, None) => Self::Deleted,
            (Some(before), Some(after)) if before.is_like(after) => Self::Unchanged,
            _ => Self::Updated,
        }
    }
}

impl<'a> Record<'a> {
    pub(super) fn new(
        history: &History,
        pair: Pair,
        delta: Delta,
        run: &'a Run,
        as_of: impl Fn(&str) -> String,
    ) -> Result<Self> {
        let Version {
            url,
            record_id,
            source_id,
            title,
            section_path,
            hash,
            content,
            cause,
            data,
            ..
        } = pair.latest().clone();
        Ok(Self {
            record_id,
            run_id: &run.run_id,
            as_of: as_of(&url),
            canonical_url: url,
            source_id,
            title,
            content: history.text(&content)?,
            data: data.and_then(|data| serde_json::from_str(&data).ok()),
            section_path,
            content_hash_sha256: hash,
            delta_class: delta,
            cause: (delta == Delta::Updated).then_some(cause),
        })
    }
}
