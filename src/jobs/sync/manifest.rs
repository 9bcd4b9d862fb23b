//! Manifests: what to track.

use std::{borrow::Cow, collections::BTreeMap, fmt::Display};

use foldhash::HashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IgnoredAny},
};
use serde_json::Value;
use unicode_normalization::is_nfc;
use url::{Origin, Url};

use crate::{
    base::{Code, Error, Result},
    url::Address,
};

const MAX_ID_CHARS: usize = 200;
/// The largest whole number that JavaScript keeps exact.
const MAX_REVISION: u64 = (1 << 53) - 1;
const MIN_RATE: f64 = 0.001;

/// What to track.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object with manifest_id, revision and sources")]
pub struct Manifest {
    /// Runs with the same id share one history.
    #[schemars(length(min = 1, max = MAX_ID_CHARS))]
    pub manifest_id: String,
    /// A revision lower than one that the store has seen is refused.
    #[serde(deserialize_with = "revision")]
    #[schemars(range(min = 1, max = MAX_REVISION))]
    pub revision: u64,
    /// Where the pages are.
    #[schemars(length(min = 1))]
    pub sources: Vec<ManifestSource>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    unused: BTreeMap<String, IgnoredAny>,
}

/// A set of pages that are read in one way.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object that describes a source")]
pub struct ManifestSource {
    /// Unique within the manifest.
    #[schemars(length(min = 1, max = MAX_ID_CHARS))]
    pub source_id: String,
    /// The first page.
    pub seed_url: ListedUrl,
    /// More pages. With `follow`, also the folders that links may lead into.
    pub allowed_prefixes: Vec<ListedUrl>,
    /// How a page becomes text.
    pub extractor: Format,
    /// Tier 0 is fetched first.
    #[serde(deserialize_with = "tier")]
    #[schemars(range(max = 2))]
    pub priority_tier: u8,
    /// The most requests a second. The lowest among a host's sources holds for the host.
    #[serde(default, deserialize_with = "rate", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = MIN_RATE))]
    pub rate_limit_rps: Option<f64>,
    /// Also crawl beneath the prefixes, or beneath the seed if there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follow: Option<bool>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    unused: BTreeMap<String, IgnoredAny>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Format {
    HtmlMain,
    MarkdownNative,
    ApiJson,
}

/// An address in a manifest, which is shown again as it was typed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ListedUrl {
    typed: String,
    pub url: Url,
}

impl Manifest {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let mut json = serde_json::Deserializer::from_str(&text);
        let manifest: Self =
            serde_path_to_error::deserialize(&mut json).map_err(|cause| {
                match (cause.inner().is_data(), cause.path().iter().next()) {
                    (true, Some(_)) => invalid(cause.path(), cause.inner()),
                    (true, None) => invalid("at the top level", cause.inner()),
                    (false, _) => invalid("it is not JSON", cause.inner()),
                }
            })?;
        json.end().map_err(|cause| invalid("it is not JSON", cause))?;
        manifest.check().map(|()| manifest)
    }

    fn check(&self) -> Result<()> {
        check_id("manifest_id", &self.manifest_id)?;
        if self.sources.is_empty() {
            return Err(invalid("sources", "expected at least one source"));
        }
        let mut ids = HashSet::default();
        for (index, source) in self.sources.iter().enumerate() {
            let field = |name| format!("sources[{index}].{name}");
            check_id(&field("source_id"), &source.source_id)?;
            if !ids.insert(&source.source_id) {
                let problem = format!("{:?} is an earlier source's id too", source.source_id);
                return Err(invalid(field("source_id"), problem));
            }
        }
        Ok(())
    }

    /// Every address, with the name of its field.
    pub fn addresses(&self) -> impl Iterator<Item = (String, &Url)> {
        self.sources.iter().enumerate().flat_map(|(source, listing)| {
            listing.listed().enumerate().map(move |(place, url)| match place {
                0 => (format!("sources[{source}].seed_url"), url),
                _ => (format!("sources[{source}].allowed_prefixes[{}]", place - 1), url),
            })
        })
    }

    pub fn only_origin(&self) -> Option<Origin> {
        let mut origins = self.sources.iter().flat_map(ManifestSource::listed).map(Url::origin);
        origins.next().filter(|first| origins.all(|origin| origin == *first))
    }

    /// Names the fields that cyte does not know, since one of them may be a typo.
    pub fn unused_note(&self) -> Option<String> {
        let of_sources = self.sources.iter().flat_map(|source| source.unused.keys());
        let mut names: Vec<_> = self.unused.keys().chain(of_sources).map(String::as_str).collect();
        names.retain(|name| !name.starts_with('$'));
        names.sort_unstable();
        names.dedup();
        names.truncate(10);
        (!names.is_empty()).then(|| format!("Ignored in the manifest: {}.", names.join(", ")))
    }
}

