//! PDF files.

use std::ops::RangeInclusive;

use super::markup::Converted;
use crate::base::{Code, Error, Result};

/// Reads `pages`, counted from 1. `subject` names the file in errors.
pub fn read(bytes: &[u8], pages: RangeInclusive<u32>, subject: &str) -> Result<Converted> {
    let _ = (bytes, pages);
    Err(Error::new(
        Code::UnsupportedContent,
        format!("{subject} is a PDF, which cyte cannot read yet."),
    ))
}
