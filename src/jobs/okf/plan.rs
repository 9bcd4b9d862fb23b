//! Which concepts the bundle is to hold: the pages just crawled, and those earlier ones that are
//! not known to be gone.

use foldhash::{HashMap, HashSet};
use url::Url;

use super::{
    concept::{self, Concept},
    gather::Gathered,
    layout::Layout,
    links::likeness,
    manifest::{Distilled, Entry},
    ownership::Ownership,
    stand_in,
    summary::PageSummary,
    workspace::Workspace,
};
use crate::base::{Code, Error, Result};

pub struct BundlePlan<'a> {
    /// In the order of their paths.
    pub concepts: Vec<Concept<'a>>,
    pub removed: Vec<&'a Entry>,
    /// How many concepts this run did not reach.
    pub kept: usize,
}

pub fn draw_up<'a>(
    workspace: &'a Workspace,
    gathered: &mut Gathered,
    site: &Url,
    ownership: &Ownership,
    earlier_paths: &HashMap<&str, &Entry>,
) -> Result<BundlePlan<'a>> {
    let crawled = std::mem::take(&mut gathered.pages);
    let mut pages: Vec<_> =
        crawled.into_iter().map(|page| (workspace.entry(&page.url), page)).collect();
    // The shortest address gets a contested name, whichever page came first.
    pages.sort_by(|(_, a), (_, b)| {
        (a.url.as_str().len(), &a.url).cmp(&(b.url.as_str().len(), &b.url))
    });
    let reached: HashSet<_> =
        pages.iter().filter_map(|(earlier, _)| Some(&(*earlier)?.url)).collect();
    let newcomers = pages.iter().enumerate().filter(|(_, (earlier, _))| earlier.is_none());
    let mut newcomers: HashMap<_, _> =
        newcomers.map(|(at, (_, page))| (likeness(page.url.clone()), at)).collect();

    let (mut removed, mut kept) = (Vec::new(), 0);
    for entry in workspace.entries().iter().filter(|entry| !reached.contains(&entry.url)) {
        if let Some(heir) = newcomers.remove(&likeness(entry.url.clone())) {
            // The same page under another spelling, as after a move to https.
            pages[heir].0 = Some(entry);
        } else if gathered.gone.contains(&entry.url) {
            removed.push(entry);
        } else if let Some(page) = recover(workspace, entry, ownership, earlier_paths)? {
            pages.push((Some(entry), page));
            kept += 1;
        }
    }

    let mut layout = Layout::default();
    for (earlier, _) in &mut pages {
        *earlier =
            earlier.filter(|entry| ownership.may_write(&entry.path) && layout.take(&entry.path));
    }
    removed.iter().for_each(|entry| _ = layout.take(&entry.path));
    let mut concepts = Vec::with_capacity(pages.len());
    for (earlier, sketch) in
        pages.into_iter().filter(|(earlier, page)| earlier.is_some() || page.source.is_some())
    {
        let place = || layout.place(&sketch.url, site, |path| ownership.may_write(path));
        let path = earlier.map(|entry| entry.path.clone()).or_else(place).ok_or_else(|| {
            let advice = "Move away the file or link that stands where its folder goes.";
            Error::new(
                Code::Io,
                format!("Cannot place {} in {}. {advice}", sketch.url, workspace.options.output),
            )
        })?;
        let distilled = gathered
            .distilled
            .remove(&sketch.url)
            .or_else(|| carry_over(workspace, earlier?, &sketch));
        concepts.push(Concept { sketch, path, earlier, distilled });
    }
    concepts.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(BundlePlan { concepts, removed, kept })
}

/// A page that was not reached, from the cache or else from its own file.
fn recover(
    workspace: &Workspace,
    entry: &Entry,
    ownership: &Ownership,
    earlier_paths: &HashMap<&str, &Entry>,
) -> Result<Option<PageSummary>> {
    let (folder, url) = (&workspace.folder, entry.url.clone());
    if !ownership.may_write(&entry.path) || !folder.path(&entry.path).exists() {
        return Ok(None);
    }
    let saved = folder.saved(url.as_str())?.map(|saved| saved.source);
    let source = saved.filter(|source| !source.starts_with(stand_in::PREFIX));
    let source = source.unwrap_or_else(|| url.to_string());
    // The address may since have led to another page, such as a login, whose content is then cached.
    Ok(match folder.content(&source)?.filter(|content| content.page.content_hash == entry.hash) {
        Some(content) => Some(PageSummary::of(url, Some(source), &content)),
        None => concept::from_file(folder, entry, earlier_paths)
            .map(|content| PageSummary::of(url, None, &content)),
    })
}

/// A model's earlier work stands if the model has just failed, and with no model named, for as
/// long as the page is unchanged. Only `--no-llm` sets it aside.
fn carry_over(workspace: &Workspace, earlier: &Entry, page: &PageSummary) -> Option<Distilled> {
    let is_unchanged = earlier.hash == page.hash;
    let stands = workspace.distiller.is_some() || workspace.options.model.llm && is_unchanged;
    earlier.distilled().filter(|_| stands || page.source.is_none())
}
