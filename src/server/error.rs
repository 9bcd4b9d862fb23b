//! The API's error responses.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::base::{Code, Error};

/// A request that was not carried out.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Refusal")]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: ErrorDetail,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct ErrorDetail {
    /// The cause, for programs.
    code: String,
    /// The field or subject, the cause and what to try.
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { status, error: ErrorDetail { code: code.into(), message: message.into() } }
    }
}

impl From<Error> for ApiError {
    fn from(Error { code, message, .. }: Error) -> Self {
        let status = match code {
            Code::InvalidManifest | Code::InvalidOption | Code::PrivateAddress => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Locked => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, json!(code).as_str().unwrap_or_default(), message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let extra_header = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "5")),
            _ => None,
        };
        let extra_header =
            extra_header.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (self.status, extra_header, Json(self)).into_response()
    }
}
