//! Search and `llms.txt` read pages from the cache. Where it lacks a concept's page, as in a fresh
//! clone, the text of the concept's file stands in.

use std::fs;

use foldhash::HashMap;

use super::{concept, manifest::Entry, ownership::Ownership, workspace::Workspace};
use crate::{
    base::Result,
    corpus::{Folder, Saved, Step},
};

/// Opens a stand-in's key, so that no crawl takes it for a page that it has read.
pub const PREFIX: &str = "concept:";

/// Caches the text of the concept's file, and gives its key.
pub fn keep(folder: &Folder, entry: &Entry, paths: &HashMap<&str, &Entry>) -> Result<String> {
    let source = format!("{PREFIX}{}", entry.url);
    let mut content = concept::from_file(folder, entry, paths).unwrap_or_default();
    content.page.url = entry.url.to_string();
    content.page.title = entry.labels.title.clone();
    content.page.description =
        Some(entry.labels.description.clone()).filter(|text| !text.is_empty());
    folder.keep_page(Step { run: PREFIX, source: &source, result: () }, "", &(), &mut content)?;
    Ok(source)
}

/// After a run that wrote nothing, makes the cache show the bundle as it stands.
pub fn fill_gaps(workspace: &Workspace) -> Result<()> {
    let (folder, Some(manifest)) = (&workspace.folder, &workspace.earlier) else { return Ok(()) };
    let paths = manifest.concepts.iter().map(|entry| (entry.path.as_str(), entry)).collect();
    let ownership = Ownership::read(workspace);
    for entry in &manifest.concepts {
        let saved = folder.saved(entry.url.as_str())?;
        let cached = saved.map(|saved| folder.content_hash(&saved.source)).transpose()?.flatten();
        if cached.as_ref() != Some(&entry.hash)
            && ownership.may_write(&entry.path)
            && let Ok(bytes) = fs::read(folder.path(&entry.path))
        {
            let (url, start) = (entry.url.to_string(), manifest.site.to_string());
            let source = keep(folder, entry, &paths)?;
            folder.save(&Saved { url, source, start, path: entry.path.clone() }, &bytes)?;
        }
    }
    Ok(())
}
