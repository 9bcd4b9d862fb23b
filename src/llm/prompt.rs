//! A prompt for a model, and the parsing of its reply.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// Why a reply cannot be used. It completes "The reply ...".
pub type Rejection = &'static str;

pub const MALFORMED: Rejection = "was not the JSON asked for";
const END_OF_THOUGHT: &str = "</think>";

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
    let object_in = |text: &str| {
        let object = text.get(text.find('{')?..=text.rfind('}')?)?;
        serde_json::from_str(object).ok()
    };
    // A chat template may write the opening tag itself, so only the closing one is sure to come.
    let thought_end = reply.find(END_OF_THOUGHT);
    let after_thought = thought_end.and_then(|end| object_in(&reply[end..]));
    // The answer may quote the tag, but an object that ends before it is only a draft.
    let is_draft = thought_end.is_some_and(|end| !reply[end..].contains('}'));
    after_thought.or_else(|| object_in(reply).filter(|_| !is_draft)).ok_or(MALFORMED)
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
        assert_eq!(parse(r#"{"a":0}</think>{"a":1}"#), Ok(json!({ "a": 1 })));
        assert_eq!(parse(r#"{"a":"</think>"}"#), Ok(json!({ "a": "</think>" })));
        for reply in ["{\"a\":0}</think> No.", "", "} {", "{\"a\":", "[1]"] {
            assert_eq!(parse::<Value>(reply), Err(MALFORMED));
        }
    }
}
