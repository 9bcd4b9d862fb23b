//! Addresses as paths that are safe on every disk and stay inside their folder.

use std::borrow::Cow;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::is_local;
use crate::text::truncate_bytes;

/// Room for a hash and a file's ending within the 255 bytes of any disk.
const MAX_NAME: usize = 100;
/// Past this, the rest of a route is folded into a hash.
const MAX_ROUTE: usize = 400;

const PAGE_ENDINGS: [&str; 11] =
    ["asp", "aspx", "cfm", "htm", "html", "jsp", "markdown", "md", "php", "shtml", "xhtml"];

/// `host`, or `host_port` off the default port. A local site goes by its folder's name.
pub fn host(url: &Url) -> String {
    if is_local(url) {
        return name(&decode(url.path().rsplit('/').nth(1).unwrap_or_default()));
    }
    let host = url.host_str().unwrap_or_default().replace(['[', ']'], "").replace(':', "-");
    name(&url.port().map_or(host.clone(), |port| format!("{host}_{port}")))
}

/// A local file's address as if the folder of `site` were the root, so that no name has the rest
/// of its path. Any other address stays as it is.
pub fn within<'a>(url: &'a Url, site: &Url) -> Cow<'a, Url> {
    let folder = site.as_str().trim_end_matches(|c| c != '/');
    let rest = url.as_str().strip_prefix(folder).filter(|_| is_local(url));
    rest.and_then(|rest| format!("file:///{rest}").parse().ok())
        .map_or(Cow::Borrowed(url), Cow::Owned)
}

/// The names that lead to a page: none for the root. `.html` and its like, and then `index`, are
/// dropped from the last. A query adds to the last name, and a hash route goes on from it.
pub fn names(url: &Url) -> Vec<String> {
    let route = url.fragment().unwrap_or_default().trim_start_matches('!');
    let (route, route_query) = route.split_once('?').unwrap_or((route, ""));
    let mut names = [url.path(), route].map(path_names).concat();
    let query = [url.query().unwrap_or_default(), route_query].concat();
    if !query.is_empty() {
        let last = names.pop().unwrap_or_else(|| "index".into());
        let words = decode(&query).replace(|c: char| !c.is_alphanumeric(), "-");
        names.push(with_hash(
            truncate_bytes(&format!("{last}-{words}"), MAX_NAME),
            &format!("{last}?{query}"),
        ));
    }
    let mut length = 0;
    let too_deep = names.iter().position(|name| {
        length += name.len() + 1;
        length > MAX_ROUTE
    });
    if let Some(at) = too_deep {
        names.truncate(at + 1);
        names[at] = with_hash(truncate_bytes(&names[at], 20), url.as_str());
    }
    names
}

/// The page's names, then ever other names to take where those belong to another address.
pub fn choices(url: &Url) -> impl Iterator<Item = Vec<String>> + use<> {
    let (plain, url) = (names(url), url.to_string());
    let marked = (0..100).map({
        let plain = plain.clone();
        move |attempt| {
            let mut names = plain.clone();
            let last = names.pop().unwrap_or_else(|| "index".into());
            names.push(with_hash(&last, &format!("{attempt} {url}")));
            names
        }
    });
    std::iter::once(plain).chain(marked)
}

/// Any text as one file name. Whatever has to be altered gains a hash, so that it stays distinct.
pub fn name(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || r#"/\<>:"|?*"#.contains(c) || c == '\u{fffd}';
    let plain = text.replace(is_unsafe, "-");
    // Windows drops a closing dot or space; an opening dot hides a folder, or makes it `.git`.
    let plain = truncate_bytes(&plain, MAX_NAME).trim_matches(['.', ' ']);
    if is_device(plain) {
        with_hash(&plain.replace('.', "-"), text)
    } else if plain != text || plain.is_empty() {
        with_hash(plain, text)
    } else {
        plain.into()
    }
}

/// `name`, marked with a short digest of `whole`.
pub fn with_hash(name: &str, whole: &str) -> String {
    let separator = if name.is_empty() { "" } else { "-" };
    format!("{name}{separator}{:08x}", xxh3_64(whole.as_bytes()) >> 32)
}

/// The way from one file of a folder to another, as a link's destination.
pub fn relative(from: &str, to: &str) -> String {
    let folders = |path| str::split_inclusive(path, '/').filter(|name| name.ends_with('/'));
    let shared: usize =
        folders(from).zip(folders(to)).take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum();
    "../".repeat(folders(&from[shared..]).count()) + &href(&to[shared..])
}

/// A path as a link's destination. Letters of any script stay as they are.
pub fn href(path: &str) -> String {
    let mut href = String::with_capacity(path.len());
    for c in path.chars() {
        match c {
            ' ' | '%' | '#' | '?' | '(' | ')' | '`' | '&' => {
                href.push_str(percent_encode_byte(c as u8))
            }
            _ => href.push(c),
        }
    }
    href
}

/// A name or path less `.html` and its like.
pub fn page_stem(name: &str) -> &str {
    let is_page =
        |ending: &str| PAGE_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending));
    name.rsplit_once('.').filter(|(_, ending)| is_page(ending)).map_or(name, |(stem, _)| stem)
}

fn path_names(path: &str) -> Vec<String> {
    let mut parts: Vec<_> = path.split('/').map(decode).collect();
    if let Some(last) = parts.last_mut() {
        last.truncate(page_stem(last).len());
        if last == "index" {
            last.clear();
        }
    }
    parts.iter().filter(|part| !part.is_empty()).map(|part| name(part)).collect()
}

/// Names that Windows keeps for devices, with any ending.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(address: &str) -> String {
        names(&Url::parse(&format!("https://a.test{address}")).unwrap()).join("/")
    }

    #[test]
    fn ordinary_addresses_keep_their_names() {
        for (address, expected) in [
            ("/", ""),
            ("/index.html", ""),
            ("/docs/intro.HTML", "docs/intro"),
            ("/v1.html/os.path.html", "v1.html/os.path"),
            ("/caf%C3%A9/", "café"),
            ("/index/", "index"),
            ("/app/#/guide/setup", "app/guide/setup"),
        ] {
            assert_eq!(route(address), expected);
        }
        assert!(route("/list?page=2").starts_with("list-page-2-"));
    }

    #[test]
    fn any_address_gives_short_legal_names() {
        let pieces = [
            "/",
            "..",
            "%2e%2e",
            "%2f",
            "%5c",
            "%00",
            ":",
            "*",
            "?",
            "#/",
            "con",
            "NUL.txt",
            ".",
            "%20",
            "%ff",
            "日本語日本語日本語",
            "abcdefghijklmnopqrstuvwxyz",
            ".html",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let path: String =
                (0..random.usize(..90)).map(|_| random.choice(pieces).unwrap()).collect();
            let url = Url::parse(&format!("https://a.test/{path}")).unwrap();
            for names in choices(&url).take(2) {
                assert!(names.join("/").len() < 460, "{url}");
                for name in names {
                    assert!((1..130).contains(&name.len()) && !is_device(&name), "{url}: {name}");
                    assert!(!name.starts_with('.') && !name.ends_with(['.', ' ']), "{url}: {name}");
                    assert!(!name.contains(['/', '\\', ':', '*', '?', '\0']), "{url}: {name}");
                }
            }
        }
    }
}
