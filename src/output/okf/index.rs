//! Each folder's `index.md`.

use std::collections::BTreeMap;

use super::{
    layout::{self, INDEX},
    manifest::ConceptEntry,
    user_keys::OwnKeys,
};
use crate::{
    markdown::{escape, link},
    url::route,
};

pub const OKF_VERSION: &str = "0.3";
pub const OWN_KEYS: &OwnKeys = &[("okf_version", &[])];

/// The folders that lead to a file, from the root down.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once("").chain(path.match_indices('/').map(|(end, _)| &path[..end]))
}

pub fn path_in(folder: &str) -> String {
    if folder.is_empty() { INDEX.into() } else { format!("{folder}/{INDEX}") }
}

/// The path and text of every index. `entries` are in the order of their paths.
pub fn all(entries: &[ConceptEntry]) -> impl Iterator<Item = (String, String)> {
    let mut sizes = BTreeMap::<&str, usize>::new();
    let mut lists = BTreeMap::<&str, [String; 2]>::new();
    for ConceptEntry { path, labels, .. } in entries {
        folders_of(path).for_each(|folder| *sizes.entry(folder).or_default() += 1);
        let (folder, name) = layout::split(path);
        lists.entry(folder).or_default()[0] += &line(&labels.title, name, &labels.description);
    }
    for (folder, size) in sizes.into_iter().filter(|(folder, _)| !folder.is_empty()) {
        let find = |path: String| entries.binary_search_by(|entry| entry.path.cmp(&path)).ok();
        let front_page =
            find(format!("{folder}.md")).or_else(|| find(format!("{folder}/index-page.md")));
        let description = match front_page {
            Some(at) => entries[at].labels.description.clone(),
            None => format!("{size} page{}", if size == 1 { "" } else { "s" }),
        };
        let (parent, name) = layout::split(folder);
        lists.entry(parent).or_default()[1] += &line(name, &path_in(name), &description);
    }
    lists.into_iter().map(|(folder, lists)| {
        let sections =
            ["Pages", "Folders"].into_iter().zip(lists).filter(|(_, list)| !list.is_empty());
        let sections: Vec<_> =
            sections.map(|(heading, list)| format!("# {heading}\n\n{list}")).collect();
        let frontmatter =
            folder.is_empty().then(|| format!("---\nokf_version: \"{OKF_VERSION}\"\n---\n\n"));
        (path_in(folder), frontmatter.unwrap_or_default() + &sections.join("\n"))
    })
}

fn line(title: &str, path: &str, description: &str) -> String {
    format!("* {} - {}\n", link(title, &route::href(path)), escape(description))
}
