//! robots.txt, by RFC 9309.

use std::{sync::Arc, time::Duration};

use percent_encoding::percent_decode_str;
use texting_robots::Robot;
use url::{Position, Url};

use super::{Anywhere, Fetcher, Limit, Request};
use crate::base::{Code, Error, Result, compute};

const MAX_BYTES: usize = 500 << 10;
const MAX_DELAY: Duration = Duration::from_secs(300);

/// One origin's rules for cyte.
#[derive(Default)]
pub struct Robots {
    rules: Option<Robot>,
    pub crawl_delay: Option<Duration>,
    pub sitemaps: Vec<Url>,
    /// What the site says that its content may be used for, as in `search=yes, ai-train=no`.
    pub content_signal: Option<String>,
}

impl Robots {
    pub fn allows(&self, url: &Url) -> bool {
        // In a rule these two are operators, so there they are spelled as escapes.
        let path = url[Position::BeforePath..Position::AfterQuery].replace('*', "%2A");
        let path = normalize_escapes(&path.replace('$', "%24"));
        self.rules.as_ref().is_none_or(|rules| rules.allowed(&path))
    }

    fn parse(body: &[u8], url: &Url, agent: &str) -> Self {
        let text = encoding_rs::UTF_8.decode(body).0;
        let mut lines: Vec<_> = text.split(['\r', '\n']).collect();
        if body.len() == MAX_BYTES {
            // The file was cut at the limit, and a partial last rule would match too much.
            lines.pop();
        }
        let mut fields = lines.iter().filter_map(|line| line.split('#').next()?.split_once(':'));
        let signal = fields.find(|(key, _)| key.trim().eq_ignore_ascii_case("content-signal"));
        let clean: Vec<_> = lines.into_iter().filter_map(clean_line).collect();
        let Ok(rules) = Robot::new(agent, clean.join("\n").as_bytes()) else {
            return Self::default();
        };
        let seconds = rules.delay.filter(|seconds| seconds.is_finite() && *seconds > 0.0);
        let delay = seconds.map(|seconds| Duration::from_millis((seconds * 1e3).round() as u64));
        Self {
            crawl_delay: delay.map(|delay| delay.min(MAX_DELAY)),
            sitemaps: rules.sitemaps.iter().filter_map(|sitemap| url.join(sitemap).ok()).collect(),
            rules: Some(rules),
            content_signal: signal.map(|(_, value)| value.trim().into()),
        }
    }
}

impl Fetcher {
    /// The rules of this address's origin, fetched once a job. An error forbids everything there.
    pub async fn robots(&self, url: &Url) -> Result<Arc<Robots>> {
        let known = self.network.robots(url);
        known.get_or_init(|| Box::pin(self.fetch_robots(url))).await.clone()
    }

    /// As `robots`, but also slows the host to its Crawl-delay.
    pub async fn obey_robots(&self, url: &Url) -> Result<bool> {
        let robots = self.robots(url).await?;
        if let Some(delay) = robots.crawl_delay {
            self.network.set_min_gap(url, delay);
        }
        Ok(robots.allows(url))
    }

    async fn fetch_robots(&self, page: &Url) -> Result<Arc<Robots>> {
        let url = page.join("/robots.txt").expect("a web address is a base");
        let limit = Some(Limit::Cut(MAX_BYTES));
        let request = Request { limit, ..Request::get(url.clone(), "text/plain, */*;q=0.5") };
        let response = match self.follow(request, &Anywhere).await {
            Ok(response) => response,
            Err(error) if error.code == Code::TooManyRedirects => return Ok(Arc::default()),
            Err(error) => return Err(error),
        };
        if response.status.is_server_error() || response.status == 429 {
            let message = format!(
                "{url} answered HTTP {}, so the whole site counts as disallowed. \
                 Try again later, or pass --no-respect-robots.",
                response.status.as_u16()
            );
            return Err(Error::new(Code::RobotsDisallowed, message));
        }
        if !response.status.is_success() {
            return Ok(Arc::default());
        }
        let agent = match product(self.network.user_agent.to_str().unwrap_or_default()) {
            "" | "Mozilla" => "cyte".to_owned(),
            name => name.to_owned(),
        };
        compute(move || Ok(Robots::parse(&response.body, &response.url, &agent).into())).await
    }
}

