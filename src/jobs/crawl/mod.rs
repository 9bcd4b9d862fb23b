//! A site as a tree of Markdown files, or as a stream of pages.

mod events;
mod gitignore;
mod media;
mod tree;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

pub use self::events::{CrawledPage, SiteEvent};
use self::tree::Tree;
use crate::{
    base::{Code, Job, Result, blocking, options::invalid},
    crawl::{Crawl, CrawlOptions, Outcome, Plan},
    fetch::{Access, Network},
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
    /// Fetch every page again, in place of resuming or asking what has changed.
    pub fresh: bool,
    /// Save images beside the pages, and point the Markdown at them.
    pub download_media: bool,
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
    let start = Address::parse(address)?;
    let network = Network::new(&options.crawl.read.fetch, options.crawl.delay, access)?;
    let mut plan = Plan { dry_run: options.dry_run, ..Plan::new(start, &options.crawl, &network)? };
    let detail = Detail { markdown: options.markdown, skips: options.verbose };
    let needs_output = |option| invalid(option, "it needs an output folder");
    let (plan, tree) = match options.output.clone().filter(|_| !options.dry_run) {
        Some(output) if output.is_empty() => return Err(invalid("output", "expected a folder")),
        Some(output) => {
            blocking(move || {
                Tree::open(output.into(), &mut plan, options)
                    .map(|tree| (plan, Some(Arc::new(tree))))
            })
            .await?
        }
        None if options.dry_run => (plan, None),
        None if options.download_media => return Err(needs_output("downloadMedia")),
        None if options.llms_txt => return Err(needs_output("llmsTxt")),
        None => (plan, None),
    };
    let mut crawl = Crawl::start(plan);
    let ending = relay(&mut crawl, tree.as_ref(), detail, job).await;
    let mut summary = crawl.summary();
    crawl.stop().await;
    if ending.as_ref().is_err_and(|error| error.code != Code::Aborted) {
        return ending;
    }
    if let Some(tree) = tree {
        let is_whole = ending.is_ok();
        summary.notes.extend(blocking(move || tree.close(is_whole)).await?);
    }
    job.emit(&SiteEvent::Summary(summary)).await;
    ending
}

/// What the events tell, besides each page's outcome.
#[derive(Clone, Copy)]
struct Detail {
    markdown: bool,
    skips: bool,
}

async fn relay(
    crawl: &mut Crawl,
    tree: Option<&Arc<Tree>>,
    detail: Detail,
    job: &Job,
) -> Result<()> {
    while let Some(outcome) = job.unless_stopped(crawl.next()).await? {
        let event = match (outcome, tree) {
            (Outcome::Page(page), Some(tree)) => tree.save(*page, job).await?.into(),
            (Outcome::Page(mut page), None) => {
                let content = page.content.take().expect("there is no memory to reuse");
                CrawledPage::succeeded(&page, content.page, None).into()
            }
            (Outcome::Failed { url, depth, error }, _) => {
                let failure = CrawledPage::failed(url, depth, error);
                tree.inspect(|tree| tree.note_failure(&failure));
                failure.into()
            }
            (Outcome::Skipped { url, reason }, _) if detail.skips => {
                SiteEvent::Skipped { url, reason }
            }
            (Outcome::Found { url, depth }, _) => SiteEvent::Found { url: url.into(), depth },
            (Outcome::Started { url, .. }, Some(tree)) => {
                let tree = tree.clone();
                blocking(move || tree.begin(&url)).await?;
                continue;
            }
            (Outcome::Gone(url), Some(tree)) => {
                let tree = tree.clone();
                blocking(move || tree.discard(&url)).await?;
                continue;
            }
            _ => continue,
        };
        job.emit(&if detail.markdown { event } else { event.without_markdown() }).await;
    }
    Ok(())
}
