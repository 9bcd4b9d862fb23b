//! Single pages: their Markdown, whole or in part, and their links.

mod links;
mod list;
mod many;

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::{
    links::{LinksOptions, links},
    list::addresses_in,
    many::{ExtractOutcome, ManyOptions, check_one_origin, extract_many},
};
use crate::{
    base::{Result, compute},
    convert::{Extraction, Extractor, Page, Source},
    fetch::{Access, Delay, Fetcher, Network, ReadOptions, Reader, RenderOptions},
    markdown::{Excerpt, OutlineEntry, PartOptions, Rest, excerpt},
    text::estimate_tokens,
    url::Address,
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

/// The options of `extract`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PageOptions {
    #[serde(flatten)]
    pub part: PartOptions,
    #[serde(flatten)]
    pub read: ReadOptions,
}

/// A page, or the part of it that was asked for. `markdown` and `tokens` are the part's, and
/// `links` and `contentHash` the whole page's.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reading")]
pub struct ExtractedPage {
    #[serde(flatten)]
    page: Page,
    /// With `outline`: the headings, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<OutlineEntry>")]
    outline: Option<Vec<OutlineEntry>>,
    /// What `maxTokens` left out, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Rest")]
    rest: Option<Rest>,
}

pub async fn extract(input: Input, options: PageOptions, access: Access) -> Result<ExtractedPage> {
    options.part.check()?;
    select_part(read(input, &options.read, access).await?, &options.part).await
}

async fn read(input: Input, options: &ReadOptions, access: Access) -> Result<Extraction> {
    Session::new(options, Delay::Milliseconds(0), access)?.read(input).await
}

async fn select_part(extraction: Extraction, part: &PartOptions) -> Result<ExtractedPage> {
    let Extraction { page, anchors, interstitial, .. } = extraction;
    interstitial.map_or(Ok(()), Err)?;
    if part.is_whole_page() {
        return Ok(ExtractedPage { page, outline: None, rest: None });
    }
    let part = part.clone();
    compute(move || {
        let Excerpt { markdown, outline, rest } = excerpt(&page.markdown, &anchors, &part)?;
        let page = Page { tokens: estimate_tokens(&markdown), markdown, ..page };
        Ok(ExtractedPage { page, outline, rest })
    })
    .await
}

/// What the pages of one job share: each host's throttle, connections, cookies and settings.
struct Session {
    network: Arc<Network>,
    extractor: Arc<Extractor>,
    render: RenderOptions,
}

impl Session {
    fn new(options: &ReadOptions, delay: Delay, access: Access) -> Result<Self> {
        Ok(Self {
            network: Network::new(&options.fetch, delay, access)?,
            extractor: Arc::new(Extractor::new(&options.extract)?.with_anchors()),
            render: options.render.clone(),
        })
    }

    async fn read(&self, input: Input) -> Result<Extraction> {
        let extractor = self.extractor.clone();
        match input {
            Input::Address(address) => {
                let fetcher = Fetcher::new(&self.network, Address::parse(&address)?);
                Reader { fetcher, convert: extractor, render: self.render.clone() }
                    .read_named()
                    .await
            }
            Input::Bytes { bytes, content_type, url } => {
                let url = url.map(|url| Address::parse(&url)).transpose()?.map(|url| url.url);
                compute(move || {
                    let content_type = content_type.as_deref();
                    extractor.extract(Source { bytes: &bytes, url: url.as_ref(), content_type })
                })
                .await
            }
        }
    }
}
