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
use super::{ConnectionOptions, ssrf::PublicOnly};
use crate::base::{Code, Error, Result, options::invalid};

/// The cache is cleared at this size, which only a process that rotates proxies reaches.
const MAX_CLIENTS: usize = 64;
/// hyper's own limits, 100 headers and 16 KB, refuse sites with many cookies or a long policy.
const MAX_HEADERS: usize = 5000;
const MAX_HEADER_BYTES: u32 = 300 << 10;

static CLIENTS: LazyLock<Mutex<HashMap<ClientConfig, Client>>> = LazyLock::new(Mutex::default);

/// The extra CAs that Node trusts. Node itself warns if the file cannot be read.
static NODE_CA_CERTS: LazyLock<Option<Vec<u8>>> =
    LazyLock::new(|| read_ca_certs(&env::var("NODE_EXTRA_CA_CERTS").ok()?).ok());

#[derive(Clone, PartialEq, Eq, Hash)]
struct ClientConfig {
    proxy: Option<Url>,
    public_only: bool,
    /// Extra CAs as PEM. `None` is for plain http, which skips loading the system's roots.
    ca_certs: Option<Arc<[u8]>>,
}

/// A job's proxies and extra CAs, which select the client for each request.
pub struct Clients {
    proxies: Proxies,
    ca_certs: Arc<[u8]>,
}

impl Clients {
    pub fn new(options: &ConnectionOptions) -> Result<Self> {
        let proxies = Proxies::new(options.proxy.as_deref(), |name| env::var(name).ok())?;
        let files = options.ca_file.items().iter().map(|path| read_ca_certs(path));
        let files: Result<Vec<_>> = files.chain(NODE_CA_CERTS.clone().map(Ok)).collect();
        Ok(Self { proxies, ca_certs: files?.join(&b'\n').into() })
    }

    pub fn proxy_for(&self, url: &Url) -> Option<Url> {
        self.proxies.choose(url).cloned()
    }

    /// For a service that the operator chose, which may be private.
    pub fn for_service(&self, url: &Url) -> Result<Client> {
        self.get(url, self.proxy_for(url), false)
    }

    /// With `public_only`, the client connects to no name that resolves to a private address.
    pub fn get(&self, url: &Url, proxy: Option<Url>, public_only: bool) -> Result<Client> {
        let needs_tls =
            [Some(url), proxy.as_ref()].iter().flatten().any(|url| url.scheme() == "https");
        let ca_certs = needs_tls.then(|| self.ca_certs.clone());
        let config = ClientConfig { public_only: public_only && proxy.is_none(), proxy, ca_certs };
        let mut clients = CLIENTS.lock().unwrap();
        if let Some(client) = clients.get(&config) {
            return Ok(client.clone());
        }
        let client = build(&config).map_err(|cause| {
            let cause = super::failure::root_cause(&cause);
            let advice = "Install the system's CA certificates, or pass --ca-file.";
            Error::new(Code::Tls, format!("Cannot set up TLS for {url}: {cause}. {advice}"))
        })?;
        if clients.len() == MAX_CLIENTS {
            clients.clear();
        }
        clients.insert(config, client.clone());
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

fn build(config: &ClientConfig) -> reqwest::Result<Client> {
    install_crypto();
    // reqwest would carry a custom header, such as an API key, across hosts on a redirect.
    let mut builder = Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .http1_title_case_headers()
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_max_headers(MAX_HEADERS)
        .http2_max_header_list_size(MAX_HEADER_BYTES);
    builder = match &config.ca_certs {
        Some(pem) => builder.tls_certs_merge(Certificate::from_pem_bundle(pem)?),
        None => builder.tls_certs_only([]),
    };
    if let Some(proxy) = &config.proxy {
        builder = builder.proxy(Proxy::all(proxy.clone())?);
    }
    if config.public_only {
        builder = builder.dns_resolver(PublicOnly::system());
    }
    builder.build()
}

fn read_ca_certs(path: &str) -> Result<Vec<u8>> {
    let pem = std::fs::read(path)
        .map_err(|cause| invalid("caFile", format!("cannot read {path}: {cause}")))?;
    let pem = encoding_rs::UTF_8.decode(&pem).0.into_owned().into_bytes();
    match Certificate::from_pem_bundle(&pem) {
        Ok(certificates) if !certificates.is_empty() => Ok(pem),
        _ => Err(invalid("caFile", format!("{path} holds no PEM certificate"))),
    }
}
