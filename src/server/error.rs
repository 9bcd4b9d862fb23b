//! The API's error responses, each in the shape that its route's clients expect.

use std::fmt::Display;

use axum::{
    Json,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{firecrawl, jina};
use crate::base::{Code, Error};

pub type ApiResult<T> = Result<T, ApiError>;

/// A request that was not carried out.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "Refusal")]
pub struct ApiError {
    #[serde(skip)]
    pub status: StatusCode,
    pub error: ErrorDetail,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct ErrorDetail {
    /// The cause, for programs.
    pub code: String,
    /// The field or subject, the cause and what to try.
    pub message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { status, error: ErrorDetail { code: code.into(), message: message.into() } }
    }

    pub fn invalid(subject: &str, problem: impl Display) -> Self {
        Error::new(Code::InvalidOption, format!("Invalid {subject}: {problem}.")).into()
    }

    /// For an option of another product's that would change the result.
    pub fn unsupported(name: impl Display) -> Self {
        let message = format!("cyte does not support {name}. Leave it out.");
        Self::new(StatusCode::BAD_REQUEST, "UNSUPPORTED_OPTION", message)
    }

    pub fn busy(why: &str) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "BUSY", format!("{why}. Try again soon."))
    }

    /// For a page that could not be read. That is no fault of this server's, and a client would
    /// repeat its request at once after a 502.
    pub fn of_page(error: Error) -> Self {
        let status = match error.code {
            Code::InvalidUrl | Code::InvalidOption => StatusCode::BAD_REQUEST,
            Code::PrivateAddress | Code::RobotsDisallowed => StatusCode::FORBIDDEN,
            Code::Timeout => StatusCode::REQUEST_TIMEOUT,
            Code::Io | Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self { status, ..error.into() }
    }
}

impl From<Error> for ApiError {
    fn from(Error { code, message, .. }: Error) -> Self {
        let status = match code {
            Code::InvalidManifest
            | Code::InvalidOption
            | Code::InvalidUrl
            | Code::PrivateAddress => StatusCode::UNPROCESSABLE_ENTITY,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Locked => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, json!(code).as_str().unwrap_or_default(), message)
    }
}

/// `write_errors` adds the body.
impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = self.status.into_response();
        response.extensions_mut().insert(self);
        response
    }
}

pub async fn write_errors(request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let mut response = next.run(request).await;
    let Some(mut error) = response.extensions_mut().remove::<ApiError>() else { return response };
    let extra_header = match error.status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "5")),
        _ => None,
    };
    let extra_header = extra_header.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
    let (is_firecrawl, is_jina) = (firecrawl::owns(uri.path()), jina::owns(&uri));
    // Both products answer a request that is wrong in itself with 400.
    if (is_firecrawl || is_jina) && error.error.code == "INVALID_OPTION" {
        error.status = StatusCode::BAD_REQUEST;
    }
    let body = match (is_firecrawl, is_jina) {
        (true, _) => json!(firecrawl::Failure::from(&error)),
        (_, true) => json!(jina::Failure::from(&error)),
        _ => json!(error),
    };
    (error.status, extra_header, Json(body)).into_response()
}
