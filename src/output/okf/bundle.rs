//! What a run starts from: the locked folder, and the last run's manifest.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    layout::{LOG, MANIFEST},
    manifest::{BundleManifest, ConceptEntry, Distilled, parse_digest},
};
use crate::{
    base::{Code, Error, Result},
    corpus::{Decision, PageFailure, SiteStore},
    crawl::{Capture, Content},
    markdown::body_start,
    output::{
        cache::CACHE,
        folder::Folder,
        links::{Aliases, restore_links},
        moved::has_moved_to,
        text_file::read_text,
    },
    url::{digest, is_local, same_site},
};

pub struct BundleOptions {
    pub citations: bool,
    pub viz: bool,
    pub llms_txt: bool,
    pub keeps_boilerplate: bool,
    pub strip_query: bool,
    pub is_fresh: bool,
    /// Whether a model's earlier labels stand on a page that is unchanged, and on one that is not.
    pub keeps_labels: [bool; 2],
    /// The JavaScript that `viz.html` embeds.
    pub libraries: String,
}

pub struct Bundle {
    pub(super) folder: Folder,
    pub(super) options: BundleOptions,
    pub(super) earlier: Option<BundleManifest>,
    by_url: HashMap<u128, usize>,
}

/// What a run learnt that the store does not hold.
#[derive(Default)]
pub struct CrawlFacts {
    /// Where the start page answered.
    pub(super) landing: Option<Url>,
    pub(super) confirmed: HashSet<u128>,
    pub(super) removed: HashSet<u128>,
    pub(super) aliases: Aliases,
    pub(super) dead_links: HashSet<u128>,
    /// The model's work, by the page's address.
    pub distilled: HashMap<Url, Distilled>,
    pub model: Option<String>,
}

impl CrawlFacts {
    pub fn add(&mut self, decision: &Decision) {
        self.aliases.add(decision);
        match decision {
            Decision::Started { url, .. } => self.landing = Some(url.clone()),
            Decision::Accept { observation, .. } => {
                self.confirmed.extend(observation.page().map(|page| digest(&page.url)))
            }
            Decision::Remove { url, .. } => _ = self.removed.insert(digest(url)),
            Decision::Fail(PageFailure { address, error, .. }) if error.is_gone() => {
                self.dead_links.insert(digest(address));
            }
            _ => {}
        }
    }
}

impl Bundle {
    pub fn open(root: &Path, options: BundleOptions) -> Result<(Self, SiteStore)> {
        let folder = Folder::lock(root, "", options.is_fresh)?;
        let earlier = BundleManifest::read(root)?;
        if earlier.is_none() && !folder.records.find(|file| file.tree_page().is_some()).is_empty() {
            let message =
                format!("{} holds a crawl. Give the bundle another --output.", root.display());
            return Err(Error::new(Code::InvalidOption, message));
        }
        let urls = earlier.iter().flat_map(|manifest| &manifest.concepts).map(|it| digest(&it.url));
        let bundle = Self { by_url: urls.zip(0..).collect(), folder, options, earlier };
        bundle.adopt_files();
        bundle.restore_pages()?;
        let store = bundle.folder.store.clone();
        let pages = store.pages(|_, _| Some(0))?;
        Ok((bundle, SiteStore { store, source: String::new(), pages }))
    }

    /// The manifest is committed with the bundle and the cache is not, so it says which files are cyte's.
    fn adopt_files(&self) {
        let (records, Some(manifest)) = (&self.folder.records, &self.earlier) else { return };
        for ConceptEntry { path, url, digest, .. } in &manifest.concepts {
            records.adopt(path, Some(url.as_str()), parse_digest(digest));
        }
        for path in &manifest.files {
            let recorded = || records.get(path)?.hash;
            let hash = manifest.digests.get(path).and_then(|it| parse_digest(it)).or_else(recorded);
            // The log is read before it is written, so edits to it stay in place.
            records.adopt(path, None, hash.filter(|_| path != LOG));
        }
        records.adopt(MANIFEST, None, None);
    }

