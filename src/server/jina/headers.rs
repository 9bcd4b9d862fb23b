//! Jina Reader's request headers, as cyte's options.

use std::time::Duration;

use axum::http::HeaderMap;

use crate::{
    base::options::Seconds,
    fetch::{Render, Screenshot},
    jobs::extract::PageOptions,
    server::error::{ApiError, ApiResult},
};

const MAX_TIMEOUT_SECONDS: f64 = 180.0;

/// Each header that is honoured, and what it does.
pub const SUPPORTED: [(&str, &str); 16] = [
    ("X-Respond-With", "content, markdown (the whole page), html, text, screenshot or pageshot"),
    ("X-Return-Format", "The same as X-Respond-With"),
    ("X-Target-Selector", "Keep only the elements that match"),
    ("X-Remove-Selector", "Drop the elements that match"),
    ("X-Wait-For-Selector", "Use a browser, and wait until an element matches"),
    ("X-Engine", "browser, or direct for none"),
    ("X-Timeout", "Seconds allowed"),
    ("X-Token-Budget", "Fail if the page has more tokens"),
    ("X-Retain-Images", "all or none"),
    ("X-Retain-Links", "all or text"),
    ("X-With-Links-Summary", "List the page's links too"),
    ("X-With-Images-Summary", "List the content's images too"),
    ("X-Set-Cookie", "Cookies for the page's own origin"),
    ("X-User-Agent", "The User-Agent to send"),
    ("X-Referer", "The Referer to send"),
    ("X-Locale", "The Accept-Language to send"),
];

/// These would change the result. Any other header may be a proxy's, or is about Jina's cache.
const UNSUPPORTED: [&str; 11] = [
    "x-proxy",
    "x-proxy-url",
    "x-with-generated-alt",
    "x-with-iframe",
    "x-keep-img-data-url",
    "x-instruction",
    "x-json-schema",
    "x-markdown-chunking",
    "x-max-tokens",
    "x-robots-txt",
    "x-no-gfm",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    /// The main content, under a few lines about the page.
    #[default]
    Content,
    Markdown,
    Html,
    Text,
    Screenshot,
    Pageshot,
}

/// What the headers ask of the answer, besides how the page is read.
#[derive(Default)]
pub struct Wishes {
    pub form: Form,
    pub lists_links: bool,
    pub token_budget: Option<usize>,
    pub deadline: Option<Duration>,
}

pub fn apply(headers: &HeaderMap, page: &mut PageOptions) -> ApiResult<Wishes> {
    let all = |name: &str| {
        let values = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        Some(values.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let word = |name: &str| all(name).map(|text| text.to_ascii_lowercase());
    let is_on = |name: &str| word(name).is_some_and(|it| !matches!(&*it, "false" | "0" | "none"));
    let refused =
        |name: &str| ApiError::unsupported(format_args!("this value of the header {name}"));
    let mut names = headers.keys().map(|name| name.as_str());
    if let Some(name) =
        names.find(|it| (UNSUPPORTED.contains(it) || it.starts_with("x-md-")) && is_on(it))
    {
        return Err(ApiError::unsupported(format_args!("the header {name}")));
    }
    let read = &mut page.read;
    let form = match word("X-Respond-With").or_else(|| word("X-Return-Format")).as_deref() {
        None | Some("content" | "default") => Form::Content,
        Some("markdown") => Form::Markdown,
        Some("html") => Form::Html,
        Some("text") => Form::Text,
        Some("screenshot") => Form::Screenshot,
        Some("pageshot") => Form::Pageshot,
        Some(_) => return Err(refused("X-Respond-With")),
    };
    read.render.render = match word("X-Engine").as_deref() {
        None | Some("auto") => read.render.render,
        Some("direct" | "curl") => Render::Never,
        // The operator's refusal of a browser stands.
        Some("browser") if read.render.render != Render::Never => Render::Always,
        Some(_) => return Err(refused("X-Engine")),
    };
    let keeps = |name, off: &[&str]| match word(name).as_deref() {
        None | Some("all") => Ok(true),
        Some(value) if off.contains(&value) => Ok(false),
        Some(_) => Err(refused(name)),
    };
    read.extract.images = keeps("X-Retain-Images", &["none"])?;
    read.extract.links = keeps("X-Retain-Links", &["text"])?;
    (read.extract.select, read.extract.remove) =
        (all("X-Target-Selector"), all("X-Remove-Selector"));
    read.extract.full = matches!(form, Form::Markdown | Form::Text | Form::Html);
    let forms = &mut read.extract.structure.forms;
    let is_narrowed = read.extract.select.is_some() || read.extract.remove.is_some();
    (forms.html, forms.raw_html) = (form == Form::Html, form == Form::Html && !is_narrowed);
    (forms.text, forms.images) = (form == Form::Text, is_on("X-With-Images-Summary"));
    read.render.wait_for = all("X-Wait-For-Selector");
    read.render.screenshot = matches!(form, Form::Screenshot | Form::Pageshot)
        .then(|| Screenshot { full_page: form == Form::Pageshot, ..Screenshot::default() });

    let forwarded =
        [("User-Agent", "X-User-Agent"), ("Referer", "X-Referer"), ("Accept-Language", "X-Locale")];
    let forwarded = forwarded.map(|(name, given)| (name, all(given)));
    let sent =
        forwarded.into_iter().chain([("Cookie", all("X-Set-Cookie").map(|it| cookies(&it)))]);
    read.fetch.add_headers(sent.filter_map(|(name, value)| Some((name.to_owned(), value?))));

    let number = |name: &str, max: f64| {
        let parse = |text: String| text.parse().ok().filter(|&it: &f64| it > 0.0 && it <= max);
        let wrong = || ApiError::invalid(name, format!("expected a number above 0, up to {max}"));
        all(name).map(|text| parse(text).ok_or_else(wrong)).transpose()
    };
    let seconds = number("X-Timeout", MAX_TIMEOUT_SECONDS)?;
    read.fetch.timeout = seconds.map_or(read.fetch.timeout, Seconds);
    Ok(Wishes {
        form,
        lists_links: is_on("X-With-Links-Summary"),
        token_budget: number("X-Token-Budget", u32::MAX.into())?.map(|tokens| tokens as usize),
        // A page that never settles is taken as it is when its time is up, which takes a moment.
        deadline: seconds.map(|seconds| Duration::from_secs_f64(seconds + 5.0)),
    })
}

/// The pairs in a list of `Set-Cookie` values, less their attributes.
fn cookies(list: &str) -> String {
    const ATTRIBUTES: [&str; 6] = ["domain", "path", "expires", "max-age", "samesite", "priority"];
    let parts = list.split(';').flat_map(|part| part.split(", ")).map(str::trim);
    let is_pair = |part: &&str| {
        part.split_once('=')
            .is_some_and(|(name, _)| !ATTRIBUTES.contains(&&*name.to_ascii_lowercase()))
    };
    parts.filter(is_pair).collect::<Vec<_>>().join("; ")
}
