//! A site, or a part of one, as a user names it.

use url::Url;

use super::{Address, HostKey, key::path_key, route};
use crate::base::Result;

/// A host, under either scheme and with or without `www.`, and a path within it.
pub struct UrlPrefix {
    host: HostKey,
    /// With no closing slash.
    path: String,
}

impl UrlPrefix {
    pub fn parse(typed: &str) -> Result<Self> {
        let file = Url::parse(typed).ok().filter(|url| url.scheme() == "file");
        let url = file.map_or_else(|| Address::parse(typed).map(|address| address.url), Ok)?;
        Ok(Self { host: HostKey::of(&url), path: path_of(&url) })
    }

    /// `/docs` holds `/docs.html` and `/docs/intro`, but not `/docs-old`.
    pub fn holds(&self, url: &Url) -> bool {
        let is_within = |rest: &str| rest.is_empty() || rest.starts_with('/');
        self.rest_of(url).is_some_and(|rest| is_within(&rest))
    }

    /// As `holds`, but the prefix may end in the middle of a name.
    pub fn begins(&self, url: &Url) -> bool {
        self.rest_of(url).is_some()
    }

    fn rest_of(&self, url: &Url) -> Option<String> {
        let host = HostKey::of(url);
        // A crawl names a host's folder `host_port`, and people copy that.
        let is_host = host == self.host || route::host(url) == self.host.to_string();
        is_host.then(|| path_of(url).strip_prefix(&self.path).map(String::from)).flatten()
    }
}

fn path_of(url: &Url) -> String {
    let path = path_key(url);
    let route = url.fragment().filter(|fragment| super::is_route(fragment)).unwrap_or_default();
    format!("{path}{}", route.trim_start_matches('!').trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_ends_between_names() {
        let holds =
            |prefix, url| UrlPrefix::parse(prefix).unwrap().holds(&Url::parse(url).unwrap());
        for url in ["http://www.a.test/v1", "https://a.test/v1.html", "https://a.test/v1/b?c"] {
            assert!(
                holds("a.test/v1/", url) && holds("https://a.test/v1/index.html", url),
                "{url}"
            );
        }
        for url in ["https://a.test/v10", "https://a.test/", "https://a.test:8080/v1"] {
            assert!(!holds("a.test/v1", url), "{url}");
        }
    }
}
