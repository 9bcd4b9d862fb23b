//! Rendering pages that need JavaScript. The browser lives outside Rust and has no network of its
//! own: its requests go through a `PageLoad`, so every fetch rule holds for scripts too.

mod actions;
mod assets;
mod options;
mod page_load;
mod polling;
mod settle;
mod step_report;
mod typed_secrets;

use std::sync::Arc;

use futures_util::future::BoxFuture;
use reqwest::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderValue},
};
use serde::Deserialize;
use url::Url;

pub(super) use self::assets::Assets;
use self::step_report::{Shortfall, StepProblem};
pub use self::{
    actions::{Action, Actions},
    options::{Render, RenderOptions, Screenshot},
    page_load::{PageLoad, PageRequest},
};
use super::{Document, Reader, Response};
use crate::{
    base::{Code, Error, Result, options::invalid},
    convert::Format,
    url::{as_link, is_web},
};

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
        /// A PNG, in Base64.
        screenshot: Option<String>,
        shortfall: Option<Shortfall>,
    },
    /// A script navigated to another document. `cookies` are those that the tab would send there.
    Redirect {
        url: Url,
        cookies: Vec<String>,
    },
    BadSelector,
    /// `step` counts from 0 in `RenderOptions::steps`.
    StepFailed {
        step: usize,
        problem: StepProblem,
    },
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
        let first = response.url.clone();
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
        let (url, html, screenshot, shortfall) = match load
            .with_deadline(browser.render(load.clone()))
            .await?
        {
            RenderOutcome::Page { url, html, screenshot, shortfall } => {
                (url, html, screenshot, shortfall)
            }
            RenderOutcome::Redirect { url, cookies } => {
                cookies.iter().for_each(|cookie| network.jar.add_cookie_str(cookie, &url));
                return Ok(Rendered::Redirect(url));
            }
            RenderOutcome::BadSelector => {
                return Err(invalid("waitFor", "expected a CSS selector"));
            }
            RenderOutcome::StepFailed { step, problem } => {
                load.shown_document()?;
                return Err(self.render.step_error(&first, &load, step, problem));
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
        let (shown, secrets) = (load.shown_document()?, load.typed_secrets());
        let url = if url.origin() == shown.url.origin() { as_link(url) } else { shown.url.clone() };
        let url = secrets.hide(self.fetcher.secrets().hide(&url).into_owned());
        let (html, mut headers) = (secrets.redact(html), shown.headers.clone());
        let utf8 = HeaderValue::from_static("text/html; charset=utf-8");
        headers.insert(CONTENT_TYPE, utf8);
        let response = Response { url, status: StatusCode::OK, headers, body: html.into() };
        let (mut document, _) = self.convert(response, load.take_resources()).await?;
        let is_shell = is_shell(&document);
        document.failed_requests = load.check(is_shell)?;
        // A short rendered page can still look like an empty shell, but its scripts have run.
        document.extraction.interstitial.take_if(|_| is_shell);
        document.validators = None;
        let page = &mut document.extraction.page;
        page.notes.extend(
            shortfall.map(|why| format!("{} {}", page.url, self.render.describe_shortfall(why))),
        );
        if screenshot.is_some() {
            page.structured.forms.get_or_insert_default().screenshot = screenshot;
        }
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
