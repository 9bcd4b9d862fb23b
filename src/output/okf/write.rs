//! Writes the bundle. The manifest goes last, so a run that is killed here is simply done again.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use super::{
    boilerplate::{self, Boilerplate},
    bundle::{Bundle, CrawlFacts},
    concept::ConceptWriter,
    index::{self, OKF_VERSION},
    labels,
    layout::{LOG, MANIFEST, VIZ},
    log::LogEntries,
    manifest::{self, BundleManifest, Stats, format_digest, format_time},
    plan::{BundlePlan, Concept},
    user_keys::{self, ExistingFile},
    viz,
};
use crate::{
    base::{Error, Result, map_parallel},
    corpus::Summary,
    crawl::Reason,
    output::{
        links::{LinkedPage, LocalLinks},
        llms,
        records::LLMS_FILES,
        saved::SavedPages,
    },
    url::{digest, is_local},
};

/// What a run did to a bundle.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct BundleCounts {
    /// How many concepts the bundle now holds.
    pub concepts: usize,
    /// The concepts that are new.
    pub created: usize,
    /// The concepts that changed.
    pub updated: usize,
    /// The concepts that did not.
    pub unchanged: usize,
    /// The concepts removed, since their pages are gone.
    pub removed: usize,
    /// The concepts kept from an earlier run, since their pages failed or were not reached.
    pub kept: usize,
    /// The concepts whose title, description and tags are a model's.
    pub distilled: usize,
    /// The text of each recurring block that was left out.
    pub chrome: Vec<String>,
}

impl Bundle {
    /// Adds what the user should know of the files to the summary's notes.
    pub fn write(&self, mut facts: CrawlFacts, summary: &mut Summary) -> Result<BundleCounts> {
        let folder = &self.folder;
        let landing = facts
            .landing
            .clone()
            .filter(|url| is_local(url) || facts.confirmed.contains(&digest(url)));
        let site =
            landing.or(self.earlier.as_ref().map(|it| it.site.clone())).or(facts.landing.clone());
        let site = site.unwrap_or_else(|| summary.start_url.parse().expect("it is an address"));
        let now = format_time(Timestamp::now());
        let BundlePlan { concepts, removed, kept } = BundlePlan::new(self, &mut facts, &site)?;
        let companions = self.companions(&concepts);
        let in_use: BTreeSet<_> =
            concepts.iter().map(|it| &it.path).chain(&companions).map(String::as_str).collect();
        let unused =
            folder.records.find(|file| !in_use.contains(&*file.path) && *file.path != *MANIFEST);
        unused.iter().try_for_each(|file| folder.remove(&file.path))?;

        let writer = ConceptWriter {
            bundle: self,
            links: self.links(&concepts, &facts, kept == 0),
            boilerplate: self.boilerplate(&concepts),
            site_blurbs: labels::site_blurbs(concepts.iter().map(|concept| &concept.page)),
            site: &site,
            now: &now,
        };
        let written = map_parallel(&concepts, |index, concept| writer.write(index, concept))?;
        let (entries, edges): (Vec<_>, Vec<_>) = written.into_iter().unzip();
        let is_migration = self.earlier.as_ref().is_some_and(|it| it.okf_version != OKF_VERSION);
        let log = LogEntries::new(&concepts, &entries, &removed, is_migration);
        let counts = BundleCounts {
            concepts: entries.len(),
            created: log.created.len(),
            updated: log.updated.len(),
            unchanged: entries.len() - log.created.len() - log.updated.len(),
            removed: removed.len(),
            kept,
            distilled: entries.iter().filter(|entry| entry.distilled).count(),
            chrome: writer.boilerplate.iter().map(|block| block.text.clone()).collect(),
        };

        let log = log.add_to(self.read_log()?, &now[.."YYYY-MM-DD".len()]);
        let map = self
            .options
            .viz
            .then(|| (VIZ, viz::page(&site, &entries, &edges, &self.options.libraries)));
        for (path, text) in index::all(&entries) {
            match ExistingFile::read(folder, &path, index::OWN_KEYS)? {
                Some(file) => user_keys::write(self, (&path, None), &text, Some(&file))?,
                None => summary.notes.extend(folder.write_if_ours(&path, text.as_bytes())?),
            }
        }
        for (path, text) in map.into_iter().chain([(LOG, log)]) {
            summary.notes.extend(folder.write_if_ours(path, text.as_bytes())?);
        }
        if self.options.llms_txt {
            let files =
                entries.iter().map(|entry| (entry.path.clone(), Some(entry.url.to_string())));
            let pages = SavedPages::of(folder.root(), None, files.collect());
            summary.notes.extend(llms::write(folder, "", &pages, &site)?);
        }
        summary.notes.extend(folder.note());

        let files: Vec<_> = companions.iter().filter_map(|path| folder.records.get(path)).collect();
        let hashes = files
            .iter()
            .filter(|it| *it.path != *LOG)
            .filter_map(|it| Some((it.path.to_string(), format_digest(it.hash?))));
        let earlier_model =
            || self.earlier.as_ref()?.model.clone().filter(|_| counts.distilled > 0);
        self.write_manifest(BundleManifest {
            version: manifest::VERSION,
            okf_version: OKF_VERSION.into(),
            site: site.clone(),
            model: facts.model.or_else(earlier_model),
            stats: stats(summary, &counts),
            aliases: writer.links.used_aliases(),
            chrome: writer.boilerplate,
            generated: now.clone(),
            digests: hashes.collect(),
            files: files.iter().map(|file| file.path.to_string()).collect(),
            concepts: entries,
        })?;
        Ok(counts)
    }

