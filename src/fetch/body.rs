//! Downloading a body, within its limit and only if it is wanted.

use reqwest::header::CONTENT_ENCODING;

use super::{Limit, Request, Response, failure::FetchFailure};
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
    let (status, body) = (incoming.status(), Vec::new());
    let mut response = Response { url: url.clone(), status, headers, body };
    let limit = if status.is_success() {
        check_readable(&response, request)?;
        request.limit.unwrap_or(Limit::Refuse(max_bytes))
    } else {
        ERROR_PAGE_LIMIT
    };
    let (Limit::Refuse(limit_bytes) | Limit::Cut(limit_bytes)) = limit;
    let too_large = || {
        let advice = if request.limit.is_none() { " A higher --max-bytes admits it." } else { "" };
        Error::new(Code::TooLarge, format!("{url} is larger than {limit_bytes} bytes.{advice}"))
    };
    if matches!(limit, Limit::Refuse(_)) && content_length > limit_bytes {
        return Err(too_large().into());
    }
    response.body.reserve(content_length.min(limit_bytes).min(32 << 20));
    while response.body.len() <= limit_bytes {
        match incoming.chunk().await {
            Ok(Some(chunk)) => response.body.extend_from_slice(&chunk),
            Err(cause) if status.is_success() => return Err(FetchFailure::of(url, &cause)),
            // An error page's body is optional: its status is what matters.
            Ok(None) | Err(_) => return Ok(response),
        }
    }
    match limit {
        Limit::Refuse(_) => Err(too_large().into()),
        Limit::Cut(_) => {
            response.body.truncate(limit_bytes);
            Ok(response)
        }
    }
}

fn check_readable(response: &Response, request: &Request) -> Result<(), Error> {
    let refuse = |code, what: String| Err(Error::new(code, format!("{} {what}.", request.url)));
    if let Some(kind) = response.content_type().filter(|kind| !(request.wants)(kind)) {
        return refuse(
            Code::UnsupportedContent,
            format!("is {kind}, which is not a page. cyte reads HTML, Markdown and plain text"),
        );
    }
    // reqwest removes this header from whatever it decodes. Some servers put a charset in it.
    const COMPRESSIONS: [&str; 6] = ["br", "compress", "deflate", "gzip", "zip", "zstd"];
    let coding = response.header(CONTENT_ENCODING).unwrap_or_default().to_ascii_lowercase();
    if COMPRESSIONS.iter().any(|name| coding.contains(name)) {
        return refuse(
            Code::BadResponse,
            format!("is compressed as \"{coding}\", which cyte did not ask for"),
        );
    }
    Ok(())
}
