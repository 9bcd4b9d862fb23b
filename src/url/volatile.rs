//! The parts of an address that differ from one request or build to the next, while it leads to
//! the same thing.

use std::borrow::Cow;

use url::Url;

use crate::text::is_listed;

const TRACKING: &str = "_ga _gl _hsenc _hsmi dclid fbclid gad_source gbraid gclid gclsrc igshid \
    li_fat_id mc_cid mc_eid mkt_tok msclkid srsltid ttclid twclid wbraid yclid";
const SESSIONS: &str = "jsessionid phpsessid aspsessionid oscsid zenid cfid cftoken _wpnonce csrf \
    csrf_token csrftoken _csrf _token";
/// API tokens, and the signatures of S3, Google Cloud Storage, CloudFront, Azure and Akamai.
const SECRETS: &str = "access_token auth_token id_token oauth_token private_token api_key api-key \
    apikey client_secret jwt x-amz-signature x-goog-signature __token__ hdnts auth_key";
/// These may also say which page is meant, as in a list of design tokens.
const POSSIBLE_SECRETS: &str = "token auth secret password signature sig hmac";
/// Cloudflare, Discord, Meta and nginx sign files with these.
const FILE_SIGNATURES: &str = "verify hm oh md5";
const MIN_RANDOM_CHARS: usize = 12;
/// A story or a talk may have a shorter `sid`.
const MIN_SESSION_CHARS: usize = 20;
/// How the names of secrets end, less their punctuation, in an address that the user gave.
const GIVEN_SECRETS: [&str; 13] = [
    "token",
    "auth",
    "secret",
    "password",
    "pwd",
    "signature",
    "sig",
    "hmac",
    "apikey",
    "accesskey",
    "subscriptionkey",
    "rlkey",
    "bypass",
];
const MIN_GIVEN_SECRET_CHARS: usize = 6;
/// What comes with a signature: its key, its scope and when it expires.
const SIGNATURE_TERMS: &str = "expires expiry expiration expirationtimestamp exp e ex is oe t ts \
    timestamp policy key-pair-id keyname awsaccesskeyid googleaccessid ossaccesskeyid se st sp spr \
    sr sv skoid sktid skt ske sks skv";
const SIGNATURE_PREFIXES: [&str; 3] = ["x-amz-", "x-goog-", "_nc_"];
/// With these, a build makes browsers fetch an image again.
const CACHE_BUSTERS: &str = "v ver version rev hash t ts timestamp cb _ dpl itok";

/// Drops the query parameters that only say where a visitor came from. The rest keep their spelling.
pub fn drop_tracking(url: &mut Url) {
    drop_parameters(url, |name, _, _| is_tracking(name));
}

/// The address less all that may be a tracking parameter, a session id or a signature. It errs
/// toward dropping, so it is for comparing, and not for naming a page.
pub fn without_volatile_parts(url: &Url) -> Cow<'_, Url> {
    let is_signature = |name: &str, _: &str| {
        [SECRETS, POSSIBLE_SECRETS, FILE_SIGNATURES].iter().any(|names| is_listed(names, name))
    };
    let is_other = |name: &str, pair: &str| {
        is_tracking(name) || may_name_session(name) && is_random(&pair[name.len()..])
    };
    without(url, is_signature, is_other)
}

/// The address less its session id, token or signature, and any `name=value` that `is_secret`.
pub(super) fn without_credentials_and(url: &Url, is_secret: impl Fn(&str) -> bool) -> Cow<'_, Url> {
    let is_credential = |name: &str, value: &str| {
        is_listed(SECRETS, name) || is_listed(POSSIBLE_SECRETS, name) && is_random(value)
    };
    without(url, is_credential, |_, pair| is_secret(pair))
}

