//! What every other module stands on: errors, options, jobs, threads, processes and SQLite.

pub mod child;
pub mod database;
mod error;
mod job;
pub mod options;
mod threads;

pub use self::{
    error::{Code, Error, Result},
    job::{Job, to_json},
    threads::{blocking, compute, map_parallel},
};
