//! Turns the addresses written in a page into absolute ones, each distinct address once.

use std::rc::Rc;

use foldhash::HashMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use crate::{
    convert::{
        LinkType,
        text::{find_byte, printable},
    },
    url::{is_local, is_web, same_site},
};

/// What the URL standard escapes in a fragment.
const FRAGMENT: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
/// A relative address costs as much as its base, so a huge `<base>` would multiply the page's size.
const MAX_BASE_BYTES: usize = 2048;

/// An absolute address, less its credentials and fragment.
pub struct ResolvedUrl {
    pub address: String,
    /// Nothing for `mailto:` and other addresses that are not pages.
    pub kind: Option<LinkType>,
}

pub struct Resolver<'a> {
    page: Option<&'a Url>,
    base: Option<Url>,
    /// By the hash of the address as it was written.
    known: HashMap<u128, Option<Rc<ResolvedUrl>>>,
}

impl<'a> Resolver<'a> {
    pub fn new(page: Option<&'a Url>, base_href: Option<&str>) -> Self {
        let declared = base_href
            .filter(|href| href.len() <= MAX_BASE_BYTES)
            .and_then(|href| Url::options().base_url(page).parse(href).ok())
            .filter(is_web);
        let base = declared.or_else(|| page.cloned()).map(without_login);
        Self { page, base, known: HashMap::with_capacity_and_hasher(200, Default::default()) }
    }

    pub fn url(&self, href: &str) -> Option<Url> {
        Url::options()
            .base_url(self.base.as_ref())
            .parse(href)
            .ok()
            .filter(is_web)
            .map(without_login)
    }

    /// The target and the fragment. Fails for a malformed address, and for one that runs or embeds.
    pub fn target<'h>(&mut self, href: &'h str) -> Option<(Rc<ResolvedUrl>, Option<&'h str>)> {
        let href = href.trim_matches(|character| character <= ' ');
        let (address, fragment) = match find_byte(href.as_bytes(), |byte| byte == b'#') {
            Some(at) => (&href[..at], Some(&href[at + 1..])),
            None => (href, None),
        };
        let key = xxhash_rust::xxh3::xxh3_128(address.as_bytes());
        if let Some(known) = self.known.get(&key) {
            return Some((known.clone()?, fragment));
        }
        let target = self.resolve_plain(address).or_else(|| self.resolve(address)).map(Rc::new);
        self.known.insert(key, target.clone());
        Some((target?, fragment))
    }

    /// The whole address, for the Markdown.
    pub fn absolute(&mut self, href: &str) -> Option<String> {
        let (target, fragment) = self.target(href)?;
        Some(with_fragment(&target.address, fragment.filter(|fragment| !fragment.is_empty())))
    }

    fn resolve(&self, address: &str) -> Option<ResolvedUrl> {
        match Url::options().base_url(self.base.as_ref()).parse(address) {
            Ok(url)
                if matches!(
                    url.scheme(),
                    "javascript" | "vbscript" | "data" | "blob" | "about"
                ) =>
            {
                None
            }
            Ok(url) => {
                let is_internal = self.page.is_some_and(|page| same_site(page, &url));
                let is_page = is_web(&url) || is_local(&url) && self.page.is_some_and(is_local);
                let kind = is_page.then_some(link_type(is_internal));
                Some(ResolvedUrl { address: without_login(url).into(), kind })
            }
            // With no base, a relative address stays as it was written.
            Err(url::ParseError::RelativeUrlWithoutBase) => {
                let address = printable(address).replace(['\n', '\t'], "").replace(' ', "%20");
                let could_be_a_scheme = address.split(['/', '?']).next()?.contains(':');
                let kind = Some(link_type(!address.starts_with("//")));
                (!could_be_a_scheme).then_some(ResolvedUrl { address, kind })
            }
            Err(_) => None,
        }
    }

    /// Most addresses need only be joined as text, which is several times quicker than parsing.
    fn resolve_plain(&self, address: &str) -> Option<ResolvedUrl> {
        let page = self.page?;
        let bytes = address.as_bytes();
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'%'..=b'&' | b'('..=b';' | b'=' | b'?' | b'_' | b'~');
        let has_dot_segment =
            |pair: &[u8]| (pair[0] == b'/') & ((pair[1] == b'.') | (pair[1] == b'%'));
        if !bytes.iter().fold(true, |all, &byte| all & is_plain(byte))
            || bytes.windows(2).fold(false, |any, pair| any | has_dot_segment(pair))
        {
            return None;
        }
        if let Some(rest) = address.strip_prefix("https://").or(address.strip_prefix("http://")) {
            let host =
                rest.split_once('/').map(|(host, _)| host).filter(|host| is_plain_host(host))?;
            let site = host.strip_prefix("www.").unwrap_or(host);
            let is_internal = site == crate::url::site_host(page) && page.port().is_none();
            return Some(ResolvedUrl {
                address: address.to_owned(),
                kind: Some(link_type(is_internal)),
            });
        }
        let base = self.base.as_ref().filter(|base| is_web(base))?;
        let start = match bytes {
            [b'/', b'/', ..] | [b'.' | b'%' | b'?', ..] | [] => return None,
            [b'/', ..] => &base[..Position::BeforePath],
            _ if address.contains(':') => return None,
            _ => base[..Position::AfterPath].trim_end_matches(|character| character != '/'),
        };
        let kind = Some(link_type(same_site(page, base)));
        Some(ResolvedUrl { address: [start, address].concat(), kind })
    }
}

/// Whether the URL standard would leave this host as it is: no port, number or Punycode.
fn is_plain_host(host: &str) -> bool {
    host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'))
        && host
            .rsplit('.')
            .next()
            .is_some_and(|top| top.starts_with(|first: char| first.is_ascii_lowercase()))
        && !host.contains("--")
}

fn link_type(is_internal: bool) -> LinkType {
    if is_internal { LinkType::Internal } else { LinkType::External }
}

fn without_login(mut url: Url) -> Url {
    let fragment = url.fragment().map(str::to_owned);
    url = crate::url::as_link(url);
    url.set_fragment(fragment.as_deref());
    url
}

pub fn with_fragment(address: &str, fragment: Option<&str>) -> String {
    let mut whole =
        String::with_capacity(address.len() + fragment.map_or(0, |text| text.len() + 1));
    whole.push_str(address);
    if let Some(fragment) = fragment {
        whole.push('#');
        whole.extend(utf8_percent_encode(fragment, FRAGMENT));
    }
    whole
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_as_text_agrees_with_the_url_standard() {
        let pieces: Vec<_> = "https:// http:// www. a.com b B xn-- 0x1 1 / / / . .. %2e % ? = & : :443 @ ' ( * , ; ~ _ -".split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut joined = 0;
        for page in
            ["https://a.com/x/y?z/", "http://www.a.com:81/"].map(|page| Url::parse(page).unwrap())
        {
            let resolver = Resolver::new(Some(&page), None);
            for _ in 0..30_000 {
                let opening = ["", "https://", "https://a.com"][random.usize(..3)];
                let rest: String =
                    (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let href = format!("{opening}{rest}");
                let Some(plain) = resolver.resolve_plain(&href) else { continue };
                let parsed = resolver.resolve(&href).map(|target| (target.address, target.kind));
                assert_eq!(Some((plain.address, plain.kind)), parsed, "{href}");
                joined += 1;
            }
        }
        assert!(joined > 5000);
    }
}
