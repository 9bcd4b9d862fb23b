//! An address that is to be visited, and how the crawl came by it.

use std::borrow::Cow;

use url::Url;

use super::observation::{Reason, RequestCause};
use crate::url::Secrets;

#[derive(Debug, Clone)]
pub struct CrawlRequest {
    /// Less any session id, token or signature.
    pub url: Url,
    /// With those, as it is sent.
    pub signed: Option<Box<Url>>,
    pub referrer: Referrer,
}

impl CrawlRequest {
    pub fn new(link: Url, referrer: Referrer, secrets: &Secrets) -> Self {
        match secrets.hide(&link) {
            Cow::Borrowed(_) => Self { url: link, signed: None, referrer },
            Cow::Owned(url) => Self { signed: (url != link).then(|| link.into()), url, referrer },
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Referrer {
    pub cause: RequestCause,
    /// The depth of the addresses that it leads to.
    pub depth: u32,
    /// Of the page that holds the link: digests of its address and body, and its count of folders.
    pub page: Option<u128>,
    pub body: u64,
    pub folders: u32,
    /// How many distinct pages were known by then.
    pub originals: u32,
    /// How much that was no new page led here.
    pub duplicate_streak: u8,
    /// So many duplicates led here that the link is not worth following.
    pub is_dead_end: bool,
    /// The address has answered 404 or 410 once already.
    pub is_second_try: bool,
    /// Its page has been deferred once already.
    pub is_last_call: bool,
    /// It is a sitemap, and not a page.
    pub is_listing: bool,
}

/// Addresses found together.
#[derive(Default)]
pub struct Outlinks {
    pub links: Vec<String>,
    /// Those that the page shows are not for this crawl.
    pub left_out: Vec<(String, Reason)>,
    pub referrer: Referrer,
    /// They are from a repeated body, which may be a soft 404.
    pub are_doubtful: bool,
}
