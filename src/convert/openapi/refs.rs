//! An OpenAPI document with those that it refers to, and following `$ref` among them.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
};

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use crate::convert::Resources;

/// References can repeat a schema without end, so the work on them is bounded.
const MAX_STEPS: usize = 20_000_000;
const MAX_HOPS: usize = 32;

pub struct Documents<'a> {
    pub root: Value,
    base: Option<&'a Url>,
    /// Each with its text, or why there is none.
    others: BTreeMap<&'a str, Result<Value, String>>,
    steps: Cell<usize>,
    /// The documents that are yet to be loaded.
    pub missing: RefCell<BTreeSet<Url>>,
    /// Why each reference that leads nowhere does.
    pub broken: RefCell<BTreeMap<String, String>>,
}

pub fn parse(text: &str) -> Result<Value, String> {
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(|cause| cause.to_string());
    }
    let options = serde_saphyr::options! {
        with_snippet: false,
        // Among a field's values, `NO` is Norway.
        strict_booleans: true,
        duplicate_keys: serde_saphyr::options::DuplicateKeyPolicy::LastWins,
        budget: serde_saphyr::budget! { max_events: 8_000_000, max_nodes: 4_000_000, enforce_alias_anchor_ratio: false },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|cause| cause.to_string())
}

impl<'a> Documents<'a> {
    pub fn new(mut root: Value, base: Option<&'a Url>, resources: &'a Resources) -> Self {
        make_absolute(&mut root, base, false);
        let others = resources.loaded.iter().map(|(url, loaded)| {
            let loaded =
                loaded.as_ref().map_err(|error| error.message.trim_end_matches('.').to_owned());
            let parsed = loaded.and_then(|resource| {
                let mut document = parse(&resource.text())?;
                make_absolute(&mut document, Some(url), true);
                Ok(document)
            });
            (url.as_str(), parsed)
        });
        let (steps, missing, broken) = Default::default();
        Self { root, base, others: others.collect(), steps, missing, broken }
    }

    /// What `value` refers to, or itself. It is null where the references lead nowhere.
    pub fn resolve<'v>(&'v self, mut value: &'v Value) -> &'v Value {
        for _ in 0..MAX_HOPS {
            match reference(value) {
                Some(reference) => value = self.target(reference),
                None => return value,
            }
        }
        &Value::Null
    }

    pub fn target(&self, reference: &str) -> &Value {
        let (address, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let is_own = address.is_empty() || self.base.is_some_and(|base| base.as_str() == address);
        let document = match (self.others.get(address), Url::parse(address)) {
            _ if is_own => Ok(&self.root),
            (Some(other), _) => other.as_ref().map_err(String::clone),
            (None, Ok(url)) => {
                self.missing.borrow_mut().insert(url);
                return &Value::Null;
            }
            (None, Err(_)) => {
                Err("the document has no address that it could be relative to".into())
            }
        };
        let pointer = percent_decode_str(pointer).decode_utf8_lossy();
        let found =
            document.and_then(|it| it.pointer(&pointer).ok_or_else(|| "nothing is there".into()));
        found.unwrap_or_else(|why| {
            self.broken.borrow_mut().insert(reference.into(), why);
            &Value::Null
        })
    }

    /// Counts a step of work, and returns whether it may be done.
    pub fn step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MAX_STEPS
    }
}

pub fn reference(value: &Value) -> Option<&str> {
    value.get("$ref")?.as_str()
}

/// `#/components/schemas/Pet` and `schemas/Pet.yaml` are both `Pet`.
pub fn name_of(reference: &str) -> String {
    let last = reference.trim_end_matches(['#', '/']).rsplit('/').next().unwrap_or_default();
    let stem = [".json", ".yaml", ".yml"].iter().find_map(|ending| last.strip_suffix(ending));
    percent_decode_str(stem.unwrap_or(last))
        .decode_utf8_lossy()
        .replace("~1", "/")
        .replace("~0", "~")
}

/// A reference within the root stays a bare fragment, unless `with_fragments`.
fn make_absolute(value: &mut Value, base: Option<&Url>, with_fragments: bool) {
    let Some(url) = base else { return };
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|it| make_absolute(it, base, with_fragments))
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(reference)
                        if key == "$ref" && (with_fragments || !reference.starts_with('#')) =>
                    {
                        *reference =
                            url.join(reference).map_or_else(|_| reference.clone(), String::from);
                    }
                    field => make_absolute(field, base, with_fragments),
                }
            }
        }
        _ => {}
    }
}
