//! What a tab reports of the user's steps, and the words for it. None quotes a value that was typed.

use serde::Deserialize;
use url::Url;

use super::{PageLoad, RenderOptions};
use crate::base::{Code, Error};

/// Why a list may not be whole.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Shortfall {
    Rounds,
    Time,
    NoButton,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StepProblem {
    BadSelector,
    BadKey,
    NoMatch,
    NoField,
    OtherOrigin,
    FailedRequest,
    Timeout,
}

impl RenderOptions {
    pub(super) fn step_error(
        &self,
        url: &Url,
        load: &PageLoad,
        step: usize,
        problem: StepProblem,
    ) -> Error {
        let step = self.describe_step(step);
        let (code, why) = match problem {
            StepProblem::FailedRequest => match load.last_failure() {
                Some(error) => {
                    return Error { message: format!("{step} failed on {url}. {error}"), ..error };
                }
                None => (Code::Network, "a request for more failed"),
            },
            StepProblem::BadSelector => (Code::InvalidOption, "it is not a CSS selector"),
            StepProblem::BadKey => (Code::InvalidOption, "no key has that name. Try \"Enter\""),
            StepProblem::NoMatch => (Code::NotFound, "nothing visible matches its selector"),
            StepProblem::NoField => (Code::NotFound, "the element does not take that value"),
            StepProblem::Timeout => (Code::Timeout, "time ran out. Try a longer --timeout"),
            StepProblem::OtherOrigin => (
                Code::Blocked,
                "the page is at another origin than the one you named, so nothing was typed. \
                 Name that page itself, or pass --storage-state",
            ),
        };
        Error::new(code, format!("{step} failed on {url}: {why}."))
    }

    pub(super) fn describe_shortfall(&self, why: Shortfall) -> String {
        match why {
            Shortfall::Rounds => format!(
                "was still growing after {} rounds. A higher --max-rounds loads more.",
                self.max_rounds
            ),
            Shortfall::NoButton => {
                "shows nothing that matches --load-more, so nothing was clicked.".into()
            }
            Shortfall::Time => {
                "was still growing when time ran out. A longer --timeout loads more.".into()
            }
        }
    }
}
