//! Where work runs that would stall the threads that do network I/O.

use std::{sync::LazyLock, thread::available_parallelism};

use tokio::{
    runtime::{Builder, Runtime},
    task::JoinError,
};

use crate::base::{Code, Error, Result};

/// Used only for its blocking pool: a queue in front of one thread a core, started on demand.
static CORES: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(available_parallelism().map_or(1, usize::from))
        .thread_stack_size(8 << 20)
        .thread_name("cyte-compute")
        .build()
        .expect("a runtime with no drivers has nothing to fail on")
});

/// Runs work that keeps a core busy.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    CORES.spawn_blocking(work).await?
}

/// Runs work that waits for the disk.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

impl From<JoinError> for Error {
    fn from(cause: JoinError) -> Self {
        Self::new(
            Code::Internal,
            format!("cyte hit a fault of its own: {cause}. Please report it."),
        )
    }
}
