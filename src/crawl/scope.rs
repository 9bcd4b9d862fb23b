//! Which addresses belong to a crawl.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{CrawlOptions, Roots, frontier::is_file, options::Extent, reorder::likeness};
use crate::{
    base::{Result, options::invalid},
    url::site_host,
};

/// How a plan bounds its crawl.
#[derive(Debug, Clone)]
pub enum Area {
    /// Around the start, wherever its redirects end.
    Around(Extent),
    /// At or beneath these addresses, and the starts themselves wherever they are.
    Beneath(Vec<Url>),
}

/// An `Area`, settled.
pub struct Scope {
    roots: Vec<Url>,
    beneath: Roots,
    starts: Roots,
    /// A registrable domain, all of whose hosts are in scope.
    domain: Option<String>,
    globs: Globs,
}

impl Scope {
    pub fn beneath(roots: Vec<Url>, starts: Roots, globs: Globs) -> Self {
        Self { beneath: Roots::new(&roots), roots, starts, domain: None, globs }
    }

    pub fn around(start: &Url, links: &[String], extent: Extent, globs: Globs) -> Self {
        let folder = |path| start.join(path).expect("a web address is a base");
        let own = Roots::new([start]);
        let leads_beneath = |link: &String| {
            // The start's own images, feed and other spellings say nothing of pages beneath it.
            let is_deeper_page = |link: &Url| {
                !is_file(link)
                    && !link.path().ends_with(".xml")
                    && likeness(link) != likeness(start)
            };
            Url::parse(link).is_ok_and(|link| own.cover(&link) && is_deeper_page(&link))
        };
        let root = match extent {
            Extent::Host | Extent::Domain => folder("/"),
            Extent::Path if links.iter().any(leads_beneath) => {
                let mut own = folder("");
                own.set_query(None);
                own
            }
            // A hash-routed application has all its pages at its own path.
            Extent::Path if links.iter().any(|link| is_route_of(link, start)) => folder("./"),
            Extent::Path if start.path().ends_with('/') => folder("../"),
            Extent::Path => folder("./"),
        };
        let domain = start.domain().filter(|_| extent == Extent::Domain);
        let domain = domain.map(|host| psl::domain_str(host).unwrap_or(host).to_owned());
        Self { domain, ..Self::beneath(vec![root], Roots::default(), globs) }
    }

    pub fn contains(&self, url: &Url) -> bool {
        self.is_in_area(url) && self.globs.admit(url)
    }

    /// As `contains`, whatever the globs say.
    pub fn is_in_area(&self, url: &Url) -> bool {
        let is_in_domain = |domain: &String| {
            let labels = url.domain().and_then(|host| host.strip_suffix(domain.as_str()));
            labels.is_some_and(|labels| labels.is_empty() || labels.ends_with('.'))
                && url.port() == self.roots[0].port()
        };
        self.domain.iter().any(is_in_domain) || self.beneath.cover(url) || self.starts.has(url)
    }

    /// The folders that bound the scope, each with its closing slash.
    pub fn folders(&self) -> impl Iterator<Item = String> {
        self.roots
            .iter()
            .map(|root| format!("{}{}/", &root[..Position::BeforePath], trimmed_path(root)))
    }

    pub fn describe(&self) -> String {
        match &self.domain {
            Some(domain) => format!("*.{domain}/**"),
            None => self.folders().map(|folder| folder + "**").collect::<Vec<_>>().join(" "),
        }
    }
}

