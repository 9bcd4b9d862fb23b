//! Firecrawl's requests for many pages, of v1 and v2, as the options of cyte's jobs.

use std::num::{NonZeroU16, NonZeroU32};

use regex::{RegexSet, RegexSetBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    notifier::WebhookRequest,
    request::{Object, read, refuse_others},
    scrape_options::{Layout, ScrapeOptions},
};
use crate::{
    crawl::{CrawlOptions, Extent, UrlFilter},
    fetch::Delay,
    jobs::{crawl::SiteOptions, extract::ManyOptions},
    server::{
        error::{ApiError, ApiResult},
        scraper::{Scraper, parse_address},
    },
    url::Address,
};

const MAX_BATCH_URLS: usize = 10_000;
const MAX_MAP_LINKS: u32 = 100_000;
const DEFAULT_MAP_LINKS: u32 = 5000;
const MAX_DELAY_SECONDS: f64 = 60.0;
const MAX_REGEX_BYTES: usize = 1 << 20;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["url"]))]
pub struct CrawlRequest {
    pub url: String,
    /// The most pages, within the server's --max-pages.
    limit: Option<NonZeroU32>,
    /// Regular expressions, one of which a page's path must match.
    include_paths: Vec<String>,
    /// Regular expressions, none of which a page's path may match.
    exclude_paths: Vec<String>,
    /// Match those against the whole address.
    #[serde(rename = "regexOnFullURL")]
    regex_on_full_url: bool,
    /// How many links away from the start to go.
    max_discovery_depth: Option<u32>,
    /// In v1, how many folders beneath the start to go.
    max_depth: Option<u16>,
    #[serde(flatten)]
    sitemaps: SitemapChoice,
    ignore_query_parameters: bool,
    #[serde(alias = "allowBackwardLinks")]
    crawl_entire_domain: bool,
    allow_subdomains: bool,
    ignore_robots_txt: bool,
    /// Only true.
    #[serde(rename = "deduplicateSimilarURLs")]
    deduplicate_similar_urls: Option<bool>,
    #[serde(flatten)]
    pace: Pace,
    pub webhook: Option<WebhookRequest>,
    #[schemars(with = "ScrapeOptions")]
    scrape_options: Object,
    #[serde(flatten)]
    #[schemars(skip)]
    others: Object,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["urls"]))]
pub struct BatchRequest {
    pub urls: Vec<String>,
    /// False refuses the whole batch if an address is malformed. That is the default in v1.
    #[serde(rename = "ignoreInvalidURLs")]
    pub ignore_invalid_urls: Option<bool>,
    pub webhook: Option<WebhookRequest>,
    #[serde(flatten)]
    pace: Pace,
    #[serde(flatten)]
    options: ScrapeOptions,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("required" = ["url"]))]
pub struct MapRequest {
    pub url: String,
    /// Only addresses that hold one of these words, those with the most first.
    pub search: String,
    /// The most addresses. The default is 5,000.
    limit: Option<NonZeroU32>,
    /// The default is true for the top of a site.
    include_subdomains: Option<bool>,
    /// The default is true.
    ignore_query_parameters: Option<bool>,
    #[serde(flatten)]
    sitemaps: SitemapChoice,
    /// Milliseconds allowed.
    pub timeout: Option<NonZeroU32>,
    #[serde(flatten)]
    #[schemars(skip)]
    others: Object,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct SitemapChoice {
    sitemap: Option<SitemapMode>,
    /// v1's "skip".
    ignore_sitemap: bool,
    /// v1's "only".
    sitemap_only: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum SitemapMode {
    Include,
    Skip,
    Only,
}

/// A client may ask for less than the server allows, and never for more.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Pace {
    /// Seconds between requests.
    delay: f64,
    max_concurrency: Option<NonZeroU16>,
}

impl CrawlRequest {
    pub fn into_options(self, scraper: &Scraper) -> ApiResult<(SiteOptions, Layout)> {
        refuse_others(&self.others, "")?;
        if self.deduplicate_similar_urls == Some(false) {
            return Err(ApiError::unsupported("\"deduplicateSimilarURLs\": false"));
        }
        let start = parse_address(&self.url)?.url;
        let (mut crawl, mut page) =
            (scraper.crawl_options([&start]), scraper.page_options([&start]));
        let layout = read::<ScrapeOptions>(self.scrape_options)?.apply(&mut page)?;
        crawl.read = page.read;
        crawl.scope = match (self.allow_subdomains, self.crawl_entire_domain) {
            (true, _) => Extent::Domain,
            (_, true) => Extent::Host,
            _ => Extent::Path,
        };
        let folders = start.path().split('/').filter(|part| !part.is_empty()).count();
        // The rest of the start's own host is in scope only if that is asked for too.
        let is_confined = self.allow_subdomains && !self.crawl_entire_domain && folders > 0;
        crawl.filter = UrlFilter {
            include: regexes("includePaths", &self.include_paths)?,
            exclude: regexes("excludePaths", &self.exclude_paths)?,
            reads_whole_url: self.regex_on_full_url,
            max_segments: self.max_depth.map(|depth| folders + usize::from(depth)),
            confined_to: is_confined.then_some(start),
        };
        if let Some(limit) = self.limit.map(NonZeroU32::get) {
            crawl.max_pages = if crawl.max_pages == 0 { limit } else { limit.min(crawl.max_pages) };
        }
        crawl.depth = self.max_discovery_depth;
        crawl.strip_query = self.ignore_query_parameters;
        crawl.respect_robots &= !self.ignore_robots_txt;
        self.sitemaps.apply(&mut crawl);
        self.pace.apply(&mut crawl)?;
        let options =
            SiteOptions { crawl, schema: page.schema, verbose: true, ..Default::default() };
        Ok((options, layout))
    }
}

impl BatchRequest {
    /// Takes the malformed addresses out of `urls`, and gives them.
    pub fn take_invalid(&mut self) -> ApiResult<Vec<String>> {
        if self.urls.len() > MAX_BATCH_URLS {
            return Err(ApiError::invalid("urls", format!("there are more than {MAX_BATCH_URLS}")));
        }
        let invalid = self.urls.extract_if(.., |url| Address::parse(url).is_err()).collect();
        match self.urls.is_empty() {
            true => Err(ApiError::invalid("urls", "expected at least one web address")),
            false => Ok(invalid),
        }
    }

