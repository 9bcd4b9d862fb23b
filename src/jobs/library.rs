//! Reading and removing what crawls have stored, with no request.

use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    base::Result,
    markdown::{Excerpt, PartOptions, Rest, excerpt},
    output::{forget_site, stored_page},
    search::remove_indexes,
    url::{Address, UrlPrefix},
};

/// A stored page, or the part of it that was asked for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredReading {
    url: String,
    markdown: String,
    fragment: Option<String>,
    rest: Option<Rest>,
    downloaded_at: Option<Timestamp>,
}

/// Nothing if the page is not stored.
pub fn read(root: &Path, address: &str, part: &PartOptions) -> Result<Option<StoredReading>> {
    let Some((page, downloaded_at)) = stored_page(root, &Address::parse(address)?.url)? else {
        return Ok(None);
    };
    let Excerpt { markdown, fragment, rest, .. } =
        excerpt(&page.markdown, &page.anchors, page.lang.as_deref(), part)?;
    Ok(Some(StoredReading { url: page.url, markdown, fragment, rest, downloaded_at }))
}

/// Returns how many pages were removed.
pub fn forget(root: &Path, site: &str) -> Result<usize> {
    let removed = forget_site(root, &UrlPrefix::parse(site)?)?;
    if removed > 0 {
        remove_indexes(root);
    }
    Ok(removed)
}

/// Whether the address is beneath the site, as `forget` takes it.
pub fn is_within(address: &str, site: &str) -> Result<bool> {
    Ok(UrlPrefix::parse(site)?.holds(&Address::parse(address)?.url))
}
