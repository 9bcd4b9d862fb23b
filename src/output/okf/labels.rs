//! A concept's title, description and tags, as far as the page itself gives them.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::summary::PageSummary;
use crate::{
    crawl::Details,
    llm::{Passage, passages},
    markdown::{self, BlockKind},
    text::{can_name_topic, compound_words, one_line, truncate_bytes, truncate_chars},
    url::route,
};

/// How much of the page's start is read.
const LEAD: usize = 4000;
const MAX_TITLE: usize = 300;
const MAX_DESCRIPTION: usize = 240;
/// A shorter paragraph is more often a byline or a caption than a summary.
const MIN_SUMMARY: usize = 40;
/// Nor is a line such as "Source code: ...".
const MAX_FIELD_NAME: usize = 15;
const MAX_TAGS: usize = 6;
const MAX_TAG: usize = 40;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub title: String,
    pub description: String,
    pub tags: Vec<String>,
}

/// The `PageSummary::blurbs` that three pages share, and a tenth of all: those say nothing of a page.
pub fn site_blurbs<'a>(pages: impl ExactSizeIterator<Item = &'a PageSummary>) -> HashSet<u64> {
    let (fewest, mut counts) = (3.max(pages.len() / 10), HashMap::<u64, usize>::default());
    for blurb in pages.flat_map(|page| page.blurbs) {
        *counts.entry(blurb).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count >= fewest).map(|(blurb, _)| blurb).collect()
}

/// `body` is the Markdown less its boilerplate. `is_own` says whether the page's description, and its
/// keywords, are about the page and not the whole site.
pub fn from_page(
    page: &PageSummary,
    site: &url::Url,
    details: &Details,
    body: &str,
    is_own: [bool; 2],
) -> Labels {
    let lead = passages(truncate_bytes(body, LEAD));
    let mut names = route::names(&route::within(&page.url, site));
    let name = names.pop().unwrap_or_else(|| route::host(&page.url));
    let title = Some(one_line(&details.title)).filter(|title| !title.is_empty()).unwrap_or(name);

    let declared = details.description.as_deref().map(one_line);
    let declared = declared.filter(|text| is_own[0] && !text.is_empty() && *text != title);
    let description =
        declared.or_else(|| summary(body, &lead, &page.topics)).unwrap_or_else(|| title.clone());

    let keywords = details.keywords.iter().filter(|_| is_own[1]).cloned();
    let sections =
        names.into_iter().rev().filter(|name| name.len() > 2 && name.contains(char::is_alphabetic));
    let is_english =
        details.lang.as_deref().is_none_or(|lang| lang.to_lowercase().starts_with("en"));
    let terms = key_terms(&title, &page.topics, &lead, is_english);
    let mut tags = Vec::new();
    for tag in
        keywords.chain(sections.take(2)).chain(terms).map(|tag| one_line(&tag).to_lowercase())
    {
        if tags.len() < MAX_TAGS && (1..=MAX_TAG).contains(&tag.len()) && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    Labels {
        title: shorten(&title, MAX_TITLE),
        description: shorten(&description, MAX_DESCRIPTION),
        tags,
    }
}

/// The first real sentence, else the page's topics, else any text.
fn summary(body: &str, lead: &[Passage], topics: &[String]) -> Option<String> {
    let is_sentence = |passage: &&Passage| {
        let Passage { kind, text, linked, .. } = passage;
        let is_said = text.len() >= MIN_SUMMARY && text.contains(['.', '!', '?', '。', '।']);
        let is_field = text.find(": ").is_some_and(|colon| colon <= MAX_FIELD_NAME);
        *kind == BlockKind::Paragraph && is_said && !is_field && linked * 2 < text.len()
    };
    let any_text = || lead.iter().find(|passage| passage.is_prose && !passage.text.is_empty());
    let as_line = |passage: &Passage| {
        let text = markdown::plain_text(&body[passage.range.clone()]);
        text.lines().map(one_line).collect::<Vec<_>>().join("; ")
    };
    (lead.iter().find(is_sentence).map(|passage| first_sentence(&passage.text).to_owned()))
        .or_else(|| (topics.len() > 1).then(|| one_line(&topics.join("; "))))
        .or_else(|| any_text().map(as_line))
}

fn first_sentence(text: &str) -> &str {
    let ends =
        text.match_indices(['.', '!', '?', '。', '।']).map(|(at, stop)| (at + stop.len(), stop));
    let mut ends = ends.filter(|&(end, stop)| {
        let opens_another =
            text[end..].strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_uppercase));
        // "e.g." and "Dr." end nothing.
        let last_word = text[..end - stop.len()].rsplit([' ', '.']).next().unwrap_or_default();
        end >= MIN_SUMMARY && (!stop.is_ascii() || opens_another && last_word.len() > 2)
    });
    ends.next().map_or(text, |(end, _)| &text[..end])
}

fn shorten(text: &str, longest: usize) -> String {
    let end = truncate_chars(text, longest).len();
    if end == text.len() {
        return text.into();
    }
    let end = text[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end);
    format!("{}…", text[..end].trim_end_matches([',', ';', ':']))
}

/// The words of the title and headings that the page dwells on most. They depend on no other page,
/// so that a new page changes no other's tags.
fn key_terms(title: &str, topics: &[String], lead: &[Passage], is_english: bool) -> Vec<String> {
    // In a language whose common words are not listed, length is the best guide.
    let shortest = if is_english { 3 } else { 6 };
    let is_term = |word: &&str| {
        word.len() >= shortest && word.starts_with(char::is_alphabetic) && can_name_topic(word)
    };
    let text: String = lead.iter().map(|passage| passage.text.to_lowercase() + " ").collect();
    let mut terms: Vec<(String, usize)> = Vec::new();
    for (phrase, weight) in
        std::iter::once((title, 5)).chain(topics.iter().map(|topic| (topic.as_str(), 1)))
    {
        let phrase = phrase.to_lowercase();
        let words = compound_words(&phrase, &['.', '-']);
        for word in words.map(|word| word.trim_matches('_')).filter(is_term) {
            match terms
                .iter_mut()
                .find(|(term, _)| term.trim_end_matches('s') == word.trim_end_matches('s'))
            {
                Some((_, score)) => *score += weight,
                None => terms.push((
                    word.into(),
                    weight + memchr::memmem::find_iter(text.as_bytes(), word).count().min(5),
                )),
            }
        }
    }
    terms.sort_by_key(|&(_, score)| Reverse(score));
    terms.into_iter().filter(|&(_, score)| score > 2).map(|(term, _)| term).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_is_the_first_whole_sentence_of_prose() {
        let page = "# T\n\nBy A. Writer\n\n[A long link that says nothing of the page at all.](/x)\n\n\
            Reads the files of many common formats, e.g. CSV and os.path lists. It is fast.";
        let expected = "Reads the files of many common formats, e.g. CSV and os.path lists.";
        assert_eq!(summary(page, &passages(page), &[]).unwrap(), expected);
        assert_eq!(
            first_sentence("このモジュールは多くの形式のファイルを読み込みます。速い。")
                .chars()
                .count(),
            26
        );
    }
}