    pub fn into_options(self, scraper: &Scraper) -> ApiResult<(ManyOptions, Layout)> {
        let urls: Vec<_> =
            self.urls.iter().flat_map(|url| Address::parse(url)).map(|it| it.url).collect();
        let (mut crawl, mut page) = (scraper.crawl_options(&urls), scraper.page_options(&urls));
        let layout = self.options.apply(&mut page)?;
        self.pace.apply(&mut crawl)?;
        Ok((ManyOptions { page, delay: crawl.delay, concurrency: crawl.concurrency }, layout))
    }
}

impl MapRequest {
    pub fn limit(&self) -> u32 {
        self.limit.map_or(DEFAULT_MAP_LINKS, NonZeroU32::get).min(MAX_MAP_LINKS)
    }

    pub fn options(&self, scraper: &Scraper) -> ApiResult<SiteOptions> {
        refuse_others(&self.others, "")?;
        let start = parse_address(&self.url)?.url;
        let mut crawl = scraper.crawl_options([&start]);
        let is_wide = self.include_subdomains.unwrap_or(start.path() == "/");
        crawl.scope = if is_wide { Extent::Domain } else { Extent::Path };
        crawl.filter.confined_to = (is_wide && start.path() != "/").then_some(start);
        crawl.max_pages = if self.search.is_empty() { self.limit() } else { MAX_MAP_LINKS };
        (crawl.depth, crawl.strip_query) = (None, self.ignore_query_parameters != Some(false));
        self.sitemaps.apply(&mut crawl);
        Ok(SiteOptions { crawl, dry_run: true, markdown: false, ..SiteOptions::default() })
    }
}

impl SitemapChoice {
    fn apply(&self, crawl: &mut CrawlOptions) {
        crawl.sitemap = self.sitemap != Some(SitemapMode::Skip) && !self.ignore_sitemap;
        crawl.ignores_links = self.sitemap == Some(SitemapMode::Only) || self.sitemap_only;
    }
}

impl Pace {
    fn apply(&self, crawl: &mut CrawlOptions) -> ApiResult<()> {
        if !(0.0..=MAX_DELAY_SECONDS).contains(&self.delay) {
            return Err(ApiError::invalid(
                "delay",
                format!("expected 0 to {MAX_DELAY_SECONDS} seconds"),
            ));
        }
        let asked = (self.delay * 1000.0) as u32;
        crawl.delay = match crawl.delay {
            Delay::Auto if asked == 0 => Delay::Auto,
            Delay::Auto => Delay::Milliseconds(asked),
            Delay::Milliseconds(own) => Delay::Milliseconds(own.max(asked)),
        };
        crawl.concurrency = crawl.concurrency.min(self.max_concurrency.unwrap_or(NonZeroU16::MAX));
        Ok(())
    }
}

fn regexes(name: &str, patterns: &[String]) -> ApiResult<Option<RegexSet>> {
    let patterns = patterns.iter().filter(|pattern| !pattern.is_empty());
    let built = RegexSetBuilder::new(patterns).size_limit(MAX_REGEX_BYTES).build();
    built.map(|set| (!set.is_empty()).then_some(set)).map_err(|cause| {
        let cause = cause.to_string();
        let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        ApiError::invalid(name, format!("expected regular expressions ({reason})"))
    })
}
