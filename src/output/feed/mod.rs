//! The stored pages as records with a history: each run's snapshot, and the changes between two.

mod export;
mod history;
mod naming;
mod runs;
mod snapshot;

pub use self::{
    export::{ChunkChange, DiffOptions, ExportFormat, ExportOptions, Pieces, Record, diff, export},
    history::{
        History, LEASES, Lease, NumberedRun, OpenRun, Problem, Pruned, Run, RunFailure, is_held,
    },
    naming::canonical,
    runs::{DEFAULT_STORE, PruneOptions, RunsOptions, StoreOptions, prune, runs},
    snapshot::{Draft, RecordSource, Snapshot, Writing},
};
