//! Pages that Swagger UI, Redoc, Scalar and their like would draw from an OpenAPI document.

use std::sync::LazyLock;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use memchr::memmem::find;
use regex::Regex;
use serde_json::value::RawValue;
use url::Url;

use crate::{
    base::Result,
    convert::{Format, Source, markup::Converted, sniff},
    url::{file_name, is_web, same_site},
};

/// A viewer's script is in the head or at the end of the body, so the rest need not be searched.
const EDGE_BYTES: usize = 8 << 10;
const VIEWER_NAMES: [&str; 6] =
    ["swagger-ui", "SwaggerUI", "redoc", "api-reference", "rapi-doc", "elements-api"];
const ADDRESS_ATTRIBUTES: [&[u8]; 2] = [b"spec-url", b"apidescriptionurl"];
/// The scripts in which Swagger UI's own package, NestJS and Swashbuckle start it.
const START_SCRIPTS: [&str; 3] = ["swagger-initializer.js", "swagger-ui-init.js", "index.js"];
/// A page may list many documents, as for each version of an API.
pub(in crate::convert) const MAX_DOCUMENTS: usize = 20;

static STARTS_VIEWER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"SwaggerUI(?:Bundle)?\s*\(|Redoc\.(?:init|hydrate)\s*\(|createApiReference\s*\(")
        .unwrap()
});
static CONFIG_ADDRESS: LazyLock<Regex> = LazyLock::new(|| quoted_after(r#"\bconfigUrl["']?\s*:"#));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| quoted_after(r#"(?:\burl["']?\s*[:=]|Redoc\.init\s*\()"#));
static INLINE_DOCUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\b(?:spec|swaggerDoc|content|data)["']?\s*[:=]\s*\{"#).unwrap());

fn quoted_after(start: &str) -> Regex {
    Regex::new(&format!(r#"{start}\s*["'`]([^"'`\n$]+)["'`]\s*(?:[,;)}}\n]|$)"#)).unwrap()
}

/// Where a viewer's page says that its documents are.
#[derive(Default)]
pub struct Viewer {
    /// Of documents, or of settings or scripts that name them.
    addresses: Vec<Url>,
    inline: Option<String>,
    is_prerendered: bool,
}

impl Viewer {
    pub fn may_be_in(html: &[u8]) -> bool {
        let (start, rest) = html.split_at(html.len().min(EDGE_BYTES));
        let end = &html[(start.len() + rest.len()).saturating_sub(EDGE_BYTES)..];
        let edges = [start, if rest.is_empty() { rest } else { end }];
        VIEWER_NAMES
            .iter()
            .any(|name| edges.iter().any(|edge| find(edge, name.as_bytes()).is_some()))
    }

    /// Only elements and scripts count, since a page about a viewer quotes the same code as text.
    pub fn of(html: &str, page: Option<&Url>) -> Self {
        let mut viewer = Self::default();
        let (mut in_script, mut has_swagger_ui, mut start_scripts) = (None, false, Vec::new());
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let value =
                        |key: &[u8]| tag.attributes.get(key).and_then(|it| str::from_utf8(it).ok());
                    let is_scalar = value(b"id") == Some("api-reference") && *tag.name == b"script";
                    let named =
                        ADDRESS_ATTRIBUTES.into_iter().chain(is_scalar.then_some(&b"data-url"[..]));
                    viewer
                        .addresses
                        .extend(named.filter_map(value).filter_map(|it| resolve(it, page)));
                    if let Some(settings) = value(b"data-configuration").filter(|_| is_scalar) {
                        viewer.add_settings(settings, page);
                    }
                    has_swagger_ui |= value(b"id") == Some("swagger-ui");
                    in_script = (*tag.name == b"script").then_some(is_scalar);
                    start_scripts
                        .extend(in_script.and(value(b"src")).and_then(|src| resolve(src, page)));
                }
                Token::String(text) => match (in_script, String::from_utf8_lossy(&text)) {
                    (Some(true), text) if is_openapi(text.trim().as_bytes()) => {
                        viewer.inline = Some(text.into())
                    }
                    (Some(false), text) if STARTS_VIEWER.is_match(&text) => {
                        viewer.add_settings(&text, page)
                    }
                    _ => {}
                },
                _ => in_script = None,
            }
        }
        if has_swagger_ui && viewer.addresses.is_empty() {
            let is_own = |url: &Url| page.is_some_and(|page| same_site(page, url));
            viewer.addresses = start_scripts
                .into_iter()
                .filter(|url| is_own(url) && START_SCRIPTS.contains(&&*file_name(url)))
                .collect();
        }
        viewer
    }

    /// Reads a script or JSON for a document, or else for its address.
    fn add_settings(&mut self, settings: &str, page: Option<&Url>) {
        let mut objects =
            INLINE_DOCUMENT.find_iter(settings).take(MAX_DOCUMENTS).filter_map(|found| {
                serde_json::Deserializer::from_str(&settings[found.end() - 1..])
                    .into_iter::<&RawValue>()
                    .next()?
                    .ok()
            });
        let inline = objects
            .find(|json| is_openapi(json.get().as_bytes()))
            .map(|json| json.get().to_owned());
        self.inline = self.inline.take().or(inline);
        self.is_prerendered |= settings.contains("Redoc.hydrate");
        let all = |pattern: &Regex| {
            pattern
                .captures_iter(settings)
                .filter_map(|found| resolve(&unescaped(&found[1]), page))
                .collect::<Vec<_>>()
        };
        // Beside the address of further settings stands only that of Swagger UI's sample.
        let named =
            Some(all(&CONFIG_ADDRESS)).filter(|urls| !urls.is_empty() && self.addresses.is_empty());
        for url in named.unwrap_or_else(|| all(&ADDRESS)) {
            if !self.addresses.contains(&url) {
                self.addresses.push(url);
            }
        }
    }

    /// Whether the page already shows what the viewer draws, as one does that Redoc has prerendered.
    pub fn is_drawn(&self, source: Source) -> bool {
        self.is_prerendered || !source.resources.loaded_by_scripts.is_empty()
    }

    /// The documents that have been loaded, and one that names those which are yet to be.
    pub fn read(mut self, source: Source) -> Result<Vec<Converted>> {
        let (mut documents, mut missing, mut failure) = (Vec::new(), Vec::new(), None);
        self.addresses.extend(source.resources.loaded_by_scripts.iter().cloned());
        let mut next = 0;
        while let Some(url) =
            self.addresses.get(next).filter(|_| self.inline.is_none() && next < MAX_DOCUMENTS)
        {
            next += 1;
            match source.resources.loaded.get(url) {
                _ if self.addresses[..next - 1].contains(url) => {}
                None => missing.push(url.clone()),
                Some(Err(error)) => failure = failure.or(Some(error.clone())),
                Some(Ok(it)) if is_openapi(&it.bytes) => {
                    documents.push(super::read(&it.text(), Some(&it.url), source)?)
                }
                Some(Ok(it)) => self.add_settings(&it.text(), source.url),
            }
        }
        if let Some(inline) = &self.inline {
            return Ok(vec![super::read(inline, source.url, source)?]);
        }
        match failure {
            Some(error) if documents.is_empty() && missing.is_empty() => return Err(error),
            Some(error) => {
                documents.push(Converted { notes: vec![error.message], ..Converted::default() })
            }
            None => {}
        }
        documents
            .extend((!missing.is_empty()).then(|| Converted { missing, ..Converted::default() }));
        Ok(documents)
    }
}

pub(in crate::convert) fn is_openapi(bytes: &[u8]) -> bool {
    sniff::structured(Source::of(bytes)) == Some(Format::OpenApi)
}

fn resolve(address: &str, page: Option<&Url>) -> Option<Url> {
    let mut url = Url::options().base_url(page).parse(address).ok()?;
    url.set_fragment(None);
    (is_web(&url) || page.is_some_and(|page| page.scheme() == url.scheme())).then_some(url)
}

/// Templates write `/` as `\/` and `-` as `\u002D`.
fn unescaped(literal: &str) -> String {
    serde_json::from_str(&format!("\"{literal}\"")).unwrap_or_else(|_| literal.into())
}
