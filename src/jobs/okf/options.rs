//! The options of `okf`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{crawl::CrawlOptions, llm::ModelOptions};

/// The options of `okf`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = CrawlOptions::hide_page_extras, transform = CrawlOptions::hide_fields)]
pub struct OkfOptions {
    /// The bundle's folder.
    #[default("./bundle".into())]
    #[schemars(title = "folder")]
    pub output: String,
    /// Download every page, accept even what looks like an outage, and drop what nothing links to.
    pub fresh: bool,
    /// Name each concept's source in its frontmatter.
    #[default(true)]
    pub citations: bool,
    /// Write viz.html, a map of the pages and their links.
    #[default(true)]
    pub viz: bool,
    /// Also write llms.txt, a map of the site, and llms-full.txt, all of its text.
    pub llms_txt: bool,
    /// Name every address that is skipped, and why.
    pub verbose: bool,
    #[serde(flatten)]
    pub crawl: CrawlOptions,
    #[serde(flatten)]
    pub model: ModelOptions,
}
