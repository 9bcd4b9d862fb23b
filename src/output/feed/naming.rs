//! What a page's address makes of its record: the canonical address, the id and the section path.

use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::{Position, Url};

use crate::url::{as_link, drop_tracking};

const PAGE_ENDINGS: [&str; 9] = ["html", "htm", "xhtml", "php", "aspx", "md", "mdx", "txt", "json"];

/// One spelling for all of a page's. A hash route stays, since it names a page of its own.
pub fn canonical(url: &Url) -> String {
    let mut url = as_link(url.clone());
    drop_tracking(&mut url);
    let page = url[..Position::AfterPath].trim_end_matches('/');
    let query = &url[Position::AfterPath..Position::AfterQuery];
    let route = url[Position::AfterQuery..].trim_end_matches('/');
    let route = if matches!(route, "#" | "#!") { "" } else { route };
    [page, query, route].concat()
}

pub fn record_id(manifest_id: &str, canonical: &str) -> String {
    format!("kr_{}", hex::encode(&Sha256::digest(format!("{manifest_id}:{canonical}"))[..6]))
}

/// `/guides/service-accounts.html` reads `Guides/Service Accounts`.
pub fn section_path(url: &Url) -> String {
    let route = url.fragment().unwrap_or_default().split('?').next().unwrap_or_default();
    let segments = url.path().split('/').chain(route.split('/').skip(1));
    let mut segments: Vec<_> = segments.filter(|segment| !segment.is_empty()).collect();
    if let Some(last) = segments.pop() {
        let is_ending = |ending: &str| PAGE_ENDINGS.contains(&&*ending.to_ascii_lowercase());
        let stem = last.rsplit_once('.').filter(|(_, ending)| is_ending(ending));
        segments.extend(Some(stem.map_or(last, |(stem, _)| stem)).filter(|&stem| stem != "index"));
    }
    let names: Vec<_> = segments.into_iter().map(words).filter(|name| !name.is_empty()).collect();
    if names.is_empty() { "Home".into() } else { names.join("/") }
}

/// A dash between digits is part of a date or a version.
fn words(segment: &str) -> String {
    let letters: Vec<char> = percent_decode_str(segment).decode_utf8_lossy().chars().collect();
    let is_digit = |index: usize| letters.get(index).is_some_and(char::is_ascii_digit);
    let spaced = letters.iter().enumerate().map(|(index, &letter)| match letter {
        '-' if index > 0 && is_digit(index - 1) && is_digit(index + 1) => letter,
        '-' | '_' | '/' => ' ',
        _ if letter.is_control() => ' ',
        _ => letter,
    });
    let capitalised = |word: &str| -> String {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    };
    spaced.collect::<String>().split_whitespace().map(capitalised).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_has_one_canonical_address() {
        for (given, expected) in [
            ("HTTPS://Docs.Example.com:443/Guide/#top", "https://docs.example.com/Guide"),
            ("http://a.test:8080/", "http://a.test:8080"),
            ("http://a.test/a/?utm_source=x&page=2&gclid=1", "http://a.test/a?page=2"),
            ("http://a.test/a?next=/b/", "http://a.test/a?next=/b/"),
            ("http://a.test/a?", "http://a.test/a"),
            ("http://a.test/app/#/", "http://a.test/app"),
            ("http://a.test/app/#/guide/", "http://a.test/app#/guide"),
        ] {
            assert_eq!(canonical(&Url::parse(given).unwrap()), expected);
        }
    }

    #[test]
    fn a_section_path_reads_as_words() {
        for (path, expected) in [
            ("/specification/2025-06-18/server/tools", "Specification/2025-06-18/Server/Tools"),
            ("/guides/service-accounts.html?v=2", "Guides/Service Accounts"),
            ("/3.11/library/os.path/index.html", "3.11/Library/Os.path"),
            ("/%C3%A9t%C3%A9/REST_API/a%2Fb%0A", "Été/REST API/A B"),
            ("/app#/guide/intro", "App/Guide/Intro"),
            ("/", "Home"),
        ] {
            assert_eq!(
                section_path(&Url::parse(&format!("http://a.test{path}")).unwrap()),
                expected
            );
        }
    }
}
