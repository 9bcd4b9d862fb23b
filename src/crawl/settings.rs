//! The one digest of all, besides the site, that decides what a page's text is.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    base::to_json,
    convert::{ExtractOptions, Format, StructureOptions},
    fetch::{Action, Fetcher, ReadOptions},
};

/// A stored page is reused only under the same settings. The default is for unknown ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// What the user asked to keep of a page.
    options: u32,
    /// The converter that read the page, and its version. A plan has neither.
    format: Format,
    extractor: u32,
    /// Who asks, and for what.
    request: u32,
}

impl Settings {
    /// `format` names the converter, and `links` says which of a page's links it gives.
    pub fn new(
        ReadOptions { extract, render, fetch }: &ReadOptions,
        fetcher: &Fetcher,
        format: impl Serialize,
        links: impl Serialize,
    ) -> Self {
        let credentials =
            (&fetch.header, &fetch.cookie, fetcher.login(), fetcher.secrets().is_empty());
        let mut options = json!((format, shaping(extract), render.render, &render.wait_for));
        let mut request = json!((credentials, &fetch.user_agent, fetch.max_bytes, links));
        // What is not set adds nothing, so that the pages which were stored without it stay valid.
        let (steps, identity) = (render.steps_without_values(), fetcher.saved_identity());
        if let (Value::Array(options), false) = (&mut options, steps.is_empty()) {
            options.push(json!((steps, render.max_rounds)));
        }
        let typed: Vec<_> = render.actions.0.iter().filter_map(Action::value).collect();
        if let (Value::Array(request), false) =
            (&mut request, identity.is_empty() && typed.is_empty())
        {
            request.push(json!((identity, typed)));
        }
        Self { options: digest(options), request: digest(request), ..Self::default() }
    }

    /// These settings, for a page of this format.
    pub fn with(self, format: Format) -> Self {
        Self { format, extractor: format.version(), ..self }
    }

    pub fn format(self) -> Format {
        self.format
    }

    /// Whether a page that was read under `earlier` would come out the same now.
    pub fn can_reuse(self, earlier: Self) -> bool {
        self.with(earlier.format) == earlier
    }

    /// Whether the user has changed what is kept of a page since `earlier`.
    pub fn has_new_options(self, earlier: Self) -> bool {
        earlier != Self::default() && earlier.options != self.options
    }

    /// Differs if the same response could give another text.
    pub fn conversion(self) -> String {
        format!("{:08x}-{}", self.options, self.extractor)
    }
}

/// The options, less those for structured data that are not set.
fn shaping(extract: &ExtractOptions) -> Value {
    let (mut options, unset) = (json!(extract), json!(StructureOptions::default()));
    if let Value::Object(options) = &mut options {
        options.retain(|name, value| unset.get(name) != Some(value));
    }
    options
}

/// Enough bits to notice a change, and too few to confirm a guess at a credential.
fn digest(value: impl Serialize) -> u32 {
    (xxh3_64(to_json(&value).as_bytes()) >> 32) as u32
}
