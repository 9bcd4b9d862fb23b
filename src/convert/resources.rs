//! The other files that a body needs, such as those that an OpenAPI document refers to. Conversion
//! does no I/O: it names what is missing, and its caller loads that and converts again.

use std::collections::BTreeMap;

use url::Url;

use super::openapi::{MAX_DOCUMENTS, is_openapi};
use crate::base::Result;

#[derive(Default)]
pub struct Resources {
    /// Where a local file is, which its references are relative to.
    pub base: Option<Url>,
    pub loaded: BTreeMap<Url, Result<Resource>>,
    /// The OpenAPI documents that a rendered page's scripts asked for.
    pub loaded_by_scripts: Vec<Url>,
}

pub struct Resource {
    /// The address after redirects.
    pub url: Url,
    pub bytes: Vec<u8>,
}

impl Resources {
    pub const NONE: &Self =
        &Self { base: None, loaded: BTreeMap::new(), loaded_by_scripts: Vec::new() };

    /// Keeps what a page's script has loaded, if it is a document that a viewer may be drawing.
    pub fn add_from_script(&mut self, url: Url, bytes: &[u8]) {
        let has_room = self.loaded_by_scripts.len() < MAX_DOCUMENTS;
        if has_room && !self.loaded.contains_key(&url) && is_openapi(bytes) {
            self.loaded_by_scripts.push(url.clone());
            self.loaded.insert(url.clone(), Ok(Resource { url, bytes: bytes.into() }));
        }
    }
}

impl Resource {
    pub(super) fn text(&self) -> std::borrow::Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }
}
