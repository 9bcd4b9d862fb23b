//! The part of an address that may name a version or a language: a folder, or a query's value.

use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    text::is_listed,
    url::{UrlKey, route::page_stem},
};

/// What a manual calls the version that it recommends, best first.
pub const CURRENT_VERSIONS: [&str; 3] = ["current", "stable", "latest"];
const OTHER_VERSIONS: &str = "next dev devel development main master trunk nightly canary beta alpha \
    preview unstable unreleased lts";
const ARCHIVES: &str = "versions version archive archives old";
/// Beneath these, a folder named for a version is about that version.
const RELEASE_FOLDERS: [&str; 9] =
    ["release", "change", "news", "blog", "whats", "migrat", "upgrad", "download", "announce"];
/// Codes that are rarely anything but a language, as a folder's name.
const CLEAR_LANGUAGES: &str =
    "ar bg da de el en es fa fi fr he hi hu ja ko nl pt ro ru sk sv th tr vi zh";
/// Codes that are also names such as IT, HR and C#, and the countries that stand in for languages.
const OTHER_LANGUAGES: &str = "af az be bn br bs ca cn cs cy cz dk eo et eu ga gl gr gu hr hy id is it \
    jp ka kk km kn kr lt lv mk ml mn mr ms my nb ne nn no pa pl se si sl sq sr sw ta te tl tw ua uk ur uz";
const VERSION_PARAMETERS: &str = "version ver v view release";
const LANGUAGE_PARAMETERS: &str = "lang language lng locale hl uselang";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EditionKind {
    Language,
    Version,
}

/// A place where a site keeps editions side by side.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Family {
    /// The host and the folders above them, or the host and `?name`.
    pub parent: String,
    pub kind: EditionKind,
}

impl Family {
    /// A parameter counts as within every folder.
    pub fn depth(&self) -> usize {
        if self.parent.contains('?') { usize::MAX } else { self.parent.matches('/').count() }
    }
}

/// An address as its host, the segments of its path and route, and its parameters.
#[derive(Clone)]
pub struct AddressParts {
    segments: Vec<String>,
    parameters: Vec<(String, String)>,
    /// Whether the last segment is a file, and so no edition's folder.
    ends_in_file: bool,
    ends_in_folder: bool,
}

impl AddressParts {
    pub fn of(url: &Url) -> Self {
        let key = UrlKey::of(url);
        let segments = key.place.split(['/', '#']).filter(|it| !it.is_empty());
        let segments: Vec<_> = segments.map(str::to_lowercase).collect();
        let pairs = url.query_pairs().map(|(name, value)| (name.into(), value.to_lowercase()));
        let mut parameters: Vec<_> = pairs.collect();
        parameters.sort();
        let name = url.path().rsplit('/').next().unwrap_or_default();
        let stem = page_stem(name);
        Self {
            segments,
            parameters,
            ends_in_file: stem != name && stem != "index",
            ends_in_folder: matches!(stem, "" | "index"),
        }
    }

    pub fn digest(&self) -> u64 {
        let pairs = self.parameters.iter().flat_map(|(name, value)| [name, value]);
        let parts = self.segments.iter().chain(pairs).flat_map(|part| [part, "/"]);
        xxh3_64(parts.collect::<String>().as_bytes())
    }

    /// Each family that the address may be in, with its edition's name. A folder with no such shape
    /// counts as a version where `is_version` says so of its parent and name.
    pub fn markers(&self, is_version: impl Fn(&str, &str) -> bool) -> Vec<(Family, &str)> {
        let (mut markers, mut parent) = (Vec::new(), self.segments[0].clone());
        let folders =
            &self.segments[1..(self.segments.len() - usize::from(self.ends_in_file)).max(1)];
        for (name, above) in folders.iter().zip(&self.segments) {
            let is_release = || RELEASE_FOLDERS.iter().any(|it| above.starts_with(it));
            let kind = match name {
                _ if is_language(name) => Some(EditionKind::Language),
                _ if (is_version_name(name) || is_version(&parent, name)) && !is_release() => {
                    Some(EditionKind::Version)
                }
                _ => None,
            };
            markers
                .extend(kind.map(|kind| (Family { parent: parent.clone(), kind }, name.as_str())));
            parent = format!("{parent}/{name}");
        }
        for (name, value) in &self.parameters {
            let is_numbered = value.contains(|c: char| c.is_ascii_digit());
            let kind = match name {
                _ if is_listed(LANGUAGE_PARAMETERS, name) && is_language(value) => {
                    EditionKind::Language
                }
                _ if is_listed(VERSION_PARAMETERS, name)
                    && (is_numbered || is_version_name(value)) =>
                {
                    EditionKind::Version
                }
                _ => continue,
            };
            markers.push((Family { parent: format!("{}?{name}", self.segments[0]), kind }, value));
        }
        markers
    }

