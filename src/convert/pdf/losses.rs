//! Says what could not be read: in an error if that is everything, and otherwise in notes.

use super::page::{Condition, Page};
use crate::{
    base::{Code, Error, Result},
    convert::markup::page_list,
};

pub fn pages_in(condition: Condition, pages: &[Page]) -> Vec<u32> {
    pages.iter().filter(|page| page.condition == condition).map(|page| page.number).collect()
}

/// Fails if there is no text, unless the pages are truly blank.
pub fn require_text(pages: &[Page], lacks_pages: bool, subject: &str) -> Result<()> {
    let has = |condition| pages.iter().any(|page| page.condition == condition);
    let needs_ocr = |cause: &str| {
        let advice = "Give it a text layer with an OCR program, such as `ocrmypdf --force-ocr`.";
        Err(Error::new(Code::NeedsOcr, format!("{subject} {cause}. {advice}")))
    };
    if pages.iter().any(|page| page.condition != Condition::Scanned && !page.phrases.is_empty()) {
        Ok(())
    } else if has(Condition::Scanned) {
        needs_ocr("is a scan: its pages are images")
    } else if has(Condition::Undecodable) {
        needs_ocr("has fonts with no usable encoding, so its text cannot be read")
    } else if has(Condition::Damaged) || lacks_pages {
        Err(Error::damaged(subject, "its pages cannot be read"))
    } else {
        Ok(())
    }
}

pub fn notes(pages: &[Page], lacks_pages: bool, subject: &str) -> Vec<String> {
    let list = |condition| page_list(&pages_in(condition, pages));
    let notes = [
        lacks_pages.then(|| format!("{subject} is damaged, and some of its pages are missing.")),
        list(Condition::Damaged)
            .map(|list| format!("{subject} is damaged on {list}, where text may be missing.")),
        list(Condition::Undecodable).map(|list| {
            format!("{subject} has fonts with no usable encoding on {list}. That text needs OCR.")
        }),
    ];
    notes.into_iter().flatten().collect()
}
