//! What a crawl tells its reader.

use url::Url;

use super::observation::{Answer, Observation, Reason};

pub enum Outcome {
    /// The start page has answered, at `url`, and fixed the scope. Its observation follows.
    Started { url: Url, scope: String },
    /// In the order of the requests.
    Observed(Box<Observation>),
    /// The address was not requested.
    Skipped { url: String, reason: Reason },
    /// In a dry run, an address that would be fetched.
    Found { url: Url, depth: u32 },
    /// Something that the user should know.
    Note(String),
    /// A sitemap could not be read, so pages may have been missed.
    Warning(String),
}

impl Outcome {
    pub fn skip_reason(&self) -> Option<Reason> {
        match self {
            Self::Skipped { reason, .. } => Some(*reason),
            Self::Observed(observation) => match observation.answer {
                Answer::Skipped(reason) => Some(reason),
                _ => None,
            },
            _ => None,
        }
    }
}
