//! Bindings for the stored sites, which only the MCP server uses.

use std::path::Path;

use napi_derive::napi;

use super::job::{Grant, JobHandle};
use crate::{
    base::{blocking, options},
    jobs::library,
    output,
};

#[napi(catch_unwind)]
pub fn stored_sites(folder: String, _options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |_, _| blocking(move || output::stored_sites(Path::new(&folder))))
}

#[napi(catch_unwind)]
pub fn read_stored(folder: String, address: String, options: String, grant: Grant) -> JobHandle {
    let read = move || library::read(Path::new(&folder), &address, &options::read(&options)?);
    JobHandle::start(grant, |_, _| blocking(read))
}

#[napi(catch_unwind)]
pub fn forget_site(folder: String, site: String, _options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |_, _| blocking(move || library::forget(Path::new(&folder), &site)))
}

#[napi(catch_unwind)]
pub fn is_within_site(address: String, site: String) -> napi::Result<bool> {
    Ok(library::is_within(&address, &site)?)
}
