//! The options of `okf`.

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::{crawl::CrawlOptions, llm::ModelOptions};

/// The options of `okf`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(transform = without_page_extras)]
pub struct OkfOptions {
    /// The bundle's folder.
    #[default("./bundle".into())]
    #[schemars(title = "folder")]
    pub output: String,
    /// Fetch and write every page again. The model's cache is kept.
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

/// A concept has frontmatter of its own, and no place for an explanation.
fn without_page_extras(schema: &mut Schema) {
    if let Some(properties) = schema.get_mut("properties").and_then(|all| all.as_object_mut()) {
        properties.retain(|name, _| name != "frontmatter" && name != "explain");
    }
}
