//! Comparing a page's new text with its stored one.

use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::near_copies::Sketch;
use crate::{
    crawl::{Capture, Content, NoticeSigns},
    markdown::{TargetKind, body_start, plain_text, relink},
    text::words,
    url::{is_image, stable_target},
};

/// A notice has at most so many letters, unless it is a small fraction of the page that it replaces.
const MAX_NOTICE_LETTERS: usize = 600;
/// A page that keeps its title is far shorter only if it has lost a few sentences.
const MIN_LOST_LETTERS: usize = 100;
/// A cut makes new neighbours of a few words.
const MAX_PAIRS_OF_A_CUT: usize = 3;
/// A notice may add or drop a link or two, as to a status page.
const MIN_LINKS: u32 = 3;

/// Whether two texts differ at most in the volatile parts of their addresses.
pub fn is_same_text(before: &str, after: &str) -> bool {
    let stable = |markdown| {
        relink(markdown, |target| {
            let url = Url::parse(&target.destination).ok()?;
            Some(stable_target(&url, target.kind == TargetKind::Image || is_image(&url)))
        })
    };
    // Most edits show outside the addresses, where they are found without a parse.
    outside_addresses(before).eq(outside_addresses(after)) && stable(before) == stable(after)
}

fn outside_addresses(markdown: &str) -> impl Iterator<Item = &str> {
    markdown.split_ascii_whitespace().filter(|word| !word.contains("://"))
}

/// The words of a page less its title, as pairs of neighbours.
pub struct Shingles {
    /// Sorted, each once.
    pairs: Vec<u32>,
    letters: usize,
    /// A digest of the text as it is, or 0 if nothing in it is masked.
    unmasked: u64,
}

impl Shingles {
    pub fn of(markdown: &str) -> Self {
        let body = markdown[body_start(markdown)..].trim_start();
        let body = body
            .strip_prefix("# ")
            .map_or(body, |rest| rest.split_once('\n').unwrap_or_default().1);
        let text = plain_text(body).to_lowercase();
        let masked = mask(&text);
        let hashes = words(&masked).map(|word| xxh3_64(word.as_bytes())).chain([0]);
        let pair = |previous: &mut u64, hash: u64| {
            Some(xxh3_64_with_seed(&hash.to_le_bytes(), std::mem::replace(previous, hash)) as u32)
        };
        let mut pairs: Vec<_> = hashes.scan(0, pair).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let unmasked = if masked == text { 0 } else { xxh3_64(text.as_bytes()) };
        Self { pairs, unmasked, letters: text.chars().filter(|c| c.is_alphanumeric()).count() }
    }

    pub fn sketch(&self) -> Sketch {
        Sketch::of_sorted(&self.pairs)
    }

    fn digest(&self) -> u64 {
        self.pairs.iter().fold(0, |seed, pair| xxh3_64_with_seed(&pair.to_le_bytes(), seed))
    }

    pub fn is_short(&self) -> bool {
        self.letters <= MAX_NOTICE_LETTERS
    }
}

/// Puts `0` for each figure, id, path and e-mail address, in which copies of a notice differ.
fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c: char| !c.is_ascii_graphic() && !c.is_numeric()) {
        let run = piece.trim_end_matches(|c: char| !c.is_ascii_graphic() && !c.is_numeric());
        let varies = run.contains(|c: char| c.is_numeric() || matches!(c, '/' | '@'));
        masked.extend([if varies { " 0 " } else { run }, &piece[run.len()..]]);
    }
    masked
}

/// Why a new text cannot simply replace the stored one: it shares little with it, or has lost a
/// part, as when a notice stands within the site's own frame.
#[derive(Clone, Copy)]
pub struct Doubt {
    pub shares_little: bool,
    /// How it also looks like a notice, if it shares little.
    pub sign: Option<&'static str>,
    /// Whether the sign is only its length or its links, which a new hub for its parts has too.
    pub is_by_shape: bool,
    pub text: Change,
    /// If it has a new one, and has lost a fifth of its text.
    pub title: Option<Change>,
}

/// Digests of a masked text, before and after.
#[derive(Clone, Copy)]
pub struct Change {
    pub old: u64,
    pub new: u64,
}

/// The two parts of a page.
pub struct WholePage<'a> {
    pub capture: &'a Capture,
    pub content: &'a Content,
}

