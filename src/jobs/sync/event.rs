//! What JavaScript hears while runs go on.

use serde::Serialize;

use crate::output::feed::Run;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum SyncEvent<'a> {
    Note {
        text: String,
    },
    Progress {
        pages: usize,
    },
    Rewriting {
        pages: usize,
        total: usize,
    },
    /// Work for the queue. Its reports come back through the `Relay`.
    Unit {
        run_id: &'a str,
        number: usize,
        host: &'a str,
        tier: u8,
        payload: String,
    },
    Ended {
        run: &'a Run,
    },
    Listening {
        url: String,
    },
}
