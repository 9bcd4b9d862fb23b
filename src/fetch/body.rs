//! Downloading a body, within its limit and only if it is wanted.

use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use url::Url;

use super::{
    Limit, Request, Response,
    encoding::{self, Coding},
    failure::FetchFailure,
};
use crate::base::{Code, Error};

/// Enough of an error page to detect a bot check, and to drain most redirects for keep-alive.
const ERROR_PAGE_LIMIT: Limit = Limit::Cut(256 << 10);

pub async fn read(
    mut incoming: reqwest::Response,
    request: &Request<'_>,
    max_bytes: usize,
) -> Result<Response, FetchFailure> {
    let url = &request.url;
    let content_length = incoming.content_length().unwrap_or_default() as usize;
    let headers = std::mem::take(incoming.headers_mut());
    let (status, body, codings) = (incoming.status(), Vec::new(), encoding::codings(&headers));
    let mut response = Response { url: url.clone(), status, headers, body };
    let limit = if status.is_success() {
        if request.wanted.is_some_and(|kind| !kind.may_take(response.content_type())) {
            return Ok(response);
        }
        check_decodable(&response, codings.is_some())?;
        request.limit.unwrap_or(Limit::Refuse(max_bytes))
    } else {
        ERROR_PAGE_LIMIT
    };
    let (Limit::Refuse(limit_bytes) | Limit::Cut(limit_bytes)) = limit;
    let check_size = |bytes: usize| match limit {
        Limit::Cut(_) => Ok(()),
        Limit::Refuse(_) => check_size(url, bytes, limit_bytes, request.limit.is_none()),
    };
    check_size(content_length)?;
    response.body.reserve(content_length.min(limit_bytes).min(32 << 20));
    while response.body.len() <= limit_bytes {
        match incoming.chunk().await {
            Ok(Some(chunk)) => response.body.extend_from_slice(&chunk),
            Err(cause) if status.is_success() => return Err(FetchFailure::of(url, &cause)),
            // An error page's body is optional: its status is what matters.
            Ok(None) | Err(_) => break,
        }
    }
    for coding in codings.unwrap_or_default() {
        check_size(response.body.len())?;
        decode(&mut response, coding, limit_bytes)?;
    }
    check_size(response.body.len())?;
    response.body.truncate(limit_bytes);
    Ok(response)
}

/// Stops one byte past the limit, so that the caller can tell that it was passed.
fn decode(response: &mut Response, coding: Coding, limit_bytes: usize) -> Result<(), Error> {
    response.headers.remove(CONTENT_ENCODING);
    response.headers.remove(CONTENT_LENGTH);
    let coded = std::mem::take(&mut response.body);
    let must_be_whole = response.status.is_success() && (1..=limit_bytes).contains(&coded.len());
    match coding.decode(&coded, limit_bytes.saturating_add(1), &mut response.body) {
        Err(cause) if must_be_whole => {
            let url = &response.url;
            let message = format!("Cannot fetch {url}: its compressed body is corrupt ({cause}).");
            Err(Error::new(Code::BadResponse, message))
        }
        _ => Ok(()),
    }
}

/// `is_option` says that the limit is `--max-bytes`.
pub fn check_size(url: &Url, bytes: usize, limit: usize, is_option: bool) -> Result<(), Error> {
    if bytes <= limit {
        return Ok(());
    }
    let advice = if is_option { " A higher --max-bytes admits it." } else { "" };
    Err(Error::new(Code::TooLarge, format!("{url} is larger than {limit} bytes.{advice}")))
}

fn check_decodable(response: &Response, is_decodable: bool) -> Result<(), Error> {
    if is_decodable {
        return Ok(());
    }
    let (url, coding) = (&response.url, response.header(CONTENT_ENCODING).unwrap_or_default());
    let message = format!("{url} is compressed as \"{coding}\", which cyte did not ask for.");
    Err(Error::new(Code::BadResponse, message))
}
