//! A crawl's folder as a library of sites: listing them, finding a page, and removing a site.

use std::{collections::BTreeMap, path::Path};

use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;
use url::{Position, Url};

use super::remove_if_empty;
use crate::{
    base::Result,
    crawl::StoredPage,
    output::{
        cache::read_store,
        folder::Folder,
        saved::{SavedPage, SavedPages},
    },
    url::{UrlKey, UrlPrefix},
};

/// The pages that one crawl stored from one host.
#[derive(Serialize)]
pub struct StoredSite {
    /// The longest folder that all their addresses begin with.
    prefix: String,
    /// Where the crawl began.
    start: String,
    pages: usize,
    /// When the first and the last were downloaded, if that is known.
    oldest: Option<Timestamp>,
    newest: Option<Timestamp>,
}

pub fn stored_sites(root: &Path) -> Result<Vec<StoredSite>> {
    let mut sites = BTreeMap::new();
    for (start, page) in pages_by_start(root)? {
        let (url, date) = (&page.capture.url, downloaded_at(&page));
        let address = &url[..Position::AfterPath];
        let site = sites.entry((url[..Position::BeforePath].to_owned(), start.clone()));
        let new =
            StoredSite { prefix: address.into(), start, pages: 0, oldest: date, newest: date };
        let site = site.or_insert(new);
        let is_shared = |prefix: &str| prefix.ends_with('/') && address.starts_with(prefix);
        while !is_shared(&site.prefix) && site.prefix.pop().is_some() {}
        site.pages += 1;
        site.oldest = site.oldest.into_iter().chain(date).min();
        site.newest = site.newest.max(date);
    }
    Ok(sites.into_values().collect())
}

/// The page at the address, at one that redirected to it, or at another spelling of it, with when
/// it was downloaded.
pub fn stored_page(root: &Path, url: &Url) -> Result<Option<(SavedPage, Option<Timestamp>)>> {
    let (pages, key) = (pages_by_start(root)?, UrlKey::of(url));
    let pages = || pages.iter().map(|(_, page)| page);
    let is_like = |address: &str| Url::parse(address).is_ok_and(|it| UrlKey::of(&it) == key);
    let found = (pages().find(|page| page.capture.url == *url))
        .or_else(|| pages().find(|page| UrlKey::of(&page.capture.url) == key))
        .or_else(|| pages().find(|page| page.via.as_deref().is_some_and(is_like)));
    let Some(found) = found else { return Ok(None) };
    let (saved, url) = (SavedPages::find(root)?, Some(found.capture.url.as_str()));
    let Some((path, _)) = saved.files.iter().find(|(_, known)| known.as_deref() == url) else {
        return Ok(None);
    };
    Ok(saved.read(path, url)?.map(|page| (page, downloaded_at(found))))
}

/// Removes the pages beneath `site`, and those of a crawl that began there, with what an unfinished
/// crawl knew of them. A file that someone has edited stays, as theirs. Returns how many went.
pub fn forget_site(root: &Path, site: &UrlPrefix) -> Result<usize> {
    let is_within = |start: &str| Url::parse(start).is_ok_and(|start| site.holds(&start));
    let mut by_start = HashMap::<_, Vec<_>>::default();
    for (start, StoredPage { capture, .. }) in pages_by_start(root)? {
        if site.holds(&capture.url) || is_within(&start) {
            by_start.entry(start).or_default().push(capture.url);
        }
    }
    for (start, urls) in &by_start {
        let folder = Folder::lock(root, start, false)?;
        let mut hosts = Vec::new();
        for url in urls {
            if let Some(path) = folder.records.path_of(url.as_str()) {
                folder.remove(&path)?;
                hosts.extend(path.split('/').next().map(String::from));
            }
            folder.store.remove(url);
        }
        hosts.dedup();
        hosts.iter().try_for_each(|host| remove_if_empty(&folder, host))?;
        folder.store.end_run()?;
    }
    Ok(by_start.values().map(Vec::len).sum())
}

/// Each page, after the address at which its crawl began.
fn pages_by_start(root: &Path) -> Result<Vec<(String, StoredPage)>> {
    let Some(store) = read_store(root)? else { return Ok(Vec::new()) };
    let starts = std::cell::RefCell::new(Vec::new());
    let pages = store.pages(|_, start| {
        starts.borrow_mut().push(start.to_owned());
        None
    })?;
    Ok(starts.into_inner().into_iter().zip(pages).collect())
}

fn downloaded_at(page: &StoredPage) -> Option<Timestamp> {
    let seconds = Some(page.capture.downloaded_at).filter(|seconds| *seconds > 0)?;
    Timestamp::from_second(seconds.into()).ok()
}
