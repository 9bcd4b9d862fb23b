//! A folder of Markdown with no store beside it, such as a bundle that came through git.

use std::{fs, io::ErrorKind, path::Path, time::UNIX_EPOCH};

use serde::Deserialize;
use url::Url;

use super::document::{PageVersion, SearchDocument};
use crate::{
    base::{Error, Result},
    markdown::{body_start, headings},
};

/// What a bundle's concept, or a page saved with frontmatter, says of itself.
#[derive(Default, Deserialize)]
struct Frontmatter {
    title: Option<String>,
    resource: Option<String>,
    url: Option<String>,
    okf_version: Option<String>,
}

/// The Markdown files beneath `root`, in order, less hidden ones and a bundle's own lists.
pub(super) fn list(root: &Path) -> Result<Vec<PageVersion>> {
    let root_index = fs::read_to_string(root.join("index.md")).unwrap_or_default();
    let is_bundle = frontmatter(&root_index).okf_version.is_some();
    let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let unreadable = |cause| Error::io("read", &root.join(&folder), &cause);
        for entry in fs::read_dir(root.join(&folder)).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (Ok(name), Ok(metadata)) = (entry.file_name().into_string(), entry.metadata())
            else {
                continue;
            };
            let is_list = is_bundle && matches!(&*name, "index.md" | "log.md");
            if name.starts_with('.') || name == "node_modules" || is_list {
                continue;
            }
            if metadata.is_dir() {
                folders.push(format!("{folder}{name}/"));
            } else if metadata.is_file() && name.to_lowercase().ends_with(".md") {
                files.push(PageVersion {
                    key: format!("{folder}{name}"),
                    version: version(&metadata),
                });
            }
        }
    }
    files.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(files)
}

pub(super) fn version(file: &fs::Metadata) -> String {
    let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    format!("{} {};", file.len(), modified.unwrap_or_default().as_nanos())
}

pub(super) fn read(path: &Path) -> Result<Option<SearchDocument>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|cause| Error::io("read", path, &cause))?,
    };
    let markdown = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    let Frontmatter { title, resource, url, .. } = frontmatter(&markdown);
    let file_url = || Url::from_file_path(path).map(String::from).ok();
    let first_heading = || Some(headings(&markdown).into_iter().next()?.text);
    Ok(Some(SearchDocument {
        url: resource.or(url).or_else(file_url).unwrap_or_default(),
        title: title.or_else(first_heading).unwrap_or_default(),
        markdown,
        anchors: Vec::new(),
    }))
}

/// Frontmatter that is not as expected says nothing: the text is still worth finding.
fn frontmatter(markdown: &str) -> Frontmatter {
    let fenced = markdown[..body_start(markdown)].trim_end();
    let yaml = fenced.rsplit_once('\n').map_or("", |(opening_and_yaml, _)| opening_and_yaml);
    serde_saphyr::from_str(yaml).unwrap_or_default()
}
