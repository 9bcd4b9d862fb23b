//! Following redirects, with a check before every hop.

use reqwest::{Method, header};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Fetcher, Request, Response};
use crate::{
    base::{Code, Error, Result},
    url::{Secrets, as_link, is_web},
};

const MAX_REDIRECTS: usize = 10;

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

/// One hop, by HTTP, a refresh or a script.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Redirect {
    pub to: Url,
    /// A 301, a 308 or a refresh with no delay.
    pub is_permanent: bool,
}

/// The hops taken from one address. The last may be one that the gate refused.
pub struct RedirectChain<'a> {
    secrets: &'a Secrets,
    first: Url,
    /// The address to request next, with any credentials, which the others lack.
    pub(super) next: Url,
    pub hops: Vec<Redirect>,
}

impl<'a> RedirectChain<'a> {
    pub fn new(first: Url, fetcher: &'a Fetcher) -> Self {
        let secrets = fetcher.secrets();
        Self { secrets, first: secrets.hide(&first).into_owned(), next: first, hops: Vec::new() }
    }

    pub(super) fn hop(&mut self, from: &Url, to: Url, is_permanent: bool) -> Result<()> {
        let first = &self.first;
        if self.hops.len() == MAX_REDIRECTS {
            let message =
                format!("{first} redirects more than {MAX_REDIRECTS} times, and may loop.");
            return Err(Error::new(Code::TooManyRedirects, message));
        }
        if !is_web(&to) {
            let message = format!("{first} redirects to a {}: address, not a page.", to.scheme());
            return Err(Error::new(Code::InvalidUrl, message));
        }
        let mut to = as_link(to);
        // As in a browser, a hash route outlives a redirect.
        if to.fragment().is_none() {
            to.set_fragment(from.fragment());
        }
        self.hops.push(Redirect { to: self.secrets.hide(&to).into_owned(), is_permanent });
        self.next = to;
        Ok(())
    }
}

impl Fetcher {
    /// The first answer that is not a redirect, whatever its status.
    pub async fn follow<G: Gate>(
        &self,
        request: Request<'_>,
        gate: &G,
    ) -> Result<Response, G::Refusal> {
        let mut chain = RedirectChain::new(request.url.clone(), self);
        self.follow_on(request, gate, &mut chain).await
    }

    pub(super) async fn follow_on<G: Gate>(
        &self,
        mut request: Request<'_>,
        gate: &G,
        chain: &mut RedirectChain<'_>,
    ) -> Result<Response, G::Refusal> {
        loop {
            gate.admit(&self.secrets().hide(&request.url)).await?;
            let response = self.send(&request).await?;
            let status = response.status.as_u16();
            let location = response.headers.get(header::LOCATION);
            let Some(location) = location.filter(|_| matches!(status, 301..=303 | 307 | 308))
            else {
                return Ok(response);
            };
            let from = &response.url;
            let to = from.join(&String::from_utf8_lossy(location.as_bytes())).map_err(|cause| {
                Error::new(Code::InvalidUrl, format!("{from} redirects to a bad address: {cause}."))
            })?;
            chain.hop(from, to, matches!(status, 301 | 308))?;
            request.url = chain.next.clone();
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
