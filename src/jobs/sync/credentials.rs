//! Which of a manifest's origins may see the user's headers and cookies.
//!
//! A manifest can name any host, and a server or a worker takes its manifests from others.

use url::{Origin, Url};

use super::options::CredentialOptions;
use crate::{
    base::{Result, options::invalid},
    fetch::ReadOptions,
    url::Address,
};

pub enum TrustedOrigins {
    Any,
    Only(Vec<Origin>),
}

impl TrustedOrigins {
    /// Refuses credentials that have nowhere to go.
    pub fn new(options: &CredentialOptions, read: &ReadOptions) -> Result<Self> {
        let typed = options.credentials_for.items();
        if typed.is_empty() && read.has_credentials() {
            let problem = "manifests may name many hosts, so --header, --cookie, --storage-state and \
                           --actions that fill in a field need it to say which origins get them, as \
                           in --credentials-for https://docs.example.com";
            return Err(invalid("credentialsFor", problem));
        }
        if typed.iter().any(|origin| origin.trim() == "*") {
            return Ok(Self::Any);
        }
        let origin = |typed: &String| match Address::parse(typed) {
            Ok(address) if address.url.path() == "/" => Ok(address.url.origin()),
            _ => Err(invalid("credentialsFor", "expected an origin, like https://example.com")),
        };
        Ok(Self::Only(typed.iter().map(origin).collect::<Result<_>>()?))
    }

    pub fn includes(&self, url: &Url) -> bool {
        match self {
            Self::Any => true,
            Self::Only(origins) => origins.contains(&url.origin()),
        }
    }
}
