//! Getting bytes and pages from the web, politely and safely.
//!
//! A job has one `Network`. Each address that its user named has a `Fetcher`, which knows where
//! credentials may go and how far requests may reach. A `Reader` turns responses into pages.

mod body;
mod client;
mod credentials;
mod encoding;
mod failure;
mod fetcher;
mod local;
mod message;
mod network;
mod options;
mod reader;
mod redirects;
mod render;
mod resources;
pub mod retry;
mod robots;
mod service;
mod ssrf;
mod storage_state;
mod throttle;

pub use self::{
    fetcher::Fetcher,
    local::{LocalListing, LocalRoots},
    message::{Limit, Request, Response, Validators},
    network::{Access, Network},
    options::{ConnectionOptions, Delay, FetchOptions, ReadOptions},
    reader::{Convert, Document, Read, Reader},
    redirects::{Anywhere, Gate, Redirect, RedirectChain},
    render::{
        Action, Actions, Browser, PageLoad, PageRequest, Render, RenderOptions, RenderOutcome,
        Screenshot,
    },
    robots::Robots,
    service::Service,
};
