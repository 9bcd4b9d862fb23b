//! Bindings for crawls.

use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    crawl::CrawlOptions,
    job::to_json,
    options,
    site::{self, SiteEvent, SiteOptions},
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<SiteOptions>("CrawlOptions");
    catalog.result::<SiteEvent>();
    catalog.result::<site::CrawledPage>();
    catalog.result::<crate::crawl::Summary>();
}

#[napi(catch_unwind)]
pub fn crawl(address: String, options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |job, access| async move {
        site::crawl(&address, options::read(&options)?, access, &job).await
    })
}

/// The options of `--deep`, as JSON.
#[napi(catch_unwind)]
pub fn deep_defaults() -> String {
    to_json(&CrawlOptions::deep())
}
