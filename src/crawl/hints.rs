//! What decides whether a page is one that the user means, besides its address. It is stored with
//! the page's links, so that a page that needs no download is judged the same.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{calendar, copies, editions::title_digest, logout, signed_links::unsigned};
use crate::{
    base::to_json,
    convert::{Declarations, Page},
    url::without_site_credentials,
};

/// A search page has no more than a title, a form and a hint.
const MAX_STUB_BYTES: usize = 300;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PageHints {
    #[serde(skip_serializing_if = "Declarations::is_empty")]
    pub declared: Declarations,
    /// In lower case.
    pub lang: Option<String>,
    /// A digest that is the same in every version of a manual.
    pub title: u32,
    pub is_stub: bool,
    /// See `copies::has_refinements`.
    pub has_refinements: bool,
    /// See `calendar::fingerprint`.
    pub calendar: Option<u64>,
    /// The links whose text says that they end the session, if there is one.
    pub logouts: Vec<String>,
}

/// A page's links and hints.
#[derive(Default)]
pub struct PageLinks {
    pub urls: Vec<String>,
    pub hints: PageHints,
}

impl PageLinks {
    /// Takes the links out of `page`.
    pub fn take(
        url: &Url,
        page: &mut Page,
        frames: Vec<Url>,
        declared: Declarations,
        is_signed_in: bool,
    ) -> Self {
        let logouts =
            page.links.iter().filter(|link| is_signed_in && logout::is_label(&link.title));
        let mut hints = PageHints {
            declared,
            lang: page.lang.as_deref().map(str::to_ascii_lowercase),
            title: title_digest(&page.title),
            is_stub: page.markdown.len() <= MAX_STUB_BYTES,
            has_refinements: false,
            calendar: calendar::fingerprint(url, &page.markdown),
            logouts: logouts.map(|link| link.url.clone()).collect(),
        };
        let links = page.links.drain(..).map(|link| link.url);
        let urls: Vec<_> = links.chain(frames.into_iter().map(String::from)).collect();
        hints.has_refinements = copies::has_refinements(url, &urls);
        Self { urls, hints }
    }

    /// A link a line, and then the hints as JSON, with no credentials. Also says whether a link had any.
    pub fn to_text(&self) -> (String, bool) {
        let (mut text, mut is_signed) = (String::new(), false);
        for url in &self.urls {
            let clean = unsigned(url);
            is_signed |= clean.is_some();
            text.extend([clean.as_deref().unwrap_or(url), "\n"]);
        }
        let mut hints = self.hints.clone();
        hints
            .logouts
            .iter_mut()
            .for_each(|url| *url = unsigned(url).unwrap_or_else(|| url.clone()));
        for url in hints.declared.urls_mut() {
            *url = without_site_credentials(url).into_owned();
        }
        (text + &to_json(&hints), is_signed)
    }

    pub fn from_text(text: &str) -> Self {
        let (urls, json) = text.rsplit_once('\n').unwrap_or(("", text));
        Self {
            urls: urls.lines().map(String::from).collect(),
            hints: serde_json::from_str(json).unwrap_or_default(),
        }
    }
}
