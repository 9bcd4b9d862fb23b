//! The process's HTTP clients, built on first use and shared so that connections are too.

mod proxies;

use std::{
    collections::HashMap,
    env,
    sync::{Arc, LazyLock, Mutex},
};

use reqwest::{Certificate, Client, Proxy, redirect};
use url::Url;

use self::proxies::Proxies;
use super::{FetchOptions, ssrf::PublicOnly};
use crate::base::{Code, Error, Result, options::invalid};

/// Enough for any one job. A process that cycles through proxies starts over.
const MAX_CLIENTS: usize = 64;

static CLIENTS: LazyLock<Mutex<HashMap<Recipe, Client>>> = LazyLock::new(Mutex::default);

/// What the rest of a Node program trusts. Node itself warns of a file that cannot be read.
static NODE_AUTHORITIES: LazyLock<Option<Vec<u8>>> =
    LazyLock::new(|| read_authorities(&env::var("NODE_EXTRA_CA_CERTS").ok()?).ok());

#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    proxy: Option<Url>,
    public_only: bool,
    /// Extra authorities as PEM. `None` is for plain http, which spares reading the system's roots.
    authorities: Option<Arc<[u8]>>,
}

/// How a job's requests leave the machine.
pub struct Clients {
    proxies: Proxies,
    authorities: Arc<[u8]>,
}

impl Clients {
    pub fn new(options: &FetchOptions) -> Result<Self> {
        let proxies = Proxies::new(options.proxy.as_deref(), |name| env::var(name).ok())?;
        let files = options.ca_file.items().iter().map(|path| read_authorities(path));
        let files: Result<Vec<_>> = files.chain(NODE_AUTHORITIES.clone().map(Ok)).collect();
        Ok(Self { proxies, authorities: files?.join(&b'\n').into() })
    }

    pub fn proxy_for(&self, url: &Url) -> Option<Url> {
        self.proxies.choose(url).cloned()
    }

    /// With `public_only`, the client connects to no name that resolves to a private address.
    pub fn get(&self, url: &Url, proxy: Option<Url>, public_only: bool) -> Result<Client> {
        let needs_tls =
            [Some(url), proxy.as_ref()].iter().flatten().any(|url| url.scheme() == "https");
        let authorities = needs_tls.then(|| self.authorities.clone());
        let recipe = Recipe { public_only: public_only && proxy.is_none(), proxy, authorities };
        let mut clients = CLIENTS.lock().unwrap();
        if let Some(client) = clients.get(&recipe) {
            return Ok(client.clone());
        }
        let client = build(&recipe).map_err(|cause| {
            let cause = super::failure::root_cause(&cause);
            let advice = "Install the system's CA certificates, or pass --ca-file.";
            Error::new(Code::Tls, format!("Cannot set up TLS for {url}: {cause}. {advice}"))
        })?;
        if clients.len() == MAX_CLIENTS {
            clients.clear();
        }
        clients.insert(recipe, client.clone());
        Ok(client)
    }
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds with a C compiler alone"
)]
pub fn install_crypto() {
    // This fails only when a provider is in place already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn build(recipe: &Recipe) -> reqwest::Result<Client> {
    install_crypto();
    // reqwest would carry a custom header, such as an API key, across hosts on a redirect.
    let mut builder = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .http1_title_case_headers()
        .http1_ignore_invalid_headers_in_responses(true);
    builder = match &recipe.authorities {
        Some(pem) => builder.tls_certs_merge(Certificate::from_pem_bundle(pem)?),
        None => builder.tls_certs_only([]),
    };
    if let Some(proxy) = &recipe.proxy {
        builder = builder.proxy(Proxy::all(proxy.clone())?);
    }
    if recipe.public_only {
        builder = builder.dns_resolver(PublicOnly::system());
    }
    builder.build()
}

fn read_authorities(path: &str) -> Result<Vec<u8>> {
    let pem = std::fs::read(path)
        .map_err(|cause| invalid("caFile", format!("cannot read {path}: {cause}")))?;
    let pem = encoding_rs::UTF_8.decode(&pem).0.into_owned().into_bytes();
    match Certificate::from_pem_bundle(&pem) {
        Ok(certificates) if !certificates.is_empty() => Ok(pem),
        _ => Err(invalid("caFile", format!("{path} holds no PEM certificate"))),
    }
}
