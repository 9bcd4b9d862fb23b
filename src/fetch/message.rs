//! Requests and responses.

use reqwest::{
    Method, StatusCode,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use crate::{
    base::{Code, Error, Result},
    convert::{Declarations, Kind, Refresh, Relation, Source},
};

#[derive(Clone)]
pub struct Request<'a> {
    pub url: Url,
    pub method: Method,
    pub headers: HeaderMap,
    pub body: Option<Vec<u8>>,
    /// Makes the request conditional, once it reaches the address that gave them.
    pub validators: Option<&'a Validators>,
    /// `--max-bytes` if not set.
    pub limit: Option<Limit>,
    /// A body that cannot be of this kind is not downloaded, and the response has none.
    pub wanted: Option<Kind>,
    /// Whether a page makes it of another site, which must not see the user's saved session.
    pub is_cross_site: bool,
}

impl Request<'_> {
    pub fn get(url: Url, accept: &'static str) -> Self {
        let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(accept))]);
        Self {
            url,
            method: Method::GET,
            headers,
            body: None,
            validators: None,
            limit: None,
            wanted: None,
            is_cross_site: false,
        }
    }
}

/// What happens to a body of more than so many bytes, once decoded.
#[derive(Clone, Copy)]
pub enum Limit {
    Refuse(usize),
    Cut(usize),
}

pub struct Response {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn content_type(&self) -> Option<&str> {
        self.header(header::CONTENT_TYPE)
    }

    /// The name under which a browser would save it.
    fn attachment_name(&self) -> Option<&str> {
        let (_, name) = self.header(header::CONTENT_DISPOSITION)?.rsplit_once("filename")?;
        let name = name.split_once('=')?.1.split(';').next()?.trim_matches([' ', '"']);
        name.rsplit("''").next()
    }

    pub fn source(&self) -> Source<'_> {
        let (url, content_type) = (Some(&self.url), self.content_type());
        Source { url, content_type, name: self.attachment_name(), ..Source::of(&self.body) }
    }

    pub fn refresh(&self) -> Option<Refresh> {
        Refresh::parse(self.header(header::REFRESH)?, |target| self.url.join(target).ok())
    }

    /// Adds what the `Link`, `X-Robots-Tag` and `Content-Signal` headers say.
    pub fn add_declarations(&self, declared: &mut Declarations) {
        let all = |name| self.headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        let links =
            all("link").flat_map(|value| value.split('<')).filter_map(|it| it.split_once('>'));
        for (href, parameters) in links {
            let parameter = |name: &str| {
                let mut pairs = parameters.split(';').filter_map(|pair| pair.split_once('='));
                let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
                Some(value.trim_matches([' ', ',', '"']))
            };
            let [rel, media_type, hreflang] = ["rel", "type", "hreflang"].map(parameter);
            declared.add_link(Relation { rel, media_type, hreflang }, || self.url.join(href).ok());
        }
        all("x-robots-tag").for_each(|rules| declared.add_robots_rules(rules));
        declared.content_signal = all("content-signal").next().map(String::from);
    }

    pub fn validators(&self) -> Validators {
        Validators {
            url: self.url.clone(),
            etag: self.header(header::ETAG).map(String::from),
            last_modified: self.header(header::LAST_MODIFIED).map(String::from),
        }
    }

    /// The response, if its status is a success.
    pub fn successful(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.status_error()) }
    }

    pub fn status_error(&self) -> Error {
        let status = self.status.as_u16();
        let advice = match status {
            401 | 403 => {
                "If the page needs a login, pass --header, --cookie or --storage-state, and name this very origin."
            }
            407 => "Put the proxy's user and password in --proxy.",
            429 => "Try again later, with a longer --delay.",
            500.. => "Try again later.",
            _ => "Check the address.",
        };
        let name =
            self.status.canonical_reason().map(|name| format!(" {name}")).unwrap_or_default();
        let message = format!("{} answered HTTP {status}{name}. {advice}", self.url);
        Error { status: Some(status), ..Error::new(Code::HttpStatus, message) }
    }
}

/// What lets a server say that a page has not changed, without sending it.
#[derive(Debug, Clone)]
pub struct Validators {
    pub url: Url,
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

impl Validators {
    pub(super) fn conditions(&self) -> impl Iterator<Item = (HeaderName, HeaderValue)> {
        [(header::IF_NONE_MATCH, &self.etag), (header::IF_MODIFIED_SINCE, &self.last_modified)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?.parse().ok()?)))
    }
}
