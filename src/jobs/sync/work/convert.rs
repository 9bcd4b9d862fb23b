//! A manifest's three extractors.

use xxhash_rust::xxh3::xxh3_64;

use super::json;
use crate::{
    base::{Result, to_json},
    convert::{EXTRACTOR_VERSION, Extraction, Extractor, LinkType, Source},
    fetch::{Convert, RenderOptions},
    jobs::sync::{manifest::Format, options::WalkOptions},
};

pub struct Converter {
    format: Format,
    extractor: Extractor,
    follow: bool,
}

impl Converter {
    pub fn new(format: Format, follow: bool, options: &WalkOptions) -> Result<Self> {
        Ok(Self { format, follow, extractor: Extractor::new(&options.extract())?.with_anchors() })
    }
}

/// A digest of all but the site that decides what a page's text is.
pub fn shaping(format: Format, options: &WalkOptions, render: &RenderOptions) -> String {
    let settings = match format {
        Format::ApiJson => to_json(&format),
        _ => to_json(&(format, EXTRACTOR_VERSION, &options.select, &options.remove, render.render)),
    };
    format!("{:016x}", xxh3_64(settings.as_bytes()))
}

impl Convert for Converter {
    fn accept(&self) -> &'static str {
        match self.format {
            Format::HtmlMain => self.extractor.accept(),
            Format::MarkdownNative => "text/markdown,text/plain;q=0.8,text/html;q=0.5,*/*;q=0.1",
            Format::ApiJson => "application/json,*/*;q=0.1",
        }
    }

    fn wants(&self) -> fn(&str) -> bool {
        match self.format {
            // JSON goes by many types, so the body decides.
            Format::ApiJson => |_| true,
            _ => self.extractor.wants(),
        }
    }

    fn convert(&self, source: Source) -> Result<Extraction> {
        let mut extraction = match self.format {
            Format::ApiJson => Extraction { page: json::read(source)?, ..Extraction::default() },
            _ => self.extractor.extract(source)?,
        };
        // Links are stored and sent with every unit, so only those that may be followed stay.
        extraction.page.links.retain(|link| self.follow && link.kind == LinkType::Internal);
        Ok(extraction)
    }
}
