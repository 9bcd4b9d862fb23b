//! An address that is to be visited, and how the crawl came by it.

use url::Url;

use super::observation::RequestCause;

#[derive(Debug, Clone)]
pub struct CrawlRequest {
    pub url: Url,
    pub referrer: Referrer,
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
    /// How many duplicates led here, with no new page between.
    pub duplicate_streak: u8,
    /// So many duplicates led here that the link is not worth following.
    pub is_dead_end: bool,
    /// The address has answered 404 or 410 once already.
    pub is_second_try: bool,
}

/// Addresses found together.
#[derive(Default)]
pub struct Outlinks {
    pub links: Vec<String>,
    pub referrer: Referrer,
    /// They are from a repeated body, which may be a soft 404.
    pub are_doubtful: bool,
}
