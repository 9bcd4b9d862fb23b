//! A page's links, filtered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Input, Session};
use crate::{
    base::{Code, Result},
    convert::{ExtractOptions, Link, LinkType},
    fetch::{Access, Delay, FetchOptions, ReadOptions, RenderOptions},
};

/// The options of `links`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct LinksOptions {
    /// Only links within the page's site.
    pub internal: bool,
    /// Only links to other sites.
    pub external: bool,
    /// Only links whose title or address holds this text, in any letter case.
    #[schemars(title = "text")]
    pub r#match: Option<String>,
    /// Only links in the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub select: Option<String>,
    /// No links from the elements that match this CSS selector.
    #[schemars(title = "css")]
    pub remove: Option<String>,
    #[serde(flatten)]
    pub render: RenderOptions,
    #[serde(flatten)]
    pub fetch: FetchOptions,
}

pub async fn links(input: Input, options: LinksOptions, access: Access) -> Result<Vec<Link>> {
    let LinksOptions { internal, external, r#match, select, remove, render, fetch } = options;
    let render = RenderOptions { requires_targets: true, ..render };
    let extract =
        ExtractOptions { select, remove, narrows_links: true, ..ExtractOptions::default() };
    let extraction = Session::new(
        &ReadOptions { extract, render, fetch },
        None,
        Delay::Milliseconds(0),
        access,
    )?
    .read(input)
    .await?;
    let mut links = extraction.page.links;
    // An unrendered app shell often has all its navigation links, but a bot check has none of the
    // page's.
    if let Some(interstitial) =
        extraction.interstitial.filter(|error| error.code == Code::Blocked || links.is_empty())
    {
        return Err(interstitial);
    }
    let wanted = r#match.unwrap_or_default().to_lowercase();
    links.retain(|link| {
        let is_of_kind = internal == external || internal == (link.kind == LinkType::Internal);
        is_of_kind
            && [&link.title, &link.url].iter().any(|text| text.to_lowercase().contains(&wanted))
    });
    Ok(links)
}