/// Whether a parameter is a secret, in an address that the user gave.
pub(super) fn is_given_secret(name: &str, value: &str) -> bool {
    let name = &name.to_ascii_lowercase();
    let letters = name.replace(['-', '_'], "");
    let is_cursor = ["page", "next", "continuation"].iter().any(|word| letters.contains(word));
    let is_named = GIVEN_SECRETS.iter().any(|ending| letters.ends_with(ending)) && !is_cursor;
    !value.is_empty() && (is_listed(SECRETS, name) || is_session(name, value))
        || is_named && value.len() >= MIN_GIVEN_SECRET_CHARS && !is_hex_id(value)
        || matches!(&*letters, "key" | "code") && is_random(value)
}

/// Drops session ids, signatures with their terms, and what `is_other` says of a name and its pair.
fn without(
    url: &Url,
    is_signature: impl Fn(&str, &str) -> bool,
    is_other: impl Fn(&str, &str) -> bool,
) -> Cow<'_, Url> {
    if url.query().is_none() && !url.path().contains([';', '(']) {
        return Cow::Borrowed(url);
    }
    let mut stable = url.clone();
    let is_signed =
        url.query_pairs().any(|(name, value)| is_signature(&name.to_ascii_lowercase(), &value));
    drop_parameters(&mut stable, |name, value, pair| {
        is_other(name, pair)
            || is_session(name, value)
            || is_signed && (is_signature(name, value) || is_term_of_signature(name))
    });
    if url.query() == Some("") {
        stable.set_query(Some(""));
    }
    stable.set_path(&without_session(url.path()));
    Cow::Owned(stable)
}

/// What stays the same of a link's target for as long as its meaning does.
pub fn stable_target(url: &Url, is_image: bool) -> String {
    if let Some(email) = cloudflare_email(url) {
        return format!("mailto:{email}");
    }
    let mut url = without_volatile_parts(url).into_owned();
    if is_image {
        drop_parameters(&mut url, |name, value, _| {
            is_listed(CACHE_BUSTERS, name) || value.is_empty()
        });
        if let Some((stem, ending)) = url.path().rsplit_once('.') {
            url.set_path(&format!("{}.{ending}", without_fingerprint(stem).unwrap_or(stem)));
        }
    }
    url.into()
}

/// `is_dropped` gets each name in lower case, its value, and the two as they are written.
fn drop_parameters(url: &mut Url, is_dropped: impl Fn(&str, &str, &str) -> bool) {
    let Some(query) = url.query() else { return };
    let is_kept = |pair: &&str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        !is_dropped(&name.to_ascii_lowercase(), value, pair)
    };
    let kept = query.split('&').filter(is_kept).collect::<Vec<_>>().join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
}

fn is_tracking(name: &str) -> bool {
    name.starts_with("utm_") || is_listed(TRACKING, name)
}

fn is_session(name: &str, value: &str) -> bool {
    // vBulletin's goes by the name of WordPress's search term.
    let is_forums =
        name == "s" && value.len() == 32 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_listed(SESSIONS, name)
        || is_forums
        || may_name_session(name) && value.len() >= MIN_SESSION_CHARS && is_random(value)
}

/// These also name ordinary ids, so they count only with a random value.
fn may_name_session(name: &str) -> bool {
    name.contains("sess") && !name.contains("assess") || matches!(name, "sid" | "wsid" | "nonce")
}

fn is_random(value: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let is_slug = value
        .split(['-', '_'])
        .filter(|word| word.len() > 2 && word.chars().all(|c| c.is_ascii_lowercase()))
        .count()
        > 1;
    value.len() >= MIN_RANDOM_CHARS
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(is_letter)
        && !is_slug
        && !is_hex_id(value)
}

/// A blockchain's "token" is a public address.
fn is_hex_id(value: &str) -> bool {
    value.starts_with("0x")
}

