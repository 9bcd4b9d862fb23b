//! What `bench/train` needs of the extractor: the scorer's features, and a way to try a model.

use xxhash_rust::xxh3::Xxh3;

use super::{
    Extractor,
    content::{self, Example},
    dom::{Dom, weak_terms},
    metadata::{HeadMetadata, JsonLd},
};

/// Pages whose blocks between them exercise the features.
const PROBES: [&str; 6] = [
    include_str!("../../__test__/cases/product-description-lost.html"),
    include_str!("../../__test__/cases/question-or-answer-lost.html"),
    include_str!("../../__test__/cases/recipe-ingredients-lost.html"),
    include_str!("../../__test__/cases/standfirst-lost.html"),
    include_str!("../../__test__/cases/table-layout-menu-kept.html"),
    include_str!("../../__test__/cases/code-one-element-per-line.html"),
];

impl Extractor {
    #[cfg(feature = "training")]
    pub fn with_model(mut self, model: &'static [u8]) -> Self {
        self.model = content::Model::read(model);
        self
    }

    pub fn examples(&self, html: &str, url: Option<&url::Url>) -> Vec<Example> {
        let Some(dom) = Dom::parse(html, false) else { return Vec::new() };
        let head = HeadMetadata::read(&dom);
        content::drop_hidden(dom.body(), false);
        content::examples(dom.body(), &head, &JsonLd::read(&head.json_ld), url, self.model)
    }

    /// A digest of what the features mean: their values for the probes, and the names that they count.
    pub fn feature_fingerprint(&self) -> u64 {
        let url = "https://a.example/blog/products/one-two".parse().ok();
        let mut digest = Xxh3::new();
        for example in PROBES.iter().flat_map(|html| self.examples(html, url.as_ref())) {
            digest.update(format!("{:?}", (example.text, example.terms)).as_bytes());
            digest.update(&example.features);
        }
        weak_terms().for_each(|terms| digest.update(terms.as_bytes()));
        digest.digest()
    }
}

#[test]
fn the_model_was_trained_on_these_features() {
    let extractor = Extractor::new(&Default::default()).unwrap();
    assert_eq!(
        extractor.model.fingerprint,
        extractor.feature_fingerprint(),
        "The features have changed. Train the model again: see docs/extraction.md."
    );
}
