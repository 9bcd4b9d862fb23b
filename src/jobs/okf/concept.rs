//! One concept's file.

use std::{fs, ops::Range};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    boilerplate::Boilerplate,
    labels::{self, Labels},
    links::{self, Links},
    manifest::{Distilled, Entry, Stamp},
    stand_in,
    summary::PageSummary,
    workspace::{Workspace, stored},
};
use crate::{
    base::{Code, Error, Result},
    convert::Page,
    corpus::{Content, Folder, Saved},
    llm, markdown,
};

pub const TYPE: &str = "Web Page";
const PRODUCER: &str = concat!("cyte/", env!("CARGO_PKG_VERSION"));

/// A page with its place in the bundle.
pub struct Concept<'a> {
    pub sketch: PageSummary,
    pub path: String,
    pub earlier: Option<&'a Entry>,
    pub distilled: Option<Distilled>,
}

pub struct Written {
    pub entry: Entry,
    /// The concepts that it links to.
    pub links: Vec<u32>,
}

/// What writing a concept takes from the whole site.
pub struct Writer<'a> {
    pub workspace: &'a Workspace,
    pub links: Links<'a>,
    pub chrome: &'a [Boilerplate],
    pub site_blurbs: HashSet<u64>,
    pub earlier_paths: &'a HashMap<&'a str, &'a Entry>,
    pub start: &'a str,
    pub now: &'a str,
}

impl Writer<'_> {
    pub fn write(&self, at: usize, concept: &Concept) -> Result<Written> {
        let Concept { sketch, path, earlier, distilled } = concept;
        let (body, labels) = self.compose(concept)?;
        let (body, links) = self.links.rewrite(&body, at);
        let render =
            |stamp: &Stamp| Ok::<_, Error>(self.frontmatter(sketch, &labels, stamp)? + &body);

        // A link that now leads elsewhere, or a new banner, is no change of content.
        let mut unmoved = None;
        if let Some(earlier) = earlier {
            let text = render(&earlier.stamp)?;
            let is_same_content = earlier.hash == sketch.hash && earlier.labels == labels;
            unmoved = (is_same_content || digest(&text) == earlier.digest)
                .then(|| (earlier.stamp.clone(), text));
        }
        let (stamp, text) = match unmoved {
            Some(unmoved) => unmoved,
            None => {
                self.stamp(sketch).and_then(|stamp| render(&stamp).map(|text| (stamp, text)))?
            }
        };
        let entry = Entry {
            url: sketch.url.clone(),
            path: path.clone(),
            labels,
            distilled: distilled.is_some(),
            hash: sketch.hash.clone(),
            stamp,
            digest: digest(&text),
            distillation: distilled.as_ref().map(|distilled| distilled.origin.clone()),
        };
        self.save(concept, text, &entry.digest)?;
        Ok(Written { entry, links })
    }

    /// The body, with its links as the page has them, and the labels.
    fn compose(
        &self,
        Concept { sketch, earlier, distilled, .. }: &Concept,
    ) -> Result<(String, Labels)> {
        let folder = &self.workspace.folder;
        let Some(source) = &sketch.source else {
            let earlier = earlier.expect("only an earlier concept can lack a source");
            let content = from_file(folder, earlier, self.earlier_paths).unwrap_or_default();
            return Ok((content.page.markdown, earlier.labels.clone()));
        };
        let mut content = stored(folder, source)?;
        let markdown = std::mem::take(&mut content.page.markdown);
        let mut unwanted = sketch.edges.places(self.chrome);
        unwanted.extend(
            distilled
                .iter()
                .flat_map(|distilled| llm::find_boilerplate(&markdown, &distilled.origin.clutter)),
        );
        // Markdown that the server sent may have frontmatter of its own.
        unwanted.push(0..markdown::body_start(&markdown));
        let body = without(&markdown, unwanted);
        let local = || {
            labels::from_page(
                sketch,
                &content,
                &body,
                sketch.blurbs.map(|blurb| !self.site_blurbs.contains(&blurb)),
            )
        };
        let labels = distilled.as_ref().map_or_else(local, |distilled| distilled.labels.clone());
        Ok((body, labels))
    }

    fn stamp(&self, sketch: &PageSummary) -> Result<Stamp> {
        let footprint =
            sketch.source.as_ref().map(|source| self.workspace.footprint(source)).transpose()?;
        let last_modified = footprint.flatten().and_then(|footprint| {
            let time = httpdate::parse_http_date(&footprint.validators?.last_modified?).ok()?;
            Some(Timestamp::try_from(time).ok()?.strftime("%Y-%m-%d").to_string())
        });
        Ok(Stamp { timestamp: self.now.into(), by: PRODUCER.into(), last_modified })
    }

    fn frontmatter(&self, sketch: &PageSummary, labels: &Labels, stamp: &Stamp) -> Result<String> {
        let (resource, Labels { title, description, tags }) = (sketch.url.as_str(), labels);
        let source = Source { resource, title, last_modified: stamp.last_modified.as_deref() };
        let frontmatter = Frontmatter {
            r#type: TYPE,
            title,
            description,
            resource,
            tags,
            generated: Generated { by: &stamp.by, at: &stamp.timestamp },
            sources: self.workspace.options.citations.then_some([source]),
        };
        // A field to a line suits grep and diffs.
        let unfolded = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let yaml =
            serde_saphyr::to_string_with_options(&frontmatter, unfolded).map_err(|cause| {
                Error::new(
                    Code::Internal,
                    format!(
                        "Cannot write the frontmatter of {resource}: {cause}. Please report it."
                    ),
                )
            })?;
        Ok(format!("---\n{yaml}---\n\n"))
    }

    /// While a concept has not changed, its file stays as it is: with a person's edits, or with the
    /// line endings that git gave it.
    fn save(&self, concept: &Concept, text: String, digest: &str) -> Result<()> {
        let Workspace { folder, options, .. } = self.workspace;
        let is_settled =
            !options.fresh && concept.earlier.is_some_and(|earlier| earlier.digest == digest);
        let on_disk = is_settled.then(|| fs::read(folder.path(&concept.path)).ok()).flatten();
        let url = concept.sketch.url.to_string();
        let source = match (&concept.sketch.source, concept.earlier) {
            (None, Some(earlier)) => stand_in::keep(folder, earlier, self.earlier_paths)?,
            (source, _) => source.clone().unwrap_or_else(|| url.clone()),
        };
        let file = Saved { url, source, start: self.start.into(), path: concept.path.clone() };
        folder.save(&file, &on_disk.unwrap_or(text.into_bytes())).map(drop)
    }
}

