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
    base::{Code, Error, Result},
    convert::{Extraction, Extractor, Format, Kind, Refresh, Resources, Source},
    url::{as_link, is_local},
};

/// Turns a body into a page. The usual one is `Extractor`.
pub trait Convert: Send + Sync + 'static {
    /// The `Accept` header.
    fn accept(&self) -> &'static str;
    /// Whether it reads a body of any type, in place of those that `Format` knows.
    fn reads_anything(&self) -> bool {
        false
    }

    fn convert(&self, source: Source) -> Result<Extraction>;
}

impl Convert for Extractor {
    fn accept(&self) -> &'static str {
        "text/html,application/xhtml+xml,text/*;q=0.8,*/*;q=0.5"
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
    /// Why a file that it refers to is left out, if that may pass.
    pub partial_failure: Option<Error>,
}

/// What an address gave.
pub enum Read {
    Page(Box<Document>),
    /// The server vouches for the validators.
    NotModified,
    /// A body of a kind that was not wanted.
    Unwanted(Kind),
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
                .read(
                    None,
                    Kind::Code,
                    &Anywhere,
                    &mut RedirectChain::new(fetcher.signed(), fetcher),
                )
                .await
            {
                Ok(Read::Page(document)) => return Ok(document.extraction),
                Ok(_) => unreachable!("the request was not conditional, and any kind is wanted"),
                Err(_) if self.fetcher.named() != url => continue,
                Err(error) => return Err(error),
            }
        }
    }

    /// Reads the first address of `chain`, and adds each hop to it.
    pub async fn read<G: Gate>(
        &self,
        validators: Option<&Validators>,
        wanted: Kind,
        gate: &G,
        chain: &mut RedirectChain<'_>,
    ) -> Result<Read, G::Refusal> {
        let wanted = Some(wanted).filter(|_| !self.convert.reads_anything());
        loop {
            let request = Request {
                validators,
                wanted,
                ..Request::get(chain.next.clone(), self.convert.accept())
            };
            let response = self.fetcher.follow_on(request, gate, chain).await?;
            let is_vouched_for = validators.is_some_and(|known| known.url == response.url);
            if response.status == StatusCode::NOT_MODIFIED && is_vouched_for {
                return Ok(Read::NotModified);
            }
            if !response.status.is_success() {
                return Err(self.explain(response).await.into());
            }
            let url = response.url.clone();
            let leads_away = |refresh: &Refresh| as_link(refresh.target.clone()) != url;
            let mut refresh = response.refresh().filter(leads_away);
            if !refresh.as_ref().is_some_and(Refresh::is_redirect) {
                if let Some(wanted) = wanted
                    && let (_, kind) = Format::of(response.source())?
                    && (kind > wanted || !wanted.may_take(response.content_type()))
                {
                    return Ok(Read::Unwanted(kind));
                }
                let (mut document, response) = self.convert(response, Resources::default()).await?;
                refresh = document.extraction.refresh.take().filter(leads_away).or(refresh);
                if !refresh.as_ref().is_some_and(Refresh::is_redirect) {
                    document.has_late_refresh = refresh.is_some();
                    if !self.wants_browser(&document) {
                        return Ok(Read::Page(document.into()));
                    }
                    match self.render(response, &chain.next).await? {
                        Rendered::Redirect(to) => chain.hop(&to, to.clone(), false)?,
                        Rendered::Page(document) => {
                            // A script has changed the address without loading a document.
                            if document.url != url {
                                chain.hop(&document.url, document.url.clone(), false)?;
                            }
                            gate.admit(&document.url).await?;
                            return Ok(Read::Page(document));
                        }
                    }
                    continue;
                }
            }
            let Refresh { target, seconds } = refresh.expect("it is a redirect");
            chain.hop(&url, target, seconds == 0.0)?;
        }
    }

    pub(super) async fn convert(
        &self,
        response: Response,
        resources: Resources,
    ) -> Result<(Document, Response)> {
        let url = response.url.clone();
        // An empty file is as real as any other, and may replace a stored one.
        if response.body.trim_ascii().is_empty() && !is_local(&url) {
            let message = format!("{url} answered with an empty body. Try again later.");
            return Err(Error::new(Code::BadResponse, message));
        }
        let response = Arc::new(response);
        let (convert, fetcher, shared) =
            (self.convert.clone(), self.fetcher.clone(), response.clone());
        let convert = move |resources: &Resources| {
            let bytes = &fetcher.secrets().redact(&shared.body);
            convert.convert(Source { bytes, resources, ..shared.source() })
        };
        let loaded = self.fetcher.convert_with_resources(resources, convert).await?;
        let response = Arc::into_inner(response).expect("the conversion has ended");
        // The body alone says nothing of a change in the files that it refers to.
        let stands_alone = loaded.resources.loaded.is_empty();
        let (partial_failure, mut extraction) = (loaded.transient_failure(), loaded.extraction);
        response.add_declarations(&mut extraction.declared);
        if let Some(metadata) = &mut extraction.page.structured.metadata {
            metadata.status = (!is_local(&url)).then_some(response.status.as_u16());
            metadata.canonical = extraction.declared.canonical.as_ref().map(Url::to_string);
        }
        let document = Document {
            url,
            extraction,
            validators: stands_alone.then(|| response.validators()),
            body_hash: if stands_alone {
                xxh3_64(&self.fetcher.secrets().redact(&response.body))
            } else {
                0
            },
            has_late_refresh: false,
            failed_requests: 0,
            partial_failure,
        };
        Ok((document, response))
    }

    /// Tells a bot check from a plain error status.
    async fn explain(&self, response: Response) -> Error {
        let error = response.status_error();
        if !matches!(error.status, Some(403 | 429 | 503))
            || !Format::of(response.source()).is_ok_and(|(format, _)| format == Format::Html)
        {
            return error;
        }
        match self
            .convert(response, Resources::default())
            .await
            .map(|(document, _)| document.extraction.interstitial)
        {
            Ok(Some(interstitial)) if interstitial.code == Code::Blocked => {
                Error { status: error.status, ..interstitial }
            }
            _ => error,
        }
    }
}
