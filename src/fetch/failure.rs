//! Why a request got no usable answer, in words that a user can act on.

use std::{error::Error as StdError, io, time::Duration};

use rustls::CertificateError;
use url::{Position, Url};

use crate::base::{Code, Error};

pub struct FetchFailure {
    pub error: Error,
    pub kind: FailureKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// The port refuses, or speaks no TLS.
    Closed,
    /// The host cannot be found or reached.
    Unreachable,
    /// The connection broke part way.
    Dropped,
    TimedOut,
    /// A retry would fail the same way.
    Permanent,
}

impl From<Error> for FetchFailure {
    fn from(error: Error) -> Self {
        Self { error, kind: FailureKind::Permanent }
    }
}

impl FetchFailure {
    pub fn timeout(url: &Url, allowed: Duration) -> Self {
        let seconds = allowed.as_secs_f64();
        let message = format!("{url} timed out after {seconds} s. Try a longer --timeout.");
        Self { error: Error::new(Code::Timeout, message), kind: FailureKind::TimedOut }
    }

    pub fn of(url: &Url, cause: &reqwest::Error) -> Self {
        let fail = |code, kind, what: &str| Self {
            error: Error::new(code, format!("Cannot fetch {url}: {what}.")),
            kind,
        };
        let root = root_cause(cause);
        let io_kind = find::<io::Error>(cause).map(io::Error::kind);
        if let Some(ours) = find::<Error>(cause) {
            return ours.clone().into();
        }
        if let Some(what) = describe_proxy_error(cause) {
            return fail(Code::Network, FailureKind::Unreachable, &what);
        }
        match find::<rustls::Error>(cause) {
            Some(rustls::Error::InvalidMessage(_)) if cause.is_connect() => {
                fail(Code::Tls, FailureKind::Closed, "the port does not speak TLS. Try http://")
            }
            Some(rustls::Error::InvalidCertificate(fault)) => {
                fail(Code::Tls, FailureKind::Permanent, &describe_certificate_error(fault, &root))
            }
            Some(_) if cause.is_connect() => fail(
                Code::Tls,
                FailureKind::Permanent,
                &format!("the TLS handshake failed ({root})"),
            ),
            _ if cause.is_dns() => {
                let what = "the host was not found. Check its spelling and your connection";
                fail(Code::Network, FailureKind::Unreachable, what)
            }
            _ if io_kind == Some(io::ErrorKind::ConnectionRefused) => {
                let what = "the connection was refused. Check the port, and that the server is up";
                fail(Code::Network, FailureKind::Closed, what)
            }
            _ if cause.is_connect() => {
                let what = format!("no connection could be made ({root}). Check the address");
                fail(Code::Network, FailureKind::Unreachable, &what)
            }
            _ => {
                let what = format!("the connection broke ({root}). Try again");
                fail(Code::Network, FailureKind::Dropped, &what)
            }
        }
    }
}

/// Describes a proxy that is unreachable or refuses the tunnel, so that the site is not blamed.
fn describe_proxy_error(cause: &reqwest::Error) -> Option<String> {
    let root = root_cause(cause);
    if let Some(proxy) = cause.proxy_url() {
        let proxy = &proxy[Position::BeforeHost..Position::AfterPort];
        let advice = match find::<rustls::Error>(cause) {
            Some(rustls::Error::InvalidMessage(_)) => "It speaks no TLS: name it with http://",
            Some(rustls::Error::InvalidCertificate(_)) => "Pass its authority with --ca-file",
            _ => "Check --proxy, HTTPS_PROXY and HTTP_PROXY",
        };
        return Some(format!("the proxy {proxy} failed ({root}). {advice}"));
    }
    // hyper-util exports no type for these.
    Some(match root.strip_prefix("tunnel error: ")? {
        "proxy authorization required" => {
            "the proxy wants a login. Put the proxy's user and password in --proxy".into()
        }
        _ => "the proxy would not connect to it. Check the address, and the proxy's login".into(),
    })
}

fn describe_certificate_error(fault: &CertificateError, root: &str) -> String {
    match fault {
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
            "its certificate has expired. If that cannot be so, check this machine's clock".into()
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            format!("{root}. Use the name that it was issued for")
        }
        CertificateError::Other(_) if root.contains("CaUsedAsEndEntity") => {
            "its certificate is marked as an authority's, which a server may not use. \
             Issue one with basicConstraints=CA:FALSE, and pass its signer as --ca-file"
                .into()
        }
        _ => format!("{root}. If a private authority signed it, pass --ca-file"),
    }
}

pub fn root_cause(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

fn find<T: StdError + 'static>(error: &reqwest::Error) -> Option<&T> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(Some(error as &(dyn StdError + 'static)), |&error| {
        // `io::Error::source` skips the error that it wraps.
        match error.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => error.source(),
        }
    })
}
