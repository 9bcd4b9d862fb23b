//! The Node bindings. They only translate: options come in as JSON, and results go out as JSON.

pub mod catalog;
pub mod crawl;
pub mod extract;
pub mod html;
pub mod job;
pub mod library;
pub mod okf;
pub mod search;
pub mod settings;
pub mod sync;

use crate::base::{Error, to_json};

/// `CyteError` is made in JavaScript, from this message.
impl From<Error> for napi::Error {
    fn from(error: Error) -> Self {
        Self::from_reason(to_json(&error))
    }
}
