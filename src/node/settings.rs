//! Bindings for what the CLI settles before a job starts.

use napi::Either;
use napi_derive::napi;

use crate::{
    jobs::sync::Manifest,
    url::{self, Address, is_local},
};

/// As UTF-8, unless a byte order mark says otherwise.
#[napi(catch_unwind)]
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether an address, or any in a manifest's bytes, leads to what the public cannot read.
#[napi(catch_unwind)]
pub fn is_private_input(input: Either<&[u8], String>) -> bool {
    match input {
        Either::A(bytes) => Manifest::read(bytes).is_ok_and(|manifest| {
            manifest.has_tokens() || manifest.addresses().any(|(_, url)| is_local(url))
        }),
        Either::B(address) => Address::parse_start(&address)
            .is_ok_and(|it| is_local(&it.url) || it.login.is_some() || it.signed.is_some()),
    }
}

#[napi(catch_unwind)]
pub fn allow_private_ranges(ranges: Vec<String>) -> napi::Result<()> {
    Ok(url::allow_ranges(&ranges)?)
}
