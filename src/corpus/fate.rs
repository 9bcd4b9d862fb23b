//! What the site's answer means for the page that is stored at the address.

use url::{Position, Url};

use crate::{
    base::{Code, Error},
    crawl::{Answer, Observation, Reason},
};

pub enum Fate {
    /// The address still has a page.
    Stays,
    /// The stored page is kept, and counted as failed.
    Fails(Error),
    /// It answered 404 or 410.
    Gone,
    /// It redirects for good, in or out of the scope.
    Moved,
    /// A complete `--fresh` crawl did not reach it.
    Dropped,
}

/// With `is_fresh`, the site is taken at its word, so that a temporary redirect is a move too.
pub fn fate(observation: &Observation, is_fresh: bool) -> Fate {
    let address = &observation.address;
    let fails = |code, what: &str| Fate::Fails(Error::new(code, format!("{address} {what}.")));
    match (&observation.answer, observation.target()) {
        (Answer::Page(page), _) if page.url == *address => Fate::Stays,
        (Answer::Failed(error), _) => Fate::Fails(error.clone()),
        // A stored page is skipped for what it says of itself only by a fresh crawl.
        (
            Answer::Unreached
            | Answer::Skipped(Reason::Noindex | Reason::Language | Reason::Duplicate),
            _,
        ) => Fate::Dropped,
        (_, Some(target)) if observation.is_diverted() && !is_fresh => {
            let what = format!("redirects to {} for now. {KEPT}", without_query(target));
            fails(Code::HttpStatus, &what)
        }
        (Answer::Gone(_), _) => Fate::Gone,
        (Answer::Page(_), _) | (Answer::Skipped(_), Some(_)) => Fate::Moved,
        (Answer::Skipped(reason), None) => Fate::Fails(refusal(observation, *reason)),
    }
}

/// Ends every message about a page that the site's answer did not replace.
const KEPT: &str = "Any stored page is kept. If the change is real, run once with --fresh";

/// `what` completes "The address ...".
pub fn suspect(address: &Url, what: &str) -> Error {
    Error::new(Code::SuspectContent, format!("{address} {what}. {KEPT}."))
}

/// Why an address that should have given a page was skipped.
pub fn refusal(observation: &Observation, reason: Reason) -> Error {
    let address = &observation.address;
    let (code, message) = match (reason, observation.target()) {
        (Reason::Robots, _) => (
            Code::RobotsDisallowed,
            format!("robots.txt forbids {address}. If you may fetch it, pass --no-respect-robots."),
        ),
        (Reason::Scope, Some(target)) => (
            Code::HttpStatus,
            format!(
                "{address} redirects to {}, outside its source's allowed_prefixes. \
                 To track the page there, list its new address.",
                without_query(target)
            ),
        ),
        _ => (Code::UnsupportedContent, format!("{address} is no longer a page of text.")),
    };
    Error::new(code, message)
}

/// The query of a login page's address may hold a token.
fn without_query(url: &Url) -> &str {
    &url[..Position::AfterPath]
}
