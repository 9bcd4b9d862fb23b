//! Finding the pages that a site lists: in sitemaps, feeds and llms.txt.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use url::Url;

use super::{
    baseline::Baseline,
    scope::Scope,
    sitemap::{MAX_BYTES, Sitemap},
    visit::Visitor,
};
use crate::{
    base::{Code, Result, compute},
    convert::Declarations,
    fetch::{Anywhere, Limit, Request},
    url::{digest, is_web, same_site},
};

/// Enough for ten million pages, and a bound on an index that never ends.
const MAX_FILES: usize = 500;

#[derive(Default)]
pub struct Listing {
    pub links: Vec<String>,
    /// The stored pages whose `lastmod` is after their download.
    pub changed: Vec<String>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

struct SitemapUrl {
    url: Url,
    /// Only a file that the site points to is missed when it is not there.
    is_guess: bool,
}

pub async fn list(visitor: &Visitor, start: &Url, lists: Vec<Url>) -> Result<Listing> {
    let scope = visitor.scope();
    let (key, journal) = (scope.describe(), visitor.plan.journal.as_ref());
    if let Some(links) = journal.map(|it| it.replay_listing(&key)).transpose()?.flatten() {
        return Ok(Listing { links, ..Listing::default() });
    }
    let (listing, is_whole) =
        read_all(visitor, scope, start, first_files(visitor, scope, start, lists).await).await;
    if let Some(journal) = journal.filter(|_| is_whole && listing.warnings.is_empty()) {
        journal.record_listing(&key, &listing.links);
    }
    Ok(listing)
}

async fn first_files(
    visitor: &Visitor,
    scope: &Scope,
    start: &Url,
    lists: Vec<Url>,
) -> VecDeque<SitemapUrl> {
    let robots = visitor.plan.reader.fetcher.robots(start).await.unwrap_or_default();
    let folders = scope.folders.iter().map(String::as_str).chain(["/"]);
    let guesses = folders.flat_map(|folder| {
        ["sitemap.xml", "llms.txt"].map(|name| start.join(&format!("{folder}{name}")))
    });
    let named = robots.sitemaps.iter().map(|url| SitemapUrl { url: url.clone(), is_guess: false });
    let guessed = guesses.flatten().chain(lists).map(|url| SitemapUrl { url, is_guess: true });
    named.chain(guessed).collect()
}

/// Also returns whether it read them all, as it does not once the page limit is covered.
async fn read_all(
    visitor: &Visitor,
    scope: &Scope,
    start: &Url,
    mut files: VecDeque<SitemapUrl>,
) -> (Listing, bool) {
    let mut listing = Listing::default();
    let mut seen = HashSet::new();
    let mut in_scope = 0;
    while let Some(SitemapUrl { url, is_guess }) = files.pop_front() {
        if !is_web(&url) || !seen.insert(url.clone()) {
            continue;
        }
        if seen.len() > MAX_FILES {
            listing
                .warnings
                .push(format!("Read only the first {MAX_FILES} sitemaps, which is the limit."));
            break;
        }
        // Twice the limit leaves room for those that turn out to be duplicates or forbidden.
        if visitor.plan.max_pages.is_some_and(|limit| in_scope > 2 * limit as usize) {
            return (listing, false);
        }
        let sitemap = match &visitor.plan.sitemap_cache {
            Some(cache) => cache.get_or_read(&url, read(visitor, &url, is_guess)).await,
            None => read(visitor, &url, is_guess).await.map(Arc::new),
        };
        match sitemap.as_deref() {
            Ok(sitemap @ Sitemap { pages, sitemaps, fault, .. }) => {
                listing.changed.extend(changed_pages(sitemap, &visitor.plan.baseline));
                let is_elsewhere = |page: &Url| !same_site(page, start);
                let stranger = pages
                    .first()
                    .filter(|_| url.path().contains("sitemap") && pages.iter().all(is_elsewhere));
                if let Some(host) =
                    stranger.filter(|page| !scope.is_in_area(page)).and_then(Url::host_str)
                {
                    listing
                        .notes
                        .push(format!("The sitemap {url} lists only other sites, such as {host}."));
                }
                in_scope += pages.iter().filter(|page| scope.contains(page)).count();
                listing
                    .links
                    .extend(pages.iter().filter(|page| scope.is_in_area(page)).map(Url::to_string));
                files.extend(
                    sitemaps.iter().map(|url| SitemapUrl { url: url.clone(), is_guess: false }),
                );
                listing
                    .warnings
                    .extend(fault.as_ref().map(|fault| format!("The sitemap {url} {fault}.")));
            }
            Err(error)
                if is_guess
                    && (error.code == Code::TooManyRedirects
                        || matches!(error.status, Some(400..429))) => {}
            Err(error) => listing.warnings.push(format!("A sitemap could not be read: {error}")),
        }
    }
    (listing, true)
}

/// A sitemap that dates most pages anew has the time of its build, which tells nothing.
fn changed_pages(Sitemap { pages, modified, .. }: &Sitemap, baseline: &Baseline) -> Vec<String> {
    let has_changed = |url: &Url| {
        let downloaded_at = baseline.pages[baseline.reached_by(url)?].capture.downloaded_at;
        Some(*modified.get(&digest(url))? > downloaded_at.into())
    };
    let dated: Vec<_> = pages.iter().filter_map(|url| Some((url, has_changed(url)?))).collect();
    let changed: Vec<_> = dated
        .iter()
        .filter(|(_, is_changed)| *is_changed)
        .map(|(url, _)| url.to_string())
        .collect();
    if changed.len() * 2 <= dated.len() { changed } else { Vec::new() }
}

async fn read(visitor: &Visitor, url: &Url, is_guess: bool) -> Result<Sitemap> {
    if is_guess && !visitor.robots_allow(url).await? {
        return Ok(Sitemap::default());
    }
    let limit = Some(Limit::Refuse(MAX_BYTES));
    let request =
        Request { limit, ..Request::get(url.clone(), "application/xml, text/*;q=0.9, */*;q=0.5") };
    let fetcher = visitor.plan.reader.fetcher.clone();
    let response = fetcher.follow(request, &Anywhere).await?.successful()?;
    compute(move || {
        Ok(Sitemap::read(&fetcher.secrets().redact(&response.body), &response.url, is_guess))
    })
    .await
}

/// What the site asks of crawlers, that the user should know.
pub async fn robots_notes(visitor: &Visitor, start: &Url, declared: &Declarations) -> Vec<String> {
    let robots = match visitor.plan.respect_robots {
        true => visitor.plan.reader.fetcher.robots(start).await.unwrap_or_default(),
        false => Arc::default(),
    };
    let delay = robots.crawl_delay.map(|delay| {
        format!(
            "robots.txt sets a Crawl-delay, so requests are at least {} s apart.",
            delay.as_secs_f64()
        )
    });
    let signals = robots.content_signal.iter().chain(&declared.content_signal);
    let signals =
        signals.map(|it| it.to_ascii_lowercase().replace(' ', "")).collect::<Vec<_>>().join(",");
    let objections = ["ai-input=no", "ai-train=no"]
        .into_iter()
        .filter(|it| signals.split(',').any(|signal| signal == *it));
    let objections = Some(objections.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty());
    let signal = objections
        .map(|it| format!("The site's Content-Signal objects to some AI use of its pages: {it}."));
    delay.into_iter().chain(signal).collect()
}
