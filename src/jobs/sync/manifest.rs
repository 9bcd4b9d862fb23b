//! Manifests: what to track.

use std::{borrow::Cow, collections::BTreeMap, fmt::Display};

use foldhash::HashSet;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, IgnoredAny},
};
use serde_json::{Map, Value, json};
use unicode_normalization::is_nfc;
use url::{Origin, Url};

use crate::{
    base::{Code, Error, Result, options::List},
    crawl::{CrawlOptions, Plan},
    text::truncate_chars,
    url::{Address, HostKey, is_local, route::page_stem},
};

const MAX_ID_CHARS: usize = 200;
/// The largest whole number that JavaScript keeps exact.
const MAX_REVISION: u64 = (1 << 53) - 1;
const MIN_RATE: f64 = 0.001;
const MAX_FAULTS_NAMED: usize = 50;

/// What to track.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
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
pub struct ManifestSource {
    /// Unique within the manifest. By default it is the seed's address.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(length(min = 1, max = MAX_ID_CHARS))]
    pub source_id: String,
    /// The first page, or a local folder as a `file:` address.
    pub seed_url: ListedUrl,
    /// More pages. With `follow`, also the folders that links may lead into.
    #[serde(default)]
    pub allowed_prefixes: Vec<ListedUrl>,
    /// How a page becomes text.
    #[serde(default)]
    pub extractor: Format,
    /// Tier 0 is fetched first.
    #[serde(default = "middle_tier", deserialize_with = "tier")]
    #[schemars(range(max = 2))]
    pub priority_tier: u8,
    /// The most requests a second. The lowest among a host's sources holds for the host.
    #[serde(default, deserialize_with = "rate", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = MIN_RATE))]
    pub rate_limit_rps: Option<f64>,
    /// Also crawl beneath the prefixes, or beneath the seed if there are none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follow: Option<bool>,
    /// Follow only links that match one of these globs, in place of `--include`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub include: Option<List>,
    /// Follow no link that matches one of these globs, besides those of `--exclude`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exclude: Option<List>,
    /// How many links away from the listed pages to go, in place of `--depth`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    unused: BTreeMap<String, IgnoredAny>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Format {
    #[default]
    HtmlMain,
    MarkdownNative,
    ApiJson,
}

/// A source's own options for scope.
#[derive(Default, Serialize, Deserialize)]
pub struct Bounds {
    include: Option<List>,
    exclude: Option<List>,
    depth: Option<u32>,
}

impl Bounds {
    pub fn apply(self, mut options: CrawlOptions) -> CrawlOptions {
        options.include = self.include.unwrap_or(options.include);
        options.exclude = List::Many(
            [options.exclude.items(), self.exclude.unwrap_or_default().items()].concat(),
        );
        options.depth = self.depth.or(options.depth);
        options
    }
}

/// An address in a manifest, which is shown again as it was typed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ListedUrl {
    /// Unless that is just `url`.
    typed: Option<Box<str>>,
    pub url: Url,
    /// With its token, which is sent and never stored.
    pub signed: Option<Box<Url>>,
}

impl Manifest {
    /// A manifest that follows the pages beneath one address, or beside it if it names a file.
    pub fn of_address(address: &str) -> Result<Self> {
        let url = Address::parse_start(address)?.url;
        let address = if is_local(&url) { url.as_str() } else { address };
        let is_file = page_stem(url.path()) != url.path();
        let folder =
            url.join(if is_file { "./" } else { url.path() }).expect("a web address is a base");
        let id = format!("{}{}", HostKey::of(&folder), folder.path().trim_end_matches('/'));
        let id = truncate_chars(&id, MAX_ID_CHARS);
        let prefixes = Vec::from_iter(is_file.then_some(&folder));
        let source = json!({ "source_id": id, "seed_url": address, "allowed_prefixes": prefixes, "follow": true });
        Self::of_json(json!({ "manifest_id": id, "revision": 1, "sources": [source] }))
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        // A snippet of the file could show a password.
        let options = serde_saphyr::options! { with_snippet: false };
        // JSON is YAML too, but its own parser reads a long list many times as fast.
        let given = serde_json::from_str(&text)
            .or_else(|_| serde_saphyr::from_str_with_options(&text, options));
        Self::of_json(given.map_err(|cause| invalid(format!("it is not JSON or YAML: {cause}")))?)
    }

