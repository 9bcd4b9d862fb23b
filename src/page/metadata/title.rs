//! The page's title, without the site's name.

use url::Url;

use super::{Head, JsonLd};
use crate::page::{
    dom::{Holds, Node, Reason, Tag},
    text::letters,
};

const SEPARATORS: [&str; 12] =
    [" | ", " - ", " – ", " — ", " · ", " • ", " :: ", " » ", " « ", " / ", "｜", " _ "];
/// No title is longer. A heading that is was left unclosed.
const MAX_HEADING: u32 = 300;

pub struct Title<'a> {
    pub text: String,
    /// The heading that says it, which the Markdown then need not repeat.
    pub heading: Option<Node<'a>>,
}

/// Prefers the heading that readers see to the title that is written for search engines.
pub fn title<'a>(body: Node<'a>, head: &Head, json_ld: &JsonLd, url: Option<&Url>) -> Title<'a> {
    let mut sites: Vec<_> = head
        .meta(&["og:site_name", "application-name"])
        .into_iter()
        .chain(json_ld.site_name.clone())
        .map(|name| letters(&name))
        .collect();
    sites.extend(
        url.and_then(Url::domain)
            .into_iter()
            .flat_map(|host| host.split('.'))
            .filter(|label| label.len() > 3)
            .map(letters),
    );
    let social = head.meta(&["og:title", "twitter:title"]);
    let declared: Vec<&str> = [Some(&head.title), social.as_ref(), json_ld.headline.as_ref()]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .filter(|text| !text.is_empty())
        .collect();
    let short: Vec<&str> = declared.iter().map(|text| without_site(text, &sites)).collect();
    let keys: Vec<String> = declared.iter().chain(&short).map(|text| letters(text)).collect();
    let is_declared = |title: &Title| keys.contains(&letters(&title.text));

    let (opening, first_h1) = kept_headings(body);
    let as_title = |heading: Node<'a>| Title { text: heading.text(), heading: Some(heading) };
    let is_part_of_declared = |title: &Title| {
        keys.iter()
            .any(|key| key.contains(&letters(&title.text)) && title.text.len() * 2 > key.len())
    };
    let is_site = |title: &Title| sites.contains(&letters(&title.text));
    let mut h1s = body
        .walk(|node| {
            node.holds(Holds::H1)
                && !matches!(node.dropped(), Some(Reason::Hidden | Reason::Removed))
        })
        .filter(|&node| node.tag() == Tag::H1 && is_usable(node));
    let found = h1s
        .by_ref()
        .take(8)
        .map(as_title)
        .find(is_declared)
        .or_else(|| opening.map(as_title).filter(is_declared))
        .or_else(|| first_h1.map(as_title).filter(|title| !is_site(title) || short.is_empty()))
        .or_else(|| {
            opening.map(as_title).filter(|title| short.is_empty() || is_part_of_declared(title))
        });
    found.unwrap_or_else(|| Title {
        text: short.first().copied().unwrap_or_default().to_owned(),
        heading: None,
    })
}

fn is_usable(heading: Node) -> bool {
    (1..=MAX_HEADING).contains(&heading.size())
        && !heading.holds(Holds::PRE | Holds::TABLE | Holds::LIST)
        && !heading.text().is_empty()
}

/// The heading that opens the content, and its first H1, unless much text comes before them.
fn kept_headings(body: Node) -> (Option<Node>, Option<Node>) {
    const PREAMBLE: u32 = 600;
    let (mut opening, mut before) = (None, 0);
    for node in body.kept() {
        if node.tag().is_heading() && is_usable(node) {
            opening = opening.or(Some(node));
            if node.tag() == Tag::H1 {
                return (opening, Some(node));
            }
        }
        before += if node.tag() == Tag::Text { node.size() } else { 0 };
        if before > PREAMBLE {
            break;
        }
    }
    (opening, None)
}

/// Cuts off a first part that names the site, or else the last part, which nearly always does.
fn without_site<'t>(title: &'t str, sites: &[String]) -> &'t str {
    let names_site = |part: &str| sites.contains(&letters(part));
    let cuts =
        || SEPARATORS.iter().chain(&[": "]).filter_map(|separator| title.split_once(separator));
    if let Some((_, rest)) = cuts().find(|&(first, rest)| names_site(first) && !rest.is_empty()) {
        return rest;
    }
    let last_cut = SEPARATORS
        .iter()
        .filter_map(|separator| title.rsplit_once(separator))
        .max_by_key(|(before, _)| before.len());
    match last_cut {
        Some((before, last))
            if !before.is_empty() && (names_site(last) || last.split_whitespace().count() <= 5) =>
        {
            before.trim_end()
        }
        _ => title,
    }
}
