//! Bindings for crawls.

use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    base::{options, to_json},
    crawl::CrawlOptions,
    jobs::crawl::{self, SiteEvent, SiteOptions},
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<SiteOptions>("CrawlOptions");
    catalog.result::<SiteEvent>();
    catalog.result::<crawl::CrawledPage>();
    catalog.result::<crate::corpus::Summary>();
}

#[napi(catch_unwind)]
pub fn crawl(address: String, options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |job, access| async move {
        crawl::crawl(&address, options::read(&options)?, access, &job).await
    })
}

/// The options of `--deep`, as JSON.
#[napi(catch_unwind)]
pub fn deep_defaults() -> String {
    to_json(&CrawlOptions::deep())
}