fn is_term_of_signature(name: &str) -> bool {
    is_listed(SIGNATURE_TERMS, name)
        || SIGNATURE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Java writes `/a;jsessionid=…`, and ASP.NET `/(S(…))/a`.
fn without_session(path: &str) -> String {
    let segments =
        path.split('/').filter(|name| !(name.starts_with("(S(") && name.ends_with("))")));
    let is_kept = |part: &&str| {
        !part.split_once('=').is_some_and(|(name, id)| is_session(&name.to_ascii_lowercase(), id))
    };
    let clean = |segment: &str| segment.split(';').filter(is_kept).collect::<Vec<_>>().join(";");
    segments.map(clean).collect::<Vec<_>>().join("/")
}

/// Cloudflare hides an e-mail address as hex, under a one-byte key that it picks for each response.
fn cloudflare_email(url: &Url) -> Option<String> {
    let hidden = url.fragment().filter(|_| url.path().ends_with("/cdn-cgi/l/email-protection"))?;
    let bytes = hex::decode(hidden).ok()?;
    let (key, bytes) = bytes.split_first()?;
    String::from_utf8(bytes.iter().map(|byte| byte ^ key).collect()).ok()
}

/// A build's hash is hex, or eight characters too jumbled for a word. A date or a number is neither.
fn without_fingerprint(stem: &str) -> Option<&str> {
    let is_hex = |hash: &str| {
        hash.len() >= 8
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && hash.bytes().any(|byte| byte.is_ascii_alphabetic())
    };
    if let Some((name, _)) = stem.rsplit_once(['.', '-', '_']).filter(|(_, hash)| is_hex(hash)) {
        return Some(name);
    }
    let (name, hash) = stem.split_at_checked(stem.len().checked_sub(8)?)?;
    let case = |byte: u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let changes = hash.as_bytes().windows(2).filter(|pair| case(pair[0]) != case(pair[1])).count();
    let is_jumbled = changes >= 3
        && hash.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
        && hash.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    name.strip_suffix(['-', '.']).filter(|_| is_jumbled)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(path: &str) -> Url {
        Url::parse("https://a.test").unwrap().join(path).unwrap()
    }

    #[test]
    fn drops_only_tracking_parameters() {
        let mut url = url("/?utm_source=x&Page=2&q=a+b%20c&gclid=1");
        drop_tracking(&mut url);
        assert_eq!(url.as_str(), "https://a.test/?Page=2&q=a+b%20c");
    }

    #[test]
    fn tells_what_a_request_changes_from_what_an_author_does() {
        for (before, after, is_image, is_same) in [
            ("/d.3f2a9c1b.png", "/d.77ab01de.png", true, true),
            ("/d-BxK3_9aQ.png", "/d-Cq-7tZwE.png", true, true),
            ("/d.png?v=1&w=2", "/d.png?v=2&w=2", true, true),
            ("/d.png?1700000000", "/d.png?1700000050", true, true),
            ("/d.png?Expires=1&Signature=a&w=9", "/d.png?Expires=2&Signature=b&w=9", true, true),
            ("/a.pdf?se=2027-01-01&sig=a", "/a.pdf?se=2027-01-02&sig=b", false, true),
            ("/a?sid=0a1b2c3d4e5f&p=1", "/a?sid=9f8e7d6c5b4a&p=1", false, true),
            ("/a;jsessionid=A1?p=1", "/a?p=1", false, true),
            ("/(S(k2j4h5))/a", "/(S(p9o8i7))/a", false, true),
            (
                "/cdn-cgi/l/email-protection#01604163",
                "/cdn-cgi/l/email-protection#02634260",
                false,
                true,
            ),
            (
                "/cdn-cgi/l/email-protection#01604163",
                "/cdn-cgi/l/email-protection#01604162",
                false,
                false,
            ),
            ("/d.png?id=1", "/d.png?id=2", true, false),
            ("/d.png?sig=a&w=1", "/d.png?sig=a&w=2", true, false),
            ("/d-20240101.png", "/d-20250101.png", true, false),
            ("/d-Chapter1.png", "/d-Chapter2.png", true, false),
            ("/d.3f2a9c1b.png", "/e.3f2a9c1b.png", true, false),
            ("/a?v=1", "/a?v=2", false, false),
            ("/story?sid=12", "/story?sid=13", false, false),
            ("/watch?t=10", "/watch?t=20", false, false),
            ("/a#one", "/a#two", false, false),
        ] {
            let [before, after] = [before, after].map(|path| stable_target(&url(path), is_image));
            assert_eq!(before == after, is_same, "{before} {after}");
        }
    }
}
