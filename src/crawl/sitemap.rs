//! Reading a list of pages, whose format is told from its bytes: a sitemap or an index of them,
//! RSS, Atom, one address a line, or llms.txt; gzipped or not.

use std::{borrow::Cow, io::Read, sync::Arc};

use flate2::read::MultiGzDecoder;
use foldhash::HashMap;
use jiff::Timestamp;
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};
use tokio::sync::Mutex;
use url::Url;

use super::roots::Roots;
use crate::{
    base::Result,
    markdown::{self, TargetKind},
    url::digest,
};

pub const MAX_BYTES: usize = 50 << 20;

#[derive(Debug, Default)]
pub struct Sitemap {
    pub pages: Vec<Url>,
    /// By a digest of a page's address: the latest Unix time at which it may have changed.
    pub modified: HashMap<u128, i64>,
    pub sitemaps: Vec<Url>,
    /// Why some of it could not be read. It completes "The sitemap ...".
    pub fault: Option<String>,
}

/// The sitemaps of a host, read once for all the crawls that a run makes of it.
pub struct SitemapCache {
    /// Only their pages are kept, since a large site lists millions.
    wanted: Roots,
    read: Mutex<HashMap<Url, Result<Arc<Sitemap>>>>,
}

impl SitemapCache {
    pub fn new(wanted: Roots) -> Self {
        Self { wanted, read: Mutex::default() }
    }

    pub(super) async fn get_or_read(
        &self,
        url: &Url,
        read: impl Future<Output = Result<Sitemap>>,
    ) -> Result<Arc<Sitemap>> {
        let mut known = self.read.lock().await;
        if !known.contains_key(url) {
            let sitemap = read.await.map(|mut sitemap| {
                sitemap.pages.retain(|page| self.wanted.cover(page));
                sitemap.into()
            });
            known.insert(url.clone(), sitemap);
        }
        known[url].clone()
    }
}

impl Sitemap {
    /// Many sites answer any address with a web page, so that is no fault in one that `is_guess`.
    pub fn read(body: &[u8], url: &Url, is_guess: bool) -> Self {
        let mut entries = Self::default();
        let body = gunzip(body, &mut entries.fault);
        let text = encoding_rs::UTF_8.decode(&body).0;
        let text = text.trim_start();
        if !text.starts_with('<') {
            read_text(text, url, &mut entries);
        } else if let Err(fault) = read_xml(text, url, &mut entries) {
            entries.fault = entries
                .fault
                .or(fault.or((!is_guess).then(|| "is not a sitemap or a feed".into())));
        }
        entries
    }
}

fn gunzip<'a>(body: &'a [u8], fault: &mut Option<String>) -> Cow<'a, [u8]> {
    if !body.starts_with(&[0x1f, 0x8b]) {
        return body.into();
    }
    let mut plain = Vec::new();
    *fault = match MultiGzDecoder::new(body).take(MAX_BYTES as u64).read_to_end(&mut plain) {
        Ok(MAX_BYTES) => Some(format!("is past the limit of {} MiB", MAX_BYTES >> 20)),
        Ok(_) => None,
        Err(cause) => Some(format!("is not valid gzip ({cause})")),
    };
    plain.into()
}

fn read_text(text: &str, url: &Url, entries: &mut Sitemap) {
    let lines = text.lines().map(str::trim).filter(|line| !line.contains(' '));
    entries.pages.extend(lines.filter_map(|line| Url::parse(line).ok()));
    let links =
        markdown::targets(text).into_iter().filter(|target| target.kind == TargetKind::Link);
    entries.pages.extend(links.filter_map(|link| url.join(&link.destination).ok()));
    // It repeats the whole site in one file.
    entries.pages.retain(|page| !page.path().ends_with("/llms-full.txt"));
}

