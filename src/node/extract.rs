//! Bindings for single pages.

use napi::bindgen_prelude::{Buffer, Either};
use napi_derive::napi;

use super::{
    catalog::Catalog,
    job::{Grant, JobHandle},
};
use crate::{
    base::{child, options},
    convert,
    jobs::extract::{
        self, Body, ExtractOutcome, ExtractedPage, Input, LinksOptions, ManyOptions, PageOptions,
    },
};

pub fn describe(catalog: &mut Catalog) {
    catalog.options::<PageOptions>("ExtractOptions");
    catalog.options::<ManyOptions>("ExtractManyOptions");
    catalog.result::<ExtractedPage>();
    catalog.result::<ExtractOutcome>();
    catalog.options::<LinksOptions>("LinksOptions");
}

/// Bytes that the caller has, and what it knows of them.
#[napi(object)]
pub struct LocalDocument {
    pub bytes: Buffer,
    pub content_type: Option<String>,
    pub name: Option<String>,
    pub url: Option<String>,
    /// Only the CLI gives it, for the files beside it that it refers to.
    pub path: Option<String>,
}

fn to_input(input: Either<String, LocalDocument>) -> Input {
    match input {
        Either::A(address) => Input::Address(address),
        Either::B(LocalDocument { bytes, content_type, name, url, path }) => {
            Input::Bytes(Body { bytes: bytes.into(), content_type, name, url, path })
        }
    }
}

/// `command` starts a process that calls `serve_as_child`.
#[napi(catch_unwind)]
pub fn set_child_command(command: Vec<String>) {
    child::set_command(command);
}

#[napi]
pub fn serve_as_child() {
    convert::serve_as_child()
}

#[napi(catch_unwind)]
pub fn extract(input: Either<String, LocalDocument>, options: String, grant: Grant) -> JobHandle {
    let input = to_input(input);
    JobHandle::start(grant, |job, access| async move {
        job.unless_stopped(extract::extract(input, options::read(&options)?, access)).await
    })
}

#[napi(catch_unwind)]
pub fn extract_many(
    inputs: Vec<Either<String, LocalDocument>>,
    is_list: bool,
    options: String,
    grant: Grant,
) -> JobHandle {
    let inputs: Vec<_> = inputs.into_iter().map(to_input).collect();
    JobHandle::start(grant, |job, access| async move {
        let options = options::read(&options)?;
        if is_list {
            extract::check_one_origin(&inputs, &options)?;
        }
        job.unless_stopped(extract::extract_many(inputs, options, access, &job)).await
    })
}

#[napi(catch_unwind)]
pub fn addresses_in(list: &[u8]) -> napi::Result<Vec<String>> {
    Ok(extract::addresses_in(list)?)
}

#[napi(catch_unwind)]
pub fn links(input: Either<String, LocalDocument>, options: String, grant: Grant) -> JobHandle {
    let input = to_input(input);
    JobHandle::start(grant, |job, access| async move {
        job.unless_stopped(extract::links(input, options::read(&options)?, access)).await
    })
}
