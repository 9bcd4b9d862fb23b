//! `--local-links`: pointing a tree's links at its own files, once all of them are known.

use foldhash::HashSet;
use url::Url;

use super::media::Media;
use crate::{
    base::{Result, map_parallel},
    corpus::Decision,
    markdown::{Fragments, headings},
    output::{
        folder::{Folder, NewFile},
        links::{Aliases, LinkedPage, LocalLinks},
    },
    url::digest,
};

#[derive(Default)]
pub struct Relinking {
    aliases: Aliases,
    accepted: HashSet<u128>,
}

impl Relinking {
    pub fn add(&mut self, decision: &Decision) {
        self.aliases.add(decision);
        if let Decision::Accept { observation, .. } = decision {
            self.accepted.extend(observation.page().map(|page| digest(&page.url)));
        }
    }

    /// Writes the pages that this run accepted. They may link to any page in the folder.
    pub fn write(&self, folder: &Folder, media: Option<&Media>, strip_query: bool) -> Result<()> {
        folder.store.flush()?;
        let mut stored = folder.store.pages(|_, _| None)?;
        stored.retain(|page| folder.records.path_of(page.capture.url.as_str()).is_some());
        let content_of = |url: &Url| folder.store.expect_content(url);
        let files = map_parallel(&stored, |_, page| {
            let (url, content) = (&page.capture.url, content_of(&page.capture.url)?);
            let fragments = Fragments::new(&headings(&content.markdown), &content.anchors);
            Ok((folder.records.path_of(url.as_str()).expect("it has a file"), fragments))
        })?;
        let pages = stored.iter().zip(&files).map(|(page, (path, fragments))| LinkedPage {
            url: &page.capture.url,
            hash: &page.capture.content_hash,
            path,
            fragments,
        });
        let pages: Vec<_> = pages.collect();
        let links = LocalLinks::new(pages.clone(), &self.aliases, strip_query);
        let write = |index, &LinkedPage { url, path, .. }: &LinkedPage| {
            if !self.accepted.contains(&digest(url)) {
                return Ok(());
            }
            let (text, _) = links.rewrite(&content_of(url)?.markdown, index);
            let text = media.map_or(text.clone(), |media| media.localise(&text, path));
            folder.write_all(&[NewFile { path, url: Some(url.as_str()), bytes: text.as_bytes() }])
        };
        map_parallel(&pages, write).map(drop)
    }
}
