//! Keeping a crawl to its start's own version and language.
//!
//! An address with a folder or a parameter that may name an edition is held until all else is
//! crawled. Its group is then another edition if the site says so, or if it mirrors the pages that
//! were crawled. Otherwise it is content.

mod evidence;
mod marker;

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use foldhash::{HashMap, HashSet};
use url::Url;

pub use self::marker::title_digest;
use self::{
    evidence::Group,
    marker::{AddressParts, CURRENT_VERSIONS, EditionKind, Family, numbers, split_tag},
};
use super::{
    hints::{PageHints, PageLinks},
    observation::Reason,
    plan::Plan,
    request::CrawlRequest,
};
use crate::url::UrlKey;

#[derive(Default)]
pub struct Editions {
    /// The kinds of which the user wants every edition.
    wanted: Vec<EditionKind>,
    /// The folder names in `--include`, which the user has thereby asked for.
    included: HashSet<String>,
    language: Option<String>,
    /// The names of the editions that are the start's own.
    own: BTreeMap<Family, Vec<String>>,
    /// The numbered ones among those, where the start only links to them.
    guessed: HashMap<Family, String>,
    /// Versions with no usual shape of name, which pages have declared.
    version_names: HashSet<String>,
    /// By digests of their addresses: the pages that are known to exist, with their titles.
    pages: HashMap<u64, Option<u32>>,
    held: BTreeMap<Family, BTreeMap<String, Group>>,
    /// Whether each group that has been decided is left out.
    decided: HashMap<GroupKey, bool>,
    is_dry_run: bool,
}

/// A family, and the name of one of its editions. The edition with no folder of its own has none.
type GroupKey = (Family, String);

pub enum Routing {
    Take(CrawlRequest),
    Leave(Url, Reason),
    Held,
}

