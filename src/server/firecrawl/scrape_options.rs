//! Firecrawl's options for one page, of v1 and v2, as cyte's.

use std::{collections::BTreeMap, num::NonZeroU32, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::{Object, check_header_count, read, refuse_others};
use crate::{
    base::options::Seconds,
    convert::Fields,
    fetch::{Actions, Screenshot},
    jobs::extract::PageOptions,
    server::error::{ApiError, ApiResult},
};

const MAX_VIEWPORT: [u16; 2] = [7680, 4320];

/// How each page is read. An option that is not listed, and would change the result, is refused.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ScrapeOptions {
    /// markdown, html, rawHtml, links, images, screenshot or json. The default is markdown.
    formats: Vec<Format>,
    /// False keeps menus and footers too.
    only_main_content: Option<bool>,
    /// Keep only the elements that match these CSS selectors.
    include_tags: Vec<String>,
    /// Drop the elements that match these CSS selectors.
    exclude_tags: Vec<String>,
    /// Sent to the page's own origin only.
    headers: BTreeMap<String, String>,
    /// Use a browser, and wait so many milliseconds.
    wait_for: u32,
    /// Milliseconds allowed for a page.
    timeout: Option<NonZeroU32>,
    /// Steps of the types click, write, press, scroll and wait.
    actions: Vec<Object>,
    /// Only `languages`.
    location: Location,
    /// "basic" or "auto". Both use the server's own route to the network.
    proxy: Option<String>,
    /// Only a PDF's `maxPages` has an effect.
    parsers: Vec<Value>,
    /// Only true.
    remove_base64_images: Option<bool>,
    /// In v1, the schema and prompt of the json format.
    #[serde(alias = "extract")]
    json_options: Option<Object>,
    /// cyte's own: data by CSS selectors, given as `data`.
    fields: Fields,
    /// cyte's own: the page's tables, given as `tables`.
    tables: bool,
    /// cyte's own: adds `meta` and `jsonLd` to the metadata.
    metadata: bool,
    #[serde(flatten)]
    #[schemars(skip)]
    pub others: Object,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name, or an object with a type")]
#[schemars(inline)]
enum Format {
    Name(String),
    Detailed(Object),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(inline)]
struct Location {
    languages: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    others: Object,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JsonFormat {
    schema: Option<Object>,
    prompt: Option<String>,
    system_prompt: Option<String>,
    #[serde(flatten)]
    others: Object,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScreenshotFormat {
    full_page: bool,
    viewport: Option<Viewport>,
}

#[derive(Deserialize)]
struct Viewport {
    width: u16,
    height: u16,
}

/// Which parts of a page its document has, besides those that are there only if they were asked for.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub markdown: bool,
    pub data: DataKey,
    pub all_metadata: bool,
}

/// The name under which a page's data goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DataKey {
    #[default]
    Data,
    Json,
    Extract,
}

impl ScrapeOptions {
    pub fn deadline(&self) -> Option<Duration> {
        self.timeout.map(|ms| Duration::from_millis(ms.get().into()))
    }

    /// Sets in `page` what the client asks for.
    pub fn apply(mut self, page: &mut PageOptions) -> ApiResult<Layout> {
        self.refuse_unsupported()?;
        check_header_count("headers", self.headers.len())?;
        let mut layout = Layout { all_metadata: self.metadata, ..Layout::default() };
        layout.markdown = self.formats.is_empty();
        for format in std::mem::take(&mut self.formats) {
            self.apply_format(format, page, &mut layout)?;
        }
        let read = &mut page.read;
        if let Some(deadline) = self.deadline() {
            read.fetch.timeout = Seconds(deadline.as_secs_f64());
        }
        let languages = Some(self.location.languages.join(",")).filter(|list| !list.is_empty());
        let languages = languages.map(|list| ("Accept-Language".to_owned(), list));
        read.fetch.add_headers(languages.into_iter().chain(self.headers));

        let selector = |tags: Vec<String>| Some(tags.join(", ")).filter(|css| !css.is_empty());
        read.extract.select = selector(self.include_tags);
        read.extract.remove = selector(self.exclude_tags);
        read.extract.full = self.only_main_content == Some(false);
        let structure = &mut read.extract.structure;
        (structure.metadata, structure.tables, structure.fields) = (true, self.tables, self.fields);

        let pause = (self.wait_for > 0).then(|| json!({ "wait": self.wait_for }));
        let steps = |name, steps: Value| {
            Actions::try_from(steps).map(|it| it.0).map_err(|why| ApiError::invalid(name, why))
        };
        let steps =
            [steps("waitFor", Value::from_iter(pause))?, steps("actions", json!(self.actions))?];
        read.render.actions = Actions(steps.concat());
        let max_pages = self.parsers.iter().find_map(|parser| parser["maxPages"].as_u64());
        read.extract.max_pdf_pages = max_pages.map(|pages| pages.clamp(1, u32::MAX.into()) as u32);
        Ok(layout)
    }

    fn refuse_unsupported(&self) -> ApiResult<()> {
        refuse_others(&self.others, "")?;
        refuse_others(&self.location.others, "location.")?;
        for parser in self.parsers.iter().filter_map(Value::as_object) {
            let is_other = |(name, value): &(&String, &Value)| match name.as_str() {
                "mode" => *value == "ocr",
                name => name != "type" && name != "maxPages",
            };
            let others =
                parser.iter().filter(is_other).map(|(name, it)| (name.clone(), it.clone()));
            refuse_others(&others.collect(), "parsers.")?;
        }
        match (self.proxy.as_deref(), self.remove_base64_images) {
            (_, Some(false)) => Err(ApiError::unsupported("\"removeBase64Images\": false")),
            (None | Some("basic" | "auto"), _) => Ok(()),
            (Some(other), _) => {
                Err(ApiError::unsupported(format_args!("the \"proxy\" {other:.40?}")))
            }
        }
    }

    fn apply_format(
        &self,
        format: Format,
        page: &mut PageOptions,
        layout: &mut Layout,
    ) -> ApiResult<()> {
        let (name, details) = match format {
            Format::Name(name) => (name, None),
            Format::Detailed(mut details) => match details.remove("type") {
                Some(Value::String(name)) => (name, Some(details)),
                _ => return Err(ApiError::invalid("formats", "an object needs a type")),
            },
        };
        let forms = &mut page.read.extract.structure.forms;
        match name.as_str() {
            "markdown" => layout.markdown = true,
            "html" => forms.html = true,
            "rawHtml" => forms.raw_html = true,
            "links" => forms.links = true,
            "images" => forms.images = true,
            "screenshot" | "screenshot@fullPage" => {
                let mut screenshot = screenshot(read(details.unwrap_or_default())?)?;
                screenshot.full_page |= name != "screenshot";
                page.read.render.screenshot = Some(screenshot);
            }
            "json" | "extract" => {
                layout.data = if name == "json" { DataKey::Json } else { DataKey::Extract };
                let details = details.or_else(|| self.json_options.clone());
                apply_json(read(details.unwrap_or_default())?, page)?;
            }
            other => return Err(ApiError::unsupported(format_args!("the format {other:.40?}"))),
        }
        Ok(())
    }
}

fn screenshot(ScreenshotFormat { full_page, viewport }: ScreenshotFormat) -> ApiResult<Screenshot> {
    let [max_width, max_height] = MAX_VIEWPORT;
    match viewport {
        None => Ok(Screenshot { full_page, ..Screenshot::default() }),
        Some(Viewport { width, height })
            if (1..=max_width).contains(&width) && (1..=max_height).contains(&height) =>
        {
            Ok(Screenshot { width, height, full_page })
        }
        Some(_) => {
            Err(ApiError::invalid("viewport", format!("the most is {max_width} by {max_height}")))
        }
    }
}

fn apply_json(format: JsonFormat, page: &mut PageOptions) -> ApiResult<()> {
    let JsonFormat { schema, prompt, system_prompt, others } = format;
    refuse_others(&others, "json.")?;
    let prompts: Vec<_> = system_prompt.into_iter().chain(prompt).collect();
    if schema.is_none() && prompts.is_empty() {
        return Err(ApiError::invalid("formats", "json needs a schema or a prompt"));
    }
    if !page.schema.model.is_named()? {
        let problem = "json needs a model. Start cyte serve with --model";
        return Err(ApiError::invalid("formats", problem));
    }
    let schema = schema.map_or_else(|| json!({ "type": "object" }), Value::Object);
    page.schema.schema = schema.try_into().map_err(|why| ApiError::invalid("schema", why))?;
    page.schema.prompt = Some(prompts.join("\n\n"));
    Ok(())
}
