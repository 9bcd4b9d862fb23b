//! Reading Firecrawl's requests: a wrong field is named, and so is one that cyte cannot honour.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    base::options::wrong_field,
    server::error::{ApiError, ApiResult},
};

pub type Object = Map<String, Value>;

/// These are about Firecrawl's billing, cache and reports. None changes a page that cyte reads.
const IGNORED: [&str; 12] = [
    "origin",
    "integration",
    "auditMetadata",
    "maxAge",
    "storeInCache",
    "ignoreCache",
    "useIndex",
    "fastMode",
    "blockAds",
    "skipTlsVerification",
    "parsePDF",
    "toolDetail",
];

/// Far more than a real request has, and far fewer than a `HeaderMap` can hold.
const MAX_HEADERS: usize = 100;

pub fn check_header_count(name: &str, count: usize) -> ApiResult<()> {
    match count > MAX_HEADERS {
        true => Err(ApiError::invalid(name, format!("there are more than {MAX_HEADERS} headers"))),
        false => Ok(()),
    }
}

/// Every field of `T` must have a default. A null stands for a field that is left out.
pub fn read<T: DeserializeOwned>(mut given: Object) -> ApiResult<T> {
    given.retain(|_, value| !value.is_null());
    T::deserialize(&given).map_err(|cause| {
        let (name, cause) = wrong_field::<T>(&given).unwrap_or(("body", cause));
        ApiError::invalid(name, cause)
    })
}

/// `others` are the fields that no type took. One that is switched off or empty asks for nothing.
pub fn refuse_others(others: &Object, prefix: &str) -> ApiResult<()> {
    let is_set = |value: &Value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    };
    match others.iter().find(|(name, value)| is_set(value) && !IGNORED.contains(&name.as_str())) {
        Some((name, _)) => Err(ApiError::unsupported(format_args!("\"{prefix}{name:.80}\""))),
        None => Ok(()),
    }
}
