//! The binding for `extractHtml`, the one call that runs on its caller's thread.

use napi::bindgen_prelude::{Either, Latin1String, Utf16String};
use napi_derive::napi;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use crate::{
    base::{Code, Error, options, to_json},
    convert::{ExtractOptions, Extractor, Format, Link, LinkType, Page, Source},
    url::Address,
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

/// Returns the page as JSON, then its Markdown, then three lines for each link. Those two long
/// parts reach JavaScript several times faster as plain strings.
#[napi(catch_unwind)]
pub fn extract_html(html: Either<String, &[u8]>, options: String) -> napi::Result<Vec<JsText>> {
    let options: HtmlOptions = options::read(&options)?;
    let url = options.url.as_deref().map(Address::parse).transpose()?.map(|address| address.url);
    let (bytes, content_type) = match &html {
        // A string has been decoded already, whatever its `<meta>` says.
        Either::A(text) => (text.as_bytes(), Some("text/html; charset=utf-8")),
        Either::B(bytes) => (*bytes, Some("text/html")),
    };
    let source = Source { url: url.as_ref(), content_type, ..Source::of(bytes) };
    if Format::of(source)?.0 != Format::Html {
        let message = "The input is a PDF or an office file, not HTML. extractBytes reads those.";
        return Err(Error::new(Code::UnsupportedContent, message).into());
    }
    let extraction = Extractor::new(&options.extract)?.extract(source)?;
    let mut page = extraction.interstitial.map_or(Ok(extraction.page), Err)?;
    let markdown = std::mem::take(&mut page.markdown);
    let mut links = String::with_capacity(page.links.len() * 128);
    for Link { title, url, kind } in std::mem::take(&mut page.links) {
        links.extend([
            title.as_str(),
            "\n",
            &url,
            if kind == LinkType::Internal { "\n\n" } else { "\nexternal\n" },
        ]);
    }
    Ok([to_json(&page), markdown, links].map(to_js_text).into())
}

type JsText = Either<Latin1String, Utf16String>;

/// V8 copies a string in either of its own encodings, and is slow to decode UTF-8.
fn to_js_text(text: String) -> JsText {
    if text.is_ascii() {
        return Either::A(text.into());
    }
    let mut units = vec![0; text.len()];
    let length = encoding_rs::mem::convert_str_to_utf16(&text, &mut units);
    units.truncate(length);
    Either::B(units.into())
}