/// `None` for an ordinary edit. `new` are the shingles of `after`.
pub fn doubt(before: WholePage, after: WholePage, new: &Shingles) -> Option<Doubt> {
    let old = Shingles::of(&before.content.markdown);
    let shared = new.pairs.iter().filter(|pair| old.pairs.binary_search(pair).is_ok()).count();
    let (had, has) = (before.capture.signs, after.capture.signs);
    let [old_title, new_title] = [&before, &after].map(|page| &page.content.details.title);
    let is_retitled = old_title != new_title;
    let title = is_retitled.then(|| Change {
        old: masked_title_digest(old_title),
        new: masked_title_digest(new_title),
    });
    // What a failed request leaves out may be a small part of the page.
    let lacks_data = has.failed_requests > had.failed_requests && shared * 10 < old.pairs.len() * 9;
    let shares_little = shared * 2 < old.pairs.len() || lacks_data;
    // A page that was only cut down has no new words, and one that became a hub has new links.
    let is_cut =
        new.pairs.len() - shared <= MAX_PAIRS_OF_A_CUT.max(new.pairs.len() / 10).min(shared / 2);
    let (old_links, new_links) = (before.capture.link_count, after.capture.link_count);
    let is_far_shorter = new.letters * if new.is_short() { 2 } else { 10 } < old.letters
        && (is_retitled || old.letters - new.letters >= MIN_LOST_LETTERS)
        && !is_cut
        && new_links < old_links + MIN_LINKS;
    let is_bare = is_retitled && new.is_short() && new_links * 2 + MIN_LINKS <= old_links;
    let shape =
        is_far_shorter.then_some("is far shorter").or(is_bare.then_some("has lost its links"));
    let sign = new_sign(had, has).or(shape).filter(|_| shares_little);
    let has_lost_part = shares_little || shared * 5 <= old.pairs.len() * 4;
    // Pages in which a name has become a figure have not turned into one text.
    let figures = if new.pairs.len() - shared > MAX_PAIRS_OF_A_CUT { 0 } else { new.unmasked };
    let (text, title) = (
        Change { old: old.digest(), new: new.digest() ^ figures },
        title.filter(|_| has_lost_part),
    );
    let doubt = Doubt { shares_little, sign, is_by_shape: sign == shape, text, title };
    (has_lost_part || is_retitled && new.letters < old.letters).then_some(doubt)
}

/// Less any request id. A short number, as in "Chapter 2", tells pages apart.
fn masked_title_digest(title: &str) -> u64 {
    let is_id = |word: &&str| word.len() > 4 && word.contains(|c: char| c.is_ascii_digit());
    xxh3_64(title.split(' ').filter(|word| !is_id(word)).collect::<String>().as_bytes())
}

/// Only a new sign counts, since some sites have a login box or a broken tracker on every page.
fn new_sign(had: NoticeSigns, has: NoticeSigns) -> Option<&'static str> {
    [
        (has.password_field && !had.password_field, "asks for a password"),
        (has.late_refresh && !had.late_refresh, "sends its reader to another page"),
        (has.failed_requests > had.failed_requests, "could not load its data"),
    ]
    .into_iter()
    .find_map(|(is_shown, sign)| is_shown.then_some(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_volatile_addresses_are_ignored() {
        let image = |name: &str| format!("[![d](https://a.test/{name})](https://a.test/{name})");
        assert!(is_same_text(&image("d.3f2a9c1b.png"), &image("d.77ab01de.png")));
        assert!(!is_same_text(&image("d.3f2a9c1b.png"), &image("e.3f2a9c1b.png")));
        assert!(!is_same_text("[a](https://a.test/)", "[b](https://a.test/)"));
        assert!(!is_same_text("`https://a.test/?sig=1`", "`https://a.test/?sig=2`"));
        assert!(!is_same_text("a b", "a  b"));
    }

    #[test]
    fn figures_ids_and_addresses_are_masked_in_any_script() {
        let pairs = |text| Shingles::of(text).pairs;
        assert_eq!(
            pairs("# A\n\nÉchec de /a/b à 10:02, réf. 9f3c-abcd. 请求ID:77a1失败"),
            pairs("# B\n\nÉchec de /other à 11:45, réf. 0001-ffff. 请求ID:b2失败"),
        );
        assert_ne!(pairs("The quota is per project."), pairs("The quota is per region."));
    }
}
