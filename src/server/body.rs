//! Reading a request's JSON body.

use axum::extract::{FromRequest, Request};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::{
    error::{ApiError, ApiResult},
    guard,
};
use crate::base::{Code, Error};

pub const MAX_BODY_BYTES: usize = 4 << 20;
/// An oversized body is drained up to this size, or many clients would see a broken pipe, not the
/// 413.
const MAX_DRAINED_BYTES: usize = 128 << 20;

/// A body that says it is JSON, and is within the limit.
pub struct JsonBytes(pub Vec<u8>);

impl<S: Send + Sync> FromRequest<S> for JsonBytes {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> ApiResult<Self> {
        guard::require_json(request.headers())?;
        let mut parts = request.into_body().into_data_stream();
        let (mut body, mut length) = (Vec::new(), 0);
        while length <= MAX_DRAINED_BYTES
            && let Some(part) = parts.next().await
        {
            let part = part.map_err(|cause| ApiError::invalid("body", cause))?;
            length += part.len();
            if length <= MAX_BODY_BYTES {
                body.extend_from_slice(&part);
            }
        }
        if length > MAX_BODY_BYTES {
            let message = format!("The body is larger than {MAX_BODY_BYTES} bytes.");
            return Err(Error::new(Code::TooLarge, message).into());
        }
        Ok(Self(body))
    }
}

impl JsonBytes {
    pub fn parse<T: DeserializeOwned>(&self) -> ApiResult<T> {
        let text = encoding_rs::UTF_8.decode(&self.0).0;
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text))
            .map_err(|cause| ApiError::invalid("body", cause))
    }
}
