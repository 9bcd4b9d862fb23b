//! Which blocks a model may drop as boilerplate. A weak model names blocks at random, so a block
//! must also look like boilerplate.

use std::{collections::HashMap, ops::Range};

use super::{Passage, passages, wording::stems};
use crate::markdown::BlockKind;

/// How many blocks at each end of a page count as its edges, where boilerplate is common.
const EDGE_BLOCKS: usize = 3;
const MAX_MENU_BYTES: usize = 600;
const MAX_CUED_BYTES: usize = 300;
const MAX_ASIDE_BYTES: usize = 100;
/// A cue found in more blocks than this is the page's subject, not boilerplate.
const MAX_CUED_BLOCKS: usize = 2;

const CUES: [&str; 28] = [
    "subscribe",
    "newsletter",
    "sign up",
    "sign in",
    "log in",
    "cookies",
    "privacy policy",
    "terms of use",
    "all rights reserved",
    "©",
    "advertis",
    "sponsored",
    "share this",
    "share on",
    "follow us",
    "like us",
    "was this",
    "feedback",
    "edit this page",
    "edit on",
    "back to top",
    "skip to",
    "read more",
    "related posts",
    "you may also like",
    "leave a comment",
    "free trial",
    "click here",
];

/// For each passage, whether a model may drop it.
pub fn droppable(passages: &[Passage], markdown: &str) -> Vec<bool> {
    let source = |passage: &Passage| &markdown[passage.range.clone()];
    let copies = count_each(passages.iter().map(source));
    let uses = count_each(passages.iter().flat_map(|passage| stems(&passage.text)));
    let lower: Vec<_> = passages.iter().map(|passage| passage.text.to_lowercase()).collect();
    let is_incidental = |cue: &&str| {
        let matching: Vec<_> = (0..lower.len()).filter(|&at| lower[at].contains(cue)).collect();
        let is_in_heading = matching.iter().any(|&at| passages[at].kind == BlockKind::Heading);
        (1..=MAX_CUED_BLOCKS).contains(&matching.len()) && !is_in_heading
    };
    let cues: Vec<_> = CUES.into_iter().filter(is_incidental).collect();
    let is_links = |passage: &Passage| passage.linked * 3 > passage.text.len() * 2;
    // On a page with many blocks of links, they are the content.
    let is_index = passages.iter().filter(|passage| is_links(passage)).count() > EDGE_BLOCKS;

    let may_drop = |(at, passage): (usize, &Passage)| {
        let Passage { text, is_prose, has_inline_code, .. } = passage;
        // A line that ends in a colon belongs to the next block. A repeated line, such as "Returns
        // nothing", is reference content, and its digest would match every copy.
        let is_bound = text.ends_with([':', '：']) || copies[source(passage)] > 1;
        if !is_prose || *has_inline_code || is_bound || text.is_empty() {
            return false;
        }
        let opens_section = at > 1 && passages[at - 1].kind == BlockKind::Heading;
        let introduces = passages.get(at + 1).is_some_and(|next| {
            matches!(next.kind, BlockKind::Code | BlockKind::Table | BlockKind::List)
        });
        let is_at_edge = (at < EDGE_BLOCKS || at + EDGE_BLOCKS >= passages.len()) && !opens_section;
        let is_menu = !is_index && is_links(passage) && text.len() <= MAX_MENU_BYTES;
        // A statement or a figure is likelier a fact, even if nothing else on the page touches on it.
        let is_fact = text.ends_with(['.', '。']) || text.contains(|c: char| c.is_ascii_digit());
        let is_aside = || {
            text.len() <= MAX_ASIDE_BYTES
                && !is_fact
                && stems(text).iter().all(|word| uses[word] == 1)
        };
        let has_cue =
            text.len() <= MAX_CUED_BYTES && cues.iter().any(|cue| lower[at].contains(cue));
        has_cue || is_at_edge && (is_menu || !introduces && passage.linked == 0 && is_aside())
    };
    passages.iter().enumerate().map(may_drop).collect()
}

fn count_each<T: Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// The byte ranges of a `Description`'s boilerplate, in the page or in a later version of it.
pub fn find_boilerplate(markdown: &str, digests: &[String]) -> Vec<Range<usize>> {
    if digests.is_empty() {
        return Vec::new();
    }
    let passages = passages(markdown);
    let droppable = passages.iter().zip(droppable(&passages, markdown)).filter(|&(_, may)| may);
    let named = droppable.filter(|(passage, _)| digests.contains(&passage.digest(markdown)));
    named.map(|(passage, _)| passage.range.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn candidates(blocks: &[&str]) -> Vec<String> {
        let page = blocks.join("\n\n");
        let passages = passages(&page);
        let marked = passages.iter().zip(droppable(&passages, &page));
        marked.filter(|&(_, may)| may).map(|(passage, _)| passage.text.clone()).collect()
    }

    #[test]
    fn boilerplate_is_a_cue_or_else_links_or_an_aside_at_an_edge() {
        let page = [
            "# Deleting rows",
            "[Home](/) > [Manual](/m)",
            "Rows are deleted from a table one condition at a time.",
            "Windows lacks this.",
            "Subscribe to our newsletter!",
            "[A chapter](/c)",
            "```\nDELETE FROM weather WHERE city = 'Lyon'\n```",
            "All weather rows of Lyon are removed.",
            "Tell your friends",
        ];
        assert_eq!(
            candidates(&page),
            ["Home > Manual", "Subscribe to our newsletter!", "Tell your friends"]
        );
    }

    #[test]
    fn content_is_never_a_candidate() {
        for blocks in [
            &["# T", "Windows lacks this."][..],
            &["# T", "Beware statements like", "```\nx\n```"],
            &["# T", "[One](/1)", "[Two](/2)", "[Three](/3)", "[Four](/4)"],
            &["# Cookies", "Cookies expire."],
            &["# T", "Run this:", "```\nsubscribe\n```", "| subscribe |\n|-|"],
            &["# T", "Twice", "Twice", "Subscribe with `on`."],
            &["# T", "Noted[^1]", "[^1]: Subscribe"],
            &["# T", "Waits 30 seconds.", "## See also", "- [Other](/o)"],
            &["# T", "- Subscribe\n\n  ```\n  x\n  ```"],
        ] {
            assert_eq!(candidates(blocks), [""; 0]);
        }
    }
}
