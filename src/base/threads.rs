//! Where work runs that would stall the threads that do network I/O.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use tokio::{sync::oneshot, task::JoinError};

use super::error::{Code, Error, Result};

static CORES: LazyLock<ThreadPool> = LazyLock::new(|| {
    let pool = ThreadPoolBuilder::new().stack_size(8 << 20).thread_name(|_| "cyte-compute".into());
    pool.build().expect("the system can start a thread for each core")
});

/// Runs work that keeps a core busy.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, result) = oneshot::channel();
    // A panic that reached rayon would abort the process.
    CORES.spawn_fifo(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
    result.await.expect("the pool runs all its work").unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(internal(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")))
    })
}

/// Maps `items` on all cores, and waits. The results keep their order.
pub fn map_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    CORES.install(|| items.par_iter().enumerate().map(|(index, item)| work(index, item)).collect())
}

/// Runs work that waits for the disk.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

impl From<JoinError> for Error {
    fn from(cause: JoinError) -> Self {
        internal(cause)
    }
}

fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("cyte hit a fault of its own: {cause}. Please report it."))
}
