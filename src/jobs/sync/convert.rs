//! A manifest's three extractors.

use super::{json, manifest::Format};
use crate::{
    base::Result,
    convert::{Extraction, Extractor, LinkType, Source},
    crawl::{CrawlOptions, Extent},
    fetch::Convert,
};

pub struct Converter {
    format: Format,
    extractor: Extractor,
    follow: bool,
    leaves_host: bool,
}

impl Converter {
    pub fn new(format: Format, follow: bool, options: &CrawlOptions) -> Result<Self> {
        let extractor = Extractor::new(&options.read.extract)?.with_anchors();
        Ok(Self { format, extractor, follow, leaves_host: options.scope == Extent::Domain })
    }
}

impl Convert for Converter {
    fn accept(&self) -> &'static str {
        match self.format {
            Format::HtmlMain => self.extractor.accept(),
            Format::MarkdownNative => "text/markdown,text/plain;q=0.8,text/html;q=0.5,*/*;q=0.1",
            Format::ApiJson => "application/json,*/*;q=0.1",
        }
    }

    /// JSON goes by many types, so the body decides.
    fn reads_anything(&self) -> bool {
        self.format == Format::ApiJson
    }

    fn convert(&self, source: Source) -> Result<Extraction> {
        let mut extraction = match self.format {
            Format::ApiJson => Extraction { page: json::read(source)?, ..Extraction::default() },
            _ => self.extractor.extract(source)?,
        };
        // Links are stored and sent with every unit, so only those that may be followed stay.
        extraction
            .page
            .links
            .retain(|link| self.follow && (self.leaves_host || link.kind == LinkType::Internal));
        Ok(extraction)
    }
}
