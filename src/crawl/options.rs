//! The options of every job that crawls.

use std::num::NonZeroU16;

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::UrlFilter;
use crate::{
    base::options::List,
    fetch::{Delay, ReadOptions},
};

/// Which pages of a site are fetched, and how fast.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CrawlOptions {
    /// Where links may lead: beneath the start's path, anywhere on its host, or on its subdomains too.
    #[schemars(title = "area")]
    pub scope: Extent,
    /// How many links away from the start to go. The start is 0.
    pub depth: Option<u32>,
    /// Stop after this many pages. 0 is no limit.
    #[default(10_000)]
    pub max_pages: u32,
    /// Fetch only the addresses that match this glob, besides the start.
    #[schemars(title = "glob")]
    pub include: List,
    /// Never fetch the addresses that match this glob.
    #[schemars(title = "glob")]
    pub exclude: List,
    /// Drop the query from every link.
    pub strip_query: bool,
    /// Also take other versions of a manual than the start's.
    pub all_versions: bool,
    /// Also take translations.
    pub all_languages: bool,
    /// Also read linked PDF, office, CSV, notebook and OpenAPI files.
    pub documents: bool,
    /// Look for pages in sitemaps, feeds and llms.txt.
    #[default(true)]
    pub sitemap: bool,
    /// Obey robots.txt.
    #[default(true)]
    pub respect_robots: bool,
    /// Obey a page's noindex and nofollow, unless the start has them too.
    #[default(true)]
    pub respect_noindex: bool,
    /// The least gap between request starts to one host. "auto" follows what the host can take.
    #[schemars(title = "ms")]
    pub delay: Delay,
    /// How many requests may be open at once.
    #[default(NonZeroU16::new(8).unwrap())]
    pub concurrency: NonZeroU16,
    #[serde(flatten)]
    pub read: ReadOptions,
    /// Only the HTTP API sets these two.
    #[serde(skip)]
    pub filter: UrlFilter,
    #[serde(skip)]
    pub ignores_links: bool,
}

impl CrawlOptions {
    /// For the schema of a job whose pages have no place for these.
    pub fn hide_page_extras(schema: &mut Schema) {
        hide(schema, &["frontmatter", "explain", "metadata", "tables"]);
    }

    pub fn hide_fields(schema: &mut Schema) {
        hide(schema, &["fields"]);
    }

    /// The defaults of `cyte <url> --deep`.
    pub fn deep() -> Self {
        Self {
            scope: Extent::Host,
            depth: Some(1),
            sitemap: false,
            delay: Delay::Milliseconds(150),
            concurrency: NonZeroU16::new(3).unwrap(),
            ..Self::default()
        }
    }
}

fn hide(schema: &mut Schema, names: &[&str]) {
    if let Some(properties) = schema.get_mut("properties").and_then(|all| all.as_object_mut()) {
        properties.retain(|name, _| !names.contains(&name.as_str()));
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Extent {
    #[default]
    Path,
    Host,
    Domain,
}
