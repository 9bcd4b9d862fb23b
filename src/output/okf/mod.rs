//! The stored pages as an Open Knowledge Format bundle. It is written once the crawl has ended,
//! since a page's links and boilerplate depend on the whole site.

mod boilerplate;
mod bundle;
mod concept;
mod index;
mod labels;
mod layout;
mod log;
mod manifest;
mod plan;
mod summary;
mod user_keys;
mod viz;
mod write;

pub(super) use self::bundle::bundled_urls;
pub use self::{
    bundle::{Bundle, BundleOptions, CrawlFacts},
    manifest::Distilled,
    write::BundleCounts,
};
