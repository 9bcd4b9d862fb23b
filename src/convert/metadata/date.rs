//! Dates as pages write them. One that could be read two ways, such as 01/02/2024, is not read.

use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The first date in the text, as `YYYY-MM-DD`.
pub fn find_date(text: &str) -> Option<String> {
    const MAX_WORDS: usize = 24;
    let is_separator = |character: char| !character.is_ascii_alphanumeric();
    let words: Vec<_> =
        text.split(is_separator).filter(|word| !word.is_empty()).take(MAX_WORDS).collect();
    words.windows(3).find_map(|three| {
        let (year, month, day) = match (year(three[0]), year(three[2])) {
            (Some(year), _) => (year, three[1].parse().ok().or_else(|| month(three[1]))?, three[2]),
            (_, Some(year)) => match month(three[0]) {
                Some(month) => (year, month, three[1]),
                None => (year, month(three[1])?, three[0]),
            },
            _ => return None,
        };
        // The day may run on, as in `3rd` and `03T10`.
        let day = day.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
        Some(Date::new(year, month, day).ok()?.to_string())
    })
}

fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1971..2200).contains(year))
}

fn month(word: &str) -> Option<i8> {
    let is_named =
        |name: &&str| word.len() >= 3 && crate::convert::text::starts_with_ignore_case(name, word);
    MONTHS.iter().position(is_named).map(|index| index as i8 + 1)
}