    /// Whether the family's edition would be the last segment, with nothing to show that it is a folder.
    pub fn may_be_page_in(&self, family: &Family) -> bool {
        !self.ends_in_folder && family.depth().saturating_add(2) == self.segments.len()
    }

    /// Digests of the address less one folder, one parameter, or an ending such as `.fr`. Each comes
    /// with the folder, if it was one above the last segment.
    pub fn reductions(&self) -> impl Iterator<Item = (u64, Option<&str>)> {
        let changed = |change: &dyn Fn(&mut Self)| {
            let mut other = self.clone();
            change(&mut other);
            other.digest()
        };
        let last = self.segments.len() - 1;
        let folders = (1..=last).map(move |at| {
            (changed(&|it| drop(it.segments.remove(at))), (at < last).then(|| &*self.segments[at]))
        });
        let parameters =
            (0..self.parameters.len()).map(move |at| changed(&|it| drop(it.parameters.remove(at))));
        let ending = self.segments[last]
            .rfind('.')
            .filter(|_| last > 0)
            .map(move |at| changed(&|it| it.segments[last].truncate(at)));
        folders.chain(parameters.chain(ending).map(|digest| (digest, None)))
    }

    /// Whether the last segment is, or ends in, the language's code.
    pub fn ends_in(&self, tag: &str) -> bool {
        let ending = self.segments.last().and_then(|last| last.rsplit('.').next());
        ending.is_some_and(|ending| split_tag(ending).0 == split_tag(tag).0)
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.segments[1..].iter().any(|segment| segment == name)
    }

    pub fn is_within(&self, Family { parent, .. }: &Family) -> bool {
        let path = parent.split('?').next().unwrap_or_default();
        let names: Vec<_> = path.split('/').collect();
        self.segments.len() >= names.len() && self.segments.iter().zip(names).all(|(a, b)| a == b)
    }

    /// The same page in the edition `to`. An empty name is the edition whose addresses have none.
    /// `None` for an edition's own front page, which any folder has.
    pub fn counterpart(&self, family: &Family, from: &str, to: &str) -> Option<Self> {
        let mut other = self.clone();
        if let Some((_, name)) = family.parent.split_once('?') {
            other.parameters.retain(|(own, _)| own != name);
            other.parameters.extend((!to.is_empty()).then(|| (name.into(), to.into())));
            other.parameters.sort();
            return Some(other);
        }
        let at = family.parent.split('/').count();
        let end = at + usize::from(!from.is_empty());
        other.segments.get(end)?;
        // Old versions may have a folder of their own, as in /versions/1.0/.
        let at = at
            - usize::from(to.is_empty() && at > 1 && is_listed(ARCHIVES, &self.segments[at - 1]));
        other.segments.splice(at..end, (!to.is_empty()).then(|| to.into()));
        Some(other)
    }
}

/// Like `v2`, `1.x`, `2.0.1-beta`, `version-1.0` or `next`. A bare number is more often a page's.
fn is_version_name(name: &str) -> bool {
    let number = name
        .trim_start_matches("version")
        .trim_start_matches("release")
        .trim_start_matches(['v', '-']);
    let (major, rest) =
        number.split_at(number.find(|c: char| !c.is_ascii_digit()).unwrap_or(number.len()));
    let has_minor = rest
        .strip_prefix(if number.len() < name.len() { &['.', '_', '-'][..] } else { &['.', '_'] })
        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit() || c == 'x'));
    !major.is_empty() && (has_minor || rest.is_empty() && number.len() < name.len())
        || CURRENT_VERSIONS.contains(&name)
        || is_listed(OTHER_VERSIONS, name)
}

/// The figures of a version's name, for putting versions in order.
pub fn numbers(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// The language and any region or script, of a tag such as `pt-br` or `zh_hans`.
pub fn split_tag(tag: &str) -> (&str, &str) {
    tag.split_once(['-', '_']).unwrap_or((tag, ""))
}

fn is_language(name: &str) -> bool {
    let (language, region) = split_tag(name);
    let is_region = matches!(region, "" | "hans" | "hant" | "latn" | "419")
        || region.len() == 2 && region.bytes().all(|byte| byte.is_ascii_lowercase());
    language.len() == 2
        && is_region
        && (is_listed(CLEAR_LANGUAGES, language) || is_listed(OTHER_LANGUAGES, language))
}

/// Whether a language's code could hardly be anything else.
pub fn is_clear_language(name: &str) -> bool {
    let (language, region) = split_tag(name);
    !region.is_empty() || is_listed(CLEAR_LANGUAGES, language)
}

/// The same for "Install" and "Install (v2.0)".
pub fn title_digest(title: &str) -> u32 {
    let title = title.split(" (").next().unwrap_or_default().to_lowercase();
    let words =
        title.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    let words =
        words.filter(|word| !word.is_empty() && *word != "version" && !is_version_name(word));
    xxh3_64(words.collect::<Vec<_>>().join(" ").as_bytes()) as u32
}
