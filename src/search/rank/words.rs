//! The first stage of a search by words: BM25 for every chunk and every page that matches.

use foldhash::HashSet;

use crate::{
    base::Result,
    search::index::{Catalog, Index, Posting, Role},
    text::{Analyzer, Language, Query, QueryTerm, TextScore},
};

/// BM25's saturation and length normalisation for a whole page, which repeats its subject often.
const PAGE_K1: f64 = 8.0;
const PAGE_B: f64 = 0.6;
/// What a term counts as in a page for each heading that has it, and for links to the page by it.
const HEADING_OCCURRENCES: f64 = 2.0;
const LINK_OCCURRENCES: f64 = 2.0;

/// The query as one language reads it.
pub struct LanguageQuery {
    pub language: Language,
    pub query: Query,
}

pub struct WordMatches {
    pub queries: Vec<LanguageQuery>,
    /// By the chunk's id.
    pub chunks: Vec<TextScore>,
    /// By the page's place in the catalog, as a share of the best.
    pub pages: Vec<f64>,
    /// For a short phrase such as "with statement", the chunks whose heading has its stop word.
    pub phrase_headings: HashSet<usize>,
}

impl WordMatches {
    /// Each page that `is_searched` is matched against the query as its own language reads it.
    pub fn find(index: &Index, text: &str, is_searched: &[bool]) -> Result<Self> {
        let catalog = &*index.catalog;
        let (chunks, pages) = (catalog.chunks.len(), catalog.pages.len());
        let mut matches = Self {
            queries: Vec::new(),
            chunks: vec![TextScore::default(); chunks],
            pages: vec![0.0; pages],
            phrase_headings: HashSet::default(),
        };
        for language in languages(catalog, is_searched) {
            let mut query = Query::new(text, &mut Analyzer::new(language));
            let read = |term: &QueryTerm| match term.weight > 0.0 {
                true => index.postings(&term.text),
                false => Ok(Vec::new()),
            };
            let lists = query.terms.iter().map(read).collect::<Result<Vec<_>>>()?;
            let frequency = |list: &Vec<Posting>| list.iter().map(|it| it.found).collect();
            query.weigh(&lists.iter().map(frequency).collect::<Vec<_>>(), catalog.chunk_count);
            let is_wanted =
                |page: usize| is_searched[page] && catalog.pages[page].language == language;
            for (term, list) in query.terms.iter().zip(lists) {
                matches.add(term, &list, catalog, is_wanted);
            }
            for stop_word in query.terms.iter().filter(|it| it.weight == 0.0 && query.is_phrase()) {
                let postings = index.postings(&stop_word.text)?.into_iter();
                let in_headings = postings.filter(|posting| posting.found.is_heading);
                matches.phrase_headings.extend(in_headings.map(|posting| posting.chunk));
            }
            matches.queries.push(LanguageQuery { language, query });
        }
        let best = matches.pages.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        matches.pages.iter_mut().for_each(|score| *score /= best);
        Ok(matches)
    }

    /// `language` is that of a page that is searched.
    pub fn query_in(&self, language: Language) -> &Query {
        let found = self.queries.iter().find(|it| it.language == language);
        &found.expect("each language that is searched has its query").query
    }

    fn add(
        &mut self,
        term: &QueryTerm,
        postings: &[Posting],
        catalog: &Catalog,
        is_wanted: impl Fn(usize) -> bool,
    ) {
        // For each page: the term's occurrences in its text, its headings and the links to it.
        let mut counts = vec![[0; 3]; catalog.pages.len()];
        for &Posting { chunk, found, links } in postings {
            let Some(facts) = catalog.chunk(chunk).filter(|it| is_wanted(it.page as usize)) else {
                continue;
            };
            self.chunks[chunk].add(term, found, links, facts.words.into());
            let [in_text, in_headings, in_links] = &mut counts[facts.page as usize];
            *in_links += links;
            if facts.role != Role::Navigation {
                *in_text += found.in_body;
                *in_headings += u32::from(found.is_heading && found.in_body > 0);
            }
        }
        let words: f64 = catalog.pages.iter().map(|page| f64::from(page.words)).sum();
        let average = (words / catalog.pages.len() as f64).max(1.0);
        for (page, counts) in counts.into_iter().enumerate().filter(|(_, it)| *it != [0; 3]) {
            let [in_text, in_headings, in_links] = counts.map(f64::from);
            let length = 1.0 - PAGE_B + PAGE_B * f64::from(catalog.pages[page].words) / average;
            let count = (in_text + HEADING_OCCURRENCES * in_headings) / length
                + LINK_OCCURRENCES * in_links.ln_1p();
            self.pages[page] += term.weight * count / (count + PAGE_K1);
        }
    }
}

/// Those of the pages that are searched.
pub fn languages(catalog: &Catalog, is_searched: &[bool]) -> Vec<Language> {
    let mut languages = Vec::new();
    for (page, _) in catalog.pages.iter().zip(is_searched).filter(|(_, is_searched)| **is_searched)
    {
        if !languages.contains(&page.language) {
            languages.push(page.language);
        }
    }
    languages
}
