//! One concept's file.

use std::ops::Range;

use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    boilerplate::Boilerplate,
    bundle::Bundle,
    labels::{self, Labels},
    manifest::{ConceptEntry, Stamp, format_digest, format_time},
    plan::Concept,
    summary::PageSummary,
    user_keys::{self, ExistingFile, OwnKeys},
};
use crate::{
    base::{Code, Error, Result},
    corpus::is_same_text,
    crawl::Content,
    llm, markdown,
    output::links::LocalLinks,
};

pub const TYPE: &str = "Web Page";
const PRODUCER: &str = concat!("cyte/", env!("CARGO_PKG_VERSION"));

/// What writing a concept takes from the whole site.
pub struct ConceptWriter<'a> {
    pub bundle: &'a Bundle,
    pub links: LocalLinks<'a>,
    pub boilerplate: Vec<Boilerplate>,
    pub site_blurbs: HashSet<u64>,
    pub site: &'a url::Url,
    pub now: &'a str,
}

impl ConceptWriter<'_> {
    /// Returns the concept's entry, and the concepts that it links to.
    pub fn write(&self, index: usize, concept: &Concept) -> Result<(ConceptEntry, Vec<u32>)> {
        let Concept { page, path, earlier, distilled } = concept;
        let (body, labels) = self.compose(concept)?;
        let (body, links) = self.links.rewrite(&body, index);
        let render =
            |stamp: &Stamp| Ok::<_, Error>(self.frontmatter(page, &labels, stamp)? + &body);

        let existing = ExistingFile::read(&self.bundle.folder, path, OWN_KEYS)?;

        // A link that now leads elsewhere, or a new banner, is no change of content.
        let mut unmoved = None;
        if let Some(earlier) = earlier {
            let stamp = earlier.stamp.with_offsets();
            let text = render(&stamp)?;
            let is_same_text = digest(&text) == earlier.digest;
            if !is_same_text
                && existing.as_ref().is_some_and(|it| self.keeps_file(it, earlier, page, &text))
            {
                return Ok(((*earlier).clone(), links));
            }
            let is_same_content = earlier.hash == page.hash && earlier.labels == labels;
            unmoved = (is_same_content || is_same_text).then_some((stamp, text));
        }
        let (stamp, text) = match unmoved {
            Some(unmoved) => unmoved,
            None => (self.stamp(page), render(&self.stamp(page))?),
        };
        user_keys::write(self.bundle, (path, Some(page.url.as_str())), &text, existing.as_ref())?;
        let entry = ConceptEntry {
            url: page.url.clone(),
            path: path.clone(),
            labels,
            distilled: distilled.is_some(),
            hash: page.hash.clone(),
            stamp,
            digest: digest(&text),
            distillation: distilled.as_ref().map(|distilled| distilled.origin.clone()),
        };
        Ok((entry, links))
    }

    /// A file that someone has edited stays while its page is unchanged. So does one that differs
    /// from `text` only in volatile addresses, which a fresh clone has no stored page to show.
    fn keeps_file(
        &self,
        file: &ExistingFile,
        earlier: &ConceptEntry,
        page: &PageSummary,
        text: &str,
    ) -> bool {
        let Bundle { folder, options, .. } = self.bundle;
        match earlier.hash == page.hash {
            _ if options.is_fresh || earlier.url != page.url => false,
            true => file.is_edited(folder, &earlier.path),
            false => is_same_text(&file.without_keys, text),
        }
    }

    /// The body, with its links as the page has them, and the labels.
    fn compose(
        &self,
        Concept { page, earlier, distilled, .. }: &Concept,
    ) -> Result<(String, Labels)> {
        let Content { markdown, details, .. } =
            self.bundle.folder.store.expect_content(&page.url)?;
        if let Some(earlier) = earlier.filter(|_| page.is_from_file) {
            return Ok((markdown, earlier.labels.clone()));
        }
        let mut unwanted = page.edges.places(&self.boilerplate);
        let named = distilled.iter().map(|distilled| &distilled.origin.clutter);
        unwanted.extend(named.flat_map(|clutter| llm::find_boilerplate(&markdown, clutter)));
        // Markdown that the server sent may have frontmatter of its own.
        unwanted.push(0..markdown::body_start(&markdown));
        let body = without(&markdown, unwanted);
        let is_own = page.blurbs.map(|blurb| !self.site_blurbs.contains(&blurb));
        let local = || labels::from_page(page, self.site, &details, &body, is_own);
        let labels = distilled.as_ref().map_or_else(local, |distilled| distilled.labels.clone());
        Ok((body, labels))
    }

    fn stamp(&self, page: &PageSummary) -> Stamp {
        let last_modified = page.last_modified.as_ref().and_then(|header| {
            Timestamp::try_from(httpdate::parse_http_date(header).ok()?).ok().map(format_time)
        });
        Stamp { timestamp: self.now.into(), by: PRODUCER.into(), last_modified }
    }

    fn frontmatter(&self, page: &PageSummary, labels: &Labels, stamp: &Stamp) -> Result<String> {
        let (resource, Labels { title, description, tags }) = (page.url.as_str(), labels);
        let source = Citation { resource, title, last_modified: stamp.last_modified.as_deref() };
        let frontmatter = Frontmatter {
            r#type: TYPE,
            title,
            description,
            resource,
            tags,
            generated: Generated { by: &stamp.by, at: &stamp.timestamp },
            sources: self.bundle.options.citations.then_some([source]),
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
}

/// The keys of `Frontmatter`.
const OWN_KEYS: &OwnKeys = &[
    ("type", &[]),
    ("title", &[]),
    ("description", &[]),
    ("resource", &[]),
    ("tags", &[]),
    ("generated", &["by", "at"]),
    ("sources", &["resource", "title", "last_modified"]),
];

#[derive(Serialize)]
struct Frontmatter<'a> {
    r#type: &'a str,
    title: &'a str,
    description: &'a str,
    resource: &'a str,
    tags: &'a [String],
    generated: Generated<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<[Citation<'a>; 1]>,
}

#[derive(Serialize)]
struct Generated<'a> {
    by: &'a str,
    at: &'a str,
}

#[derive(Serialize)]
struct Citation<'a> {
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
    format_digest(xxh3_64(text.as_bytes()))
}
