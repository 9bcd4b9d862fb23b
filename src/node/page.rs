//! The binding for `extractHtml`, the one call that runs on its caller's thread.

use napi::bindgen_prelude::Either;
use napi_derive::napi;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use crate::{
    address::Address,
    job::to_json,
    options,
    page::{ExtractOptions, Extractor, Page, Source},
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<HtmlOptions>("ExtractHtmlOptions");
    catalog.result::<Page>();
}

/// The options of `extractHtml`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct HtmlOptions {
    /// The page's address. Without it, relative links stay as they are.
    url: Option<String>,
    #[serde(flatten)]
    extract: ExtractOptions,
}

#[napi(catch_unwind)]
pub fn extract_html(html: Either<String, &[u8]>, options: String) -> napi::Result<String> {
    let options: HtmlOptions = options::read(&options)?;
    let url = options.url.as_deref().map(Address::parse).transpose()?.map(|address| address.url);
    let (bytes, content_type) = match &html {
        // A string has been decoded already, whatever its `<meta>` says.
        Either::A(text) => (text.as_bytes(), Some("text/html; charset=utf-8")),
        Either::B(bytes) => (*bytes, None),
    };
    let source = Source { bytes, url: url.as_ref(), content_type };
    let extraction = Extractor::new(&options.extract)?.extract(source)?;
    Ok(to_json(&extraction.obstacle.map_or(Ok(extraction.page), Err)?))
}
