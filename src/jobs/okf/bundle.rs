//! Writes the bundle. The manifest goes last, so a run that is killed here is simply done again.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use foldhash::HashMap;
use jiff::Timestamp;
use url::Url;

use super::{
    Report,
    boilerplate::{self, Boilerplate},
    concept::{self, Concept, Writer, Written},
    gather::Gathered,
    index, labels, layout,
    links::Links,
    log::{self, Changes},
    manifest::{self, Entry, Manifest, Stats},
    ownership::Ownership,
    plan::{self, BundlePlan},
    viz,
    workspace::Workspace,
};
use crate::{
    base::{Error, Result},
    corpus::{fold, llms},
    crawl::{Reason, Summary},
};

pub fn write(workspace: &Workspace, mut gathered: Gathered, libraries: &str) -> Result<Report> {
    let site = gathered.site.take().expect("a crawl that gave a page has started");
    let now = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string();
    let ownership = Ownership::read(workspace);
    let earlier_paths =
        workspace.entries().iter().map(|entry| (entry.path.as_str(), entry)).collect();
    let plan = plan::draw_up(workspace, &mut gathered, &site, &ownership, &earlier_paths)?;
    let BundlePlan { concepts, removed, kept } = &plan;
    let (files, in_the_way): (Vec<_>, Vec<_>) =
        companions(workspace, concepts).into_iter().partition(|path| ownership.may_write(path));
    clear_the_way(workspace, &plan, &files, &ownership)?;

    let chrome = site_chrome(workspace, concepts);
    let writer = Writer {
        workspace,
        links: links(workspace, concepts, &gathered.doubles)?,
        chrome: &chrome,
        site_blurbs: labels::site_blurbs(concepts.iter().map(|concept| &concept.sketch)),
        earlier_paths: &earlier_paths,
        start: site.as_str(),
        now: &now,
    };
    let written = on_all_cores(concepts, |at, concept| writer.write(at, concept))?;
    let (entries, edges): (Vec<_>, Vec<_>) =
        written.into_iter().map(|Written { entry, links }| (entry, links)).unzip();

    let changes = changes(concepts, &entries, removed);
    let put = |path: &str, text: &str| match files.binary_search_by(|file| file.as_str().cmp(path))
    {
        Ok(_) => workspace.folder.write(path, text.as_bytes()).map(drop),
        Err(_) => Ok(()),
    };
    index::all(&entries).try_for_each(|(path, text)| put(&path, &text))?;
    if workspace.options.viz {
        put(viz::FILE, &viz::page(&site, &entries, &edges, libraries))?;
    }
    if files.iter().any(|path| path == log::FILE) {
        put(log::FILE, &changes.add_to(read_log(workspace)?, &now[.."YYYY-MM-DD".len()]))?;
    }

    if layout::LLMS.iter().all(|name| files.iter().any(|path| path == name)) {
        llms::write(&workspace.folder, "")?;
    }

    let mut report = Report {
        output: workspace.options.output.clone(),
        concepts: entries.len(),
        created: changes.created.len(),
        updated: changes.updated.len(),
        unchanged: entries.len() - changes.created.len() - changes.updated.len(),
        removed: removed.len(),
        kept: *kept,
        distilled: entries.iter().filter(|entry| entry.distilled).count(),
        chrome: chrome.iter().map(|block| block.text.clone()).collect(),
        usage: workspace.distiller.as_ref().map(|distiller| distiller.usage()),
        errors: gathered.failures,
        skipped_urls: workspace.options.verbose.then_some(gathered.skipped),
        crawl: gathered.summary,
    };
    let notes =
        in_the_way.iter().map(|path| format!("{path} is not cyte's, so it was left as it is."));
    report.crawl.notes.extend(notes);
    write_manifest(workspace, describe(workspace, &report, site, now, (chrome, files, entries)))?;
    ownership.settle()?;
    workspace.journal.end()?;
    Ok(report)
}

/// The files that go beside the concepts, in order.
fn companions(workspace: &Workspace, concepts: &[Concept]) -> BTreeSet<String> {
    let folders: BTreeSet<_> =
        concepts.iter().flat_map(|concept| index::folders_of(&concept.path)).collect();
    let mut at_the_root = vec![log::FILE];
    at_the_root.extend(workspace.options.viz.then_some(viz::FILE));
    at_the_root.extend(layout::LLMS.iter().filter(|_| workspace.options.llms_txt));
    folders
        .into_iter()
        .map(index::path_in)
        .chain(at_the_root.into_iter().map(String::from))
        .collect()
}

