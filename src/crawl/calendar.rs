//! Knowing the pages of a calendar that has run out of events. They differ only in their dates, and
//! each links to the next for ever.

use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

const NAMES: [&str; 7] = ["calend", "kalend", "agenda", "date=", "day=", "week=", "month="];

/// For a page whose address holds a date: a digest of its words, less its figures.
pub fn fingerprint(url: &Url, markdown: &str) -> Option<u64> {
    is_dated(&url[Position::BeforePath..]).then(|| {
        let words = markdown.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let mut digests: Vec<_> = words.map(|word| xxh3_64(word.as_bytes())).collect();
        digests.sort_unstable();
        digests.dedup();
        digests.into_iter().fold(0, u64::wrapping_add)
    })
}

/// A year, one run together with its month and day, a Unix time, or a number in a calendar.
fn is_dated(address: &str) -> bool {
    let is_number =
        |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut numbers =
        address.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_number).peekable();
    let is_date = |digits: &str| match digits.len() {
        4 | 6 | 8 => matches!(&digits[..2], "18" | "19" | "20" | "21"),
        length => matches!(length, 9 | 10 | 13),
    };
    numbers.peek().is_some() && NAMES.iter().any(|name| address.to_ascii_lowercase().contains(name))
        || numbers.any(is_date)
}
