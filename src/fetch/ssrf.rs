//! Keeping a job that starts on the public internet out of private networks.

use std::{io, net::SocketAddr, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};
use reqwest::dns::{Name, Resolve, Resolving};
use url::Url;

use crate::{
    base::{Code, Error},
    url::{is_private, literal_ip},
};

/// Where only a proxy can resolve outside names, the local resolver may never answer.
const PROXIED_LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);

type Lookup = fn(String) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>>;

/// A resolver that filters out private addresses. It checks the addresses that are then connected
/// to, which defeats DNS rebinding.
pub struct PublicOnly(Lookup);

impl PublicOnly {
    pub fn system() -> Self {
        Self(system_lookup)
    }
}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let found = self.0(name.as_str().to_owned());
        Box::pin(async move {
            let mut addresses = found.await?;
            addresses.retain(|address| !is_private(address.ip()));
            if addresses.is_empty() {
                return Err(Error::new(Code::PrivateAddress, name.as_str()).into());
            }
            Ok(Box::new(addresses.into_iter()) as _)
        })
    }
}

fn system_lookup(name: String) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> {
    async move {
        // RFC 6761 has resolvers answer these at once, without asking anyone.
        if name.ends_with(".invalid") {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(tokio::net::lookup_host((name, 0)).await?.collect())
    }
    .boxed()
}

/// Checks what `PublicOnly` never sees: an IP literal, and a name that a proxy will resolve.
pub async fn is_private_before_connect(url: &Url, proxied: bool) -> bool {
    match (literal_ip(url), url.domain()) {
        (Some(ip), _) => is_private(ip),
        (None, Some(name)) if proxied => {
            let found =
                tokio::time::timeout(PROXIED_LOOKUP_TIMEOUT, system_lookup(name.into())).await;
            matches!(found, Ok(Ok(found)) if found.iter().any(|address| is_private(address.ip())))
        }
        _ => false,
    }
}

pub fn blocked_error(url: &Url, user_may_name_it: bool) -> Error {
    let why = match user_may_name_it {
        true => "and this job began at a public one. To fetch it, name it yourself",
        false => {
            "which this process refuses. Start it with --allow-private, which can name a range"
        }
    };
    Error::new(Code::PrivateAddress, format!("{url} is at a private address, {why}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stub(name: String) -> BoxFuture<'static, io::Result<Vec<SocketAddr>>> {
        let found: &[&str] = match name.as_str() {
            "mixed.test" => &["127.0.0.1:0", "203.0.113.7:0"],
            _ => &["127.0.0.1:0", "[::1]:0"],
        };
        async { Ok(found.iter().map(|address| address.parse().unwrap()).collect()) }.boxed()
    }

    #[tokio::test]
    async fn withholds_the_private_addresses_of_a_name() {
        let found = PublicOnly(stub).resolve("mixed.test".parse().unwrap()).await.unwrap();
        assert_eq!(found.map(|address| address.to_string()).collect::<Vec<_>>(), ["203.0.113.7:0"]);
    }

    #[tokio::test]
    async fn a_client_never_dials_a_name_that_leads_to_loopback() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let url = Url::parse(&format!("http://inside.test:{port}/")).unwrap();
        super::super::client::install_crypto();
        let builder = reqwest::Client::builder().no_proxy().tls_certs_only([]);
        let client = builder.dns_resolver(PublicOnly(stub)).build().unwrap();

        let cause = client.get(url.clone()).send().await.unwrap_err();

        assert_eq!(
            super::super::failure::FetchFailure::of(&url, &cause).error.code,
            Code::PrivateAddress
        );
        assert!(listener.accept().is_err());
    }
}
