//! A bound on the separate calls that one process has open to one site.
//!
//! A thousand connections at once would be rude to the site, and would keep Node's main thread from
//! the cores. Calls that wait their turn reuse the connections of those before.

use std::sync::{Arc, LazyLock, Mutex, Weak};

use foldhash::HashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use url::{Origin, Url};

const MOST_OPEN: usize = 32;

static SITES: LazyLock<Mutex<HashMap<Origin, Weak<Semaphore>>>> = LazyLock::new(Mutex::default);

/// Waits for a place, which lasts until the result is dropped.
pub async fn enter(url: &Url) -> OwnedSemaphorePermit {
    places(url.origin()).acquire_owned().await.expect("it is never closed")
}

fn places(origin: Origin) -> Arc<Semaphore> {
    let mut sites = SITES.lock().unwrap();
    if let Some(places) = sites.get(&origin).and_then(Weak::upgrade) {
        return places;
    }
    if sites.len() == sites.capacity() {
        sites.retain(|_, places| places.strong_count() > 0);
    }
    let places = Arc::new(Semaphore::new(MOST_OPEN));
    sites.insert(origin, Arc::downgrade(&places));
    places
}
