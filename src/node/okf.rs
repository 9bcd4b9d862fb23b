//! Bindings for `okf`.

use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    base::options,
    jobs::okf::{self, OkfOptions, OkfReport},
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<OkfOptions>("OkfOptions");
    catalog.result::<OkfReport>();
}

#[napi(catch_unwind)]
pub fn okf(address: String, libraries: String, options: String, grant: Grant) -> JobHandle {
    JobHandle::start(grant, |job, access| async move {
        okf::okf(&address, options::read(&options)?, libraries, access, &job).await
    })
}