fn trimmed_path(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

fn is_route_of(link: &str, page: &Url) -> bool {
    link.strip_prefix(&page[..Position::AfterQuery]).is_some_and(|rest| rest.starts_with('#'))
}

/// `--include` and `--exclude`.
#[derive(Clone)]
pub struct Globs {
    include: GlobSet,
    exclude: GlobSet,
}

impl Globs {
    pub fn new(options: &CrawlOptions) -> Result<Self> {
        let mut exclude = options.exclude.items().to_vec();
        // Following such a link would end the user's session, for them too.
        if options.read.fetch.has_credentials() {
            exclude.push("{[Ll]og,[Ss]ign}{-[Oo],_[Oo],[Oo]}{ut,ff}{,.php,.aspx}".into());
        }
        let include = compile("include", options.include.items())?;
        Ok(Self { include, exclude: compile("exclude", &exclude)? })
    }

    fn admit(&self, url: &Url) -> bool {
        if self.include.is_empty() && self.exclude.is_empty() {
            return true;
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (path, rest) = (decode(url.path()), decode(&url[Position::BeforePath..]));
        let hosts = [
            "",
            site_host(url),
            &url[Position::BeforeHost..Position::BeforePath],
            &url[..Position::BeforePath],
        ];
        let tails = [format!("{}/", path.trim_end_matches('/')), path, rest];
        let matches = |globs: &GlobSet| {
            let mut spellings =
                hosts.iter().flat_map(|host| tails.iter().map(move |tail| format!("{host}{tail}")));
            spellings.any(|spelling| globs.is_match(spelling))
        };
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

/// As in `.gitignore`, a glob with no opening slash matches at any depth, and a match covers all
/// that is beneath it.
fn compile(option: &str, globs: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for typed in globs {
        let glob = typed.trim();
        let is_anchored = glob.starts_with('/') || glob.contains("://");
        let glob = if is_anchored { glob.to_owned() } else { format!("**/{glob}") };
        for glob in [format!("{}/**", glob.trim_end_matches('/')), glob] {
            let built =
                GlobBuilder::new(&glob).backslash_escape(true).empty_alternates(true).build();
            set.add(
                built.map_err(|cause| invalid(option, format!("\"{typed}\": {}", cause.kind())))?,
            );
        }
    }
    set.build().map_err(|cause| invalid(option, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope(start: &str, links: &[&str], options: &str) -> Scope {
        let start = Url::parse(start).unwrap();
        let links: Vec<_> = links.iter().map(|link| start.join(link).unwrap().into()).collect();
        let options: CrawlOptions = crate::base::options::read(options).unwrap();
        Scope::around(&start, &links, options.scope, Globs::new(&options).unwrap())
    }

    fn contains(scope: &Scope, url: &str) -> bool {
        scope.contains(&Url::parse(url).unwrap())
    }

    #[test]
    fn the_path_is_the_starts_own_if_it_links_beneath_itself() {
        for (start, link, expected) in [
            ("https://a.test/docs", "/docs/intro", "https://a.test/docs/**"),
            ("https://a.test/docs/?v=2", "/docs/intro", "https://a.test/docs/**"),
            ("https://a.test/docs/intro", "/docs/intro-2", "https://a.test/docs/**"),
            ("https://a.test/docs/intro/", "/docs/intro/?print", "https://a.test/docs/**"),
            ("https://a.test/docs/index.html", "/docs/a.html", "https://a.test/docs/**"),
            ("https://a.test/docs/intro/", "figure.png", "https://a.test/docs/**"),
            ("https://a.test/docs/intro/", "index.md", "https://a.test/docs/**"),
            ("https://a.test/app/", "#/guide", "https://a.test/app/**"),
            ("https://a.test/", "https://b.test/x", "https://a.test/**"),
        ] {
            assert_eq!(scope(start, &[link], "{}").describe(), expected, "{start}");
        }
    }

    #[test]
    fn a_domain_is_whole_labels_beneath_a_public_suffix() {
        let domain = scope("https://docs.example.co.uk/", &[], r#"{"scope":"domain"}"#);
        assert!(contains(&domain, "http://api.example.co.uk/a"));
        assert!(contains(&domain, "https://example.co.uk/"));
        assert!(!contains(&domain, "https://notexample.co.uk/"));
        let hosted = scope("https://one.github.io/", &[], r#"{"scope":"domain"}"#);
        assert!(!contains(&hosted, "https://two.github.io/"));
    }

    #[test]
    fn globs_match_as_people_write_them() {
        for glob in [
            "/docs/blog/**",
            "blog",
            "blog/",
            "**/blog/*",
            "a.test/docs/blog",
            "https://a.test/docs/b*",
        ] {
            let scope = scope("https://a.test/", &[], &format!(r#"{{"exclude":"{glob}"}}"#));
            assert!(!contains(&scope, "https://a.test/docs/blog/2020/post"), "{glob}");
            assert!(!contains(&scope, "https://a.test/docs/blog"), "{glob}");
            assert!(contains(&scope, "https://a.test/docs/weblog"), "{glob}");
        }
    }
}
