//! The one error type: a stable code for programs and a sentence for people.

use std::{fmt, io, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The codes are stable; the messages are not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(rename = "ErrorCode")]
pub enum Code {
    /// The address is malformed, or is not http or https.
    InvalidUrl,
    /// An option is unknown or has a value that cannot be used.
    InvalidOption,
    /// A manifest is malformed, or older than one already synced.
    InvalidManifest,
    /// The host was not found, refused the connection or dropped it.
    Network,
    /// The server's certificate is not trusted, or the handshake failed.
    Tls,
    /// The server answered with an error status.
    HttpStatus,
    /// The deadline passed before the whole answer arrived.
    Timeout,
    /// The redirects loop or pass the limit.
    TooManyRedirects,
    /// The input is past a stated limit.
    TooLarge,
    /// The body is of a format that cyte does not read.
    UnsupportedContent,
    /// The document is damaged, or is not what its name or type says.
    InvalidDocument,
    /// The document needs a password.
    Encrypted,
    /// The document is only images of text, as a scan is.
    NeedsOcr,
    /// The body is empty, or its compression is corrupt or unknown.
    BadResponse,
    /// The page is an empty shell until its scripts run.
    NeedsJavascript,
    /// A bot check answered in place of the page.
    Blocked,
    /// The answer looks like a notice or a login form, so it did not replace the stored page.
    SuspectContent,
    /// robots.txt forbids the address, or could not be read.
    RobotsDisallowed,
    /// The address is loopback, private or link-local, and the job may not go there.
    PrivateAddress,
    /// The browser is missing, or failed.
    Browser,
    /// The model's endpoint refused the key, the model or the request.
    Model,
    /// The queue's server cannot be used.
    Queue,
    /// The run, section, element or folder asked for does not exist.
    NotFound,
    /// Another run is using the folder.
    Locked,
    /// A file or the store could not be read or written.
    Io,
    /// The caller's signal stopped the job.
    Aborted,
    /// A fault in cyte itself.
    Internal,
}

/// A failure, with a message that names the subject, the cause and what to try.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "JobError")]
pub struct Error {
    /// The cause, for programs.
    pub code: Code,
    /// The cause and what to try, for people.
    pub message: String,
    /// The HTTP status, where the server gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "u16")]
    pub status: Option<u16>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), status: None }
    }

    /// `verb` completes "Cannot ... the path", as "write" does.
    pub fn io(verb: &str, path: &Path, cause: &io::Error) -> Self {
        let advice = match cause.kind() {
            io::ErrorKind::StorageFull => "Free some space and run the same command again.",
            _ => "Check the path and its permissions.",
        };
        Self::new(Code::Io, format!("Cannot {verb} {}: {cause}. {advice}", path.display()))
    }

    pub fn damaged(subject: &str, cause: impl fmt::Display) -> Self {
        let message = format!("{subject} is damaged: {cause}. Try saving or downloading it again.");
        Self::new(Code::InvalidDocument, message)
    }

    /// Whether the server said that there is no such page.
    pub fn is_gone(&self) -> bool {
        self.code == Code::HttpStatus && matches!(self.status, Some(404 | 410))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
