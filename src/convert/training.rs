//! What `bench/train` needs of the extractor: the scorer's features, and a way to try a model.

use super::{
    Extractor,
    content::{self, Model},
    dom::Dom,
    metadata::{HeadMetadata, JsonLd},
};

impl Extractor {
    pub fn with_model(mut self, model: &'static [u8]) -> Self {
        self.model = Model::read(model);
        self
    }

    /// The text of each block, with its features for the first pass and for the second.
    pub fn examples(&self, html: &str, url: Option<&url::Url>) -> Vec<(String, Vec<u8>, Vec<u8>)> {
        let Some(document) = Dom::parse(html, false) else { return Vec::new() };
        let head = HeadMetadata::read(&document);
        content::drop_hidden(document.body(), false);
        content::examples(document.body(), &head, &JsonLd::read(&head.json_ld), url, self.model)
    }
}
