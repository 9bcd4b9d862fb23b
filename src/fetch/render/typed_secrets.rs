//! The passwords that actions have typed into a page, in the spellings that a page may give them.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use url::{Url, form_urlencoded::byte_serialize};

use crate::{base::to_json, url::PLACEHOLDER};

/// A shorter value would be found in any page or request by chance.
const MIN_BYTES: usize = 4;
/// A shorter run of small letters may be a word of the page, and hiding that would give it away.
const MIN_WORD_BYTES: usize = 12;

#[derive(Clone, Default)]
pub struct TypedSecrets(Vec<String>);

impl TypedSecrets {
    pub fn add(&mut self, value: &str) {
        if !value.is_empty() {
            self.0.push(value.into());
        }
    }

    /// Whether a part of a request holds one: as it is, URL-encoded or as a JSON string.
    pub fn are_in(&self, part: &[u8]) -> bool {
        self.0.iter().filter(|secret| secret.len() >= MIN_BYTES).any(|secret| {
            let decoded: Vec<u8> = percent_decode(part).collect();
            let spellings = [secret.clone(), secret.replace(' ', "+"), as_json_text(secret)];
            spellings.iter().any(|text| {
                [part, &decoded]
                    .iter()
                    .any(|it| memchr::memmem::find(it, text.as_bytes()).is_some())
            })
        })
    }

    /// The address less the parameters that hold one, as a form sent by GET leaves them.
    pub fn hide(&self, mut url: Url) -> Url {
        let is_secret = |value: &str| self.0.iter().any(|secret| secret == value);
        if url.query_pairs().any(|(_, value)| is_secret(&value)) {
            let pairs = url.query_pairs().into_owned();
            let kept: Vec<_> = pairs.filter(|(_, value)| !is_secret(value)).collect();
            url.set_query(None);
            if !kept.is_empty() {
                url.query_pairs_mut().extend_pairs(kept);
            }
        }
        url
    }

    /// HTML, with a placeholder for each.
    pub fn redact(&self, html: String) -> String {
        let is_distinct = |secret: &&String| match secret.bytes().all(|it| it.is_ascii_lowercase())
        {
            true => secret.len() >= MIN_WORD_BYTES,
            false => secret.len() >= MIN_BYTES,
        };
        let spellings = self.0.iter().filter(is_distinct).flat_map(|secret| {
            let text = quick_xml::escape::partial_escape(secret).into_owned();
            [
                text.replace('"', "&quot;"),
                text,
                secret.clone(),
                as_json_text(secret),
                byte_serialize(secret.as_bytes()).collect(),
                utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
            ]
        });
        spellings.fold(html, |html, spelling| html.replace(&spelling, PLACEHOLDER))
    }
}

fn as_json_text(text: &str) -> String {
    let quoted = to_json(&text);
    quoted[1..quoted.len() - 1].into()
}
