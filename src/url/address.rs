//! Web addresses: reading what a user typed, and telling which ones belong together.

use std::{
    borrow::Cow,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    path::Path,
};

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::{allowed_ranges, secrets::Secrets};
use crate::{
    base::{Code, Error, Result},
    text::is_listed,
};

/// An address as a user gave it.
#[derive(Debug, Clone)]
pub struct Address {
    /// The address with no login or token, so that it is safe to print and store.
    pub url: Url,
    /// The address with its token, if it has one.
    pub signed: Option<Url>,
    pub secrets: Secrets,
    /// Whether the scheme was left out, so that https is only a guess.
    pub bare: bool,
    /// `user:password`, if the address held them.
    pub login: Option<String>,
}

impl Address {
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let invalid = |cause: &dyn std::fmt::Display| {
            let shown = Self::shown(typed);
            let message = format!(
                "\"{shown}\" is not a web address: {cause}. Try one like https://example.com/docs."
            );
            Error::new(Code::InvalidUrl, message)
        };
        if typed.starts_with(['/', '.', '\\']) && !typed.starts_with("//") {
            return Err(invalid(&"it is a path"));
        }
        let bare = !names_a_scheme(typed);
        let parsed = if bare { Url::parse(&format!("https://{typed}")) } else { Url::parse(typed) };
        let url = parsed.map_err(|cause| invalid(&cause))?;
        if !is_web(&url) {
            return Err(invalid(&"only http and https can be fetched"));
        }
        let login = (!url.username().is_empty() || url.password().is_some()).then(|| {
            let escaped = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            percent_decode_str(&escaped).decode_utf8_lossy().into_owned()
        });
        Ok(Self { bare, login, ..Self::of(as_link(url)) })
    }

    /// As `parse`, for the start of a job, which may also be a `file:` address or a path that
    /// opens with a dot or at the root.
    pub fn parse_start(typed: &str) -> Result<Self> {
        let is_path =
            typed.starts_with('.') || Path::new(typed).is_absolute() && !typed.starts_with("//");
        let path = match Url::parse(typed).ok().filter(is_local) {
            Some(url) if typed.contains(":/") => url.to_file_path().ok(),
            _ if is_path => std::path::absolute(typed).ok(),
            _ => None,
        };
        let Some(path) = path else { return Self::parse(typed) };
        // A folder has one address, however it is typed. Parsing drops each `..`.
        let url =
            if path.is_dir() { Url::from_directory_path(path) } else { Url::from_file_path(path) };
        Ok(Self::of(url.expect("it is absolute").as_str().parse().expect("it is an address")))
    }

    pub fn of(given: Url) -> Self {
        let secrets = Secrets::of([&given]);
        let url = secrets.hide(&given).into_owned();
        Self { signed: (given != url).then_some(given), url, secrets, bare: false, login: None }
    }

    /// Text that is no address, less what could be a login or a token.
    pub fn shown(typed: &str) -> &str {
        let before_query = typed.split('?').next().unwrap_or_default();
        before_query.rsplit('@').next().unwrap_or_default()
    }
}

/// Tells `mailto:a@b.c` from `localhost:3000`, which the URL standard also reads as a scheme.
fn names_a_scheme(typed: &str) -> bool {
    let Some((scheme, rest)) = typed.split_once(':') else { return false };
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    !is_port && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte))
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether a fragment names a page of a hash-routed application (`#/guide`, `#!/guide`).
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with('/') || fragment.starts_with("!/")
}

/// The address as it is fetched and reported: less its login and fragment, but for a hash route.
pub fn as_link(mut url: Url) -> Url {
    if let Some(fragment) = url.fragment() {
        let route = fragment.split('#').next().filter(|route| is_route(route)).map(String::from);
        url.set_fragment(route.as_deref());
    }
    if !url.username().is_empty() || url.password().is_some() {
        // Both fail only for an address with no host, which holds no login.
        let _ = url.set_password(None);
        let _ = url.set_username("");
    }
    url
}

/// The host less `www.`.
pub fn site_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host)
}

/// Whether both have one `HostKey`.
pub fn same_site(a: &Url, b: &Url) -> bool {
    site_host(a) == site_host(b) && a.port() == b.port()
}

