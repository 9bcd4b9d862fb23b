//! An HTML page, with the reference that a viewer in it would draw.

use super::Viewer;
use crate::{
    base::{Code, Result},
    convert::{Extraction, Extractor, Source, decode, markup::Converted},
};

/// A page with no more Markdown than this is only the viewer's frame.
const MAX_FRAME_BYTES: usize = 300;

impl Extractor {
    pub(in crate::convert) fn read_page(&self, source: Source) -> Result<Extraction> {
        let html = decode::html(source);
        let mut own = self.read_html(&html, source)?;
        let is_blocked = own.interstitial.as_ref().is_some_and(|it| it.code == Code::Blocked);
        if self.select.is_some() || is_blocked || !Viewer::may_be_in(html.as_bytes()) {
            return Ok(own);
        }
        let viewer = Viewer::of(&html, source.url);
        let is_frame = viewer.is_drawn(source)
            || own.interstitial.is_some()
            || own.page.markdown.len() <= MAX_FRAME_BYTES;
        let documents = match viewer.read(source) {
            Ok(documents) => documents,
            Err(error) if is_frame => return Err(error),
            Err(error) => vec![Converted { notes: vec![error.message], ..Converted::default() }],
        };
        let Some(converted) = documents.into_iter().reduce(Converted::followed_by) else {
            return Ok(own);
        };
        let api = self.write_converted(converted, source)?;
        own.missing = api.missing;
        own.page.notes = api.page.notes;
        if api.page.markdown.is_empty() {
            return Ok(own);
        }
        if is_frame {
            (own.page.title, own.interstitial) = (api.page.title, None);
            (own.page.markdown, own.anchors) = Default::default();
        } else {
            own.page.markdown.push('\n');
        }
        let start = own.page.markdown.len();
        own.page.markdown.push_str(&api.page.markdown);
        own.anchors.extend(api.anchors.into_iter().map(|mut anchor| {
            anchor.offset += start;
            anchor
        }));
        Ok(own)
    }
}