/// Claims this run's files, and removes cyte's others. One that a person has edited becomes theirs.
fn clear_the_way(
    workspace: &Workspace,
    plan: &BundlePlan,
    files: &[String],
    ownership: &Ownership,
) -> Result<()> {
    let folder = &workspace.folder;
    let paths = plan.concepts.iter().map(|concept| &concept.path).chain(files);
    let mut keep: BTreeSet<_> = paths.map(String::as_str).collect();
    ownership.claim(&keep)?;
    let edited = plan
        .removed
        .iter()
        .filter(|entry| folder.path(&entry.path).exists() && !concept::is_untouched(folder, entry));
    keep.extend(edited.map(|entry| entry.path.as_str()));
    ownership.sweep(|path| keep.contains(path))?;

    // The cache may be of another state of the bundle, as after a switch of branches.
    let owners: HashMap<_, _> = plan
        .concepts
        .iter()
        .map(|concept| (fold(&concept.path), concept.sketch.url.as_str()))
        .collect();
    let earlier =
        workspace.entries().iter().filter_map(|entry| folder.saved(entry.url.as_str()).transpose());
    for saved in earlier.chain(folder.saved_pages()?.into_iter().map(Ok)) {
        let saved = saved?;
        if owners.get(&fold(&saved.path)) != Some(&saved.url.as_str()) {
            folder.forget(&saved.url)?;
        }
    }
    Ok(())
}

/// A concept that was read from its file has lost its chrome and cannot vote, so then what was
/// chrome before stays so.
fn site_chrome(workspace: &Workspace, concepts: &[Concept]) -> Vec<Boilerplate> {
    if workspace.options.crawl.read.extract.full {
        return Vec::new();
    }
    let is_blind = concepts.iter().any(|concept| concept.sketch.source.is_none());
    let mut chrome = boilerplate::find(concepts.iter().map(|concept| &concept.sketch.edges));
    if let Some(earlier) = workspace.earlier.as_ref().filter(|_| is_blind) {
        chrome.splice(..0, earlier.chrome.iter().cloned());
        chrome.sort_by(|a, b| a.text.cmp(&b.text));
        chrome.dedup_by(|later, first| later.text == first.text);
    }
    chrome
}

/// An address that redirects to a bundled page, or repeats its content, leads to its concept too.
fn links<'a>(
    workspace: &Workspace,
    concepts: &'a [Concept],
    doubles: &[String],
) -> Result<Links<'a>> {
    let mut links = Links::new(concepts, workspace.options.crawl.strip_query);
    let by_hash: HashMap<_, _> =
        concepts.iter().map(|concept| &concept.sketch.hash).zip(0..).collect();
    for address in doubles {
        let Some(page) = workspace.footprint(address)? else { continue };
        if let Some(concept) =
            links.concept_at(page.url.as_str()).or(by_hash.get(&page.content_hash).copied())
        {
            links.add(address, concept);
            links.add(page.url.as_str(), concept);
        }
    }
    Ok(links)
}

/// The results in the order of `items`.
fn on_all_cores<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let share = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
            .take_while(|&at| at < items.len());
        turns.map(|at| Ok((at, work(at, &items[at])?))).collect::<Result<Vec<_>>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers = thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        let helpers: Vec<_> = (0..helpers).map(|_| scope.spawn(share)).collect();
        let mut results = share()?;
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, Error>(results)
    })?;
    results.sort_by_key(|&(at, _)| at);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

fn changes<'a>(concepts: &[Concept], entries: &'a [Entry], removed: &[&'a Entry]) -> Changes<'a> {
    let mut changes = Changes { removed: removed.to_vec(), ..Changes::default() };
    for (concept, entry) in concepts.iter().zip(entries) {
        match concept.earlier {
            None => changes.created.push(entry),
            Some(earlier) if earlier.digest != entry.digest => changes.updated.push(entry),
            Some(_) => {}
        }
    }
    changes
}

fn read_log(workspace: &Workspace) -> Result<Option<String>> {
    let path = workspace.folder.path(log::FILE);
    let read = || std::fs::read_to_string(&path).map_err(|cause| Error::io("read", &path, &cause));
    path.exists().then(read).transpose()
}

fn describe(
    workspace: &Workspace,
    report: &Report,
    site: Url,
    generated: String,
    (chrome, files, concepts): (Vec<Boilerplate>, Vec<String>, Vec<Entry>),
) -> Manifest {
    let Summary { pages_visited, pages_succeeded, skipped, .. } = &report.crawl;
    let unvisited = [Reason::Limit, Reason::Depth, Reason::Robots]
        .iter()
        .filter_map(|reason| skipped.get(reason));
    let stats = Stats {
        discovered: pages_visited + unvisited.sum::<u32>(),
        fetched: *pages_succeeded,
        distilled: report.distilled,
        written: report.concepts,
    };
    let earlier_model =
        || workspace.earlier.as_ref()?.model.clone().filter(|_| report.distilled > 0);
    let model = report.usage.as_ref().map(|usage| usage.model.clone()).or_else(earlier_model);
    Manifest { version: manifest::VERSION, site, generated, model, stats, chrome, files, concepts }
}

/// Leaves the file alone if only its time would change.
fn write_manifest(workspace: &Workspace, mut manifest: Manifest) -> Result<()> {
    if let Some(earlier) = &workspace.earlier {
        let now = std::mem::replace(&mut manifest.generated, earlier.generated.clone());
        if manifest == *earlier {
            return Ok(());
        }
        manifest.generated = now;
    }
    workspace.folder.write(manifest::FILE, manifest.to_text().as_bytes()).map(drop)
}
