//! What a job hears: the crawl's outcomes, once they have been weighed against the stored pages.

use url::Url;

use crate::{
    base::Error,
    crawl::{Observation, Reason, RequestCause},
};

pub enum Decision {
    /// The start page has answered, at `url`, and fixed the scope.
    Started { url: Url, scope: String },
    /// The observation's page is now the stored one. With `keeps_text`, only volatile addresses
    /// in it differ, so the stored text stands.
    Accept { observation: Box<Observation>, keeps_text: bool },
    /// The observation's address is another name for an accepted page.
    Alias(Box<Observation>),
    /// The page leaves the store. It `was_accepted` if it is new, and has since proved a notice.
    Remove { url: Url, was_accepted: bool },
    /// Any stored page stays as it is.
    Fail(PageFailure),
    /// `refused` is set if a request led to the skip.
    Skip { url: String, reason: Reason, refused: Option<Box<Observation>> },
    /// In a dry run, an address that would be fetched.
    Found { url: Url, depth: u32 },
    /// Something that the user should know.
    Note(String),
}

impl Decision {
    /// The address and the reason, if it is one that was not saved.
    pub fn skip(&self) -> Option<(&str, Reason)> {
        match self {
            Self::Alias(observation) => Some((observation.address.as_str(), Reason::Duplicate)),
            Self::Skip { url, reason, .. } => Some((url, *reason)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct PageFailure {
    pub source: usize,
    /// As it was requested.
    pub address: Url,
    pub depth: u32,
    pub cause: RequestCause,
    pub error: Error,
    /// Whether a page is stored there.
    pub is_stored: bool,
}

impl PageFailure {
    pub fn of(observation: &Observation, error: Error, is_stored: bool) -> Self {
        let &Observation { source, depth, cause, .. } = observation;
        Self { source, address: observation.address.clone(), depth, cause, error, is_stored }
    }
}
