//! A page as the index stores it: its passages and their terms, its anchors and its links.

use std::cell::LazyCell;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{catalog::ChunkFacts, role::Role};
use crate::{
    markdown::{
        AnchorIndex, BlockKind, Chunk, ChunkOptions, blocks, chunk, chunk_fields, definitions,
        text_links,
    },
    output::SavedPage,
    text::{Analyzer, ChunkFields, Language, Occurrences, TermKind, truncate_chars},
    url::{UrlKey, as_link, is_route},
};

/// Large enough to hold an answer, and small enough that ten fit in an agent's reply.
const MAX_CHUNK_TOKENS: usize = 400;
/// A longer link is a card or a teaser, whose opening names its target.
const MAX_LINK_CHARS: usize = 100;

/// A chunk of a page.
pub struct Passage {
    /// The page's.
    pub title: String,
    pub heading_path: Vec<String>,
    pub text: String,
    /// The chunk's URL fragments, each with the offset in `text` from which it applies.
    pub fragments: Vec<(usize, String)>,
}

/// What the catalog takes from a page.
#[derive(Serialize, Deserialize)]
pub(super) struct PageProfile {
    pub url: String,
    /// What `linked_page` gives for a link to it.
    pub key: u64,
    pub language: Language,
    pub chunks: Vec<ChunkFacts>,
    /// The key of each anchor, and the place of its chunk in `chunks`.
    pub anchors: Vec<(u64, u32)>,
}

/// All of a page's links to one place on another page.
#[derive(Serialize, Deserialize)]
pub(super) struct OutLink {
    pub page: u64,
    pub anchor: u64,
    /// Whether one of them stands in the text, and not in an index or a table of contents.
    pub is_in_text: bool,
    /// Of their text, each once.
    pub terms: Vec<String>,
}

pub(super) struct Document {
    pub profile: PageProfile,
    pub passages: Vec<(Passage, HashMap<String, Occurrences>)>,
    pub links: Vec<OutLink>,
}

impl Passage {
    pub fn fields(&self) -> ChunkFields {
        chunk_fields(&self.title, &self.heading_path, &self.text)
    }

    /// Less the indent of its first line, with which a piece of a nested list would be read as code.
    fn outdented(mut self) -> Self {
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let cut = |line: &str| indent(line).min(indent(&self.text));
        for (offset, _) in &mut self.fragments {
            *offset -= self.text.get(..*offset).unwrap_or_default().lines().map(cut).sum::<usize>();
        }
        let text = self.text.split_inclusive('\n').map(|line| &line[cut(line)..]).collect();
        Self { text, ..self }
    }

    /// What a model reads of the passage.
    pub fn text_to_embed(ChunkFields { above, heading, body, .. }: &ChunkFields) -> String {
        let path: Vec<_> = above.lines().chain([&**heading]).collect();
        format!("{}\n{body}", path.join(" > "))
    }
}

impl Document {
    /// `analyzers` has one for each language that has been met.
    pub fn new(page: &SavedPage, analyzers: &mut HashMap<Language, Analyzer>) -> Self {
        let (starts, passages): (Vec<_>, Vec<_>) = passages(page).into_iter().unzip();
        let fields: Vec<_> = passages.iter().map(Passage::fields).collect();
        let opening: Vec<_> = fields.iter().take(20).map(|fields| &*fields.body).collect();
        let language = Language::of(&opening.join("\n"), page.lang.as_deref());
        let analyzer = analyzers.entry(language).or_insert_with(|| Analyzer::new(language));
        let mut links = LinkCollector::new(&page.url);
        let (mut chunks, mut indexed) = (Vec::new(), Vec::new());
        for (passage, fields) in passages.into_iter().zip(fields) {
            let (mut terms, words) = fields.occurrences(analyzer);
            let found = text_links(&passage.text);
            let linked: usize = found.iter().map(|link| link.text.len()).sum();
            let headings = fields.above.lines().chain([&*fields.heading]);
            let role =
                Role::of(linked as f64 / (fields.body.len() + 1) as f64, &page.url, headings);
            for link in found {
                links.add(&link.destination, &link.text, role != Role::Navigation, analyzer);
            }
            let names = definitions(&passage.text, &passage.fragments);
            terms.extend(names.iter().map(|it| (it.name.term(), Occurrences::default())));
            let content = xxh3_64(Passage::text_to_embed(&fields).as_bytes());
            chunks.push(ChunkFacts { page: 0, words: words as u16, role, content });
            indexed.push((passage, terms));
        }
        let key = links.own;
        let chunk_at = |offset| starts.partition_point(|start| *start <= offset).max(1) as u32 - 1;
        let own = page.anchors.iter().map(|anchor| (&*anchor.id, chunk_at(anchor.offset)));
        let cited = indexed.iter().zip(0..).flat_map(|((passage, _), index)| {
            passage.fragments.iter().map(move |(_, id)| (id.as_str(), index))
        });
        // Markdown has no anchors of its own, and is linked to by the slugs that it is cited by.
        let anchors = own.chain(cited.filter(|_| page.anchors.is_empty()));
        let anchors = anchors.map(|(id, chunk)| (anchor_key(key, id), chunk)).collect();
        let profile = PageProfile { url: page.url.clone(), key, language, chunks, anchors };
        Self { profile, passages: indexed, links: links.found.into_values().collect() }
    }
}

