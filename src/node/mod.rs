//! The Node bindings. They only translate: options come in as JSON, and results go out as JSON.

pub mod catalog;
pub mod job;
pub mod okf;
pub mod page;
pub mod read;
pub mod search;
pub mod site;
pub mod track;

use crate::{error::Error, job::to_json};

/// `CyteError` is made in JavaScript, from this message.
impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(to_json(&error))
    }
}
