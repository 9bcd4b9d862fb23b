//! `--pages`.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::{Result, options::invalid};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum PageRange {
    Typed(String),
    One(u32),
}

impl PageRange {
    pub fn numbers(&self) -> Result<RangeInclusive<u32>> {
        let number = |text: &str, missing| match text.trim() {
            "" => Some(missing),
            digits => digits.parse().ok(),
        };
        let ends = match self {
            Self::One(page) => Some((*page, *page)),
            Self::Typed(text) => match text.split_once(['-', '–']) {
                Some((first, last)) => number(first, 1).zip(number(last, u32::MAX)),
                None => number(text, 0).map(|page| (page, page)),
            },
        };
        let range = ends
            .filter(|&(first, last)| (1..=last).contains(&first))
            .map(|(first, last)| first..=last);
        range.ok_or_else(|| {
            invalid("pages", "expected a page or a range from 1 up, such as 3, 3-7 or 3-")
        })
    }
}
