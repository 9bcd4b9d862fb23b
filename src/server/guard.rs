//! Who may use the API: programs on this machine, or those with the token, and never a web page.

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, StatusCode, header},
    middleware::Next,
    response::Response,
};
use sha2::{Digest, Sha256};
use url::Url;

use super::error::ApiError;
use crate::{
    base::{Result, options::invalid},
    url::literal_ip,
};

#[derive(Clone)]
pub struct Guard {
    /// The token's digest, so that the time of a comparison leaks nothing about it.
    token: Option<[u8; 32]>,
}

impl Guard {
    pub fn new(token: Option<&str>) -> Result<Self> {
        let token = token.map(str::trim);
        if token
            .is_some_and(|token| token.is_empty() || !token.bytes().all(|b| b.is_ascii_graphic()))
        {
            return Err(invalid(
                "token",
                "expected ASCII letters, digits and signs, with no spaces",
            ));
        }
        Ok(Self { token: token.map(|token| Sha256::digest(token).into()) })
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let given = text(headers, header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| Sha256::digest(token.trim()).into());
        if self.token.is_some() && given != self.token {
            let message = "Send the server's token as \"Authorization: Bearer <token>\".";
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", message));
        }
        Ok(())
    }

    /// For a GET that fetches. An image, a frame, a link or a prefetch on any page could send one,
    /// with no `Origin`. None can send the token.
    pub fn refuse_web_pages(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let is_from_page = headers.get("sec-fetch-site").is_some_and(|site| site != "none")
            || headers.contains_key("sec-purpose")
            || headers.contains_key(header::REFERER);
        if self.token.is_none() && is_from_page { Err(forbidden_to_pages()) } else { Ok(()) }
    }
}

pub async fn reject_cross_origin(
    State(guard): State<Guard>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let headers = request.headers();
    let own =
        text(headers, header::HOST).and_then(|host| Url::parse(&format!("http://{host}")).ok());
    // Guards against DNS rebinding: such a page sends its own name as the Host, and has no token.
    let is_local = own.as_ref().and_then(literal_ip).is_some_and(|ip| ip.is_loopback());
    if guard.token.is_none() && !is_local {
        let message =
            "The Host header must be localhost or a loopback address, unless there is a --token.";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "FORBIDDEN", message));
    }
    let is_own = |origin| own.is_some_and(|own| own.origin().ascii_serialization() == origin);
    if headers
        .get(header::ORIGIN)
        .is_some_and(|origin| !is_own(origin.to_str().unwrap_or_default()))
    {
        return Err(forbidden_to_pages());
    }
    Ok(next.run(request).await)
}

pub async fn require_token(
    State(guard): State<Guard>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    guard.check_token(request.headers())?;
    Ok(next.run(request).await)
}

/// Guards against CSRF: a form on any page can post other types without a CORS preflight.
pub fn require_json(headers: &HeaderMap) -> Result<(), ApiError> {
    let kind = text(headers, header::CONTENT_TYPE).and_then(|kind| kind.parse::<mime::Mime>().ok());
    if kind.is_none_or(|kind| kind.essence_str() != "application/json") {
        let message = "Send the body with \"Content-Type: application/json\".";
        return Err(ApiError::new(
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
            "UNSUPPORTED_CONTENT",
            message,
        ));
    }
    Ok(())
}

fn forbidden_to_pages() -> ApiError {
    ApiError::new(StatusCode::FORBIDDEN, "FORBIDDEN", "Web pages may not use this API.")
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