/// Each with its offset in the page.
fn passages(page: &SavedPage) -> Vec<(usize, Passage)> {
    let mut chunks = chunk(&page.markdown, &ChunkOptions { max_tokens: MAX_CHUNK_TOKENS });
    let anchors = AnchorIndex::new(&page.markdown, &page.anchors);
    let fragments = anchors.fragments();
    if anchors.is_paged() {
        chunks =
            chunks.into_iter().flat_map(|it| by_page(it, &page.markdown, &fragments)).collect();
    }
    let ends: Vec<_> = chunks.iter().skip(1).map(|c| c.offset).chain([usize::MAX]).collect();
    let blocks = LazyCell::new(|| blocks(&page.markdown));
    let is_in_list = |offset| {
        let block = blocks[..].get(blocks.partition_point(|block| block.range.end <= offset));
        block.is_some_and(|block| block.kind == BlockKind::List)
    };
    let passage = |(Chunk { heading_path, text, offset, .. }, end)| {
        let first = fragments.partition_point(|(at, _)| *at <= offset).saturating_sub(1);
        let within = fragments[first..].iter().take_while(|(at, _)| *at < end);
        let within = within.take(if anchors.is_paged() { 1 } else { usize::MAX });
        let fragments = within.map(|(at, id)| (at.saturating_sub(offset), (*id).into())).collect();
        let passage = Passage { title: page.title.clone(), heading_path, text, fragments };
        let is_nested = passage.text.starts_with("    ") && is_in_list(offset);
        (offset, if is_nested { passage.outdented() } else { passage })
    };
    chunks.into_iter().zip(ends).map(passage).collect()
}

/// Splits a chunk where the document's pages begin, so that a hit is all on the page that it cites.
/// A piece of a long table or listing stays whole, since it has lines that are not the page's.
fn by_page(chunk: Chunk, markdown: &str, pages: &[(usize, &str)]) -> Vec<Chunk> {
    let (start, end) = (chunk.offset, chunk.offset + chunk.text.len());
    if !markdown[start..].starts_with(&chunk.text) {
        return vec![chunk];
    }
    let inner = pages.iter().map(|(at, _)| *at).filter(|at| (start + 1..end).contains(at));
    let cuts: Vec<_> = [start].into_iter().chain(inner).chain([end]).collect();
    let piece = |ends: &[usize]| {
        let text = markdown[ends[0]..ends[1]].trim_end().into();
        Chunk { text, offset: ends[0], ..chunk.clone() }
    };
    cuts.windows(2).map(piece).collect()
}

struct LinkCollector {
    base: Option<Url>,
    own: u64,
    /// By destination less its fragment, since an index links to one page many times.
    pages: HashMap<String, Option<u64>>,
    /// By the anchor's key.
    found: HashMap<u64, OutLink>,
}

impl LinkCollector {
    fn new(url: &str) -> Self {
        let base = Url::parse(url).ok();
        let own = base.as_ref().and_then(|base| linked_page(base, url)).unwrap_or_default();
        Self { base, own, pages: HashMap::default(), found: HashMap::default() }
    }

    fn add(&mut self, destination: &str, text: &str, is_in_text: bool, analyzer: &mut Analyzer) {
        let parts = destination.split_once('#').filter(|(_, fragment)| !is_route(fragment));
        let (address, fragment) = parts.unwrap_or((destination, ""));
        let resolve = || linked_page(self.base.as_ref()?, address);
        let page = *self.pages.entry(address.into()).or_insert_with(resolve);
        let Some(page) = page.filter(|page| *page != self.own) else { return };
        let anchor = anchor_key(page, &percent_decode_str(fragment).decode_utf8_lossy());
        let new = OutLink { page, anchor, is_in_text, terms: Vec::new() };
        let link = self.found.entry(anchor).or_insert(new);
        link.is_in_text |= is_in_text;
        analyzer.terms(truncate_chars(text, MAX_LINK_CHARS), |term, kind| {
            if kind != TermKind::StopWord && !link.terms.iter().any(|known| known == term) {
                link.terms.push(term.into());
            }
        });
    }
}

/// A key for the page that a link leads to, the same for every spelling of its address.
pub fn linked_page(base: &Url, destination: &str) -> Option<u64> {
    Some(UrlKey::of(&as_link(base.join(destination).ok()?)).digest())
}

fn anchor_key(page: u64, id: &str) -> u64 {
    xxh3_64_with_seed(id.as_bytes(), page)
}
