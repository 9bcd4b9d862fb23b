//! What a chat-completions server answers, in the shapes that servers give it.

use std::time::Duration;

use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;

use super::prompt::Rejection;
use crate::{fetch::retry, text::one_line};

pub struct ApiResponse {
    pub status: StatusCode,
    headers: HeaderMap,
    json: Value,
    /// The body in lower case, to look for phrases in.
    text: String,
}

pub struct Completion {
    /// The model's answer, or why it gave no whole one.
    pub text: Result<String, Rejection>,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl ApiResponse {
    /// A gateway such as OpenRouter sends its 200 before the model has begun, so a later error is
    /// in the body, with the status that it stands for.
    pub fn new(status: StatusCode, headers: HeaderMap, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let text = String::from_utf8_lossy(body).to_lowercase();
        let mut response = Self { status, headers, json, text };
        if let Some(error) = response.error().filter(|_| status.is_success()) {
            let code = &error["code"];
            let code = code.as_u64().or_else(|| code.as_str()?.parse().ok());
            let code = code.filter(|code| (400..600).contains(code));
            let status = code.and_then(|code| StatusCode::from_u16(code as u16).ok());
            response.status = status.unwrap_or(StatusCode::BAD_GATEWAY);
        }
        response
    }

    fn error(&self) -> Option<&Value> {
        let choice = &self.json["choices"][0];
        let is_set = |error: &&Value| {
            error.as_object().is_some_and(|it| !it.is_empty())
                || error.as_str().is_some_and(|it| !it.is_empty())
        };
        let error = [&self.json["error"], &choice["error"]].into_iter().find(is_set);
        error.or((choice["finish_reason"] == "error").then_some(&Value::Null))
    }

    pub fn completion(&self) -> Option<Completion> {
        let choice = Some(&self.json["choices"][0]).filter(|choice| choice.is_object())?;
        let message = &choice["message"];
        let parts = message["content"].as_array().map_or(&[][..], Vec::as_slice);
        let refuses = |it: &Value| it["refusal"].as_str().is_some_and(|text| !text.is_empty());
        let text = match (choice["finish_reason"].as_str(), message["content"].as_str()) {
            _ if refuses(message) || parts.iter().any(refuses) => Err("was a refusal"),
            (Some("length" | "content_filter"), _) => Err("was cut off"),
            (_, Some(text)) => Ok(text.into()),
            // A reasoning model's thoughts are parts of other types.
            _ => Ok(parts
                .iter()
                .filter(|part| matches!(part["type"].as_str(), Some("text" | "output_text") | None))
                .filter_map(|part| part["text"].as_str().or(part.as_str()))
                .collect()),
        };
        let tokens = |name| self.json["usage"][name].as_u64().unwrap_or_default();
        let (prompt_tokens, completion_tokens) =
            (tokens("prompt_tokens"), tokens("completion_tokens"));
        Some(Completion { text, prompt_tokens, completion_tokens })
    }

    /// OpenAI and Azure give milliseconds too, in a header of their own.
    pub fn retry_after(&self) -> Option<Duration> {
        let exact =
            self.headers.get("retry-after-ms").and_then(|value| value.to_str().ok()?.parse().ok());
        exact.map(Duration::from_millis).or_else(|| retry::after(&self.headers))
    }

    /// OpenAI reports exhausted credit as a 429, which no retry fixes.
    pub fn is_out_of_credit(&self) -> bool {
        self.status == StatusCode::PAYMENT_REQUIRED || self.mentions("insufficient_quota")
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        self.text.contains(phrase)
    }

    pub fn error_message(&self) -> String {
        let error = self.error().unwrap_or(&Value::Null);
        let places = [&error["message"], error, &self.json["message"], &self.json["detail"]];
        one_line(places.into_iter().find_map(Value::as_str).unwrap_or_default())
    }
}
