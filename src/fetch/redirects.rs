//! Following redirects, with a check before every hop.

use reqwest::{Method, header};
use url::Url;

use super::{Fetcher, Request, Response};
use crate::{
    base::{Code, Error, Result},
    url::{as_link, is_web},
};

const MAX_REDIRECTS: u8 = 10;

/// Decides whether an address may be requested, the first of a chain too.
pub trait Gate: Sync {
    type Refusal: From<Error>;

    fn admit(&self, url: &Url) -> impl Future<Output = Result<(), Self::Refusal>> + Send;
}

pub struct Anywhere;

impl Gate for Anywhere {
    type Refusal = Error;

    async fn admit(&self, _: &Url) -> Result<()> {
        Ok(())
    }
}

/// The hops taken from one address, by HTTP or by `<meta>`.
pub(super) struct RedirectChain {
    first: Url,
    hops: u8,
    moved: bool,
}

impl RedirectChain {
    pub fn new(first: &Url) -> Self {
        Self { first: first.clone(), hops: 0, moved: false }
    }

    pub fn hop(&mut self, from: &Url, to: Url, permanent: bool) -> Result<Url> {
        let first = &self.first;
        if self.hops == MAX_REDIRECTS {
            let message =
                format!("{first} redirects more than {MAX_REDIRECTS} times, and may loop.");
            return Err(Error::new(Code::TooManyRedirects, message));
        }
        if !is_web(&to) {
            let message = format!("{first} redirects to a {}: address, not a page.", to.scheme());
            return Err(Error::new(Code::InvalidUrl, message));
        }
        self.moved |= self.hops == 0 && permanent;
        self.hops += 1;
        let mut to = as_link(to);
        // As in a browser, a hash route outlives a redirect.
        if to.fragment().is_none() {
            to.set_fragment(from.fragment());
        }
        Ok(to)
    }
}

impl Fetcher {
    /// The first answer that is not a redirect, whatever its status.
    pub async fn follow<G: Gate>(
        &self,
        request: Request<'_>,
        gate: &G,
    ) -> Result<Response, G::Refusal> {
        let mut chain = RedirectChain::new(&request.url);
        self.follow_on(request, gate, &mut chain).await
    }

    pub(super) async fn follow_on<G: Gate>(
        &self,
        mut request: Request<'_>,
        gate: &G,
        chain: &mut RedirectChain,
    ) -> Result<Response, G::Refusal> {
        loop {
            gate.admit(&request.url).await?;
            let response = self.send(&request).await?;
            let status = response.status.as_u16();
            let location = response.headers.get(header::LOCATION);
            let Some(location) = location.filter(|_| matches!(status, 301..=303 | 307 | 308))
            else {
                return Ok(Response { moved: chain.moved, ..response });
            };
            let from = &response.url;
            let to = from.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|cause| {
                Error::new(Code::InvalidUrl, format!("{from} redirects to a bad address: {cause}."))
            })?;
            request.url = chain.hop(from, to, matches!(status, 301 | 308))?;
            if request.url.origin() != from.origin() {
                request.headers.remove(header::AUTHORIZATION);
                request.headers.remove(header::COOKIE);
            }
            if status <= 303 {
                (request.method, request.body) = (Method::GET, None);
            }
        }
    }
}
