//! The tokens and signatures in the addresses that a user gives. They are sent, and are never stored
//! or printed, even where the site repeats them.

use std::borrow::Cow;

use foldhash::HashSet;
use memchr::memmem;
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded::byte_serialize};

use super::volatile::{is_given_secret, without_credentials_and};

/// Stands for a secret that a page repeats.
pub const PLACEHOLDER: &str = "REDACTED";
/// A shorter value could be a word of the page, so it is known only after its name.
const MIN_DISTINCT_BYTES: usize = 12;
/// Each costs a pass over every page. Where there are more, they are signatures of single pages.
const MAX_REDACTED: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Secrets {
    /// Each as `name=value`.
    pairs: HashSet<String>,
    /// A secret's text, and what stands for it.
    replacements: Vec<(String, String)>,
}

/// A link less its credentials, unless those are the user's, which are redacted already.
pub fn without_site_credentials(link: &Url) -> Cow<'_, Url> {
    match link.as_str().contains(PLACEHOLDER) {
        true => Cow::Borrowed(link),
        false => without_credentials_and(link, |_| false),
    }
}

impl Secrets {
    pub fn of<'a>(urls: impl IntoIterator<Item = &'a Url>) -> Self {
        let mut secrets = Self::default();
        for pair in urls.into_iter().filter_map(Url::query).flat_map(|query| query.split('&')) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if !is_given_secret(name, value) || !secrets.pairs.insert(pair.into()) {
                continue;
            }
            let is_distinct = value.len() >= MIN_DISTINCT_BYTES;
            let (text, name) =
                if is_distinct { (value, String::new()) } else { (pair, format!("{name}=")) };
            // A page may repeat it decoded, or encoded again within a `?next=`.
            let decoded = percent_decode_str(text).decode_utf8_lossy().into_owned();
            for form in [text.into(), byte_serialize(text.as_bytes()).collect(), decoded] {
                let number = secrets.replacements.len();
                if number < MAX_REDACTED
                    && secrets.replacements.iter().all(|(known, _)| *known != form)
                {
                    secrets.replacements.push((form, format!("{name}{PLACEHOLDER}{number}")));
                }
            }
        }
        secrets
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// The address as it is stored and printed: less these secrets, and any session id or signature.
    pub fn hide<'a>(&self, url: &'a Url) -> Cow<'a, Url> {
        let is_secret = |pair: &str| self.pairs.contains(pair) || pair.contains(PLACEHOLDER);
        without_credentials_and(url, |pair| !self.is_empty() && is_secret(pair))
    }

    /// A response's body, with a placeholder for each secret.
    pub fn redact<'a>(&self, body: &'a [u8]) -> Cow<'a, [u8]> {
        self.replacements.iter().fold(body.into(), |body, (secret, stand_in)| {
            let (mut redacted, mut from) = (Vec::new(), 0);
            for at in memmem::find_iter(&body, secret) {
                redacted.extend([&body[from..at], stand_in.as_bytes()].concat());
                from = at + secret.len();
            }
            if from == 0 { body } else { [&redacted, &body[from..]].concat().into() }
        })
    }

    /// A link of a redacted page, as the site wrote it.
    pub fn restore(&self, url: &Url) -> Url {
        let restore =
            |link: String, (secret, stand_in): &(String, String)| link.replace(stand_in, secret);
        match self.is_empty() {
            true => url.clone(),
            false => self
                .replacements
                .iter()
                .fold(url.to_string(), restore)
                .parse()
                .unwrap_or_else(|_| url.clone()),
        }
    }
}
