//! A page's title, description, language, author and date.

mod byline;
mod date;
mod head;
mod json_ld;
mod title;

use std::borrow::Cow;

pub use self::{
    byline::{author, published},
    date::find_date,
    head::HeadMetadata,
    json_ld::JsonLd,
    title::title,
};
use super::{Page, dom::Dom, text::one_line};

pub fn description(head: &HeadMetadata, json_ld: &JsonLd) -> Option<String> {
    head.meta(&["description", "og:description", "twitter:description"])
        .or_else(|| json_ld.description.clone())
}

pub fn lang(head: &HeadMetadata) -> Option<String> {
    let is_tag = |tag: &String| {
        (2..=35).contains(&tag.len())
            && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    head.lang
        .into_iter()
        .chain(head.metas(&["content-language", "og:locale", "dc.language"]))
        .map(|tag| tag.replace('_', "-"))
        .find(is_tag)
}

pub fn keywords(head: &HeadMetadata) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    let words = head
        .metas(&["keywords", "article:tag"])
        .flat_map(|list| list.split([',', '，', '、']))
        .map(one_line);
    words.filter(|word| !word.is_empty() && seen.insert(word.to_lowercase())).collect()
}

/// The page's metadata as a block of YAML, to stand before its Markdown.
pub fn frontmatter(page: &Page) -> String {
    let fields = [
        ("title", Some(&page.title)),
        ("url", Some(&page.url)),
        ("description", page.description.as_ref()),
        ("lang", page.lang.as_ref()),
        ("author", page.author.as_ref()),
        ("published", page.published.as_ref()),
    ];
    // A JSON string is a YAML string that no reader takes for a date, a number or `false`.
    let line = |(key, value): (&str, Option<&String>)| {
        let value = value.filter(|value| !value.is_empty())?;
        Some(format!(
            "{key}: {}\n",
            serde_json::Value::from(value.replace(['\u{fffe}', '\u{ffff}'], ""))
        ))
    };
    format!("---\n{}---\n\n", fields.into_iter().filter_map(line).collect::<String>())
}

/// JSON-LD is not HTML, but pages put entities and tags in it.
fn without_markup(text: &str) -> Cow<'_, str> {
    let has_markup = text.contains("</") || (text.contains('&') && text.contains(';'));
    match has_markup.then(|| Dom::parse(text, false)).flatten() {
        Some(document) => document.body().text().into(),
        None => text.into(),
    }
}
