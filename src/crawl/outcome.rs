//! What a crawl tells its reader.

use url::Url;

use super::observation::{Observation, Reason};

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
