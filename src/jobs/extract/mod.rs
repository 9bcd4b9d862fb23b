//! Single pages: their Markdown, whole or in part, and their links.

mod links;
mod list;
mod many;
mod page_range;
mod screenshot;

use std::{path::PathBuf, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::page_range::PageRange;
pub use self::{
    links::{LinksOptions, links},
    list::addresses_in,
    many::{ExtractOutcome, ManyOptions, check_one_origin, extract_many},
};
use crate::{
    base::{Result, blocking, compute},
    convert::{Extraction, Extractor, Page, Resources, Source},
    fetch::{
        Access, Delay, Fetcher, LocalRoots, Network, ReadOptions, Reader, RenderOptions, Screenshot,
    },
    llm::{SchemaFiller, SchemaOptions},
    markdown::{Excerpt, OutlineEntry, PartOptions, Rest, excerpt},
    text::estimate_tokens,
    url::Address,
};

pub enum Input {
    Address(String),
    Bytes(Body),
}

/// A file, standard input or a caller's bytes, with what is known of them.
pub struct Body {
    pub bytes: Vec<u8>,
    pub content_type: Option<String>,
    pub name: Option<String>,
    /// The address that it came from.
    pub url: Option<String>,
    /// Where it is on the disk. The files in its folder may be read, if it refers to them.
    pub path: Option<String>,
}

/// The options of `extract`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PageOptions {
    #[serde(flatten)]
    pub part: PartOptions,
    /// Only these pages of a PDF, as in 3, 3-7 or 3-.
    #[serde(default)]
    #[schemars(title = "range")]
    pub pages: Option<PageRange>,
    /// Use a browser, and save a PNG of the whole page in this file.
    #[serde(default)]
    #[schemars(title = "file")]
    pub screenshot: Option<PathBuf>,
    #[serde(flatten)]
    pub read: ReadOptions,
    #[serde(flatten)]
    pub schema: SchemaOptions,
}

/// A page, or the part of it that was asked for. `markdown` and `tokens` are the part's, and
/// `links` and `contentHash` the whole page's.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reading")]
pub struct ExtractedPage {
    #[serde(flatten)]
    page: Page,
    /// With `fragment`: its id, if the page has it and `markdown` is only that part.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String")]
    fragment: Option<String>,
    /// With `outline`: the headings, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<OutlineEntry>")]
    outline: Option<Vec<OutlineEntry>>,
    /// What `maxTokens` left out, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Rest")]
    rest: Option<Rest>,
}

impl From<ExtractedPage> for Page {
    fn from(extracted: ExtractedPage) -> Self {
        extracted.page
    }
}

pub async fn extract(
    input: Input,
    mut options: PageOptions,
    access: Access,
) -> Result<ExtractedPage> {
    let (file, render) = (options.screenshot.take(), &mut options.read.render);
    render.requires_targets = true;
    render.screenshot = render.screenshot.or(file.as_ref().map(|_| Screenshot::default()));
    let wants_picture = render.screenshot.is_some();
    let mut extracted =
        PageJob::new(options, Delay::Milliseconds(0), access).await?.page(input).await?;
    if wants_picture {
        screenshot::deliver(&mut extracted.page, file).await?;
    }
    Ok(extracted)
}

/// All that is done to each page of `extract` and `extractMany`.
struct PageJob {
    session: Session,
    part: PartOptions,
    filler: Option<SchemaFiller>,
}

impl PageJob {
    async fn new(options: PageOptions, delay: Delay, access: Access) -> Result<Self> {
        let PageOptions { part, pages, read, schema, .. } = options;
        part.check()?;
        schema.check(read.extract.structure.fields.is_set())?;
        let session = Session::new(&read, pages.as_ref(), delay, access)?;
        let network = session.network.clone();
        let filler = match schema.is_set() {
            true => blocking(move || SchemaFiller::new(&schema, &network, None)).await?,
            false => None,
        };
        Ok(Self { session, part, filler })
    }

    async fn page(&self, input: Input) -> Result<ExtractedPage> {
        let mut extracted = select_part(self.session.read(input).await?, &self.part).await?;
        if let Some(filler) = &self.filler {
            let Page { url, markdown, structured, .. } = &mut extracted.page;
            let subject = if url.is_empty() { "the input" } else { url };
            structured.data = Some(filler.fill(subject, markdown).await??.into());
        }
        Ok(extracted)
    }
}

async fn select_part(extraction: Extraction, part: &PartOptions) -> Result<ExtractedPage> {
    let Extraction { page, anchors, interstitial, .. } = extraction;
    interstitial.map_or(Ok(()), Err)?;
    if part.is_whole_page() {
        return Ok(ExtractedPage { page, fragment: None, outline: None, rest: None });
    }
    let part = part.clone();
    compute(move || {
        let Excerpt { markdown, fragment, outline, rest } =
            excerpt(&page.markdown, &anchors, page.lang.as_deref(), &part)?;
        let page = Page { tokens: estimate_tokens(&markdown), markdown, ..page };
        Ok(ExtractedPage { page, fragment, outline, rest })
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
    fn new(
        options: &ReadOptions,
        pages: Option<&PageRange>,
        delay: Delay,
        access: Access,
    ) -> Result<Self> {
        options.render.check()?;
        Ok(Self {
            network: Network::new(&options.fetch, delay, access)?,
            extractor: Arc::new(
                Extractor::new(&options.extract)?
                    .with_anchors()
                    .with_pages(pages.map(PageRange::numbers).transpose()?),
            ),
            render: options.render.clone(),
        })
    }

    async fn read(&self, input: Input) -> Result<Extraction> {
        match input {
            Input::Address(address) => {
                let fetcher = Fetcher::new(&self.network, Address::parse(&address)?);
                Reader { fetcher, convert: self.extractor.clone(), render: self.render.clone() }
                    .read_named()
                    .await
            }
            Input::Bytes(body) => {
                self.render.check_for_files()?;
                self.read_body(body).await
            }
        }
    }

    async fn read_body(
        &self,
        Body { bytes, content_type, name, url, path }: Body,
    ) -> Result<Extraction> {
        let address = url.as_deref().map(Address::parse).transpose()?;
        let url = address.as_ref().map(|address| address.url.clone());
        let file =
            path.filter(|_| url.is_none()).as_deref().map(Address::parse_start).transpose()?;
        let base = file.as_ref().map(|file| file.url.clone());
        let folder = base.as_ref().and_then(|file| file.join("./").ok());
        // With no address of the user's, nothing private is fetched and no credentials are sent.
        let named = address
            .or(file)
            .unwrap_or_else(|| Address::of("file:///".parse().expect("it is an address")));
        let (fetcher, extractor) = (
            Fetcher::with_files(&self.network, named, LocalRoots::new(&folder)),
            self.extractor.clone(),
        );
        let convert = move |resources: &Resources| {
            let (content_type, name) = (content_type.as_deref(), name.as_deref());
            extractor.extract(Source {
                bytes: &bytes,
                url: url.as_ref(),
                content_type,
                name,
                resources,
            })
        };
        Ok(fetcher
            .convert_with_resources(Resources { base, ..Resources::default() }, convert)
            .await?
            .extraction)
    }
}