impl Editions {
    pub fn new<'a>(plan: &Plan, starts: impl Iterator<Item = &'a Url>, start: &PageHints) -> Self {
        let kinds = [
            (plan.all_versions, EditionKind::Version),
            (plan.all_languages, EditionKind::Language),
        ];
        let mut editions = Self {
            wanted: kinds
                .into_iter()
                .filter_map(|(is_wanted, kind)| is_wanted.then_some(kind))
                .collect(),
            included: plan.globs.included_names.iter().cloned().collect(),
            version_names: start.declared.version.iter().map(|name| name.to_lowercase()).collect(),
            is_dry_run: plan.dry_run,
            ..Self::default()
        };
        for url in starts {
            editions.language =
                editions.language.or_else(|| language_of(url, start).map(String::from));
            let parts = AddressParts::of(url);
            let is_version =
                |_: &str, name: &str| editions.version_names.contains(name) || is_major(name);
            for (family, name) in parts.markers(is_version) {
                editions.own.entry(family).or_default().push(name.into());
            }
        }
        // An outage must not make another edition look like content.
        editions.pages.extend(plan.own_pages().map(|url| (AddressParts::of(url).digest(), None)));
        editions
    }

    pub fn add_page(&mut self, url: &Url, title: Option<u32>) {
        self.pages.insert(AddressParts::of(url).digest(), title);
    }

    pub fn title_at(&self, url: &Url) -> Option<u32> {
        *self.pages.get(&AddressParts::of(url).digest())?
    }

    /// Whether a page that has been fetched turns out to belong to a group: by the version that it
    /// declares, by a redirect, or by links beneath what might have been a plain page.
    pub fn is_in_doubt(&mut self, url: &Url, PageLinks { urls, hints }: &PageLinks) -> bool {
        let parts = AddressParts::of(url);
        let version = hints.declared.version.as_deref().map(str::to_lowercase);
        self.version_names.extend(version.filter(|name| parts.has_folder(name)));
        // An old version's canonical link names the same page, less the version's folder.
        if let Some(canonical) =
            hints.declared.canonical.as_ref().map(|it| AddressParts::of(it).digest())
        {
            let folder = parts
                .reductions()
                .find_map(|(other, folder)| folder.filter(|_| other == canonical));
            self.version_names.extend(folder.map(String::from));
        }
        let is_beneath = |link: &String| {
            link.strip_prefix(url.as_str())
                .is_some_and(|rest| rest.len() > 1 && rest.starts_with('/'))
        };
        self.first_group(&parts).is_some_and(|(family, _)| {
            !parts.may_be_page_in(&family) || urls.iter().any(is_beneath)
        })
    }

    /// If the page is a translation, the address that it gives for the start's language.
    pub fn original_of<'a>(&self, url: &Url, hints: &'a PageHints) -> Option<&'a Url> {
        let own =
            self.language.as_ref().filter(|_| !self.wanted.contains(&EditionKind::Language))?;
        let is_own = |tag: &str| tag == own || split_tag(tag).0 == own || tag == split_tag(own).0;
        let original = hints.declared.alternates.iter().find(|(tag, _)| is_own(tag))?;
        (!is_own(language_of(url, hints)?) && !self.is_included(url)).then_some(&original.1)
    }

    /// Whether the page declares another language than the start's.
    fn is_foreign(&self, url: &Url, hints: &PageHints) -> bool {
        let tags = language_of(url, hints).zip(self.language.as_deref());
        tags.is_some_and(|(tag, own)| split_tag(tag).0 != split_tag(own).0)
            && !self.wanted.contains(&EditionKind::Language)
            && !self.is_included(url)
    }

    /// Whether it is foreign, and its address is that of another page with a part added, as
    /// `/deutsch/a` and `/a.fr.html` are.
    pub fn is_translation(&self, url: &Url, hints: &PageHints) -> bool {
        let parts = || AddressParts::of(url);
        let names_language =
            |parts: &AddressParts| parts.ends_in(hints.lang.as_deref().unwrap_or_default());
        // A site may have all but its start in that language.
        self.pages.len() > 2
            && self.is_foreign(url, hints)
            && parts().reductions().any(|(other, folder)| {
                self.pages.contains_key(&other)
                    && (folder.is_some() || url.query().is_some() || names_language(&parts()))
            })
    }

    /// The translations that a page in the start's language declares. Their folders are left out.
    pub fn translations_of(&mut self, url: &Url, hints: &PageHints) -> Vec<Url> {
        let own = language_of(url, hints).filter(|own| Some(*own) == self.language.as_deref());
        let Some(own) = own.filter(|_| !self.wanted.contains(&EditionKind::Language)) else {
            return Vec::new();
        };
        let (key, alternates) = (LazyCell::new(|| UrlKey::of(url)), &hints.declared.alternates);
        let names_itself = alternates.iter().any(|(tag, _)| tag == own);
        let others = alternates.iter().filter(|(tag, other)| {
            let is_other =
                if names_itself { tag != own } else { split_tag(tag).0 != split_tag(own).0 };
            is_other && UrlKey::of(other) != *key && !self.is_included(other)
        });
        let others: Vec<_> = others.map(|(_, other)| other.clone()).collect();
        for parts in others.iter().map(AddressParts::of) {
            let group = self
                .first_group(&parts)
                .filter(|(family, name)| family.kind == EditionKind::Language && !name.is_empty());
            self.decided.extend(group.map(|group| (group, true)));
        }
        others
    }

    fn is_included(&self, url: &Url) -> bool {
        !self.included.is_empty()
            && self.included.iter().any(|name| AddressParts::of(url).has_folder(name))
    }

    /// What the user should know, once addresses have been skipped for `reason`.
    pub fn note(&self, reason: Reason) -> Option<String> {
        let (kind, what) = match reason {
            Reason::Version => (EditionKind::Version, "versions"),
            Reason::Language => (EditionKind::Language, "languages"),
            _ => return None,
        };
        let left_out = self.decided.iter().filter(|((family, name), is_left_out)| {
            **is_left_out && family.kind == kind && !name.is_empty()
        });
        let names: BTreeSet<_> = left_out.map(|((_, name), _)| name.as_str()).collect();
        let mut names = Vec::from_iter(names).join(", ");
        names.insert_str(0, if names.is_empty() { "" } else { ": " });
        Some(format!("Left out other {what} than the start's{names}. --all-{what} takes them."))
    }

    pub fn route(&mut self, request: CrawlRequest) -> Routing {
        let parts = AddressParts::of(&request.url);
        let Some(key) = self.first_group(&parts) else { return Routing::Take(request) };
        if self.decided.contains_key(&key) {
            let reason =
                if key.0.kind == EditionKind::Version { Reason::Version } else { Reason::Language };
            return Routing::Leave(request.url, reason);
        }
        if !key.1.is_empty() && parts.may_be_page_in(&key.0) && !request.referrer.is_last_call {
            return Routing::Take(request);
        }
        self.held.entry(key.0).or_default().entry(key.1).or_default().requests.push(request);
        Routing::Held
    }

    /// The first group of the address that is undecided or left out.
    fn first_group(&self, parts: &AddressParts) -> Option<GroupKey> {
        let has_own = |parent: &str| {
            self.own.keys().any(|it| it.kind == EditionKind::Version && it.parent == parent)
        };
        let markers = parts.markers(|parent, name| {
            self.version_names.contains(name) || is_major(name) && has_own(parent)
        });
        // Beside a start at /fr/ or /1.0/, the main edition has no folder of its own.
        let is_unmarked = |family: &&Family| {
            parts.is_within(family) && !markers.iter().any(|(it, _)| it.parent == family.parent)
        };
        let unmarked = self.own.keys().filter(is_unmarked).map(|family| (family.clone(), ""));
        let groups =
            markers.iter().cloned().chain(unmarked).map(|(family, name)| (family, name.to_owned()));
        groups.into_iter().find(|key @ (family, name)| {
            let is_own = self.own.get(family).is_some_and(|own| own.contains(name))
                || self.included.contains(name);
            !is_own
                && match self.decided.get(key) {
                    // The rest of the site shares that folder, so each page must mirror one.
                    Some(true) if name.is_empty() => self.mirror_of(parts, family, name).is_some(),
                    Some(&is_left_out) => is_left_out,
                    None => true,
                }
        })
    }

    /// If the page has a counterpart among the start's own, what is known of that one's title.
    fn mirror_of(&self, parts: &AddressParts, family: &Family, name: &str) -> Option<Option<u32>> {
        let own = self.own.get(family).into_iter().flatten().map(String::as_str);
        let counterparts = own
            .chain([""])
            .filter(|to| *to != name)
            .filter_map(|to| parts.counterpart(family, name, to));
        counterparts.into_iter().find_map(|other| self.pages.get(&other.digest()).copied())
    }

    /// Decides the held groups, and returns their requests, to be routed again. Where the start has
    /// no edition, one is chosen for it, and the others wait until that has been crawled.
    pub fn decide(&mut self) -> Vec<CrawlRequest> {
        let mut released = Vec::new();
        for family in self.due_families() {
            let groups = self.held.remove(&family).unwrap_or_default();
            let is_left_out = |(name, group): &(String, Group)| {
                self.decided.contains_key(&(family.clone(), name.clone()))
                    || self.is_other_edition(&family, name, group)
            };
            let (others, mut groups): (BTreeMap<_, _>, _) =
                groups.into_iter().partition(is_left_out);
            let mut ready: Vec<_> = others.into_iter().map(|it| (it, true)).collect();
            match self.preferred(&family, &groups).and_then(|name| groups.remove_entry(&name)) {
                Some((name, group)) => {
                    let is_numbered = !numbers(&name).is_empty();
                    self.guessed.extend(is_numbered.then(|| (family.clone(), name.clone())));
                    self.own.insert(family.clone(), vec![name]);
                    self.decided.insert((family.clone(), String::new()), false);
                    released.extend(group.requests);
                    self.held.extend((!groups.is_empty()).then(|| (family.clone(), groups)));
                }
                None => ready.extend(groups.into_iter().map(|it| (it, false))),
            }
            for ((name, group), is_left_out) in ready {
                self.decided.insert((family.clone(), name), is_left_out);
                released.extend(group.requests);
            }
        }
        released
    }

    /// The deepest, since they may hold the pages that an outer one is to be compared with.
    fn due_families(&self) -> Vec<Family> {
        let deepest = self.held.keys().map(Family::depth).max();
        self.held.keys().filter(|family| Some(family.depth()) == deepest).cloned().collect()
    }

    fn preferred(&self, family: &Family, groups: &BTreeMap<String, Group>) -> Option<String> {
        let names = || groups.keys().filter(|_| !self.own.contains_key(family));
        let named = match (family.kind, self.language.as_deref()) {
            (EditionKind::Language, Some(own)) => names()
                .find(|name| split_tag(name) == split_tag(own))
                .or_else(|| names().find(|name| split_tag(name).0 == split_tag(own).0)),
            (EditionKind::Language, None) => None,
            (EditionKind::Version, _) => {
                CURRENT_VERSIONS.iter().find_map(|it| names().find(|name| name == it))
            }
        };
        let linked: Vec<_> = names().filter(|name| groups[*name].is_linked_from_start()).collect();
        named.or(Some(&linked).filter(|it| it.len() == 1).map(|it| it[0])).cloned()
    }
}

/// Its own entry among its alternates, since templates often get `lang` wrong.
fn language_of<'a>(url: &Url, hints: &'a PageHints) -> Option<&'a str> {
    let key = LazyCell::new(|| UrlKey::of(url));
    let own = hints.declared.alternates.iter().filter(|(_, other)| UrlKey::of(other) == *key);
    match own.collect::<Vec<_>>()[..] {
        [(tag, _)] => Some(tag),
        _ => hints.lang.as_deref(),
    }
}

/// A bare number names a version only beside the start's own, as in `/docs/16/`.
fn is_major(name: &str) -> bool {
    (1..=2).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_digit())
}
