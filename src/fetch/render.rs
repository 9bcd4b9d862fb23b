//! Pages that need their scripts run. The browser itself lives outside Rust, and has no network
//! of its own: it asks a `Visit` for everything, so every rule on requests holds for scripts too.

mod assets;
mod polling;
mod settle;
mod visit;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderMap, HeaderValue},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub(super) use self::assets::Assets;
pub use self::visit::{PageRequest, Visit};
use super::{Document, Reader, Response};
use crate::{
    base::{Code, Error, Result, options::invalid},
    url::as_link,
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
    fn insists(&self) -> bool {
        self.render == Render::Always || self.wait_for.is_some()
    }
}

pub trait Browser: Send + Sync {
    /// Opens the visit's address in a tab, and looks at it until the visit has seen enough.
    fn render(&self, visit: Arc<Visit>) -> BoxFuture<'_, Ending>;
}

/// How a tab's work ended.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Ending {
    /// `html` is `None` past the size limit.
    Page {
        url: Url,
        html: Option<String>,
    },
    /// A script left for another document. `cookies` are those that the tab would send there.
    Redirect {
        url: Url,
        cookies: Vec<String>,
    },
    BadSelector,
    /// There is no browser, or nothing to drive it with.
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
    pub(super) fn wants_browser(&self, document: &Document, response: &Response) -> bool {
        let is_html = response.content_type().is_none_or(|kind| kind.contains("html"));
        let is_route = document.url.fragment().is_some_and(|route| !matches!(route, "/" | "!/"));
        self.render.render != Render::Never
            && (is_shell(document) || is_html && (is_route || self.render.insists()))
    }

    pub(super) async fn render(&self, response: Response) -> Result<Rendered> {
        let (first, moved) = (response.url.clone(), response.moved);
        let network = &self.fetcher.network;
        let Some(browser) = &network.access.browser else {
            return Err(self.missing(&first, "This program gives cyte no browser."));
        };
        let visit = Visit::new(self.fetcher.clone(), response, self.render.clone());
        let (url, html) = match visit.oversee(browser.render(visit.clone())).await? {
            Ending::Page { url, html } => (url, html),
            Ending::Redirect { url, cookies } => {
                cookies.iter().for_each(|cookie| network.jar.add_cookie_str(cookie, &url));
                return Ok(Rendered::Redirect(url));
            }
            Ending::BadSelector => return Err(invalid("waitFor", "expected a CSS selector")),
            Ending::Missing { advice } => return Err(self.missing(&first, &advice)),
            Ending::Failed { cause } => {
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
        let utf8 = HeaderValue::from_static("text/html; charset=utf-8");
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, utf8)]);
        let response = Response { url, status: StatusCode::OK, headers, body: html.into(), moved };
        let (mut document, _) = self.convert(response).await?;
        let is_shell = is_shell(&document);
        visit.check(is_shell)?;
        // A few words in a mount point look like a shell, but these are what the scripts wrote.
        document.extraction.interstitial.take_if(|_| is_shell);
        document.validators = None;
        Ok(Rendered::Page(document.into()))
    }

    fn missing(&self, url: &Url, advice: &str) -> Error {
        match self.render.insists() || self.render.browser.is_some() {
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
