//! From an address to a page: redirects of both kinds, conversion, and a browser if it takes one.

use std::sync::Arc;

use reqwest::StatusCode;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Anywhere, Fetcher, Gate, RenderOptions, Request, Response, Validators,
    redirects::RedirectChain, render::Rendered,
};
use crate::{
    base::{Code, Error, Result, compute},
    convert::{self, Extraction, Extractor, Refresh, Source},
    url::as_link,
};

/// Turns a body into a page. The usual one is `Extractor`.
pub trait Convert: Send + Sync + 'static {
    /// The `Accept` header.
    fn accept(&self) -> &'static str;
    /// The test of whether a `Content-Type` is worth downloading.
    fn wants(&self) -> fn(&str) -> bool;
    fn convert(&self, source: Source) -> Result<Extraction>;
}

impl Convert for Extractor {
    fn accept(&self) -> &'static str {
        "text/html,application/xhtml+xml,text/*;q=0.8,*/*;q=0.5"
    }

    fn wants(&self) -> fn(&str) -> bool {
        convert::is_readable
    }

    fn convert(&self, source: Source) -> Result<Extraction> {
        self.extract(source)
    }
}

/// A page as fetched.
pub struct Document {
    /// The address after redirects.
    pub url: Url,
    pub extraction: Extraction,
    /// None for a rendered page, since its shell stays the same when its content changes.
    pub validators: Option<Validators>,
    pub body_hash: u64,
    /// Whether it sends its reader to another page, too late to count as a redirect.
    pub has_late_refresh: bool,
    /// How many of its scripts' requests for data failed.
    pub failed_requests: u16,
}

pub struct Reader {
    pub fetcher: Arc<Fetcher>,
    pub convert: Arc<dyn Convert>,
    pub render: RenderOptions,
}

impl Reader {
    /// The page at the named address. The caller judges `Extraction::interstitial`.
    pub async fn read_named(&self) -> Result<Extraction> {
        loop {
            let (url, fetcher) = (self.fetcher.named(), &self.fetcher);
            match self
                .read(None, &Anywhere, &mut RedirectChain::new(fetcher.signed(), fetcher))
                .await
            {
                Err(_) if self.fetcher.named() != url => continue,
                result => return Ok(result?.expect("the request was not conditional").extraction),
            }
        }
    }

    /// Reads the first address of `chain`, and adds each hop to it. `None` means that the server
    /// vouches for `validators`.
    pub async fn read<G: Gate>(
        &self,
        validators: Option<&Validators>,
        gate: &G,
        chain: &mut RedirectChain<'_>,
    ) -> Result<Option<Document>, G::Refusal> {
        loop {
            let wants = self.convert.wants();
            let request = Request {
                validators,
                wants,
                ..Request::get(chain.next.clone(), self.convert.accept())
            };
            let response = self.fetcher.follow_on(request, gate, chain).await?;
            let is_vouched_for = validators.is_some_and(|known| known.url == response.url);
            if response.status == StatusCode::NOT_MODIFIED && is_vouched_for {
                return Ok(None);
            }
            if !response.status.is_success() {
                return Err(self.explain(response).await.into());
            }
            let url = response.url.clone();
            let leads_away = |refresh: &Refresh| as_link(refresh.target.clone()) != url;
            let mut refresh = response.refresh().filter(leads_away);
            if !refresh.as_ref().is_some_and(Refresh::is_redirect) {
                let (mut document, response) = self.convert(response).await?;
                refresh = document.extraction.refresh.take().filter(leads_away).or(refresh);
                if !refresh.as_ref().is_some_and(Refresh::is_redirect) {
                    document.has_late_refresh = refresh.is_some();
                    if !self.wants_browser(&document, &response) {
                        return Ok(Some(document));
                    }
                    match self.render(response, &chain.next).await? {
                        Rendered::Redirect(to) => chain.hop(&to, to.clone(), false)?,
                        Rendered::Page(document) => {
                            // A script has changed the address without loading a document.
                            if document.url != url {
                                chain.hop(&document.url, document.url.clone(), false)?;
                            }
                            gate.admit(&document.url).await?;
                            return Ok(Some(*document));
                        }
                    }
                    continue;
                }
            }
            let Refresh { target, seconds } = refresh.expect("it is a redirect");
            chain.hop(&url, target, seconds == 0.0)?;
        }
    }

    pub(super) async fn convert(&self, response: Response) -> Result<(Document, Response)> {
        let (convert, fetcher) = (self.convert.clone(), self.fetcher.clone());
        compute(move || {
            let (url, bytes) = (&response.url, &*fetcher.secrets().redact(&response.body));
            if bytes.trim_ascii().is_empty() {
                let message = format!("{url} answered with an empty body. Try again later.");
                return Err(Error::new(Code::BadResponse, message));
            }
            let source = Source { bytes, url: Some(url), content_type: response.content_type() };
            let mut extraction = convert.convert(source)?;
            response.add_declarations(&mut extraction.declared);
            let document = Document {
                url: url.clone(),
                extraction,
                validators: Some(response.validators()),
                body_hash: xxh3_64(bytes),
                has_late_refresh: false,
                failed_requests: 0,
            };
            Ok((document, response))
        })
        .await
    }

    /// Tells a bot check from a plain error status.
    async fn explain(&self, response: Response) -> Error {
        let error = response.status_error();
        if !matches!(error.status, Some(403 | 429 | 503)) {
            return error;
        }
        match self.convert(response).await.map(|(document, _)| document.extraction.interstitial) {
            Ok(Some(interstitial)) if interstitial.code == Code::Blocked => {
                Error { status: error.status, ..interstitial }
            }
            _ => error,
        }
    }
}
