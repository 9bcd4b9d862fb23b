//! All that a page says about itself, as it says it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::convert::{
    links::Resolver,
    metadata::{HeadMetadata, JsonLd},
    text::{mentions, one_line},
};

/// These tags hold a token of the user's session.
const SESSION_TAGS: [&str; 3] = ["csrf", "xsrf", "nonce"];
/// A deeper value, once within a stored page, could be past what the JSON parser reads back.
const MAX_JSON_DEPTH: usize = 64;

/// What a page and its response declare.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageMetadata {
    /// The address that the page prefers for itself.
    pub canonical: Option<String>,
    /// The address of the picture that stands for it.
    pub image: Option<String>,
    /// The name of its site.
    pub site_name: Option<String>,
    /// Its Open Graph type, such as `article`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The HTTP status, if it was fetched.
    pub status: Option<u16>,
    /// The `Content-Type` header.
    pub content_type: Option<String>,
    /// The first value of each `<meta>`, by its name or property in lower case.
    pub meta: BTreeMap<String, String>,
    /// Each JSON-LD object that can be read.
    pub json_ld: Vec<Value>,
}

impl PageMetadata {
    pub(in crate::convert) fn of(head: &HeadMetadata, facts: &JsonLd, resolver: &Resolver) -> Self {
        let mut meta = BTreeMap::new();
        for (name, content) in head.all_metas().filter(|(name, _)| !mentions(name, &SESSION_TAGS)) {
            meta.entry(name.to_ascii_lowercase()).or_insert_with(|| one_line(content));
        }
        let mut images = head.metas(&["og:image", "og:image:url", "twitter:image"]);
        let objects = |document| match document {
            Value::Array(objects) => objects,
            object => vec![object],
        };
        let documents = JsonLd::parse(&head.json_ld).into_iter();
        Self {
            image: images.find_map(|address| resolver.url(address)).map(String::from),
            site_name: head.meta(&["og:site_name"]).or_else(|| facts.site_name.clone()),
            kind: head.meta(&["og:type"]),
            meta,
            json_ld: documents.filter(|it| depth(it) <= MAX_JSON_DEPTH).flat_map(objects).collect(),
            ..Self::default()
        }
    }
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => None,
    };
    1 + deepest.unwrap_or_default()
}