#[derive(Serialize)]
struct Frontmatter<'a> {
    r#type: &'a str,
    title: &'a str,
    description: &'a str,
    resource: &'a str,
    tags: &'a [String],
    generated: Generated<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<[Source<'a>; 1]>,
}

#[derive(Serialize)]
struct Generated<'a> {
    by: &'a str,
    at: &'a str,
}

#[derive(Serialize)]
struct Source<'a> {
    resource: &'a str,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_modified: Option<&'a str>,
}

/// The Markdown less these blocks and the blank lines after them, ending in one newline.
fn without(markdown: &str, mut blocks: Vec<Range<usize>>) -> String {
    blocks.sort_by_key(|block| block.start);
    let (mut kept, mut from) = (String::with_capacity(markdown.len()), 0);
    for block in blocks {
        kept.push_str(&markdown[from.min(block.start)..block.start]);
        let rest = &markdown[block.end..];
        let blank = &rest[..rest.len() - rest.trim_ascii_start().len()];
        from = from.max(block.end + blank.rfind('\n').map_or(0, |last| last + 1));
    }
    kept.push_str(&markdown[from..]);
    kept.truncate(kept.trim_ascii_end().len());
    kept + "\n"
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

fn read_with_unix_lines(folder: &Folder, entry: &Entry) -> Option<String> {
    Some(fs::read_to_string(folder.path(&entry.path)).ok()?.replace("\r\n", "\n"))
}

/// Whether the file is as cyte wrote it.
pub fn is_untouched(folder: &Folder, entry: &Entry) -> bool {
    let is_same = |text: String| digest(&text) == entry.digest;
    fs::read_to_string(folder.path(&entry.path)).is_ok_and(is_same)
        || read_with_unix_lines(folder, entry).is_some_and(is_same)
}

/// A page's content as its concept holds it, for when the site and the cache both lack it.
pub fn from_file(folder: &Folder, entry: &Entry, paths: &HashMap<&str, &Entry>) -> Option<Content> {
    let text = read_with_unix_lines(folder, entry)?;
    let markdown =
        links::restore(text[markdown::body_start(&text)..].trim_start_matches('\n'), paths);
    let page = Page { markdown, content_hash: entry.hash.clone(), ..Page::default() };
    Some(Content { page, ..Content::default() })
}
