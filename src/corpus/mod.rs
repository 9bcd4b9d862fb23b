//! The pages that a job keeps, and the one rule for changing them.
//!
//! The crawl's observations are staged in the `PageStore`. The `Reconciler` decides what each means,
//! and the store commits that. Files, bundles and records are views of the accepted pages.

mod compare;
mod decision;
mod fate;
mod journal;
mod near_copies;
mod reconcile;
mod store;
mod summary;
mod update;

pub use self::{
    compare::is_same_text,
    decision::{Decision, PageFailure},
    fate::refusal,
    journal::{Durability, StoreJournal},
    store::{PageRow, PageStore, read_text, sweep},
    summary::Summary,
    update::{SiteStore, SiteUpdate, Update},
};
