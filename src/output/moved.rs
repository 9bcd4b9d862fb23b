//! Knowing a local folder again after a move, or in another clone of its repository.

use url::Url;

use crate::url::route;

/// Whether the folder at `old` is gone, and the one at `new` has its name.
pub fn has_moved_to(old: &str, new: &str) -> bool {
    let local = |address: &str| address.starts_with("file:").then(|| Url::parse(address).ok())?;
    local(new).and_then(|new| Some((local(old)?, new))).is_some_and(|(old, new)| {
        route::host(&old) == route::host(&new) && old.to_file_path().is_ok_and(|it| !it.exists())
    })
}
