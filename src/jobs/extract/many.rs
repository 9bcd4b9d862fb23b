//! Many named pages at once.

use std::{collections::HashMap, num::NonZeroU16, sync::Arc};

use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use super::{ExtractedPage, Input, PageJob, PageOptions};
use crate::{
    base::{Code, Error, Job, Result, options::invalid},
    fetch::{Access, Delay},
    url::{Address, HostKey},
};

/// How far past an unfinished page the work may run. It bounds both memory and connections.
const MAX_PAGES_AHEAD: usize = 64;

/// The options of `extractMany`.
#[derive(Debug, Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ManyOptions {
    #[serde(flatten)]
    pub page: PageOptions,
    /// The least gap between request starts to one host. "auto" follows what the host can take.
    #[schemars(title = "ms")]
    pub delay: Delay,
    /// How many requests to one host may be open at once.
    #[default(NonZeroU16::new(8).unwrap())]
    pub concurrency: NonZeroU16,
}

/// One of many pages. `success` tells which kind.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ExtractOutcome {
    Succeeded {
        #[schemars(extend("const" = true))]
        success: bool,
        #[serde(flatten)]
        page: Box<ExtractedPage>,
    },
    Failed {
        #[schemars(extend("const" = false))]
        success: bool,
        /// The address that was asked for.
        url: String,
        /// The cause, and what to try.
        error: String,
        /// The cause, for programs.
        code: Code,
    },
}

/// Emits an `ExtractOutcome` for each input, in their order.
pub async fn extract_many(
    inputs: Vec<Input>,
    options: ManyOptions,
    access: Access,
    job: &Job,
) -> Result<()> {
    let ManyOptions { page, delay, concurrency } = options;
    if page.screenshot.is_some() {
        return Err(invalid(
            "screenshot",
            "it names one file. Take each page's in a call of its own",
        ));
    }
    let shared = Arc::new(PageJob::new(page, delay, access).await?);
    let concurrency = usize::from(concurrency.get());
    let mut hosts = HashMap::new();
    let tasks = stream::iter(inputs).map(|input| {
        let (url, host) = identify(&input);
        let permits =
            Arc::clone(hosts.entry(host).or_insert_with(|| Arc::new(Semaphore::new(concurrency))));
        let shared = shared.clone();
        // Each is a task of its own, so that a slow reader cannot make a request time out.
        AbortOnDropHandle::new(tokio::spawn(async move {
            let _permit = permits.acquire().await;
            match shared.page(input).await {
                Ok(page) => ExtractOutcome::Succeeded { success: true, page: page.into() },
                Err(Error { code, message, .. }) => {
                    ExtractOutcome::Failed { success: false, url, error: message, code }
                }
            }
        }))
    });
    let mut outcomes = tasks.buffered(MAX_PAGES_AHEAD.max(concurrency));
    while let Some(outcome) = outcomes.next().await {
        job.emit(&outcome?).await;
    }
    Ok(())
}

/// An input's name for reports, without any login, and its host for the concurrency limit.
fn identify(input: &Input) -> (String, Option<HostKey>) {
    match input {
        Input::Address(given) => match Address::parse(given) {
            Ok(Address { url, .. }) => (url.to_string(), Some(HostKey::of(&url))),
            Err(_) => (Address::shown(given).into(), None),
        },
        Input::Bytes(body) => (body.url.clone().unwrap_or_default(), None),
    }
}

/// A list may come from anywhere, so headers and cookies go with it only if it has one origin.
pub fn check_one_origin(inputs: &[Input], options: &ManyOptions) -> Result<()> {
    let mut origins = inputs.iter().filter_map(|input| match input {
        Input::Address(given) => Some(Address::parse(given).ok()?.url.origin()),
        Input::Bytes(_) => None,
    });
    // A storage state says itself which site each cookie is for.
    let read = &options.page.read;
    if !(read.fetch.has_headers() || read.render.actions.has_values())
        || origins.next().is_none_or(|first| origins.all(|origin| origin == first))
    {
        return Ok(());
    }
    let message = "--header, --cookie and what --actions types would go to every site in the list. \
                   Give each site a list and a run of its own.";
    Err(Error::new(Code::InvalidOption, message))
}
