//! Reading a page in part: its outline, a section, what matches a query, or what fits a budget.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ChunkOptions,
    anchors::{Anchor, AnchorIndex, OutlineEntry},
    chunk, escape,
    fields::chunk_fields,
    split_points::{MAX_COST, SplitPoint, SplitPoints},
    structure::{body_start, plain_text},
};
use crate::{
    base::{Code, Error, Result},
    text::{Analyzer, Language, Query, estimate_tokens},
};

/// A longer section is matched against a query in chunks.
const MAX_MATCH_TOKENS: usize = 800;
const MAX_MATCHES: usize = 5;
/// A match is left out if it scores less than this share of the best.
const MIN_SCORE_SHARE: f64 = 0.5;

/// Which part of a page to read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PartOptions {
    /// Give only the headings, each with its anchor and the tokens in its section.
    pub outline: bool,
    /// Give only this section, named by its heading or its #anchor.
    #[schemars(title = "heading")]
    pub section: Option<String>,
    /// Give only what this #fragment of a link leads to, or the whole page if it leads nowhere.
    /// A section, a query or an outline takes its place.
    #[schemars(title = "id")]
    pub fragment: Option<String>,
    /// Give only the sections that match these words best, the best first.
    #[schemars(title = "words")]
    pub query: Option<String>,
    /// Stop at the last block that fits in this many tokens, and say where the rest starts.
    #[schemars(title = "n", range(min = 1))]
    pub max_tokens: Option<usize>,
    /// Carry on from where an earlier answer stopped.
    #[schemars(title = "n")]
    pub offset: Option<usize>,
}

/// What was asked for of a page's Markdown.
#[derive(Debug)]
pub struct Excerpt {
    pub markdown: String,
    /// The fragment, if it chose the part.
    pub fragment: Option<String>,
    pub outline: Option<Vec<OutlineEntry>>,
    pub rest: Option<Rest>,
}

/// What `maxTokens` left out.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rest {
    /// Give this as `offset`, with the same other options, to read on.
    pub offset: usize,
    /// An estimate of the tokens still to read.
    pub tokens: usize,
}

/// Narrows the page to the section, then to its outline or the query's matches, then to the budget.
pub fn excerpt(
    markdown: &str,
    anchors: &[Anchor],
    lang: Option<&str>,
    options: &PartOptions,
) -> Result<Excerpt> {
    options.check()?;
    let (frontmatter, mut outline) = (&markdown[..body_start(markdown)], None);
    let mut text = Cow::Borrowed(&markdown[frontmatter.len()..]);
    let mut fragment = None;
    if options.outline || options.section.is_some() {
        let index = AnchorIndex::new(markdown, anchors);
        let range = match &options.section {
            Some(name) => index.find(name)?,
            None => frontmatter.len()..markdown.len(),
        };
        text = markdown[range.clone()].into();
        if options.outline {
            text = outline_text(outline.insert(index.outline(range)), &text).into();
        }
    } else if let (Some(id), None) = (&options.fragment, &options.query)
        && let Some(range) = AnchorIndex::new(markdown, anchors).follow(id)
    {
        (text, fragment) = (markdown[range].into(), Some(id.trim_start_matches('#').to_owned()));
    }
    if let Some(query) = &options.query {
        text = best_matches(&text, lang, query, options.max_tokens.unwrap_or(MAX_MATCH_TOKENS))?
            .into();
    }
    let offset = options.offset.unwrap_or(0);
    let mut opening = String::new();
    if offset == 0 && !frontmatter.is_empty() {
        opening = format!("{}\n\n", frontmatter.trim_end());
    }
    let budget = options.max_tokens.map(|max| max.saturating_sub(estimate_tokens(&opening) + 2));
    let (part, rest) = cut(text.trim_start_matches('\n'), offset, budget.unwrap_or(usize::MAX))?;
    Ok(Excerpt { markdown: format!("{opening}{part}\n"), fragment, outline, rest })
}