    fn of_json(mut given: Value) -> Result<Self> {
        drop_nulls(&mut given);
        let mut faults = find_faults(&given);
        if let Some(more @ 1..) = faults.len().checked_sub(MAX_FAULTS_NAMED) {
            faults.splice(MAX_FAULTS_NAMED.., [format!("and {more} more")]);
        }
        if !faults.is_empty() {
            return Err(invalid(faults.join("; ")));
        }
        let mut manifest: Self = serde_json::from_value(given).map_err(invalid)?;
        for source in manifest.sources.iter_mut().filter(|source| source.source_id.is_empty()) {
            source.source_id = source.seed_url.as_id();
        }
        for (index, source) in manifest.sources.iter().enumerate().filter(|(_, it)| it.follows()) {
            let checked = Plan::check(&source.bounds().apply(CrawlOptions::default()));
            checked.map_err(|cause| {
                invalid(format!("sources[{index}]: {}", cause.message.trim_end_matches('.')))
            })?;
        }
        Ok(manifest)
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

    pub fn has_tokens(&self) -> bool {
        self.sources.iter().flat_map(ManifestSource::entries).any(|it| it.signed.is_some())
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
    pub fn entries(&self) -> impl Iterator<Item = &ListedUrl> {
        [&self.seed_url].into_iter().chain(&self.allowed_prefixes)
    }

    pub fn listed(&self) -> impl Iterator<Item = &Url> {
        self.entries().map(|listed| &listed.url)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { include: self.include.clone(), exclude: self.exclude.clone(), depth: self.depth }
    }

    pub fn follows(&self) -> bool {
        self.follow == Some(true)
    }

    /// What links may lead beneath, and the local folders, which are always read whole.
    pub fn followed(&self) -> impl Iterator<Item = &Url> {
        let first = usize::from(!self.allowed_prefixes.is_empty());
        let is_followed =
            move |(place, url): &(usize, &Url)| is_local(url) || self.follows() && *place >= first;
        self.listed().enumerate().filter(is_followed).map(|(_, url)| url)
    }
}

fn invalid(problem: impl Display) -> Error {
    Error::new(Code::InvalidManifest, format!("Invalid manifest: {problem}."))
}

/// A field that is null, or left empty in YAML, is as good as absent.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

/// All that is wrong, each as "field: problem". serde stops at its first error, so each field is
/// tried alone, in a manifest that is otherwise sound.
fn find_faults(manifest: &Value) -> Vec<String> {
    let sound_source = json!({ "seed_url": "https://example.com" });
    let sound = json!({ "manifest_id": "id", "revision": 1, "sources": [] });
    let mut faults = Vec::new();
    check_fields::<Manifest>("", manifest, &sound, &mut faults);
    faults.extend(id_problem(&manifest["manifest_id"]).map(|it| format!("manifest_id: {it}")));
    let Some(sources) = manifest["sources"].as_array() else { return faults };
    faults.extend(sources.is_empty().then(|| "sources: expected at least one source".into()));
    let mut ids = HashSet::default();
    for (index, source) in sources.iter().enumerate() {
        let place = format!("sources[{index}]");
        check_fields::<ManifestSource>(&place, source, &sound_source, &mut faults);
        for (index, prefix) in
            source["allowed_prefixes"].as_array().into_iter().flatten().enumerate()
        {
            let problem = serde_json::from_value::<ListedUrl>(prefix.clone()).err();
            faults.extend(problem.map(|it| format!("{place}.allowed_prefixes[{index}]: {it}")));
        }
        let seed = || serde_json::from_value::<ListedUrl>(source["seed_url"].clone()).ok();
        let id = source["source_id"].as_str().map(String::from).or_else(|| Some(seed()?.as_id()));
        let repeated = id.filter(|id| !ids.insert(id.clone()));
        let problem = repeated.map(|id| format!("{id:?} is an earlier source's id too"));
        let problem = id_problem(&source["source_id"]).or(problem);
        faults.extend(problem.map(|it| format!("{place}.source_id: {it}")));
    }
    faults
}

/// `sound` has just the required fields. The items of a list are left to the caller.
fn check_fields<T: de::DeserializeOwned>(
    place: &str,
    given: &Value,
    sound: &Value,
    faults: &mut Vec<String>,
) {
    let whole = if place.is_empty() { "at the top level" } else { place };
    let required = sound.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    let Some(fields) = given.as_object() else {
        let names = required.collect::<Vec<_>>().join(", ");
        return faults.push(format!("{whole}: expected an object with {names}"));
    };
    let missing = required.filter(|name| !fields.contains_key(*name));
    faults.extend(missing.map(|name| format!("{whole}: missing field `{name}`")));
    for (name, value) in fields {
        let mut alone = sound.clone();
        let is_callers = value.is_array() && matches!(&**name, "sources" | "allowed_prefixes");
        alone[name] = if is_callers { json!([]) } else { value.clone() };
        if let Err(cause) = serde_path_to_error::deserialize::<_, T>(alone) {
            let dot = if place.is_empty() { "" } else { "." };
            faults.push(format!("{place}{dot}{}: {}", cause.path(), cause.inner()));
        }
    }
}

fn id_problem(id: &Value) -> Option<String> {
    let id = id.as_str()?;
    if id.trim().is_empty() || id.chars().count() > MAX_ID_CHARS || id.contains(char::is_control) {
        return Some(format!("expected one line of 1 to {MAX_ID_CHARS} characters"));
    }
    // An id that only looks like an earlier one would begin another history.
    (id != id.trim() || !is_nfc(id))
        .then(|| "expected no spaces around it, and composed accents (NFC)".into())
}

fn revision<'de, D: Deserializer<'de>>(json: D) -> Result<u64, D::Error> {
    let is_good = |n: f64| n.fract() == 0.0 && (1.0..=MAX_REVISION as f64).contains(&n);
    number(Value::deserialize(json)?, is_good, "a whole number, 1 or more").map(|n| n as u64)
}

fn middle_tier() -> u8 {
    1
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

impl ListedUrl {
    /// The id of a source that has this seed and names none.
    fn as_id(&self) -> String {
        self.url.to_string()
    }
}

impl TryFrom<String> for ListedUrl {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        // A relative path would mean another folder wherever the manifest is used.
        let parse = if typed.starts_with("file:") { Address::parse_start } else { Address::parse };
        match parse(&typed) {
            Ok(Address { login: Some(_), .. }) => {
                Err("a manifest is stored, so it may hold no password; pass it with --header")
            }
            Ok(Address { url, signed, bare: false, .. }) => {
                let typed = (signed.is_none() && typed != url.as_str()).then(|| typed.into());
                Ok(Self { typed, url, signed: signed.map(Box::new) })
            }
            _ => Err("expected a whole http, https or file address, like https://example.com/docs"),
        }
    }
}

impl From<ListedUrl> for String {
    fn from(listed: ListedUrl) -> Self {
        listed.typed.map_or_else(|| listed.url.into(), String::from)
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
