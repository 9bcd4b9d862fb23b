//! Web addresses: reading them, comparing them, and naming files after them.

mod address;
mod allowed_ranges;
mod key;
mod prefix;
pub mod route;
mod secrets;
mod volatile;

pub use self::{
    address::{
        Address, as_link, ending, file_name, is_image, is_local, is_private, is_route, is_web,
        literal_ip, same_site, site_host,
    },
    allowed_ranges::allow_ranges,
    key::{HostKey, UrlKey, digest},
    prefix::UrlPrefix,
    secrets::{PLACEHOLDER, Secrets, without_site_credentials},
    volatile::{drop_tracking, stable_target, without_volatile_parts},
};
