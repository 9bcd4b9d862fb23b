//! A page that a browser has saved as one MIME file.

use mailparse::MailHeaderMap;
use url::Url;

use super::{Extraction, Extractor, Source, decode};
use crate::{
    base::{Error, Result},
    url::{Address, is_web},
};

impl Extractor {
    pub(super) fn read_mhtml(&self, source: Source) -> Result<Extraction> {
        let damaged = |cause: &dyn std::fmt::Display| Error::damaged(source.subject(), cause);
        let bytes = source.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source.bytes);
        let archive =
            mailparse::parse_mail(bytes.trim_ascii_start()).map_err(|cause| damaged(&cause))?;
        // The page comes first, and then its frames.
        let page = archive.parts().find(|part| part.ctype.mimetype == "text/html");
        let page = page.ok_or_else(|| damaged(&"it holds no HTML"))?;
        let bytes = &page.get_body_raw().map_err(|cause| damaged(&cause))?;
        let header = |name| page.headers.get_first_value(name);
        let saved_from =
            header("Content-Location").and_then(|it| Url::parse(&it).ok()).filter(is_web);
        let saved_from = saved_from.map(|url| Address::of(url).url);
        let content_type = header("Content-Type");
        let inner = Source {
            bytes,
            url: saved_from.as_ref().or(source.url),
            content_type: content_type.as_deref(),
            ..source
        };
        let extraction = self.read_html(&decode::html(inner), inner)?;
        // The file is the page now, wherever that once led or pointed.
        Ok(Extraction {
            refresh: None,
            declared: Default::default(),
            frames: Vec::new(),
            ..extraction
        })
    }
}
