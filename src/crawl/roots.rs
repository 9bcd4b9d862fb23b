//! A set of folders that answers as quickly for a list of thousands as for one.

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::Url;

use super::options::Extent;
use crate::url::{HostKey, digest};

#[derive(Default)]
pub struct Roots(HashSet<u128>);

impl Roots {
    pub fn new<'a>(urls: impl IntoIterator<Item = &'a Url>) -> Self {
        Self::widened(urls, Extent::Path)
    }

    /// The whole of their hosts, or of their domains, if `extent` says so.
    pub fn widened<'a>(urls: impl IntoIterator<Item = &'a Url>, extent: Extent) -> Self {
        let root = |url: &Url| match extent {
            Extent::Path => folder(url),
            Extent::Host => HostKey::of(url).to_string(),
            Extent::Domain => domain(url),
        };
        Self(urls.into_iter().map(root).map(digest).collect())
    }

    /// Whether `url` is one of them, but for its query.
    pub fn has(&self, url: &Url) -> bool {
        !self.0.is_empty() && self.0.contains(&digest(folder(url)))
    }

    /// Whether `url` is at or beneath one of them, by whole segments.
    pub fn cover(&self, url: &Url) -> bool {
        let folder = folder(url);
        let mut ends = folder.match_indices('/').map(|(end, _)| end).chain([folder.len()]);
        ends.any(|end| self.0.contains(&digest(&folder[..end])))
            || self.0.contains(&digest(domain(url)))
    }
}

fn folder(url: &Url) -> String {
    let path = percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy();
    format!("{}{path}", HostKey::of(url))
}

/// `*.example.com`, by the public suffix list, with any port. An IP address has only itself.
pub(super) fn domain(url: &Url) -> String {
    let Some(host) = url.domain() else { return HostKey::of(url).to_string() };
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("*.{}{port}", psl::domain_str(host).unwrap_or(host))
}
