//! Which proxy, if any, a request goes through.

use hyper_util::client::proxy::matcher::Matcher;
use url::Url;

use crate::{
    base::{Code, Error, Result, options::invalid},
    url::literal_ip,
};

const EXPECTED: &str =
    "expected an address like http://proxy:3128, with any # / or ? in its password percent-encoded";

pub struct Proxies {
    http: Option<Url>,
    https: Option<Url>,
    /// `NO_PROXY`.
    no_proxy: String,
    /// Loopback requests use a proxy only if `--proxy` named it, not the environment.
    proxies_loopback: bool,
}

impl Proxies {
    /// `given` is `--proxy`. An invalid setting is an error, since going direct would expose the
    /// user's IP address.
    pub fn new(given: Option<&str>, env: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name: &str| {
            // A CGI server sets HTTP_PROXY from a visitor's Proxy header.
            let is_forged = |name: &str| name == "HTTP_PROXY" && env("REQUEST_METHOD").is_some();
            let spellings = [name.to_owned(), name.to_lowercase()];
            spellings.into_iter().filter(|name| !is_forged(name)).find_map(|name| {
                env(&name).filter(|value| !value.trim().is_empty()).map(|value| (name, value))
            })
        };
        let proxy = |name: &str| match (given, variable(name).or_else(|| variable("ALL_PROXY"))) {
            (Some(given), _) => parse(given).map(Some).ok_or_else(|| invalid("proxy", EXPECTED)),
            (None, Some((name, value))) => parse(&value).map(Some).ok_or_else(|| {
                Error::new(Code::InvalidOption, format!("Invalid {name}: {EXPECTED}."))
            }),
            (None, None) => Ok(None),
        };
        Ok(Self {
            http: proxy("HTTP_PROXY")?,
            https: proxy("HTTPS_PROXY")?,
            no_proxy: variable("NO_PROXY").unwrap_or_default().1,
            proxies_loopback: given.is_some(),
        })
    }

    pub fn choose(&self, url: &Url) -> Option<&Url> {
        let proxy = if url.scheme() == "https" { &self.https } else { &self.http }.as_ref()?;
        let is_loopback = literal_ip(url).is_some_and(|ip| ip.is_loopback());
        ((self.proxies_loopback || !is_loopback) && !self.is_exempt(url)).then_some(proxy)
    }

    /// hyper-util matches domains, addresses and ranges, but not `*.example.com` or `host:8080`.
    fn is_exempt(&self, url: &Url) -> bool {
        let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
        let rules = self.no_proxy.split([',', ';', ' ']).map(|rule| {
            let rule = rule.strip_prefix("*.").unwrap_or(rule);
            let is_bare_ipv6 = rule.parse::<std::net::Ipv6Addr>().is_ok();
            rule.strip_suffix(&port)
                .filter(|_| !is_bare_ipv6)
                .unwrap_or(rule)
                .trim_matches(['[', ']'])
        });
        let matcher = Matcher::builder().all("any").no(rules.collect::<Vec<_>>().join(","));
        let origin = url.origin().ascii_serialization().parse();
        origin.is_ok_and(|origin| matcher.build_lossy().intercept(&origin).is_none())
    }
}

fn parse(text: &str) -> Option<Url> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_ascii_lowercase().as_str() {
        // As GNOME writes it.
        "socks" => "socks5h".into(),
        known @ ("http" | "https" | "socks4" | "socks4a" | "socks5" | "socks5h") => {
            known.to_owned()
        }
        _ => return None,
    };
    let url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
    // An `@` after the host means that an unescaped login was parsed as the host.
    (url.has_host() && !url[url::Position::BeforePath..].contains('@')).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(env: &[(&str, &str)], url: &str) -> Result<Option<String>> {
        let lookup = |name: &str| env.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
        let proxies = Proxies::new(None, lookup)?;
        Ok(proxies.choose(&url.parse().unwrap()).map(|proxy| proxy.authority().into()))
    }

    #[test]
    fn reads_the_variables_as_people_write_them() {
        for (env, expected) in [
            (&[("HTTP_PROXY", "a:1"), ("ALL_PROXY", "ftp://b"), ("HTTPS_PROXY", "c")][..], "a:1"),
            (&[("HTTP_PROXY", ""), ("http_proxy", " HTTP://a:1/\r")], "a:1"),
            (&[("all_proxy", "socks://a:1/")], "a:1"),
            (&[("HTTP_PROXY", "http://me@corp:p@ss@a:1")], "me%40corp:p%40ss@a:1"),
            (&[("REQUEST_METHOD", "GET"), ("HTTP_PROXY", "forged"), ("http_proxy", "a:1")], "a:1"),
        ] {
            assert_eq!(chosen(env, "http://site.test").unwrap().as_deref(), Some(expected));
        }
        assert_eq!(chosen(&[("HTTP_PROXY", "a:1")], "https://site.test"), Ok(None));
    }

    #[test]
    fn refuses_a_proxy_that_it_cannot_read_without_repeating_it() {
        for value in ["ftp://hush", "http://me:hush#1@a:1", "http://me:12/hush@a:1", "http://"] {
            let error = chosen(&[("https_proxy", value)], "https://site.test").unwrap_err();
            assert!(error.message.starts_with("Invalid https_proxy"));
            assert!(!error.message.contains("hush"));
        }
    }

    #[test]
    fn no_proxy_takes_domains_wildcards_ports_and_ranges() {
        let rules =
            "A.test, .b.test *.c.test,d.test:8080,203.0.113.0/24,[2001:db8::1]:80,2001:db8::80";
        let is_direct = |host: &str| {
            let env = [("HTTP_PROXY", "proxy"), ("no_proxy", rules)];
            chosen(&env, &format!("http://{host}")).unwrap().is_none()
        };
        let direct =
            "a.test x.a.test b.test x.c.test d.test:8080 203.0.113.9 [2001:db8::1] [2001:db8::80]";
        assert!(direct.split(' ').all(is_direct));
        assert!(!"nota.test d.test 198.51.100.1 [2001:db8::1]:81".split(' ').any(is_direct));
    }
}