impl PartOptions {
    pub fn is_whole_page(&self) -> bool {
        *self == Self::default()
    }

    pub fn check(&self) -> Result<()> {
        let is_blank = |text: &Option<String>| text.as_ref().is_some_and(|t| t.trim().is_empty());
        let problem = if self.outline && self.query.is_some() {
            "An outline and a query cannot be asked for together. Ask for one, then the other."
        } else if is_blank(&self.query) {
            "The query is empty. Give the words to look for."
        } else if is_blank(&self.section) {
            "The section is empty. Give its heading or its #anchor."
        } else if self.max_tokens == Some(0) {
            "Nothing fits in 0 tokens. Give a larger budget, or none for the whole page."
        } else {
            return Ok(());
        };
        Err(Error::new(Code::InvalidOption, problem))
    }
}

fn outline_text(outline: &[OutlineEntry], text: &str) -> String {
    if outline.is_empty() {
        return format!("No headings ({} tokens)", estimate_tokens(text));
    }
    let mut levels = Vec::new();
    let lines = outline.iter().map(|OutlineEntry { level, heading, anchor, tokens }| {
        levels.retain(|above| above < level);
        let indent = "  ".repeat(levels.len());
        levels.push(*level);
        format!("{indent}- {} (#{}, {tokens} tokens)\n", escape(heading), escape(anchor))
    });
    lines.collect()
}

fn best_matches(markdown: &str, lang: Option<&str>, words: &str, budget: usize) -> Result<String> {
    // Leave room for the heading that is added to a chunk from the middle of a section.
    let max_tokens = (budget - budget / 8).min(MAX_MATCH_TOKENS);
    let chunks = chunk(markdown, &ChunkOptions { max_tokens });
    let analyzer = &mut Analyzer::new(Language::of(&plain_text(markdown), lang));
    let mut query = Query::new(words, analyzer);
    let all_fields: Vec<_> =
        chunks.iter().map(|c| chunk_fields("", &c.heading_path, &c.text)).collect();
    let found: Vec<_> = all_fields.iter().map(|fields| fields.occurrences(analyzer).0).collect();
    let frequency =
        |term: &str| found.iter().filter_map(|chunk| chunk.get(term).copied()).collect();
    let frequencies: Vec<_> = query.terms.iter().map(|term| frequency(&term.text)).collect();
    query.weigh(&frequencies, chunks.len());

    let scores = all_fields.iter().map(|fields| query.score(fields, analyzer));
    let mut ranked: Vec<_> = scores.zip(&chunks).filter(|(score, _)| *score > 0.0).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, _)) = ranked.first() else {
        let advice = "Try other words, or ask for the outline.";
        return Err(Error::new(Code::NotFound, format!("Nothing matches {words:?}. {advice}")));
    };
    let kept =
        ranked.iter().take(MAX_MATCHES).filter(|(score, _)| *score >= best * MIN_SCORE_SHARE);
    let texts = kept.map(|(_, chunk)| match chunk.heading_path.last() {
        Some(heading) if !chunk.text.starts_with('#') => {
            let marks = "#".repeat(chunk.heading_path.len());
            format!("{marks} {} (continued)\n\n{}\n\n", escape(heading), chunk.text)
        }
        _ => format!("{}\n\n", chunk.text),
    });
    Ok(texts.collect())
}