/// Fails with `None` for a document of another kind. What came before a fault is kept.
fn read_xml(text: &str, url: &Url, entries: &mut Sitemap) -> Result<(), Option<String>> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    config.expand_empty_elements = true;
    let mut open: Vec<String> = Vec::new();
    let (mut address, mut modified) = (String::new(), None);
    loop {
        let is_date = open.last().is_some_and(|name| name == "lastmod");
        let is_address = is_date || list_for(&open, entries).is_some();
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                let name = element.local_name().as_ref().to_ascii_lowercase();
                if open.is_empty()
                    && !["urlset", "sitemapindex", "rss", "rdf", "feed"].contains(&&*name)
                {
                    return Err(None);
                }
                if name == "link" && open.last().is_some_and(|parent| parent == "entry") {
                    entries
                        .pages
                        .extend(atom_link(&element).and_then(|href| url.join(href.trim()).ok()));
                }
                open.push(name);
            }
            Ok(Event::Text(text)) if is_address => address.push_str(&text),
            Ok(Event::CData(text)) if is_address => address.push_str(&text),
            Ok(Event::GeneralRef(name)) if is_address => {
                let written = format!("&{};", &*name);
                address.push_str(&unescape(&written).unwrap_or(Cow::Borrowed(&written)));
            }
            Ok(Event::End(_)) => {
                if let Some(list) = list_for(&open, entries).filter(|_| !address.trim().is_empty())
                {
                    list.extend(url.join(address.trim()).ok());
                }
                if is_date {
                    modified = latest_time(address.trim());
                } else if open.last().is_some_and(|name| name == "url") {
                    entries.modified.extend(entries.pages.last().map(digest).zip(modified.take()));
                }
                address.clear();
                open.pop();
            }
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(Some("is cut short".into())),
            Ok(_) => {}
            Err(cause) => return Err((!open.is_empty()).then(|| format!("is malformed ({cause})"))),
        }
    }
}

/// A date with no time may mean the end of that day, anywhere.
fn latest_time(lastmod: &str) -> Option<i64> {
    let end_of_day = |_| format!("{lastmod}T23:59:59-12:00").parse();
    lastmod.parse().or_else(end_of_day).ok().map(Timestamp::as_second)
}

/// Where the text of the innermost open element belongs, if it is an address.
fn list_for<'a>(open: &[String], entries: &'a mut Sitemap) -> Option<&'a mut Vec<Url>> {
    let [.., parent, name] = open else { return None };
    match (parent.as_str(), name.as_str()) {
        ("url", "loc") | ("item", "link") => Some(&mut entries.pages),
        ("sitemap", "loc") => Some(&mut entries.sitemaps),
        _ => None,
    }
}

/// The address of an Atom entry's own page.
fn atom_link(link: &BytesStart) -> Option<String> {
    let attribute =
        |name| Some(unescape(&link.try_get_attribute(name).ok()??.value).ok()?.into_owned());
    attribute("href").filter(|_| attribute("rel").is_none_or(|rel| rel == "alternate"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pages(body: impl AsRef<[u8]>) -> Vec<String> {
        let entries =
            Sitemap::read(body.as_ref(), &Url::parse("https://a.test/map").unwrap(), false);
        entries.pages.iter().map(|page| page[url::Position::BeforePath..].to_owned()).collect()
    }

    #[test]
    fn takes_pages_and_not_their_images() {
        let xml = "<s:urlset><s:url><s:loc>https://a.test/a?x=1&amp;y=2&z</s:loc>
            <image:image><image:loc>https://a.test/i.png</image:loc></image:image></s:url></s:urlset>";
        assert_eq!(pages(xml), ["/a?x=1&y=2&z"]);
    }

    #[test]
    fn reads_feeds() {
        assert_eq!(
            pages("<rss><channel><link>/home</link><item><link>/a</link></item></channel></rss>"),
            ["/a"]
        );
        let atom = r#"<feed><link href="/home"/><entry><link rel="edit" href="/e"/><link href="/a"/></entry></feed>"#;
        assert_eq!(pages(atom), ["/a"]);
    }

    #[test]
    fn reads_files_as_people_save_them() {
        assert_eq!(pages("\u{feff}https://a.test/a \r\n\r\nhttps://a.test/b"), ["/a", "/b"]);
        let xml = "\u{feff}\r\n<URLSET><URL><LOC>/a</LOC></URL></URLSET>";
        assert_eq!(pages(xml), ["/a"]);
        assert_eq!(
            pages(xml.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
            ["/a"]
        );
    }

    #[test]
    fn keeps_what_came_before_a_fault() {
        let entries = Sitemap::read(
            b"<urlset><url><loc>/a</loc></url><url><loc>/b",
            &Url::parse("https://a.test").unwrap(),
            true,
        );
        assert_eq!((entries.pages.len(), entries.fault.as_deref()), (1, Some("is cut short")));
    }
}
