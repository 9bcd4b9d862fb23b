//! Jina Reader's API: `GET /<url>`, and `POST /` with the address in JSON.

mod headers;

use std::fmt::Write;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, Method, StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(super) use self::headers::SUPPORTED as HEADERS;
use self::headers::{Form, Wishes};
use super::{
    Service, ServiceState,
    body::JsonBytes,
    error::{ApiError, ApiResult},
    firecrawl::png_url,
    scraper::parse_address,
};
use crate::{
    base::{Code, Error, to_json},
    convert::{Forms, Page},
    markdown::link,
};

/// With "Accept: application/json".
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ReaderAnswer")]
pub struct Answer {
    /// Always 200.
    code: u16,
    /// Always 20000.
    status: u16,
    data: Reading,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
struct Reading {
    title: String,
    description: String,
    url: String,
    /// Markdown.
    content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    published_time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// A PNG, as a `data:` URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    screenshot_url: Option<String>,
    /// The same, of the whole page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pageshot_url: Option<String>,
    /// Each address, by its text.
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    images: Option<Map<String, Value>>,
    /// What could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
    usage: Usage,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Usage {
    tokens: usize,
}

/// A page that could not be read.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ReaderFailure")]
pub struct Failure<'a> {
    data: (),
    /// The HTTP status.
    code: u16,
    /// The cause, for programs.
    name: &'a str,
    message: &'a str,
    readable_message: &'a str,
}

impl<'a> From<&'a ApiError> for Failure<'a> {
    fn from(ApiError { status, error }: &'a ApiError) -> Self {
        let (code, name, message) = (status.as_u16(), &error.code, &error.message);
        Self { data: (), code, name, message, readable_message: message }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReaderRequest {
    /// It may have a `#/route`, which a path cannot carry.
    url: String,
}

pub fn owns(uri: &Uri) -> bool {
    uri.path() == "/" || address_in(uri).is_some()
}

/// The address that a path holds. `/favicon.ico` holds none, since `ico` is no top-level domain.
pub fn address_in(uri: &Uri) -> Option<String> {
    let given = uri.path_and_query()?.as_str().strip_prefix('/')?;
    let is_encoded = given.split(['/', '?']).next()?.to_ascii_lowercase().contains("%2f");
    let given = match is_encoded {
        true => percent_decode_str(given).decode_utf8_lossy(),
        false => given.into(),
    };
    let host = given.split(['/', '?', ':']).next()?.to_ascii_lowercase();
    if let ("http" | "https", Some((_, rest))) = (&*host, given.split_once(':')) {
        // A proxy in front may have merged the two slashes.
        return Some(format!("{host}://{}", rest.trim_start_matches('/')));
    }
    let is_domain = psl::domain(host.as_bytes()).is_some_and(|it| it.suffix().is_known());
    is_domain.then(|| given.into_owned())
}

/// The router's fallback, since an address may be any path.
pub(super) async fn read_path(
    State(service): ServiceState,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> ApiResult<Response> {
    let unknown = || Error::new(Code::NotFound, "There is no such route. See /openapi.json.");
    let typed = address_in(&uri).filter(|_| method == Method::GET).ok_or_else(unknown)?;
    service.guard.check_token(&headers)?;
    service.guard.refuse_web_pages(&headers)?;
    read(&service, &typed, &headers).await
}

pub(super) async fn read_posted(
    State(service): ServiceState,
    headers: HeaderMap,
    body: JsonBytes,
) -> ApiResult<Response> {
    read(&service, &body.parse::<ReaderRequest>()?.url, &headers).await
}

async fn read(service: &Service, typed: &str, headers: &HeaderMap) -> ApiResult<Response> {
    let mut options = service.scraper.page_options([&parse_address(typed)?.url]);
    let wishes = headers::apply(headers, &mut options)?;
    let page = service.scraper.scrape(typed, options, wishes.deadline).await?;
    let mut page = page.map_err(ApiError::of_page)?;
    if let Some(budget) = wishes.token_budget.filter(|&budget| page.tokens > budget) {
        let message =
            format!("{} has about {} tokens, over the budget of {budget}.", page.url, page.tokens);
        return Err(ApiError::new(StatusCode::CONFLICT, "TOO_LARGE", message));
    }
    let forms = *page.structured.forms.take().unwrap_or_default();
    let accepts = |kind| {
        headers.get(header::ACCEPT).and_then(|it| it.to_str().ok()).is_some_and(|it| {
            // axios lists JSON beside `*/*`, which states no preference.
            it.contains(kind) && !it.contains("*/*")
        })
    };
    let (kind, body) = if accepts("application/json") {
        let data = Reading::new(page, forms, &wishes);
        return Ok(Json(Answer { code: 200, status: 20_000, data }).into_response());
    } else if accepts("text/event-stream") {
        let data = to_json(&Reading::new(page, forms, &wishes));
        ("text/event-stream", format!("event: data\ndata: {data}\n\n").into_bytes())
    } else if let Some(picture) = &forms.screenshot {
        ("image/png", BASE64_STANDARD.decode(picture).unwrap_or_default())
    } else {
        (
            "text/plain; charset=utf-8",
            Reading::new(page, forms, &wishes).into_text(wishes.form).into(),
        )
    };
    // A browser must never take a page's HTML for this server's own.
    let headers = [(header::CONTENT_TYPE, kind), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, body).into_response())
}

impl Reading {
    fn new(page: Page, forms: Forms, wishes: &Wishes) -> Self {
        let Forms { html, raw_html, text, images, screenshot, .. } = forms;
        let mut picture = screenshot.as_deref().map(png_url);
        let numbered = |(url, number): (String, usize)| (format!("Image {number}"), url.into());
        Self {
            title: page.title,
            description: page.description.unwrap_or_default(),
            url: page.url,
            content: page.markdown,
            published_time: page.published,
            html: raw_html.or(html),
            text,
            pageshot_url: picture.take_if(|_| wishes.form == Form::Pageshot),
            screenshot_url: picture,
            links: wishes.lists_links.then(|| {
                let mut links = Map::new();
                for it in page.links {
                    // Two links with one text would share a key.
                    let key = if links.contains_key(&it.title) { it.url.clone() } else { it.title };
                    links.insert(key, it.url.into());
                }
                links
            }),
            images: images.map(|urls| urls.into_iter().zip(1..).map(numbered).collect()),
            warning: Some(page.notes.join(" ")).filter(|text| !text.is_empty()),
            usage: Usage { tokens: page.tokens },
        }
    }

    fn into_text(self, form: Form) -> String {
        if let Some(text) = self.html.or(self.text) {
            return text;
        }
        let mut text = String::new();
        if form == Form::Content {
            let lines = [
                ("Title", Some(self.title)),
                ("URL Source", Some(self.url)),
                ("Published Time", self.published_time),
                ("Warning", self.warning),
            ];
            for (name, value) in lines.into_iter().filter_map(|(name, it)| Some((name, it?))) {
                let _ = write!(text, "{name}: {value}\n\n");
            }
            text.push_str("Markdown Content:\n");
        }
        text.extend([self.content.trim_end(), "\n"]);
        for (heading, mark, list) in
            [("Images", "!", self.images), ("Links/Buttons", "", self.links)]
        {
            let Some(list) = list else { continue };
            let _ = writeln!(text, "\n{heading}:");
            for (title, url) in &list {
                let _ = writeln!(text, "- {mark}{}", link(title, url.as_str().unwrap_or_default()));
            }
        }
        text
    }
}
