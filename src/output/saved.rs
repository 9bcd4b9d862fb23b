//! A folder's pages as its files have them, hand edits and all. Search and `llms.txt` read these.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use ignore::WalkBuilder;
use serde::Deserialize;
use url::Url;

use super::{
    cache::{CACHE, STATE, read_store},
    folder::EDITED,
    links::restore_links,
    okf::bundled_urls,
    records::each_record,
    text_file::read_text,
};
use crate::{
    base::{Error, Result},
    corpus::PageStore,
    crawl::Content,
    markdown::{Anchor, body_start, carry_anchors, headings},
};

pub struct SavedPage {
    pub url: String,
    pub title: String,
    pub description: Option<String>,
    pub lang: Option<String>,
    /// The whole file, with its links to other files leading to their pages.
    pub markdown: String,
    pub anchors: Vec<Anchor>,
}

/// What a concept, or a page saved with frontmatter, says of itself.
#[derive(Default, Deserialize)]
struct PageHeader {
    title: Option<String>,
    description: Option<String>,
    lang: Option<String>,
    resource: Option<String>,
    url: Option<String>,
    okf_version: Option<String>,
}

pub struct SavedPages {
    /// The top of the crawl or bundle.
    pub root: PathBuf,
    /// The folder asked for within it, with its closing slash.
    pub within: String,
    /// Relative to the root and in order, each with its address if that is recorded.
    pub files: Vec<(String, Option<String>)>,
    store: Option<Arc<PageStore>>,
    /// The addresses of the pages, by their paths.
    urls: OnceLock<HashMap<String, Url>>,
}

impl SavedPages {
    /// The pages of a crawl's tree if `folder` is in one, and otherwise all its Markdown files.
    pub fn find(folder: &Path) -> Result<Self> {
        let root =
            folder.ancestors().find(|it| it.join(CACHE).join(STATE).is_file()).unwrap_or(folder);
        let names = folder.components().skip(root.components().count());
        let within: String = names.map(|name| format!("{}/", name.as_os_str().display())).collect();
        let (store, mut files) = (read_store(root)?.map(Arc::new), Vec::new());
        if let Some(store) = &store {
            each_record(store, |record| {
                let url = record.tree_page().filter(|_| record.path.starts_with(&within));
                files.extend(url.map(|url| (record.path.to_string(), Some(url.into()))));
            })?;
        }
        if files.is_empty() {
            files = markdown_files(root, folder)?.into_iter().map(|path| (path, None)).collect();
        }
        Ok(Self { within, ..Self::of(root, store, files) })
    }

    pub(super) fn of(
        root: &Path,
        store: Option<Arc<PageStore>>,
        files: Vec<(String, Option<String>)>,
    ) -> Self {
        Self { root: root.into(), within: String::new(), files, store, urls: OnceLock::new() }
    }

    fn urls(&self) -> &HashMap<String, Url> {
        self.urls.get_or_init(|| {
            let recorded = self
                .files
                .iter()
                .filter_map(|(path, url)| Some((path.clone(), url.as_ref()?.parse().ok()?)));
            Some(recorded.collect::<HashMap<_, _>>())
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| bundled_urls(&self.root))
        })
    }

    /// Nothing if the file has gone.
    pub fn read(&self, path: &str, url: Option<&str>) -> Result<Option<SavedPage>> {
        let file = self.root.join(path);
        let Some(mut markdown) = read_text(&file)? else { return Ok(None) };
        let header = header(&markdown);
        if markdown.contains(".md") && self.urls().contains_key(path) {
            markdown = restore_links(&markdown, path, self.urls());
        }
        let url = url.map(String::from).or(header.resource).or(header.url);
        let url =
            url.or_else(|| Url::from_file_path(&file).map(String::from).ok()).unwrap_or_default();
        let stored = self.store.as_ref().map(|store| store.content(&url)).transpose()?.flatten();
        let Content { markdown: stored, anchors, details, .. } = stored.unwrap_or_default();
        let first_line =
            |text: &str| text[body_start(text)..].trim_start().lines().next().map(String::from);
        let stored_title =
            Some(details.title).filter(|_| first_line(&stored) == first_line(&markdown));
        let first_heading = || Some(headings(&markdown).into_iter().next()?.text);
        Ok(Some(SavedPage {
            url,
            title: header.title.or(stored_title).or_else(first_heading).unwrap_or_default(),
            description: header.description.or(details.description),
            lang: header.lang.or(details.lang),
            anchors: carry_anchors(anchors, &stored, &markdown),
            markdown,
        }))
    }
}

/// Less hidden files, edits that were set aside, and a bundle's own lists.
fn markdown_files(root: &Path, folder: &Path) -> Result<Vec<String>> {
    let is_bundle = read_text(&root.join("index.md"))
        .ok()
        .flatten()
        .is_some_and(|it| header(&it).okf_version.is_some());
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false)
        .hidden(true)
        .filter_entry(|entry| entry.file_name() != "node_modules");
    let mut paths = Vec::new();
    for entry in walk.build() {
        let entry =
            entry.map_err(|cause| Error::io("read", folder, &std::io::Error::other(cause)))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_list =
            is_bundle && (matches!(&*name, "index.md" | "log.md") || name.contains(EDITED));
        if entry.file_type().is_some_and(|kind| kind.is_file()) && name.ends_with(".md") && !is_list
        {
            let relative = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
            paths.extend(relative.map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")));
        }
    }
    paths.sort();
    Ok(paths)
}

/// Frontmatter that is not as expected says nothing: the text is still worth finding.
fn header(markdown: &str) -> PageHeader {
    let fenced = markdown[..body_start(markdown)].trim_end();
    let yaml = fenced.rsplit_once('\n').map(|(opening_and_yaml, _)| opening_and_yaml);
    yaml.and_then(|yaml| serde_saphyr::from_str(yaml).ok()).unwrap_or_default()
}
