//! Requests to a service that the operator chose, by a job that fetches no pages.

use url::Url;

use super::{client::Clients, failure::FetchFailure, options::ConnectionOptions};
use crate::base::{Error, Result};

pub struct Service(Clients);

impl Service {
    pub fn new(options: &ConnectionOptions) -> Result<Self> {
        Clients::new(options).map(Self)
    }

    /// With the user's proxy and authorities. It has no deadline, and follows no redirect.
    pub fn client(&self, url: &Url) -> Result<reqwest::Client> {
        self.0.for_service(url)
    }

    /// Why a request got no answer. The address is shown without its login and query.
    pub fn explain(url: &Url, cause: &reqwest::Error) -> Error {
        let shown = Url::parse(&format!("{}{}", url.origin().ascii_serialization(), url.path()));
        FetchFailure::of(&shown.expect("it was an address"), cause).error
    }
}
