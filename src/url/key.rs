//! What the spellings of one host, and of one page's address, have in common.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;
use xxhash_rust::xxh3::xxh3_128;

use super::{address::site_host, route::page_stem, volatile::without_volatile_parts};

/// A host and port, less the scheme and `www.`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct HostKey(String);

impl HostKey {
    pub fn of(url: &Url) -> Self {
        let host = site_host(url);
        Self(url.port().map_or_else(|| host.into(), |port| format!("{host}:{port}")))
    }
}

impl fmt::Display for HostKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// An address less what rarely tells pages apart: `http://www.a.test/b/index.html?utm_id=1` and
/// `https://a.test/b` have one key. A site may still serve two pages there, so the store keeps
/// pages by their exact address, and uses the key to follow a page through a respelling.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct UrlKey {
    /// The host, the path and any hash route.
    pub place: String,
    query: Option<String>,
}

impl UrlKey {
    pub fn of(url: &Url) -> Self {
        let url = without_volatile_parts(url);
        let path = path_key(&url);
        let route = url.fragment().unwrap_or_default().trim_matches(['!', '/']);
        let place = format!("{}{path}#{route}", HostKey::of(&url));
        Self { place, query: url.query().map(String::from) }
    }

    /// Stands for the key where many are stored.
    pub fn digest(&self) -> u64 {
        digest(format!("{}?{}", self.place, self.query.as_deref().unwrap_or_default())) as u64
    }

    /// Whether the two would be saved under one name, but for their queries.
    pub fn has_place_of(&self, other: &Self) -> bool {
        self.place.to_lowercase() == other.place.to_lowercase()
    }
}

/// The path less its escapes, a page's ending, `index` and a closing slash.
pub(super) fn path_key(url: &Url) -> String {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let path = page_stem(&path);
    path.strip_suffix("/index").unwrap_or(path).trim_end_matches('/').into()
}

/// Stands for an exact address in a set, at a fraction of its size.
pub fn digest(address: impl AsRef<str>) -> u128 {
    xxh3_128(address.as_ref().as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respellings_share_a_key_and_other_pages_do_not() {
        let key = |address| UrlKey::of(&Url::parse(address).unwrap());
        let page = key("https://a.test/caf%C3%A9");
        for same in [
            "http://www.a.test/caf%c3%a9/",
            "https://a.test/café/index.html?utm_source=x",
            "https://a.test/café.html;jsessionid=0A1B2C3D4E5F",
            "https://a.test/café/#/",
        ] {
            assert_eq!(key(same), page, "{same}");
        }
        for other in [
            "https://a.test/Café",
            "https://a.test/café?page=2",
            "https://a.test:8080/café",
            "https://a.test/café/#/menu",
        ] {
            assert_ne!(key(other), page, "{other}");
        }
    }
}
