//! Keeping out of the store the tokens, signatures and session ids that a site puts in its links.
//! An image keeps its signature, without which it cannot be shown or saved.

use serde_json::Value;
use url::Url;

use crate::{
    convert::{Page, PageMetadata, Structured, content_hash},
    markdown::{Anchor, TargetKind, body_start, carry_anchors, relink},
    url::without_site_credentials,
};

/// `None` if the link has none.
pub fn unsigned(link: &str) -> Option<String> {
    let url = link.contains(['?', ';', '(']).then(|| Url::parse(link).ok())??;
    Some(without_site_credentials(&url))
        .filter(|clean| **clean != url)
        .map(|clean| clean.to_string())
}

pub fn unsign_text(page: &mut Page, anchors: &mut Vec<Anchor>) {
    // Few pages have any, and this spares the rest a parse.
    let mut addresses =
        page.markdown.split("](").skip(1).filter_map(|rest| rest.split([')', ' ']).next());
    if addresses.all(|address| unsigned(address).is_none()) {
        return;
    }
    let markdown = relink(&page.markdown, |target| {
        unsigned(&target.destination).filter(|_| target.kind == TargetKind::Link)
    });
    if markdown != page.markdown {
        *anchors = carry_anchors(std::mem::take(anchors), &page.markdown, &markdown);
        page.content_hash =
            content_hash(markdown[body_start(&markdown)..].trim_start_matches('\n'));
        page.markdown = markdown;
    }
}

pub fn unsign_structured(Structured { metadata, data, .. }: &mut Structured) {
    data.iter_mut().for_each(|data| unsign_data(data));
    if let Some(PageMetadata { canonical, meta, .. }) = metadata.as_deref_mut() {
        canonical.iter_mut().chain(meta.get_mut("og:url")).for_each(unsign_address);
    }
}

fn unsign_address(address: &mut String) {
    if let Some(clean) = unsigned(address) {
        *address = clean;
    }
}

/// Here an image loses its signature too, or every run would find that the fields have changed.
fn unsign_data(data: &mut Value) {
    match data {
        Value::Array(items) => items.iter_mut().for_each(unsign_data),
        Value::Object(fields) => fields.values_mut().for_each(unsign_data),
        Value::String(text) if text.starts_with("http") && !text.contains(' ') => {
            unsign_address(text)
        }
        _ => {}
    }
}