/// Rewrites a line so that texting_robots reads it as the RFC does.
fn clean_line(line: &str) -> Option<String> {
    let uncommented = line.split('#').next()?;
    let Some((key, value)) = uncommented.split_once(':') else { return Some(line.into()) };
    let (key, value) = (key.trim().to_ascii_lowercase(), value.trim());
    let line = match key.as_str() {
        "user-agent" => format!("user-agent: {}", product(value)),
        // The library reads this as `Allow: /`, which would beat `Disallow: /`.
        "disallow" if value.is_empty() => "allow:".into(),
        "allow" | "disallow" => {
            let (path, anchor) = value.strip_suffix('$').map_or((value, ""), |path| (path, "$"));
            format!("{key}: {}{anchor}", normalize_escapes(&path.replace('$', "%24")))
        }
        _ => line.into(),
    };
    // A `$` rule becomes a regular expression, and one that is too large would fail the file.
    (!value.contains('$') || Robot::new("*", line.as_bytes()).is_ok()).then_some(line)
}

/// The name in `name/1.0 (comment)`.
fn product(agent: &str) -> &str {
    agent.split(['/', ' ']).next().unwrap_or_default()
}

/// Gives a rule or a path one spelling. An escape is decoded, unless its character would then be a
/// delimiter or an operator. A slash in a query divides nothing.
fn normalize_escapes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut folded = parts.next().unwrap_or_default().to_owned();
    // A rule such as `/*next=` reaches into the query with no `?` of its own.
    let begins_query = |text: &str| text.contains(['?', '=']);
    let mut is_in_query = begins_query(&folded);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
        let escape = format!("%{}", digits.to_ascii_uppercase());
        let kept: &[u8] = if is_in_query { b"&=#%*$" } else { b"/?=#%*$" };
        match percent_decode_str(&escape).next() {
            Some(byte) if byte.is_ascii_graphic() && !kept.contains(&byte) => {
                folded.push(byte.into())
            }
            _ => folded.push_str(&escape),
        }
        folded.push_str(rest);
        is_in_query |= begins_query(rest);
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn robots(text: &str) -> Robots {
        Robots::parse(text.as_bytes(), &Url::parse("https://a.test/robots.txt").unwrap(), "cyte")
    }

    fn allows(text: &str, path: &str) -> bool {
        robots(text).allows(&Url::parse(&format!("https://a.test{path}")).unwrap())
    }

    #[test]
    fn an_empty_disallow_does_not_cancel_another() {
        assert!(!allows("User-agent: *\nDisallow:\nDisallow: /", "/a"));
        assert!(allows("User-agent: cyte\nDisallow:\nUser-agent: *\nDisallow: /", "/a"));
    }

    #[test]
    fn escapes_match_in_any_spelling() {
        assert!(!allows("User-agent: *\nDisallow: /%7ejoe", "/~joe/a"));
        assert!(!allows("User-agent: *\nDisallow: /~joe", "/%7Ejoe/a"));
        assert!(!allows("User-agent: *\nDisallow: /café", "/caf%c3%a9"));
        assert!(allows("User-agent: *\nDisallow: /a/b", "/a%2Fb"));
    }

    #[test]
    fn one_bad_line_spoils_nothing_else() {
        let huge = format!("User-agent: *\nDisallow: /{}$\nDisallow: /b", "a*".repeat(20_000));
        assert!(!allows(&huge, "/b"));
        assert_eq!(robots("User-agent: *\nCrawl-delay: inf").crawl_delay, None);
    }

    #[test]
    fn reads_files_as_people_save_them() {
        assert!(!allows("\u{feff}USER-AGENT : Cyte/1.0\r\n\r\nDISALLOW:/a # why\r", "/a"));
        assert!(!allows("User-agent: *\rDisallow: /a\r", "/a"));
    }
}