impl ManifestSource {
    /// The seed, then the prefixes.
    pub fn listed(&self) -> impl Iterator<Item = &Url> {
        [&self.seed_url].into_iter().chain(&self.allowed_prefixes).map(|listed| &listed.url)
    }

    pub fn follows(&self) -> bool {
        self.follow == Some(true)
    }

    /// What links may lead beneath.
    pub fn followed(&self) -> impl Iterator<Item = &Url> {
        self.listed()
            .skip(usize::from(!self.allowed_prefixes.is_empty()))
            .take_while(|_| self.follows())
    }
}

fn invalid(field: impl Display, problem: impl Display) -> Error {
    Error::new(Code::InvalidManifest, format!("Invalid manifest: {field}: {problem}."))
}

fn check_id(field: &str, id: &str) -> Result<()> {
    if id.trim().is_empty() || id.chars().count() > MAX_ID_CHARS || id.contains(char::is_control) {
        return Err(invalid(field, format!("expected one line of 1 to {MAX_ID_CHARS} characters")));
    }
    // An id that only looks like an earlier one would begin another history.
    if id != id.trim() || !is_nfc(id) {
        return Err(invalid(field, "expected no spaces around it, and composed accents (NFC)"));
    }
    Ok(())
}

fn revision<'de, D: Deserializer<'de>>(json: D) -> Result<u64, D::Error> {
    let is_good = |n: f64| n.fract() == 0.0 && (1.0..=MAX_REVISION as f64).contains(&n);
    number(Value::deserialize(json)?, is_good, "a whole number, 1 or more").map(|n| n as u64)
}

fn tier<'de, D: Deserializer<'de>>(json: D) -> Result<u8, D::Error> {
    let is_good = |n| [0.0, 1.0, 2.0].contains(&n);
    number(Value::deserialize(json)?, is_good, "0, 1 or 2").map(|n| n as u8)
}

fn rate<'de, D: Deserializer<'de>>(json: D) -> Result<Option<f64>, D::Error> {
    let is_good = |n| (MIN_RATE..f64::INFINITY).contains(&n);
    let expected = format!("a number, {MIN_RATE} or more (leave it out for no limit)");
    Option::deserialize(json)?.map(|value| number(value, is_good, &expected)).transpose()
}

/// Takes `7`, `7.0` and `"7"` alike.
fn number<E: de::Error>(value: Value, is_good: fn(f64) -> bool, expected: &str) -> Result<f64, E> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|&n| is_good(n)).ok_or_else(|| E::custom(format!("expected {expected}")))
}

impl TryFrom<String> for ListedUrl {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        match Address::parse(&typed) {
            Ok(Address { login: Some(_), .. }) => {
                Err("a manifest is stored, so it may hold no password; pass it with --header")
            }
            Ok(Address { url, bare: false, .. }) => Ok(Self { typed, url }),
            _ => Err("expected a whole http or https address, like https://example.com/docs"),
        }
    }
}

impl From<ListedUrl> for String {
    fn from(listed: ListedUrl) -> Self {
        listed.typed
    }
}

impl JsonSchema for ListedUrl {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "ListedUrl".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "uri", "pattern": "^https?://[^/?#@]+([/?#].*)?$", "examples": ["https://docs.example.com/guides/"] })
    }
}