    /// The files that go beside the concepts.
    fn companions(&self, concepts: &[Concept]) -> BTreeSet<String> {
        let folders: BTreeSet<_> =
            concepts.iter().flat_map(|concept| index::folders_of(&concept.path)).collect();
        let mut at_the_root = vec![LOG];
        at_the_root.extend(self.options.viz.then_some(VIZ));
        at_the_root.extend(LLMS_FILES.iter().filter(|_| self.options.llms_txt));
        folders
            .into_iter()
            .map(index::path_in)
            .chain(at_the_root.into_iter().map(String::from))
            .collect()
    }

    /// A concept that was read from its file has lost its boilerplate and cannot vote, so then what
    /// was boilerplate before stays so.
    fn boilerplate(&self, concepts: &[Concept]) -> Vec<Boilerplate> {
        if self.options.keeps_boilerplate {
            return Vec::new();
        }
        let mut blocks = boilerplate::find(concepts.iter().map(|concept| &concept.page.edges));
        if let Some(earlier) =
            self.earlier.as_ref().filter(|_| concepts.iter().any(|it| it.page.is_from_file))
        {
            blocks.splice(..0, earlier.chrome.iter().cloned());
            blocks.sort_by(|a, b| a.text.cmp(&b.text));
            blocks.dedup_by(|later, first| later.text == first.text);
        }
        blocks
    }

    /// An address that redirects to a bundled page, or repeats its content, leads to its concept
    /// too. It goes on doing so through an outage.
    fn links<'a>(
        &self,
        concepts: &'a [Concept],
        facts: &CrawlFacts,
        is_healthy: bool,
    ) -> LocalLinks<'a> {
        let pages = concepts.iter().map(|Concept { page, path, .. }| LinkedPage {
            url: &page.url,
            hash: &page.hash,
            path,
            fragments: &page.fragments,
        });
        let mut links = LocalLinks::new(pages.collect(), &facts.aliases, self.options.strip_query);
        let earlier: &BTreeMap<String, Url> =
            self.earlier.as_ref().map_or(const { &BTreeMap::new() }, |it| &it.aliases);
        for (address, url) in earlier {
            if !(is_healthy && facts.dead_links.contains(&digest(address))) {
                links.add_alias(address, links.page_at(url.as_str()));
            }
        }
        links
    }

    fn read_log(&self) -> Result<Option<String>> {
        let path = self.folder.path(LOG);
        let read =
            || std::fs::read_to_string(&path).map_err(|cause| Error::io("read", &path, &cause));
        (self.folder.may_write(LOG) && path.exists()).then(read).transpose()
    }

    /// Leaves the file alone if only its time would change.
    fn write_manifest(&self, mut manifest: BundleManifest) -> Result<()> {
        if let Some(earlier) = &self.earlier {
            let now = std::mem::replace(&mut manifest.generated, earlier.generated.clone());
            if manifest == *earlier {
                return Ok(());
            }
            manifest.generated = now;
        }
        self.folder.write(MANIFEST, manifest.to_text().as_bytes())
    }
}

fn stats(
    Summary { pages_visited, pages_succeeded, skipped, .. }: &Summary,
    counts: &BundleCounts,
) -> Stats {
    let unvisited =
        [Reason::Limit, Reason::Depth, Reason::Robots].map(|reason| skipped.get(&reason));
    Stats {
        discovered: pages_visited + unvisited.into_iter().flatten().sum::<u32>(),
        fetched: *pages_succeeded,
        distilled: counts.distilled,
        written: counts.concepts,
    }
}
