//! Web addresses: reading them, comparing them, and naming files after them.

mod address;
pub mod route;

pub use self::address::{
    Address, as_link, drop_tracking, is_private, is_route, is_web, literal_ip, same_site, site_host,
};
