//! A page, as the document that Firecrawl's clients expect.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::scrape_options::{DataKey, Layout};
use crate::{
    base::Error,
    convert::{Forms, Page, PageMetadata, Structured, Table},
};

/// Firecrawl's own names for some `<meta>` tags.
const ALIASES: [(&str, &str); 16] = [
    ("keywords", "keywords"),
    ("robots", "robots"),
    ("author", "author"),
    ("generator", "generator"),
    ("og:title", "ogTitle"),
    ("og:description", "ogDescription"),
    ("og:url", "ogUrl"),
    ("og:image", "ogImage"),
    ("og:audio", "ogAudio"),
    ("og:video", "ogVideo"),
    ("og:locale", "ogLocale"),
    ("og:site_name", "ogSiteName"),
    ("article:published_time", "publishedTime"),
    ("article:modified_time", "modifiedTime"),
    ("article:section", "articleSection"),
    ("article:tag", "articleTag"),
];

/// What a page of `extract`, `extractMany` and `crawl` has in common.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScrapedPage {
    pub url: String,
    title: String,
    markdown: String,
    description: Option<String>,
    lang: Option<String>,
    notes: Vec<String>,
    #[serde(flatten)]
    structured: Structured,
}

impl From<Page> for ScrapedPage {
    fn from(page: Page) -> Self {
        let Page { url, title, markdown, description, lang, notes, structured, .. } = page;
        Self { url, title, markdown, description, lang, notes, structured }
    }
}

/// A page, in the formats that were asked for.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    #[serde(skip_serializing_if = "Option::is_none")]
    markdown: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    raw_html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    images: Option<Vec<String>>,
    /// A PNG, as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    screenshot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json: Option<Box<Value>>,
    /// `json`, under its older name.
    #[serde(skip_serializing_if = "Option::is_none")]
    extract: Option<Box<Value>>,
    /// With `fields`.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tables: Option<Vec<Table>>,
    /// What could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    /// `sourceURL`, `url`, `statusCode`, `title`, `description`, `language` and the page's tags.
    metadata: BTreeMap<String, Value>,
}

impl Document {
    /// `source` is the address that was asked for.
    pub fn new(source: &str, page: ScrapedPage, layout: Layout) -> Self {
        let ScrapedPage { url, title, markdown, description, lang, notes, structured } = page;
        let Structured { metadata, tables, mut data, forms } = structured;
        let Forms { html, raw_html, images, links, screenshot, .. } = *forms.unwrap_or_default();
        let PageMetadata { canonical, status, content_type, meta, json_ld, .. } =
            *metadata.unwrap_or_default();
        // A page's other tags could pass for fields whose type a client checks.
        let prefixed = meta.iter().filter(|(name, _)| name.contains(':'));
        let aliased = ALIASES.iter().filter_map(|&(name, alias)| Some((alias, meta.get(name)?)));
        let tags = prefixed.map(|(name, value)| (name.as_str(), value)).chain(aliased);
        let own = [
            ("sourceURL", source.into()),
            ("url", url.into()),
            ("statusCode", status.into()),
            ("contentType", content_type.into()),
            ("title", title.into()),
            ("description", description.into()),
            ("language", lang.into()),
            ("canonical", canonical.into()),
            ("jsonLd", layout.all_metadata.then_some(json_ld).into()),
            ("meta", layout.all_metadata.then(|| Value::from_iter(meta.clone())).into()),
        ];
        let fields = tags.map(|(name, value)| (name, Value::from(value.as_str()))).chain(own);
        let fields = fields.filter(|(_, value)| !value.is_null());
        Self {
            markdown: layout.markdown.then_some(markdown),
            html,
            raw_html,
            links,
            images,
            screenshot: screenshot.as_deref().map(png_url),
            json: data.take_if(|_| layout.data == DataKey::Json),
            extract: data.take_if(|_| layout.data == DataKey::Extract),
            data,
            tables,
            warning: Some(notes.join(" ")).filter(|text| !text.is_empty()),
            metadata: fields.map(|(name, value)| (name.to_owned(), value)).collect(),
        }
    }

    /// Firecrawl's clients learn of a page's error status from its metadata.
    pub fn of_error_status(source: &str, error: Error, layout: Layout) -> Self {
        let metadata = [
            ("sourceURL", Value::from(source)),
            ("url", source.into()),
            ("statusCode", error.status.into()),
            ("error", error.message.into()),
        ];
        Self {
            markdown: layout.markdown.then(String::new),
            metadata: metadata.map(|(name, value)| (name.to_owned(), value)).into(),
            ..Self::default()
        }
    }
}

pub fn png_url(base64: &str) -> String {
    format!("data:image/png;base64,{base64}")
}
