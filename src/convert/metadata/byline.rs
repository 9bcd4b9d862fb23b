//! Who wrote a page and when: as it declares, or else as its byline shows.

use url::Url;

use super::{HeadMetadata, JsonLd, date::find_date};
use crate::convert::{
    dom::{Attr, DomNode, DropReason, Hints, Holds, Tag},
    text::{one_line, starts_with_ignore_case},
};

const MAX_BYLINE_SIZE: u32 = 80;

/// The elements where a byline may be: those soon after the title, or else early in the page.
fn near_title<'a>(
    body: DomNode<'a>,
    heading: Option<DomNode<'a>>,
) -> impl Iterator<Item = DomNode<'a>> {
    const BEFORE: usize = 40;
    const AFTER: usize = 250;
    let start = heading.map_or(0, |heading| heading.id().saturating_sub(BEFORE));
    let is_near_content = move |node: DomNode| {
        node.end() > start
            && node.tag() != Tag::Text
            && !matches!(
                node.dropped(),
                Some(
                    DropReason::Navigation
                        | DropReason::Comments
                        | DropReason::Sidebar
                        | DropReason::Overlay
                        | DropReason::Removed
                )
            )
    };
    body.walk(is_near_content).filter(move |node| node.id() >= start).take(AFTER)
}

/// The short lines right around the title, which may be a byline with no name to say so.
fn lines_near_title<'a>(
    body: DomNode<'a>,
    heading: Option<DomNode<'a>>,
) -> impl Iterator<Item = String> {
    const LINES: usize = 8;
    const MAX_LINE_SIZE: u32 = 50;
    let is_line = move |node: &DomNode| {
        heading.is_some_and(|heading| !heading.contains(*node))
            && node.tag().is_block()
            && !node.tag().is_heading()
            && node.size() > 0
            && node.elements().all(|child| !child.holds(Holds::BLOCK))
    };
    let lines = near_title(body, heading).filter(is_line).take(LINES);
    lines
        .filter(|line| line.size() < MAX_LINE_SIZE)
        .map(|line| line.text_where(usize::MAX, |_| true))
}

pub fn author(
    body: DomNode,
    heading: Option<DomNode>,
    head: &HeadMetadata,
    json_ld: &JsonLd,
) -> Option<String> {
    const NAMES: &[&str] = &[
        "author",
        "article:author",
        "citation_author",
        "dc.creator",
        "dcterms.creator",
        "parsely-author",
        "sailthru.author",
    ];
    let shown = near_title(body, heading)
        .filter(|&node| (1..MAX_BYLINE_SIZE).contains(&node.size()) && names_author(node));
    let shown = shown.map(|node| innermost_name(node).text_where(usize::MAX, |_| true));
    let is_signed = |line: &String| {
        ["By ", "Written by "].iter().any(|lead| {
            line.strip_prefix(lead).is_some_and(|name| name.starts_with(char::is_uppercase))
        })
    };
    let declared = json_ld.author.clone().into_iter().chain(head.metas(NAMES).map(one_line));
    let mut names = declared
        .chain(shown)
        .chain(lines_near_title(body, heading).filter(is_signed))
        .filter_map(|text| name_in(&text));
    // Sites often declare themselves the author, and name the writer only in the byline.
    let site = head.meta(&["og:site_name"]).or_else(|| json_ld.site_name.clone());
    let first = names.next()?;
    if site.as_ref() == Some(&first) {
        names.find(|name| *name != first).or(site)
    } else {
        Some(first)
    }
}

fn names_author(node: DomNode) -> bool {
    let is_named = |name: &str| {
        ["author", "byline", "username"].iter().any(|word| name.to_ascii_lowercase().contains(word))
    };
    node.attr_is(Attr::Rel, "author")
        || (node.is(Hints::AUTHOR)
            && [Attr::Class, Attr::Itemprop, Attr::Component]
                .into_iter()
                .filter_map(|key| node.attr(key))
                .any(is_named))
}

/// A byline often has a date and a job title too, beside a link that has only the name.
fn innermost_name(byline: DomNode) -> DomNode {
    let is_name =
        |node: &DomNode| node.size() > 2 && (node.tag() == Tag::A || node.is(Hints::TITLE));
    byline.descendants().take(32).find(is_name).unwrap_or(byline)
}

fn name_in(text: &str) -> Option<String> {
    const PREFIXES: [&str; 6] = ["written by", "posted by", "reviewed by", "author:", "by:", "by "];
    let lead = PREFIXES.iter().find(|lead| starts_with_ignore_case(text, lead));
    let name = text[lead.map_or(0, |lead| lead.len())..].split(['|', '·', '•']).next()?;
    let name = name.trim_matches([' ', ':', ',']);
    let is_name = name.chars().any(char::is_alphabetic)
        && !name.contains("://")
        && find_date(name).is_none()
        && !name.eq_ignore_ascii_case("by")
        && !name.eq_ignore_ascii_case("author");
    is_name.then(|| name.to_owned())
}

pub fn published(
    body: DomNode,
    heading: Option<DomNode>,
    head: &HeadMetadata,
    json_ld: &JsonLd,
    url: Option<&Url>,
) -> Option<String> {
    const NAMES: &[&str] = &[
        "article:published_time",
        "datePublished",
        "og:published_time",
        "citation_publication_date",
        "citation_date",
        "dc.date.issued",
        "dcterms.issued",
        "dcterms.created",
        "dc.date",
        "parsely-pub-date",
        "sailthru.date",
        "publish-date",
        "publish_date",
        "pubdate",
        "date",
    ];
    let shown = |node: DomNode| match node.filled(Attr::Datetime) {
        Some(stamp) => find_date(stamp),
        None if (6..MAX_BYLINE_SIZE).contains(&node.size())
            && (node.tag() == Tag::Time || node.is(Hints::META | Hints::AUTHOR)) =>
        {
            find_date(&node.text_where(usize::MAX, |_| true))
        }
        None => None,
    };
    let mut declared = json_ld.published.as_deref().into_iter().chain(head.metas(NAMES));
    declared
        .find_map(find_date)
        .or_else(|| near_title(body, heading).find_map(shown))
        .or_else(|| lines_near_title(body, heading).find_map(|line| find_date(&line)))
        .or_else(|| find_date(url?.path()))
}
