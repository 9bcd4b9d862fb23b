//! A site as a tree of Markdown files, or as a stream of pages.

mod events;

use std::{path::Path, sync::Arc};

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use smart_default::SmartDefault;

pub use self::events::{CrawledPage, SiteEvent};
use self::events::{FailedPage, SucceededPage};
use crate::{
    base::{Code, Job, Result, blocking, options::invalid},
    corpus::{Decision, PageFailure, SiteUpdate},
    crawl::{CrawlOptions, Plan},
    fetch::{Access, Network},
    llm::{SchemaFiller, SchemaOptions},
    output::{Tree, TreeOptions, make_cache},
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
    #[serde(flatten)]
    pub schema: SchemaOptions,
}

/// Emits `SiteEvent`s. The summary comes last, even when the job is stopped.
pub async fn crawl(address: &str, options: SiteOptions, access: Access, job: &Job) -> Result<()> {
    let start = Address::parse_start(address)?;
    options.schema.check(options.crawl.read.extract.structure.fields.is_set())?;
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
    let (mut failures, mut without_data) = (Vec::new(), 0);
    let ending = async {
        let filler = open_filler(&options, tree.is_some(), network).await?;
        let views = (tree.as_ref(), filler.as_ref());
        relay(&mut update, views, &options, (&mut failures, &mut without_data), job).await
    };
    let ending = ending.await;
    let mut summary = update.end().await;
    summary.pages_succeeded -= without_data;
    summary.pages_failed += without_data;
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

/// A crawl that saves its pages keeps the model's replies too, so an unchanged page costs no call.
async fn open_filler(
    options: &SiteOptions,
    has_tree: bool,
    network: Arc<Network>,
) -> Result<Option<SchemaFiller>> {
    if !options.schema.is_set() || options.dry_run {
        return Ok(None);
    }
    let (schema, output) = (options.schema.clone(), options.output.clone().filter(|_| has_tree));
    blocking(move || {
        let cache = output.map(|output| make_cache(Path::new(&output))).transpose()?;
        SchemaFiller::new(&schema, &network, cache.as_deref())
    })
    .await
}

/// The model's data for an accepted page. The inner error is that page's alone.
async fn data_of(
    decision: &Decision,
    filler: Option<&SchemaFiller>,
) -> Result<Option<Result<Value>>> {
    let (Decision::Accept { observation, .. }, Some(filler)) = (decision, filler) else {
        return Ok(None);
    };
    let (page, content) =
        observation.page().zip(observation.content.as_ref()).expect("it is accepted");
    filler.fill(page.url.as_str(), &content.markdown).await.map(Some)
}

/// `without_data` counts the pages that were accepted, and then failed for the model's reply.
async fn relay(
    update: &mut SiteUpdate,
    (tree, filler): (Option<&Arc<Tree>>, Option<&SchemaFiller>),
    options: &SiteOptions,
    (failures, without_data): (&mut Vec<FailedPage>, &mut u32),
    job: &Job,
) -> Result<()> {
    while let Some(decisions) = job.unless_stopped(update.next()).await? {
        let saved = match tree {
            Some(tree) => tree.apply(decisions, job).await?,
            None => decisions.into_iter().map(|decision| (decision, None)).collect(),
        };
        let data = try_join_all(saved.iter().map(|(decision, _)| data_of(decision, filler)));
        let data = if filler.is_some() { job.unless_stopped(data).await? } else { data.await? };
        for ((decision, path), data) in saved.into_iter().zip(data) {
            let (decision, data) = match (decision, data.transpose()) {
                (Decision::Accept { observation, .. }, Err(error)) => {
                    *without_data += 1;
                    (Decision::Fail(PageFailure::of(&observation, error, true)), None)
                }
                (decision, data) => (decision, data.unwrap_or_default()),
            };
            let event = match decision {
                Decision::Accept { observation, .. } => {
                    let page = SucceededPage::new(&observation, path, options.markdown, data);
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
