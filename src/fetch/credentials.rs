//! The user's headers and cookies, and the one origin that may see them.

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::header::{COOKIE, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::options::{FetchOptions, Headers};
use crate::base::{Result, options::invalid};

/// `--header` and `--cookie`, checked.
pub fn from_options(options: &FetchOptions) -> Result<HeaderMap> {
    let malformed = || invalid("header", "expected \"Name: value\", on one line");
    let pairs: Vec<(&str, &str)> = match &options.header {
        Headers::Pairs(pairs) => pairs.iter().map(|(name, value)| (&**name, &**value)).collect(),
        Headers::Lines(lines) => {
            let pairs = lines.items().iter().map(|line| line.split_once(':'));
            pairs.collect::<Option<_>>().ok_or_else(malformed)?
        }
    };
    let mut headers = HeaderMap::new();
    for (name, value) in pairs {
        let name = HeaderName::try_from(name.trim()).map_err(|_| malformed())?;
        headers.append(name, secret(value.trim()).ok_or_else(malformed)?);
    }
    for cookies in options.cookie.items() {
        let value = secret(cookies.trim()).filter(|_| cookies.contains('='));
        headers.append(COOKIE, value.ok_or_else(|| invalid("cookie", "expected \"name=value\""))?);
    }
    Ok(headers)
}

/// Whether `url` is the origin that the user named, or that origin's upgrade to https.
pub fn is_trusted_origin(named: &Url, url: &Url) -> bool {
    let is_as_safe = url.scheme() == named.scheme() || url.scheme() == "https";
    is_as_safe && url.host_str() == named.host_str() && url.port() == named.port()
}

/// Whether two addresses are of one site in the sense of `SameSite`: one registrable domain.
pub fn is_same_party(a: &Url, b: &Url) -> bool {
    let domains = [a, b].map(|url| url.domain().and_then(psl::domain_str));
    a.host() == b.host() || domains[0].is_some() && domains[0] == domains[1]
}

/// Folds the jar's cookies and those in `headers` into one header. The server's own value wins,
/// since it may have renewed a session that the user began.
pub fn merge_cookies(headers: &mut HeaderMap, from_jar: Option<HeaderValue>) {
    let mut merged: Vec<&[u8]> = Vec::new();
    let name = |pair: &[u8]| pair.split(|&byte| byte == b'=').next().map(<[u8]>::to_vec);
    for value in from_jar.iter().chain(headers.get_all(COOKIE)) {
        let taken: Vec<_> = merged.iter().map(|pair| name(pair)).collect();
        let pairs = value.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
        merged.extend(pairs.filter(|pair| !pair.is_empty() && !taken.contains(&name(pair))));
    }
    if let (false, Ok(value)) = (merged.is_empty(), merged.join(&b"; "[..]).try_into()) {
        headers.insert(COOKIE, value);
    }
}

/// Whether a `Set-Cookie` stays within one site. reqwest's jar would accept `Domain=com`.
pub fn is_for_one_site(cookie: &HeaderValue, url: &Url) -> bool {
    let cookie = String::from_utf8_lossy(cookie.as_bytes()).to_ascii_lowercase();
    let attributes = cookie.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
    attributes.filter(|(name, _)| name.trim() == "domain").all(|(_, domain)| {
        let domain = domain.trim().trim_start_matches('.');
        domain.is_empty() || url.host_str() == Some(domain) || psl::domain_str(domain).is_some()
    })
}

/// `user:password` as an `Authorization` value.
pub fn basic(login: &str) -> HeaderValue {
    secret(&format!("Basic {}", BASE64_STANDARD.encode(login))).expect("Base64 is plain ASCII")
}

fn secret(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_bytes(text.as_bytes()).ok()?;
    value.set_sensitive(true);
    Some(value)
}
