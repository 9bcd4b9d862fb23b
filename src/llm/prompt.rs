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
    pub shape: ReplyShape,
}

pub enum ReplyShape {
    /// The keys of a JSON object.
    Fields(&'static [(&'static str, Field)]),
    /// The user's own JSON Schema.
    Schema(Value),
}

impl ReplyShape {
    /// Whether a server's JSON modes can give it, which are for objects only.
    pub fn is_object(&self) -> bool {
        !matches!(self, Self::Schema(it) if it.get("type").is_some_and(|kind| kind != "object"))
    }

    /// The `json_schema` of a request. OpenAI's strict mode needs every key required, and no other
    /// allowed, which a user's schema need not say.
    pub fn format(&self) -> Value {
        let fields = match self {
            Self::Fields(fields) => fields,
            Self::Schema(schema) => {
                return json!({ "name": "data", "strict": false, "schema": schema });
            }
        };
        let list = |item| json!({ "type": "array", "items": { "type": item } });
        let property = |&(name, field): &(&str, Field)| {
            let schema = match field {
                Field::Text => json!({ "type": "string" }),
                Field::Texts => list("string"),
                Field::Numbers => list("integer"),
            };
            (name.to_owned(), schema)
        };
        let properties: Map<_, _> = fields.iter().map(property).collect();
        let required: Vec<_> = properties.keys().collect();
        let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        json!({ "name": "page", "strict": true, "schema": schema })
    }
}

/// The JSON object of a reply. Where a server enforces no format, a model may think aloud first,
/// or put a fence around it.
pub fn parse<T: DeserializeOwned>(reply: &str) -> Result<T, Rejection> {
    parse_between(reply, ['{', '}'])
}

/// As `parse`, for the value that these brackets enclose.
pub fn parse_between<T: DeserializeOwned>(
    reply: &str,
    [open, close]: [char; 2],
) -> Result<T, Rejection> {
    let object_in = |text: &str| {
        let object = text.get(text.find(open)?..=text.rfind(close)?)?;
        serde_json::from_str(object).ok()
    };
    // A chat template may write the opening tag itself, so only the closing one is sure to come.
    let thought_end = reply.find(END_OF_THOUGHT);
    let after_thought = thought_end.and_then(|end| object_in(&reply[end..]));
    // The answer may quote the tag, but an object that ends before it is only a draft.
    let is_draft = thought_end.is_some_and(|end| !reply[end..].contains(close));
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
