//! Sets of addresses that answer as quickly for a list of thousands as for one.

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::url::site_host;

/// Addresses, less what does not tell pages apart here: scheme, `www.`, query and closing slash.
#[derive(Default)]
pub struct Roots(HashSet<String>);

impl Roots {
    pub fn new<'a>(urls: impl IntoIterator<Item = &'a Url>) -> Self {
        Self(urls.into_iter().map(key).collect())
    }

    /// Whether `url` is one of them.
    pub fn has(&self, url: &Url) -> bool {
        !self.0.is_empty() && self.0.contains(&key(url))
    }

    /// Whether `url` is at or beneath one of them, by whole segments.
    pub fn cover(&self, url: &Url) -> bool {
        let key = key(url);
        let mut ends = key.match_indices('/').map(|(end, _)| end).chain([key.len()]);
        ends.any(|end| self.0.contains(&key[..end]))
    }
}

fn key(url: &Url) -> String {
    let path = percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy();
    format!("{}:{}{path}", site_host(url), url.port().unwrap_or_default())
}
