//! The page's title, without the site's name.

use url::Url;

use super::{HeadMetadata, JsonLd};
use crate::convert::{
    dom::{DomNode, DropReason, Hints, Holds, Tag},
    text::letters,
};

const SEPARATORS: [&str; 12] =
    [" | ", " - ", " – ", " — ", " · ", " • ", " :: ", " » ", " « ", " / ", "｜", " _ "];
/// A longer heading is an unclosed tag, not a title.
const MAX_HEADING_SIZE: u32 = 300;

#[derive(Clone)]
pub struct Title<'a> {
    pub text: String,
    /// The heading that the title came from, which the Markdown then need not repeat.
    pub heading: Option<DomNode<'a>>,
}

/// Prefers the heading that readers see to the title that is written for search engines.
pub fn title<'a>(
    body: DomNode<'a>,
    head: &HeadMetadata,
    json_ld: &JsonLd,
    url: Option<&Url>,
) -> Title<'a> {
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

    let as_title = |heading: DomNode<'a>| Title { text: heading.text(), heading: Some(heading) };
    let opening: Vec<_> = opening_headings(body).into_iter().map(as_title).collect();
    let is_h1 = |title: &&Title| title.heading.is_some_and(|heading| heading.tag() == Tag::H1);
    let is_near_declared = |title: &&Title| {
        let own = letters(title.text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'));
        let fits = |key: &String| {
            key.starts_with(&own) || key.ends_with(&own) && own.len() * 2 > key.len()
        };
        own.len() > 2 && keys.iter().any(fits) && !sites.contains(&own)
    };
    let h1s = |is_read: fn(DomNode) -> bool| {
        let holders = body.walk(move |node| node.holds(Holds::H1) && is_read(node));
        holders.filter(|&node| node.tag() == Tag::H1 && is_usable(node)).take(8)
    };
    // Where H1 marks sections, the first of them is not the title.
    let is_only_h1 = |title: &&Title| {
        !sites.contains(&letters(&title.text)) && h1s(|node| node.is_kept()).nth(2).is_none()
    };
    let found = (opening.iter().filter(is_h1).find(|title| is_declared(title)))
        .or_else(|| opening.iter().filter(is_h1).find(is_near_declared))
        .or_else(|| opening.first().filter(|title| is_declared(title)))
        .or_else(|| opening.iter().filter(is_h1).find(is_only_h1))
        .or_else(|| opening.iter().find(|title| is_declared(title)))
        .or_else(|| opening.iter().take(2).find(is_near_declared))
        .or_else(|| {
            opening.iter().find(|title| {
                short.is_empty() && title.heading.is_some_and(|heading| heading.tag().is_heading())
            })
        })
        .cloned()
        .or_else(|| {
            h1s(|node| !matches!(node.dropped(), Some(DropReason::Hidden | DropReason::Removed)))
                .map(as_title)
                .find(is_declared)
        });
    // A linked H1 before the title is the site's name.
    for logo in opening.iter().filter(is_h1).filter_map(|title| title.heading) {
        if logo.prose_size() == 0
            && found
                .as_ref()
                .and_then(|title| title.heading)
                .is_some_and(|heading| logo.end() <= heading.id())
        {
            logo.drop_as(DropReason::Banner);
        }
    }
    found.unwrap_or_else(|| Title {
        text: short.first().copied().unwrap_or_default().to_owned(),
        heading: None,
    })
}

fn is_usable(heading: DomNode) -> bool {
    (1..=MAX_HEADING_SIZE).contains(&heading.size())
        && !heading.holds(Holds::PRE | Holds::TABLE | Holds::LIST)
        && !heading.text().is_empty()
}

/// The headings, and the lines named as titles, that come before much text has.
fn opening_headings(body: DomNode) -> Vec<DomNode> {
    const MAX_PREAMBLE_SIZE: u32 = 600;
    const MAX_HEADINGS: usize = 6;
    let mut before = 0;
    let is_early = |node: &DomNode| {
        before += if node.tag() == Tag::Text { node.size() } else { 0 };
        before <= MAX_PREAMBLE_SIZE
    };
    let is_heading = |node: DomNode| {
        node.tag().is_heading()
            || node.tag() == Tag::Div
                && node.is(Hints::TITLE)
                && node.elements().all(|child| !child.holds(Holds::BLOCK))
    };
    body.kept()
        .take_while(is_early)
        .filter(|&node| is_heading(node) && is_usable(node))
        .take(MAX_HEADINGS)
        .collect()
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