    /// Makes the stored pages those of the manifest. The cache may lack some, as in a fresh clone,
    /// or be of another branch. Only an unfinished run is rightly ahead of the manifest.
    fn restore_pages(&self) -> Result<()> {
        let store = &self.folder.store;
        let is_resumed = store.has_unfinished_run()?;
        let has_file = |entry: &&ConceptEntry| {
            self.folder.may_write(&entry.path) && self.folder.path(&entry.path).exists()
        };
        let mut current = HashSet::default();
        for page in store.pages(|_, _| None)? {
            let Capture { url, content_hash, body_hash, .. } = &page.capture;
            let entry = self.entry(url).filter(has_file);
            // A page that was read from its file is read again, in case that has been edited.
            let is_from_file = || {
                Ok::<_, Error>(*body_hash == 0 && store.expect_content(url)?.details.is_from_file)
            };
            if (is_resumed || entry.is_some_and(|entry| entry.hash == *content_hash))
                && !is_from_file()?
            {
                current.insert(digest(url));
            } else {
                store.remove(url);
            }
        }
        let urls = self.urls_by_path();
        for entry in
            self.entries().iter().filter(|it| !current.contains(&digest(&it.url))).filter(has_file)
        {
            let Some(text) = read_text(&self.folder.path(&entry.path))? else { continue };
            let body = text[body_start(&text)..].trim_start_matches('\n');
            let mut content =
                Content { markdown: restore_links(body, &entry.path, &urls), ..Content::default() };
            content.details.title.clone_from(&entry.labels.title);
            store.restore(Capture::of_text(entry.url.clone(), entry.hash.clone()), "", content);
        }
        store.flush()
    }

    fn urls_by_path(&self) -> HashMap<String, Url> {
        self.entries().iter().map(|entry| (entry.path.clone(), entry.url.clone())).collect()
    }

    pub(super) fn entries(&self) -> &[ConceptEntry] {
        self.earlier.as_ref().map_or(&[], |manifest| &manifest.concepts)
    }

    pub(super) fn entry(&self, url: &Url) -> Option<&ConceptEntry> {
        self.by_url.get(&digest(url)).map(|&index| &self.entries()[index])
    }

    /// Whether a model with these settings has seen the page as it is.
    pub fn has_labels(&self, page: &Capture, recipe: &str) -> bool {
        let earlier = self.entry(&page.url).and_then(|entry| entry.distillation.as_ref());
        earlier.is_some_and(|earlier| earlier.hash == page.content_hash && earlier.recipe == recipe)
    }

    /// Paths hold no host, so two sites in one bundle would be mixed beyond telling apart.
    pub fn check_site(&self, named: &Url, landing: &Url) -> Result<()> {
        let is_other = |site: &&Url| match is_local(site) {
            true => *site != named && !has_moved_to(site.as_str(), named.as_str()),
            false => !same_site(site, named) && !same_site(site, landing),
        };
        let Some(site) = self.earlier.as_ref().map(|manifest| &manifest.site).filter(is_other)
        else {
            return Ok(());
        };
        let root = self.folder.root().display();
        let message =
            format!("{root} is the bundle of another site, {site}. Choose another --output.");
        Err(Error::new(Code::InvalidOption, message))
    }

    /// Where a job keeps a file of its own, out of git's sight.
    pub fn cache_path(&self, name: &str) -> PathBuf {
        self.folder.root().join(CACHE).join(name)
    }
}

/// The addresses of the concepts by their paths, if the folder is a bundle.
pub fn bundled_urls(root: &Path) -> HashMap<String, Url> {
    let entries = BundleManifest::read(root).ok().flatten().into_iter().flat_map(|it| it.concepts);
    entries.map(|entry| (entry.path, entry.url)).collect()
}
