//! A prompt for a model, and the parsing of its reply.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// Why a reply cannot be used. It completes "The reply ...".
pub type Rejection = &'static str;

pub const MALFORMED: Rejection = "was not the JSON asked for";

#[derive(Clone, Copy)]
pub enum Field {
    Text,
    Texts,
    Numbers,
}

pub struct Prompt {
    pub instructions: String,
    pub text: String,
    /// The keys of the JSON object that answers it.
    pub fields: &'static [(&'static str, Field)],
}

impl Prompt {
    /// The reply's JSON Schema. OpenAI's strict mode needs every key required, and no other
    /// allowed.
    pub fn schema(&self) -> Value {
        let list = |item| json!({ "type": "array", "items": { "type": item } });
        let property = |&(name, field): &(&str, Field)| {
            let schema = match field {
                Field::Text => json!({ "type": "string" }),
                Field::Texts => list("string"),
                Field::Numbers => list("integer"),
            };
            (name.to_owned(), schema)
        };
        let properties: Map<_, _> = self.fields.iter().map(property).collect();
        let required: Vec<_> = properties.keys().collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }
}

/// The JSON object of a reply. Where a server enforces no format, a model may think aloud first,
/// or put a fence around it.
pub fn parse<T: DeserializeOwned>(reply: &str) -> Result<T, Rejection> {
    let thought =
        reply.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let reply = thought.map_or(reply, |(_, answer)| answer);
    let object =
        reply.find('{').zip(reply.rfind('}')).and_then(|(start, end)| reply.get(start..=end));
    object.and_then(|object| serde_json::from_str(object).ok()).ok_or(MALFORMED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_object_in_a_chatty_reply() {
        for reply in ["{\"a\":1}", "Sure:\n```json\n{\"a\":1}\n```", "<think>{x}</think> {\"a\":1}"]
        {
            assert_eq!(parse(reply), Ok(json!({ "a": 1 })));
        }
        for reply in ["", "} {", "{\"a\":", "[1]"] {
            assert_eq!(parse::<Value>(reply), Err(MALFORMED));
        }
    }
}
