//! `manifest.json`. It is committed with the bundle, so it holds all that the next run must know,
//! and the cache only saves time.

use std::{collections::BTreeMap, path::Path};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    boilerplate::Boilerplate,
    labels::Labels,
    layout::{self, MANIFEST},
};
use crate::{
    base::{Code, Error, Result},
    llm::Description,
    output::text_file::read_text,
};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BundleManifest {
    pub version: u32,
    /// The version of OKF that the files are in.
    #[serde(default, rename = "okfVersion")]
    pub okf_version: String,
    pub site: Url,
    /// When anything else in it last changed.
    pub generated: String,
    pub model: Option<String>,
    pub stats: Stats,
    pub chrome: Vec<Boilerplate>,
    /// The files that cyte wrote, besides the concepts and this one.
    pub files: Vec<String>,
    /// Of those files as cyte wrote them, so that an edit can be told in a fresh clone.
    #[serde(default)]
    pub digests: BTreeMap<String, String>,
    /// The other addresses by which concepts link to bundled pages.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<String, Url>,
    pub concepts: Vec<ConceptEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    pub discovered: u32,
    pub fetched: u32,
    pub distilled: usize,
    pub written: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConceptEntry {
    pub url: Url,
    pub path: String,
    #[serde(flatten)]
    pub labels: Labels,
    pub distilled: bool,
    /// The `contentHash` of the local extraction, with its boilerplate.
    pub hash: String,
    #[serde(flatten)]
    pub stamp: Stamp,
    /// Of the file as cyte wrote it.
    pub digest: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distillation: Option<Distillation>,
}

/// The parts of the frontmatter that move only when the content does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stamp {
    pub timestamp: String,
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_modified: Option<String>,
}

impl Stamp {
    /// A date alone means the start of that day in UTC, but not every reader of OKF takes one.
    pub fn with_offsets(&self) -> Self {
        let whole = |time: &String| {
            if time.contains('T') { time.clone() } else { format!("{time}T00:00:00+00:00") }
        };
        Self { last_modified: self.last_modified.as_ref().map(whole), ..self.clone() }
    }
}

pub fn format_time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}

/// Where a model's labels came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Distillation {
    pub recipe: String,
    /// Of the content that the model saw, which is an older one if it has failed since.
    pub hash: String,
    pub clutter: Vec<String>,
}

#[derive(Clone)]
pub struct Distilled {
    pub labels: Labels,
    pub origin: Distillation,
}

impl Distilled {
    pub fn new(answer: Description, recipe: String, hash: String) -> Self {
        let Description { title, description, tags, clutter } = answer;
        Self {
            labels: Labels { title, description, tags },
            origin: Distillation { recipe, hash, clutter },
        }
    }
}

pub fn format_digest(hash: u64) -> String {
    format!("{hash:016x}")
}

pub fn parse_digest(digest: &str) -> Option<u64> {
    u64::from_str_radix(digest, 16).ok()
}

impl ConceptEntry {
    pub fn distilled(&self) -> Option<Distilled> {
        Some(Distilled { origin: self.distillation.clone()?, labels: self.labels.clone() })
    }
}

impl BundleManifest {
    pub fn read(root: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = root.join(MANIFEST);
        let Some(text) = read_text(&path)? else { return Ok(None) };
        let refuse =
            |what: String| Error::new(Code::InvalidManifest, format!("{} {what}.", path.display()));
        let foreign = |cause: &dyn std::fmt::Display| {
            refuse(format!(
                "is not a manifest that cyte wrote: {cause}. Restore it, or choose another --output"
            ))
        };
        if serde_json::from_str(&text).is_ok_and(|Versioned { version }| version > VERSION) {
            return Err(refuse(
                "was written by a newer cyte. Upgrade cyte to update this bundle".into(),
            ));
        }
        let manifest: Self = serde_json::from_str(&text).map_err(|cause| foreign(&cause))?;
        // It may come from anyone's repository, and its paths are written to and removed.
        let concepts = manifest.concepts.iter().map(|entry| &entry.path);
        let stray = (concepts.filter(|path| !layout::is_concept(path)))
            .chain(manifest.files.iter().filter(|path| !layout::is_companion(path)))
            .next();
        match stray {
            Some(path) => Err(foreign(&format!("it lists the path {path:?}"))),
            None => Ok(Some(manifest)),
        }
    }

    pub fn to_text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a manifest serialises") + "\n"
    }
}
