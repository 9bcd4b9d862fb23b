//! What a page tells crawlers about itself and its site, in its head or its HTTP headers.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{dom::Attr, links::Resolver, metadata::HeadMetadata};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Declarations {
    pub canonical: Option<Url>,
    /// The page in each language, by its tag in lower case.
    pub alternates: Vec<(String, Url)>,
    /// Feeds, sitemaps and `llms.txt`.
    pub lists: Vec<Url>,
    /// The site's search page.
    pub search: Option<Url>,
    pub is_noindex: bool,
    pub is_nofollow: bool,
    /// The version of the manual that it is part of.
    pub version: Option<String>,
    pub content_signal: Option<String>,
}

/// The attributes of a `<link>`, or the parameters of a `Link` header.
pub struct Relation<'a> {
    pub rel: Option<&'a str>,
    pub media_type: Option<&'a str>,
    pub hreflang: Option<&'a str>,
}

impl Declarations {
    pub fn urls_mut(&mut self) -> impl Iterator<Item = &mut Url> {
        let alternates = self.alternates.iter_mut().map(|(_, url)| url);
        alternates.chain(&mut self.canonical).chain(&mut self.lists).chain(&mut self.search)
    }

    pub(super) fn of(head: &HeadMetadata, resolver: &Resolver) -> Self {
        let version =
            head.meta(&["docsearch:version", "docusaurus_version", "readthedocs-version-slug"]);
        let mut declared = Self { version, ..Self::default() };
        for link in &head.links {
            let [rel, media_type, hreflang] =
                [Attr::Rel, Attr::Type, Attr::LinkLang].map(|key| link.filled(key));
            declared.add_link(Relation { rel, media_type, hreflang }, || {
                resolver.url(link.filled(Attr::Href)?)
            });
        }
        head.metas(&["robots", "cyte"]).for_each(|rules| declared.add_robots_rules(rules));
        declared
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn add_link(
        &mut self,
        Relation { rel, media_type, hreflang }: Relation,
        url: impl FnOnce() -> Option<Url>,
    ) {
        let has = |name| {
            rel.unwrap_or_default().split_ascii_whitespace().any(|it| it.eq_ignore_ascii_case(name))
        };
        let is_feed = ["application/rss+xml", "application/atom+xml"]
            .iter()
            .any(|feed| media_type.is_some_and(|it| it.eq_ignore_ascii_case(feed)));
        if has("canonical") {
            self.canonical = self.canonical.take().or_else(url);
        } else if has("alternate") && is_feed || has("sitemap") || has("llms-txt") {
            self.lists.extend(url());
        } else if has("describedby") {
            self.lists.extend(url().filter(|url| url.path().ends_with("/llms.txt")));
        } else if has("search") && media_type.is_none() {
            // With a type, it is an OpenSearch description.
            self.search = url();
        } else if let Some(tag) = hreflang.filter(|tag| has("alternate") && *tag != "x-default") {
            self.alternates.extend(url().map(|url| (tag.to_ascii_lowercase(), url)));
        }
    }

    /// `rules` are like `noindex, follow`. Those after another crawler's name are not for cyte.
    pub fn add_robots_rules(&mut self, rules: &str) {
        let mut is_for_us = true;
        for rule in rules.to_ascii_lowercase().split(',') {
            let rule = match rule.split_once(':').map(|(name, rest)| (name.trim(), rest)) {
                Some((name, _)) if name.starts_with("max-") || name == "unavailable_after" => {
                    continue;
                }
                Some((crawler, rule)) => {
                    is_for_us = matches!(crawler, "cyte" | "*");
                    rule
                }
                None => rule,
            };
            for word in rule.split_ascii_whitespace().filter(|_| is_for_us) {
                self.is_noindex |= matches!(word, "noindex" | "none");
                self.is_nofollow |= matches!(word, "nofollow" | "none");
            }
        }
    }
}
