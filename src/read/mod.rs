//! Single pages: their Markdown, and their links.

mod links;

use url::Url;

pub use self::links::{LinksOptions, links};
use crate::{
    address::Address,
    error::Result,
    fetch::{Access, ReadOptions, Reader},
    page::{Extraction, Extractor, Page, Source},
    threads::compute,
};

pub enum Input {
    Address(String),
    /// A file or standard input, and the address that it came from, if that is known.
    Bytes {
        bytes: Vec<u8>,
        content_type: Option<String>,
        url: Option<String>,
    },
}

pub async fn extract(input: Input, options: ReadOptions, access: Access) -> Result<Page> {
    let extraction = read(input, &options, access).await?;
    extraction.obstacle.map_or(Ok(extraction.page), Err)
}

async fn read(input: Input, options: &ReadOptions, access: Access) -> Result<Extraction> {
    match input {
        Input::Address(address) => Reader::for_page(&address, options, access)?.read_named().await,
        Input::Bytes { bytes, content_type, url } => {
            let url: Option<Url> =
                url.map(|url| Address::parse(&url)).transpose()?.map(|url| url.url);
            let extractor = Extractor::new(&options.extract)?.with_anchors();
            compute(move || {
                let content_type = content_type.as_deref();
                extractor.extract(Source { bytes: &bytes, url: url.as_ref(), content_type })
            })
            .await
        }
    }
}
