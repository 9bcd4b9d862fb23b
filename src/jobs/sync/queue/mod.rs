//! The adapter for a queue: units go out as text, and their observations come back as text.
//! JavaScript carries both. A local sync does not pass through here.

mod protocol;
mod relay;
mod remote;

pub use self::{relay::Relay, remote::work};
