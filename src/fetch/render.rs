//! Rendering pages that need JavaScript. The browser lives outside Rust and has no network of its
//! own: its requests go through a `PageLoad`, so every fetch rule holds for scripts too.

mod assets;
mod page_load;
mod polling;
mod settle;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderValue},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub(super) use self::assets::Assets;
pub use self::page_load::{PageLoad, PageRequest};
use super::{Document, Reader, Response};
use crate::{
    base::{Code, Error, Result, options::invalid},
    convert::{Format, Resources},
    url::{as_link, is_web},
};

/// When and how a browser is used.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RenderOptions {
    /// When to use a browser: "auto" is only for a page that is an empty shell without one.
    #[schemars(title = "when")]
    pub render: Render,
    /// Use a browser, and wait until an element matches this selector.
    #[schemars(title = "css")]
    pub wait_for: Option<String>,
    /// The Chrome, Chromium or Edge to start, or the DevTools address of one that is running.
    #[schemars(title = "path or url")]
    pub browser: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Render {
    #[default]
    Auto,
    Never,
    Always,
}

impl RenderOptions {
    /// Whether the user asked for a browser, whatever the page.
    fn is_forced(&self) -> bool {
        self.render == Render::Always || self.wait_for.is_some()
    }
}

pub trait Browser: Send + Sync {
    /// Opens the page in a tab, and probes it until `PageLoad::is_ready`.
    fn render(&self, load: Arc<PageLoad>) -> BoxFuture<'_, RenderOutcome>;
}

/// The result of rendering a page in a tab.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum RenderOutcome {
    /// `html` is `None` past the size limit.
    Page {
        url: Url,
        html: Option<String>,
    },
    /// A script navigated to another document. `cookies` are those that the tab would send there.
    Redirect {
        url: Url,
        cookies: Vec<String>,
    },
    BadSelector,
    /// No browser is installed, or playwright-core is not.
    Missing {
        advice: String,
    },
    Failed {
        cause: String,
    },
}

pub(super) enum Rendered {
    Page(Box<Document>),
    Redirect(Url),
}

impl Reader {
    pub(super) fn wants_browser(&self, document: &Document) -> bool {
        let is_html = document.extraction.format == Format::Html;
        let is_route = document.url.fragment().is_some_and(|route| !matches!(route, "/" | "!/"));
        self.render.render != Render::Never
            && is_web(&document.url)
            && (is_shell(document) || is_html && (is_route || self.render.is_forced()))
    }

    /// `requested` is the response's address with any token, which the page's scripts may need.
    pub(super) async fn render(&self, response: Response, requested: &Url) -> Result<Rendered> {
        let (first, mut headers) = (response.url.clone(), response.headers.clone());
        let network = &self.fetcher.network;
        let Some(browser) = &network.access.browser else {
            return Err(self.no_browser_error(&first, "This program gives cyte no browser."));
        };
        let load = PageLoad::new(
            self.fetcher.clone(),
            self.fetcher.as_sent(requested),
            response,
            self.render.clone(),
        );
        let (url, html) = match load.with_deadline(browser.render(load.clone())).await? {
            RenderOutcome::Page { url, html } => (url, html),
            RenderOutcome::Redirect { url, cookies } => {
                cookies.iter().for_each(|cookie| network.jar.add_cookie_str(cookie, &url));
                return Ok(Rendered::Redirect(url));
            }
            RenderOutcome::BadSelector => {
                return Err(invalid("waitFor", "expected a CSS selector"));
            }
            RenderOutcome::Missing { advice } => return Err(self.no_browser_error(&first, &advice)),
            RenderOutcome::Failed { cause } => {
                return Err(Error::new(Code::Browser, format!("Cannot render {first}: {cause}")));
            }
        };
        let Some(html) = html.filter(|html| html.len() <= network.max_bytes) else {
            let message = format!(
                "{first} is larger than {} bytes once rendered. A higher --max-bytes admits it.",
                network.max_bytes
            );
            return Err(Error::new(Code::TooLarge, message));
        };
        let url = if url.origin() == first.origin() { as_link(url) } else { first };
        let url = self.fetcher.secrets().hide(&url).into_owned();
        let utf8 = HeaderValue::from_static("text/html; charset=utf-8");
        headers.insert(CONTENT_TYPE, utf8);
        let response = Response { url, status: StatusCode::OK, headers, body: html.into() };
        let (mut document, _) = self.convert(response, Resources::default()).await?;
        let is_shell = is_shell(&document);
        document.failed_requests = load.check(is_shell)?;
        // A short rendered page can still look like an empty shell, but its scripts have run.
        document.extraction.interstitial.take_if(|_| is_shell);
        document.validators = None;
        Ok(Rendered::Page(document.into()))
    }

    fn no_browser_error(&self, url: &Url, advice: &str) -> Error {
        match self.render.is_forced() || self.render.browser.is_some() {
            true => Error::new(Code::Browser, format!("Cannot render {url}. {advice}")),
            false => Error::new(
                Code::NeedsJavascript,
                format!("{url} needs JavaScript, which takes a browser. {advice}"),
            ),
        }
    }
}

fn is_shell(document: &Document) -> bool {
    document
        .extraction
        .interstitial
        .as_ref()
        .is_some_and(|found| found.code == Code::NeedsJavascript)
}
