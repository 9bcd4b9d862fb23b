//! A site as an Open Knowledge Format bundle.
//!
//! `gather` reads the crawl, keeping only a sketch of each page in memory. `bundle` then writes the
//! files, since a page's links and chrome depend on the whole site.

mod boilerplate;
mod bundle;
mod concept;
mod gather;
mod index;
mod labels;
mod layout;
mod links;
mod log;
mod manifest;
mod options;
mod ownership;
mod plan;
mod repeats;
mod report;
mod stand_in;
mod summary;
mod viz;
mod workspace;

use std::sync::Arc;

use self::workspace::Workspace;
pub use self::{options::OkfOptions, report::Report};
use crate::{
    base::{Job, Result, blocking, options::invalid},
    crawl::{Crawl, Plan},
    fetch::{Access, Network},
    url::Address,
};

/// `libraries` is the JavaScript that `viz.html` embeds. A job that is stopped or fails before the
/// writing leaves the bundle as it was, and its work in the cache.
pub async fn okf(
    address: &str,
    options: OkfOptions,
    libraries: String,
    access: Access,
    job: &Job,
) -> Result<Report> {
    if options.output.is_empty() {
        return Err(invalid("output", "expected a folder"));
    }
    // Wrong settings are refused before any folder is made.
    options.model.provider_mode()?;
    let network = Network::new(&options.crawl.read.fetch, options.crawl.delay, access)?;
    let mut plan = Plan::new(Address::parse(address)?, &options.crawl, &network)?;
    let (workspace, plan) =
        blocking(move || Ok((Arc::new(Workspace::open(options, &mut plan, &network)?), plan)))
            .await?;
    let mut crawl = Crawl::start(plan);
    let gathered = gather::gather(&mut crawl, &workspace, job).await;
    crawl.stop().await;
    blocking(move || {
        let sound = gathered.and_then(|mut gathered| {
            // The next run must ask again, not resume with what an outage gave.
            repeats::sort_out(&workspace, &mut gathered)
                .or_else(|outage| workspace.journal.end().and(Err(outage)))?;
            Ok(gathered)
        });
        // The run's own error matters more than one in tidying up after it.
        let gathered = sound.inspect_err(|_| _ = stand_in::fill_gaps(&workspace))?;
        bundle::write(&workspace, gathered, &libraries)
    })
    .await
}
