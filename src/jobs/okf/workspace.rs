//! What a run starts from: the locked folder, the last run's manifest, and the model.

use std::{path::Path, sync::Arc};

use foldhash::HashMap;
use url::Url;

use super::{
    OkfOptions,
    manifest::{Entry, Manifest},
};
use crate::{
    base::{Code, Error, Result},
    corpus::{Content, Folder},
    crawl::{Footprint, Journal, Memory, Plan, Recollection, Visit},
    fetch::Network,
    llm::Distiller,
    url::same_site,
};

pub struct Workspace {
    pub options: OkfOptions,
    pub folder: Arc<Folder>,
    pub journal: Arc<Journal>,
    pub distiller: Option<Arc<Distiller>>,
    pub earlier: Option<Manifest>,
    by_url: HashMap<Url, usize>,
}

impl Workspace {
    pub fn open(options: OkfOptions, plan: &mut Plan, network: &Network) -> Result<Self> {
        let root = Path::new(&options.output);
        let folder = Arc::new(Folder::lock(root)?);
        let earlier = Manifest::read(root)?;
        let distiller =
            Distiller::new(&options.model, network, &folder.cache_path("model.sqlite"))?;
        let journal = Journal::attach(plan, folder.clone(), &options.crawl, options.fresh)?;
        let urls = earlier.iter().flat_map(|manifest| &manifest.concepts).map(|entry| &entry.url);
        let bundled = urls.clone().map(Url::to_string).collect();
        plan.memory = Some(Arc::new(BundleMemory { journal: journal.clone(), bundled }));
        let by_url = urls.cloned().zip(0..).collect();
        Ok(Self { options, folder, journal, distiller, earlier, by_url })
    }

    pub fn entries(&self) -> &[Entry] {
        self.earlier.as_ref().map_or(&[], |manifest| &manifest.concepts)
    }

    pub fn entry(&self, url: &Url) -> Option<&Entry> {
        self.by_url.get(url).map(|&at| &self.entries()[at])
    }

    /// Paths hold no host, so two sites in one bundle would be mixed beyond telling apart.
    pub fn check_site(&self, named: &Url, landing: &Url) -> Result<()> {
        let is_other = |site: &&Url| !same_site(site, named) && !same_site(site, landing);
        let Some(site) = self.earlier.as_ref().map(|manifest| &manifest.site).filter(is_other)
        else {
            return Ok(());
        };
        let message = format!(
            "{} is the bundle of another site, {site}. Choose another --output.",
            self.options.output
        );
        Err(Error::new(Code::InvalidOption, message))
    }

    /// The page that an address gave in this run.
    pub fn answer(&self, source: &str) -> Result<Option<Box<Footprint>>> {
        Ok(match self.journal.recall(source)? {
            Some(Recollection::Done(Visit::Read(footprint))) => Some(footprint),
            _ => None,
        })
    }

    /// What the crawl last learnt of an address that it asked for.
    pub fn footprint(&self, source: &str) -> Result<Option<Box<Footprint>>> {
        Ok(match self.journal.recall(source)? {
            Some(Recollection::Done(Visit::Read(footprint)) | Recollection::Earlier(footprint)) => {
                Some(footprint)
            }
            _ => None,
        })
    }
}

/// The journal, but with the manifest to say which pages were saved: a fresh clone has no cache,
/// and must still learn which of its pages are gone.
struct BundleMemory {
    journal: Arc<Journal>,
    bundled: Vec<String>,
}

impl Memory for BundleMemory {
    fn recall(&self, source: &str) -> Result<Option<Recollection>> {
        self.journal.recall(source)
    }

    fn remember(&self, source: &str, visit: &Visit, content: Option<&mut Content>) -> Result<()> {
        self.journal.remember(source, visit, content)
    }

    fn saved_before(&self) -> Result<Vec<String>> {
        Ok(self.bundled.clone())
    }
}

/// The content that the crawl has stored for `source`.
pub fn stored(folder: &Folder, source: &str) -> Result<Content> {
    let lost = || Error::new(Code::Io, format!("The cache has lost {source}. Try --fresh."));
    folder.content(source)?.ok_or_else(lost)
}
