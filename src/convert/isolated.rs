//! PDF and office files are read in a child process: a few kilobytes of either can overflow a
//! parser's stack or inflate to gigabytes.

use std::{ops::RangeInclusive, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Format, Source, markup::Converted, office, pdf};
use crate::base::{
    Code, Error, Result,
    child::{self, ChildFailure, MAX_MEMORY},
    to_json,
};

/// A file gets this long, and as long again for each whole mebibyte.
const TIME_SLICE: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
struct Request {
    format: Format,
    pages: RangeInclusive<u32>,
    subject: String,
}

pub fn read(format: Format, source: Source, pages: RangeInclusive<u32>) -> Result<Converted> {
    let subject = source.subject();
    let request = to_json(&Request { format, pages, subject: subject.into() });
    let allowed = TIME_SLICE * (1 + (source.bytes.len() >> 20) as u32);
    let advice =
        if format == Format::Pdf { "Try a part of it with --pages" } else { "Try splitting it" };
    let (code, message) = match child::call(request.as_bytes(), source.bytes, allowed) {
        Ok(reply) => return serde_json::from_slice(&reply).expect("the child runs this same code"),
        Err(ChildFailure::OutOfMemory) => (
            Code::TooLarge,
            format!(
                "{subject} takes more than {} MiB of memory to read. {advice}.",
                MAX_MEMORY >> 20
            ),
        ),
        Err(ChildFailure::OutOfTime) => (
            Code::TooLarge,
            format!("{subject} takes more than {} seconds to read. {advice}.", allowed.as_secs()),
        ),
        Err(ChildFailure::Crashed) => return Err(Error::damaged(subject, "it crashed its reader")),
        Err(ChildFailure::CannotStart(cause)) => (
            Code::Io,
            format!(
                "Cannot start the process that reads {subject}: {cause}. cyte must be able to run Node."
            ),
        ),
    };
    Err(Error::new(code, message))
}

/// Runs as the child process.
pub fn serve() -> ! {
    child::serve(|request, bytes| {
        let Request { format, pages, subject } =
            serde_json::from_slice(request).expect("the parent runs this same code");
        let converted = match format {
            Format::Pdf => pdf::read(bytes, pages, &subject),
            _ => office::read(bytes, &subject),
        };
        to_json(&converted).into_bytes()
    })
}
