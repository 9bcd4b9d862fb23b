//! Short blocks that open or close most pages of a site, such as a version banner.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{
    llm::passages,
    markdown::{self, BlockKind, Heading},
    text::truncate_bytes,
};

/// How many blocks at each end of a page are looked at.
const EDGE: usize = 3;
const MAX_TEXT: usize = 400;
/// Links make a block's source much longer than its text.
const MAX_SOURCE: usize = 1500;
/// On fewer pages, a repeat may be chance.
const MIN_PAGES: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Boilerplate {
    pub text: String,
    pub pages: usize,
}

/// The blocks of a page that could be boilerplate. They are known by their text, since a banner's link
/// often leads to another version of the page that it is on.
pub struct Edges {
    blocks: Vec<(String, Range<usize>)>,
    /// Whether the page has nothing else but its title.
    are_all: bool,
}

/// Parses only the two ends of the page.
pub fn edges(markdown: &str, headings: &[Heading]) -> Edges {
    let mut sections = headings.iter().filter(|heading| !heading.nested);
    let title = sections.next().filter(|heading| heading.level == 1).map(|heading| heading.offset);
    let mut sections =
        headings.iter().filter(|heading| !heading.nested && Some(heading.offset) != title);
    let first_section = sections.clone().next().map_or(markdown.len(), |heading| heading.offset);
    let last_section = sections.next_back().map(|heading| heading.offset);

    // A block that this cuts short is too long to be boilerplate.
    let reach = (EDGE + 2) * MAX_SOURCE;
    let head = body_blocks(markdown, 0..truncate_bytes(markdown, first_section.min(reach)).len());
    let mut tail = body_blocks(markdown, last_section.unwrap_or(0)..markdown.len());
    // A heading keeps the block beneath it.
    tail.drain(..usize::from(last_section.is_some()).min(tail.len()));

    let judge = |range: &Range<usize>| Some((short_text(&markdown[range.clone()])?, range.clone()));
    let opening = head.iter().take(EDGE).map_while(judge);
    let mut blocks: Vec<_> = opening.chain(tail.iter().rev().take(EDGE).map_while(judge)).collect();
    blocks.sort_by_key(|(_, range)| range.start);
    blocks.dedup();
    // What leads into the next block belongs to it.
    blocks.retain(|(text, _)| !text.ends_with([':', '：']));
    Edges { are_all: last_section.is_none() && blocks.len() == tail.len(), blocks }
}

fn body_blocks(markdown: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let blocks = markdown::blocks(&markdown[within.clone()]).into_iter();
    let body = blocks.filter(|block| {
        !matches!(block.kind, BlockKind::Heading | BlockKind::Frontmatter | BlockKind::Rule)
    });
    body.map(|block| within.start + block.range.start..within.start + block.range.end).collect()
}

fn short_text(source: &str) -> Option<String> {
    let passage = passages(Some(source).filter(|source| source.len() <= MAX_SOURCE)?).pop()?;
    let is_short_prose =
        passage.is_prose && !passage.has_inline_code && passage.text.len() <= MAX_TEXT;
    // Only its address tells one picture from another.
    is_short_prose.then(|| if source.contains("![") { source.into() } else { passage.text })
}

/// The blocks that more than half of these pages have at an edge, in the order of their text.
pub fn find<'a>(pages: impl Iterator<Item = &'a Edges>) -> Vec<Boilerplate> {
    let (mut counts, mut total) = (BTreeMap::<&str, usize>::new(), 0);
    for Edges { blocks, .. } in pages {
        total += 1;
        for (at, (text, _)) in blocks.iter().enumerate() {
            let is_first = !blocks[..at].iter().any(|(other, _)| other == text);
            *counts.entry(text).or_default() += usize::from(is_first);
        }
    }
    let common = counts.into_iter().filter(|&(_, pages)| pages >= MIN_PAGES && pages * 2 > total);
    common.map(|(text, pages)| Boilerplate { text: text.into(), pages }).collect()
}

impl Edges {
    /// Where the site's boilerplate is in this page. A page that holds nothing else keeps it.
    pub fn places(&self, boilerplate: &[Boilerplate]) -> Vec<Range<usize>> {
        let found = self
            .blocks
            .iter()
            .filter(|(text, _)| boilerplate.iter().any(|block| block.text == *text));
        let places: Vec<_> = found.map(|(_, range)| range.clone()).collect();
        if self.are_all && places.len() == self.blocks.len() { Vec::new() } else { places }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boilerplate_of(page: impl Fn(usize) -> String) -> Vec<String> {
        let pages: Vec<_> =
            (0..4).map(page).map(|page| edges(&page, &markdown::headings(&page))).collect();
        find(pages.iter()).into_iter().map(|boilerplate| boilerplate.text).collect()
    }

    #[test]
    fn finds_a_banner_whose_link_differs_and_a_line_before_a_date() {
        let page = |n| {
            format!(
                "# T{n}\n\nOld: see [latest](/{n}).\n\nBody {n}\n\n## S\n\nx\n\nMIT.\n\nDay {n}\n"
            )
        };
        assert_eq!(boilerplate_of(page), ["MIT.", "Old: see latest."]);
    }

    #[test]
    fn leaves_content_that_merely_recurs() {
        for ending in [
            "```\nnpm i\n```",
            "- run\n\n  ```\n  npm i\n  ```",
            "| a |\n|-|\n| b |",
            "## See also",
            "## Returns\n\nNothing.",
            "Call `close()` after.",
        ] {
            assert!(
                boilerplate_of(|n| format!("# T{n}\n\nBody {n}\n\n{ending}\n")).is_empty(),
                "{ending}"
            );
        }
        assert!(
            boilerplate_of(|n| format!("# T{n}\n\nUsage:\n\nBody {n}\n\n![Figure](/{n}.png)"))
                .is_empty()
        );
    }
}
