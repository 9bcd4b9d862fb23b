//! A site as a tree of Markdown files, or as a stream of pages.

mod events;

use std::{path::Path, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

pub use self::events::{CrawledPage, SiteEvent};
use self::events::{FailedPage, SucceededPage};
use crate::{
    base::{Code, Job, Result, blocking, options::invalid},
    corpus::{Decision, SiteUpdate},
    crawl::{CrawlOptions, Plan},
    fetch::{Access, Network},
    output::{Tree, TreeOptions},
    url::Address,
};

/// The options of `crawl` and `crawlStream`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SiteOptions {
    /// The folder to save pages in.
    #[schemars(title = "folder")]
    pub output: Option<String>,
    /// Remove this host's folder first, once the start page has answered.
    pub clean: bool,
    /// Download every page, accept even what looks like an outage, and drop what nothing links to.
    pub fresh: bool,
    /// Save images beside the pages, and point the Markdown at them.
    pub download_media: bool,
    /// Point the links between saved pages at their files, so that the site can be read offline.
    pub local_links: bool,
    /// Also write llms.txt, a map of the site, and llms-full.txt, all of its text.
    pub llms_txt: bool,
    /// List what the start page and the sitemaps lead to. Nothing else is fetched, and nothing saved.
    pub dry_run: bool,
    /// Give each page's Markdown in the result, as well as in its file.
    #[default(true)]
    pub markdown: bool,
    /// Name every address that is skipped, and why.
    pub verbose: bool,
    #[serde(flatten)]
    pub crawl: CrawlOptions,
}

/// Emits `SiteEvent`s. The summary comes last, even when the job is stopped.
pub async fn crawl(address: &str, options: SiteOptions, access: Access, job: &Job) -> Result<()> {
    let start = Address::parse_start(address)?;
    let network = Network::new(&options.crawl.read.fetch, options.crawl.delay, access)?;
    let plan = Plan {
        dry_run: options.dry_run,
        is_fresh: options.fresh || options.clean,
        ..Plan::new(start, &options.crawl, &network)?
    };
    let needs_output = |option| invalid(option, "it needs an output folder");
    let (mut update, tree) = match options.output.clone().filter(|_| !options.dry_run) {
        Some(output) if output.is_empty() => return Err(invalid("output", "expected a folder")),
        Some(output) => {
            let SiteOptions { clean, download_media, llms_txt, local_links, crawl, .. } =
                options.clone();
            blocking(move || {
                let plan = plan.saving_to(Path::new(&output))?;
                let options = TreeOptions {
                    clean,
                    download_media,
                    llms_txt,
                    local_links,
                    strip_query: crawl.strip_query,
                };
                let (tree, site) = Tree::open(Path::new(&output), &plan, options)?;
                Ok((SiteUpdate::start(plan, &crawl, Some(site))?, Some(Arc::new(tree))))
            })
            .await?
        }
        None if options.download_media && !options.dry_run => {
            return Err(needs_output("downloadMedia"));
        }
        None if options.local_links && !options.dry_run => return Err(needs_output("localLinks")),
        None if options.llms_txt && !options.dry_run => return Err(needs_output("llmsTxt")),
        None => (SiteUpdate::start(plan, &options.crawl, None)?, None),
    };
    let mut failures = Vec::new();
    let ending = relay(&mut update, tree.as_ref(), &options, &mut failures, job).await;
    let mut summary = update.end().await;
    if ending.as_ref().is_err_and(|error| error.code != Code::Aborted) {
        return ending;
    }
    if let Some(tree) = tree {
        let errors = (!failures.is_empty()).then(|| serde_json::to_string_pretty(&failures));
        let (errors, is_whole) =
            (errors.map(|json| json.expect("pages serialise") + "\n"), ending.is_ok());
        summary.notes.extend(blocking(move || tree.close(errors, is_whole)).await?);
    }
    job.emit(&SiteEvent::Summary(summary)).await;
    ending
}

async fn relay(
    update: &mut SiteUpdate,
    tree: Option<&Arc<Tree>>,
    options: &SiteOptions,
    failures: &mut Vec<FailedPage>,
    job: &Job,
) -> Result<()> {
    while let Some(decisions) = job.unless_stopped(update.next()).await? {
        let saved = match tree {
            Some(tree) => tree.apply(decisions, job).await?,
            None => decisions.into_iter().map(|decision| (decision, None)).collect(),
        };
        for (decision, path) in saved {
            let event = match decision {
                Decision::Accept { observation, .. } => {
                    let page = SucceededPage::new(&observation, path, options.markdown);
                    job.emit(&SiteEvent::Page(CrawledPage::Succeeded(page))).await;
                    continue;
                }
                Decision::Fail(failure) => {
                    let page = FailedPage::from(failure);
                    failures.extend(tree.map(|_| page.clone()));
                    SiteEvent::Page(CrawledPage::Failed(page))
                }
                Decision::Found { url, depth } => SiteEvent::Found { url: url.into(), depth },
                other => match other.skip().filter(|_| options.verbose) {
                    Some((url, reason)) => SiteEvent::Skipped { url: url.into(), reason },
                    None => continue,
                },
            };
            job.emit(&event).await;
        }
    }
    Ok(())
}
