//! Knowing the pages of a calendar that has run out of events. They differ only in their dates, and
//! each links to the next for ever.

use url::{Position, Url};
use xxhash_rust::xxh3::xxh3_64;

const NAMES: [&str; 8] =
    ["calend", "kalend", "agenda", "date=", "day=", "week=", "month=", "year="];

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

fn is_dated(address: &str) -> bool {
    let numbers = address.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<_> = numbers.collect();
    let is_year =
        |digits: &str| digits.len() == 4 && matches!(&digits[..2], "18" | "19" | "20" | "21");
    let has_month = numbers.windows(2).any(|pair| is_year(pair[0]) && pair[1].len() <= 2);
    let is_run_together = |digits: &&str| matches!(digits.len(), 6 | 8) && is_year(&digits[..4]);
    has_month
        || numbers.iter().any(is_run_together)
        || !numbers.is_empty()
            && NAMES.iter().any(|name| address.to_ascii_lowercase().contains(name))
}