/// As much of the text after `offset` as fits, ending at a split point.
fn cut(text: &str, offset: usize, budget: usize) -> Result<(String, Option<Rest>)> {
    if offset > 0 && text.get(offset..).is_none_or(str::is_empty) {
        let advice =
            "The page may have changed, or the other options differ. Start again without it.";
        let message = format!("Offset {offset} is no place in this text. {advice}");
        return Err(Error::new(Code::InvalidOption, message));
    }
    if offset == 0 && estimate_tokens(text) <= budget {
        return Ok((text.trim_end().to_owned(), None));
    }
    let points = SplitPoints::new(text, budget);
    let (before, ahead) =
        points.all.split_at(points.all.partition_point(|point| point.offset <= offset));
    let from = before.last().copied().filter(|point| point.offset == offset);
    let from = from.unwrap_or(SplitPoint::at(offset, 0));
    let fitting = &ahead[..ahead.partition_point(|to| points.fit_between(from, *to)).max(1)];
    // The shallowest split point in the later half of what fits, else the last that orphans no
    // heading.
    let last = fitting[fitting.len() - 1];
    let late =
        fitting.iter().rev().take_while(|point| point.offset >= offset.midpoint(last.offset));
    let to = (late.filter(|point| point.cost != MAX_COST).min_by_key(|point| point.depth()))
        .or_else(|| fitting.iter().rfind(|point| point.cost != MAX_COST))
        .unwrap_or(&last);
    let tokens = estimate_tokens(&text[to.offset..]);
    Ok((points.text(from, *to), (tokens > 0).then_some(Rest { offset: to.offset, tokens })))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Pets\n\nIntro.\n\n## Cats\n\nThey purr.\n\n### Food\n\nFish.\n\n## Dogs\n\n\
        They bark at strangers.\n\n### Food\n\nBones.\n";

    fn asking(options: serde_json::Value) -> PartOptions {
        serde_json::from_value(options).unwrap()
    }

    #[test]
    fn outlines_a_page_or_a_section() {
        let options = asking(serde_json::json!({ "outline": true, "section": "dogs" }));
        let tokens = |from: &str| estimate_tokens(&PAGE[PAGE.rfind(from).unwrap()..]);
        let (dogs, food) = (tokens("## Dogs"), tokens("### Food"));
        let expected =
            format!("- Dogs (#dogs, {dogs} tokens)\n  - Food (#food-1, {food} tokens)\n");
        assert_eq!(excerpt(PAGE, &[], None, &options).unwrap().markdown, expected);
    }

    #[test]
    fn answers_a_query_with_the_best_section() {
        let ask = |query| excerpt(PAGE, &[], None, &asking(serde_json::json!({ "query": query })));
        assert_eq!(ask("Who barks?").unwrap().markdown, "## Dogs\n\nThey bark at strangers.\n");
        assert!(ask("dog food").unwrap().markdown.starts_with("### Food\n\nBones."));
        assert_eq!(ask("giraffe").unwrap_err().code, Code::NotFound);
    }

    #[test]
    fn keeps_the_frontmatter_on_the_first_part() {
        let page = format!("---\na: 1\n---\n\n{PAGE}");
        let part =
            excerpt(&page, &[], None, &asking(serde_json::json!({ "section": "Food" }))).unwrap();
        assert_eq!(part.markdown, "---\na: 1\n---\n\n### Food\n\nFish.\n");
    }

    #[test]
    fn parts_fit_the_budget_and_add_up_to_the_page() {
        let section = |n: usize| {
            format!("## Part {n}\n\n{}\n\n```\nrun({n})\n```", "Some words.".repeat(n % 9 + 1))
        };
        let page = (0..60).map(section).collect::<Vec<_>>().join("\n\n");
        for budget in [50, 77, 300] {
            let mut options = PartOptions { max_tokens: Some(budget), ..PartOptions::default() };
            let mut parts = Vec::new();
            while parts.is_empty() || options.offset.is_some() {
                let Excerpt { markdown, rest, .. } = excerpt(&page, &[], None, &options).unwrap();
                assert!(estimate_tokens(&markdown) <= budget);
                assert!(!markdown.lines().last().unwrap().starts_with('#'), "{markdown}");
                options.offset = rest.map(|rest| rest.offset);
                parts.push(markdown);
            }
            assert_eq!(parts.join("\n").trim_end(), page);
        }
    }

    #[test]
    fn refuses_an_offset_outside_the_text() {
        for offset in [1, 3, usize::MAX] {
            let options = PartOptions { offset: Some(offset), ..PartOptions::default() };
            assert_eq!(excerpt("字", &[], None, &options).unwrap_err().code, Code::InvalidOption);
        }
    }
}