pub fn is_image(url: &Url) -> bool {
    let endings = "avif bmp gif ico jpeg jpg png svg tif tiff webp";
    ending(url).is_some_and(|ending| is_listed(endings, &ending.to_ascii_lowercase()))
}

/// The ending of the file that the address names. A wiki's page about a file, such as
/// `/wiki/File:Map.png`, has none.
pub fn ending(url: &Url) -> Option<&str> {
    let (_, ending) = url.path().rsplit_once('.')?;
    (!ending.contains('/') && !url.path().contains(':')).then_some(ending)
}

/// The last segment of the path, decoded.
pub fn file_name(url: &Url) -> Cow<'_, str> {
    percent_decode_str(url.path().rsplit('/').next().unwrap_or_default()).decode_utf8_lossy()
}

pub fn is_local(url: &Url) -> bool {
    url.scheme() == "file"
}

/// The host's IP address, where the address itself says it. `localhost` is loopback by RFC 6761.
pub fn literal_ip(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(ip) => Some(ip.into()),
        Host::Ipv6(ip) => Some(ip.into()),
        Host::Domain(name) => {
            let last_label = name.trim_end_matches('.').rsplit('.').next();
            (last_label == Some("localhost")).then_some(Ipv4Addr::LOCALHOST.into())
        }
    }
}

/// Whether the public internet cannot reach this address: loopback, private, link-local and the like.
pub fn is_private(ip: IpAddr) -> bool {
    match ip {
        _ if allowed_ranges::is_allowed(ip) => false,
        IpAddr::V4(ip) => {
            let reserved = matches!(
                ip.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            reserved || ip.is_loopback() || ip.is_private() || ip.is_link_local()
        }
        IpAddr::V6(ip) => match embedded_ipv4(ip) {
            Some(inner) => is_private(inner.into()),
            // Only 2000::/3 is assigned for global unicast.
            None => ip.segments()[0] & 0xe000 != 0x2000,
        },
    }
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn embedded_ipv4(ip: Ipv6Addr) -> Option<Ipv4Addr> {
    match ip.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some((u32::from(high) << 16 | u32::from(low)).into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_addresses_as_people_type_them() {
        for (typed, url, bare) in [
            ("example.com", "https://example.com/", true),
            (" Example.COM/Docs#top\r\n", "https://example.com/Docs", true),
            ("localhost:3000/a", "https://localhost:3000/a", true),
            ("example.com/a:b", "https://example.com/a:b", true),
            ("[::1]:8080", "https://[::1]:8080/", true),
            ("HTTP://example.com/#/guide", "http://example.com/#/guide", false),
        ] {
            let address = Address::parse(typed).unwrap();
            assert_eq!((address.url.as_str(), address.bare), (url, bare), "{typed}");
        }
    }

    #[test]
    fn refuses_what_cannot_be_fetched() {
        for typed in ["", "http://", "ftp://a.b/", "mailto:a@b.c", "no such host", "./page.html"] {
            assert_eq!(Address::parse(typed).unwrap_err().code, Code::InvalidUrl, "{typed}");
        }
    }

    #[test]
    fn keeps_a_login_out_of_the_address_and_of_errors() {
        let address = Address::parse("https://ann:p%40ss@example.com/").unwrap();
        assert_eq!(address.url.as_str(), "https://example.com/");
        assert_eq!(address.login.as_deref(), Some("ann:p@ss"));
        assert!(!Address::parse("https://ann:secret@/").unwrap_err().message.contains("secret"));
    }

    #[test]
    fn knows_private_addresses_in_every_spelling() {
        let is_private = |host: &str| {
            super::is_private(literal_ip(&Url::parse(&format!("http://{host}")).unwrap()).unwrap())
        };
        for host in [
            "127.1",
            "2130706433",
            "0.0.0.0",
            "10.1.2.3",
            "172.31.0.1",
            "169.254.1.1",
            "100.64.0.1",
            "app.localhost.",
            "[::1]",
            "[::]",
            "[fd00::1]",
            "[fe80::1]",
            "[::ffff:127.0.0.1]",
            "[64:ff9b::10.0.0.1]",
            "[2002:7f00:1::]",
        ] {
            assert!(is_private(host), "{host}");
        }
        for host in ["203.0.113.7", "172.32.0.1", "[2001:db8::1]", "[::ffff:203.0.113.7]"] {
            assert!(!is_private(host), "{host}");
        }
    }
}
