//! Which statuses are transient, and how long to wait before a retry.

use std::time::{Duration, SystemTime};

use reqwest::{
    StatusCode,
    header::{DATE, HeaderMap, RETRY_AFTER},
};

/// 529 is "overloaded" at Anthropic and the gateways before it.
pub fn is_transient(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 425 | 429 | 500 | 502 | 503 | 504 | 529)
}

/// Exponential backoff. Jitter spreads out requests that failed together.
pub fn backoff(retries: u8) -> Duration {
    let doubled = Duration::from_millis(250) * 2u32.pow(retries.min(6).into());
    doubled.mul_f64(0.75 + fastrand::f64() / 2.0)
}

/// The wait that `Retry-After` asks for, in seconds or as a date.
pub fn after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    match text(RETRY_AFTER)?.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        // Measured on the server's clock, which may differ from ours.
        Err(_) => {
            date(RETRY_AFTER)?.duration_since(date(DATE).unwrap_or_else(SystemTime::now)).ok()
        }
    }
}
