//! Bindings for what the CLI settles before a job starts.

use napi_derive::napi;

use crate::url::{self, Address};

/// As UTF-8, unless a byte order mark says otherwise.
#[napi(catch_unwind)]
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

#[napi(catch_unwind)]
pub fn holds_credentials(address: String) -> bool {
    Address::parse(&address)
        .is_ok_and(|address| address.login.is_some() || address.signed.is_some())
}

#[napi(catch_unwind)]
pub fn allow_private_ranges(ranges: Vec<String>) -> napi::Result<()> {
    Ok(url::allow_ranges(&ranges)?)
}
