//! Reading options. Each is declared once, as a field of a struct: its name, type, default and
//! help all come from there, for the CLI, the JS API and `index.d.ts` alike.

use std::time::Duration;

use schemars::{JsonSchema, Schema, generate::SchemaSettings};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::base::{Code, Error, Result};

/// The title of an option whose value is JSON. The CLI parses it, and the option's own type words
/// its errors.
pub const JSON_TITLE: &str = "json or @file";

pub trait Options: Default + Serialize + DeserializeOwned + JsonSchema {}
impl<T: Default + Serialize + DeserializeOwned + JsonSchema> Options for T {}

/// Reads a JSON object of options, and names the one that is unknown or wrong.
pub fn read<T: Options>(json: &str) -> Result<T> {
    let given: Map<String, Value> = serde_json::from_str(json)
        .map_err(|_| Error::new(Code::InvalidOption, "The options must be an object."))?;
    if given.is_empty() {
        return Ok(T::default());
    }
    let Value::Object(known) = json!(T::default()) else { unreachable!("options are structs") };
    if let Some(name) = given.keys().find(|name| !known.contains_key(*name)) {
        return Err(unknown(name, &known));
    }
    T::deserialize(&given).map_err(|cause| match wrong_field::<T>(&given) {
        Some((name, cause)) => match &schema::<T>().as_value()["properties"][name] {
            own if own["title"] == JSON_TITLE => invalid(name, cause),
            own => invalid(name, format!("expected {}", expected(own))),
        },
        None => Error::new(Code::InvalidOption, format!("Invalid options: {cause}.")),
    })
}

/// The first field that `T` cannot take. serde loses its name under `flatten`, so each is tried alone.
pub fn wrong_field<T: DeserializeOwned>(
    given: &Map<String, Value>,
) -> Option<(&str, serde_json::Error)> {
    given.iter().find_map(|(name, value)| {
        T::deserialize(json!({ name.as_str(): value })).err().map(|cause| (name.as_str(), cause))
    })
}

/// The options as one flat JSON Schema.
pub fn schema<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

/// `name` is the option in camel case. The value is left out, since it may be a credential.
pub fn invalid(name: &str, problem: impl std::fmt::Display) -> Error {
    let flag: String = name
        .chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('-').into_iter().chain(c.to_lowercase()))
        .collect();
    Error::new(Code::InvalidOption, format!("Invalid --{flag}: {problem}."))
}

fn unknown(name: &str, known: &Map<String, Value>) -> Error {
    let distance = |other: &&String| strsim::damerau_levenshtein(name, other);
    let nearest = known.keys().min_by_key(distance).filter(|nearest| distance(nearest) <= 2);
    let hint = nearest.map(|nearest| format!(" Did you mean \"{nearest}\"?")).unwrap_or_default();
    Error::new(Code::InvalidOption, format!("Unknown option \"{name}\".{hint}"))
}

/// What a schema admits, in words.
fn expected(schema: &Value) -> String {
    if let Some(choices) = ["anyOf", "oneOf", "enum"].iter().find_map(|key| schema[key].as_array())
    {
        let is_value = |choice: &&Value| !choice.is_null() && choice["type"] != "null";
        return choices.iter().filter(is_value).map(expected).collect::<Vec<_>>().join(" or ");
    }
    if let Some(word) = schema.as_str().or(schema["const"].as_str()) {
        return format!("\"{word}\"");
    }
    let least = &schema["minimum"];
    match (schema["type"].as_str().or(schema["type"][0].as_str()), &schema["maximum"]) {
        (Some("integer"), Value::Null) => format!("a whole number, {least} or more"),
        (Some("integer"), most) => format!("a whole number from {least} to {most}"),
        (Some("number"), _) if !schema["exclusiveMinimum"].is_null() => "a number above 0".into(),
        (Some("number"), _) => "a number".into(),
        (Some("boolean"), _) => "true or false".into(),
        (Some("array"), _) => "a list of strings".into(),
        (Some("object"), _) => "an object".into(),
        _ => "a string".into(),
    }
}

/// An option that may be given more than once.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum List {
    One(String),
    Many(Vec<String>),
}

impl List {
    pub fn items(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

impl Default for List {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(inline, extend("exclusiveMinimum" = 0))]
pub struct Seconds(pub f64);

impl Seconds {
    pub fn duration(self) -> Duration {
        const YEAR: f64 = 365.0 * 86_400.0;
        Duration::from_secs_f64(self.0.min(YEAR))
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        if seconds > 0.0 { Ok(Self(seconds)) } else { Err("not above 0") }
    }
}
