//! Which addresses belong to a crawl.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{
    UrlFilter, copies, logout,
    options::{CrawlOptions, Extent},
    roots::{self, Roots},
};
use crate::{
    base::{Result, options::invalid},
    convert::Kind,
    url::{UrlKey, route, site_host},
};

/// Each folder costs two guesses at a sitemap.
const MAX_FOLDERS: usize = 200;

pub struct Scope {
    pub globs: Globs,
    /// The first of the roots, each with its closing slash.
    pub folders: Vec<String>,
    /// Whether the user has started in a folder of generated copies, and so wants them.
    pub is_in_copies: bool,
    area: Roots,
    starts: Roots,
    hosts: Roots,
    domain: Option<String>,
}

impl Scope {
    /// At or beneath `roots`, and the `starts` themselves wherever they are.
    pub fn beneath<'a>(
        roots: &[Url],
        starts: impl IntoIterator<Item = &'a Url>,
        extent: Extent,
        globs: &Globs,
    ) -> Self {
        let folder = |root: &Url| {
            let path = if extent == Extent::Path { trimmed_path(root) } else { "" };
            format!("{}{path}/", &root[..Position::BeforePath])
        };
        let has_domain = |root: &&Url| extent == Extent::Domain && root.domain().is_some();
        Self {
            globs: globs.clone(),
            folders: roots.iter().take(MAX_FOLDERS).map(folder).collect(),
            is_in_copies: roots.iter().any(copies::is_generated),
            area: Roots::widened(roots, extent),
            starts: Roots::new(starts),
            hosts: Roots::widened(roots, Extent::Host),
            domain: roots.first().filter(has_domain).map(roots::domain),
        }
    }

    /// Within local folders, where a glob's `/` is the folder and not the disk's root.
    pub fn of_folders(roots: &[Url], globs: &Globs) -> Self {
        Self::beneath(
            roots,
            [],
            Extent::Path,
            &Globs { local_roots: roots.to_vec(), ..globs.clone() },
        )
    }

    /// Around the page that `typed` led to. `links` are its own, and the pages that earlier crawls found from it.
    pub fn around<'a>(
        typed: &Url,
        start: &Url,
        links: impl Iterator<Item = &'a str> + Clone,
        extent: Extent,
        globs: &Globs,
    ) -> Self {
        let folder = |path| start.join(path).expect("a web address is a base");
        let (own, key) = (Roots::new([start]), UrlKey::of(start));
        // The start's own images, feed and other spellings say nothing of pages beneath it.
        let is_deeper_page = |link: Url| {
            own.cover(&link)
                && Kind::of_link(&link) == Some(Kind::Page)
                && !link.path().ends_with(".xml")
                && !UrlKey::of(&link).has_place_of(&key)
        };
        let root = if is_beneath(start, typed) {
            folder(typed.path())
        } else if links.clone().filter_map(|link| Url::parse(link).ok()).any(is_deeper_page) {
            folder("")
        } else if links.into_iter().any(|link| is_route_of(link, start)) {
            // A hash-routed application has all its pages at its own path.
            folder("./")
        } else {
            folder(if start.path().ends_with('/') { "../" } else { "./" })
        };
        Self::beneath(&[root], [], extent, globs)
    }

    pub fn contains(&self, url: &Url) -> bool {
        (self.is_in_area(url) || self.is_own_document(url)) && self.globs.admit(url)
    }

    /// Sites keep their PDF and office files apart from their pages, as in `/uploads/`.
    fn is_own_document(&self, url: &Url) -> bool {
        Kind::of_link(url) == Some(Kind::Document) && self.hosts.cover(url)
    }

    /// Whether it is beneath the roots, whatever the globs say.
    pub fn is_in_area(&self, url: &Url) -> bool {
        self.starts.has(url) || self.area.cover(url)
    }

    pub fn describe(&self) -> String {
        match &self.domain {
            Some(domain) => format!("{domain}/**"),
            None => self.folders.iter().map(|it| format!("{it}**")).collect::<Vec<_>>().join(" "),
        }
    }
}

/// Whether `url` is another page than `folder`, and within it.
pub fn is_beneath(url: &Url, folder: &Url) -> bool {
    Roots::new([folder]).cover(url) && !UrlKey::of(url).has_place_of(&UrlKey::of(folder))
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
    filter: UrlFilter,
    /// The folders' names in `--include`, in lower case.
    pub included_names: Vec<String>,
    /// Following a logout link would end the user's session, for them too.
    pub excludes_logouts: bool,
    local_roots: Vec<Url>,
}

impl Globs {
    pub fn new(options: &CrawlOptions) -> Result<Self> {
        let (include, exclude) = (options.include.items(), options.exclude.items());
        let names = include.iter().flat_map(|glob| glob.split(['/', '{', ',', '}']));
        Ok(Self {
            include: compile("include", include)?,
            exclude: compile("exclude", exclude)?,
            filter: options.filter.clone(),
            included_names: names.filter(|name| !name.is_empty()).map(str::to_lowercase).collect(),
            excludes_logouts: false,
            local_roots: Vec::new(),
        })
    }

    pub(super) fn admit(&self, url: &Url) -> bool {
        if self.excludes_logouts && logout::is_address(url) || !self.filter.admits(url) {
            return false;
        }
        if self.include.is_empty() && self.exclude.is_empty() {
            return true;
        }
        let mut relative = self.local_roots.iter().map(|root| route::within(url, root));
        let relative = relative.find(|relative| **relative != *url);
        let url = relative.as_deref().unwrap_or(url);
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
        let links: Vec<String> =
            links.iter().map(|link| start.join(link).unwrap().into()).collect();
        let options: CrawlOptions = crate::base::options::read(options).unwrap();
        Scope::around(
            &start,
            &start,
            links.iter().map(String::as_str),
            options.scope,
            &Globs::new(&options).unwrap(),
        )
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
