//! Documents are converted to plain HTML, so that one writer makes the Markdown of every format.

use serde::{Deserialize, Serialize};

use super::{
    Extraction, Extractor, Page, Source, html,
    links::{self, Resolver},
    text::one_line,
    writer::MarkdownWriter,
};
use crate::base::Result;

/// HTML under construction. Text and attribute values are always escaped.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Markup(String);

impl Markup {
    pub fn open(&mut self, tag: &str) {
        self.open_with(tag, &[]);
    }

    pub fn open_with(&mut self, tag: &str, attributes: &[(&str, &str)]) {
        self.0.extend(["<", tag]);
        for (name, value) in attributes {
            self.0.extend([" ", name, "=\"", &quick_xml::escape::escape(*value), "\""]);
        }
        self.0.push('>');
    }

    pub fn close(&mut self, tag: &str) {
        self.0.extend(["</", tag, ">"]);
    }

    pub fn text(&mut self, text: &str) {
        self.0.push_str(&quick_xml::escape::partial_escape(text));
    }

    /// An element that holds only text.
    pub fn element(&mut self, tag: &str, text: &str) {
        self.open(tag);
        self.text(text);
        self.close(tag);
    }

    /// A place that `#id` leads to.
    pub fn anchor(&mut self, id: &str) {
        self.open_with("a", &[("id", id)]);
        self.close("a");
    }

    pub fn code_block(&mut self, language: Option<&str>, code: &str) {
        let class = language.map(|language| format!("language-{language}")).unwrap_or_default();
        self.open("pre");
        self.open_with("code", &[("class", &class)]);
        self.text(code);
        self.close("code");
        self.close("pre");
    }
}

/// What a converter makes of a document.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Converted {
    /// Its content. A first heading that repeats the title is written once.
    pub body: Markup,
    pub title: Option<String>,
    pub author: Option<String>,
    /// In ISO 8601.
    pub published: Option<String>,
    pub description: Option<String>,
    pub lang: Option<String>,
    /// The pages, counted from 1, that are only images.
    pub scanned_pages: Vec<u32>,
}

impl Extractor {
    pub(super) fn write_converted(
        &self,
        converted: Converted,
        source: Source,
    ) -> Result<Extraction> {
        let Converted { body, title, author, published, description, lang, .. } = converted;
        let document = html::parse(&body.0, false, source)?;
        let title = title.as_deref().map(one_line).unwrap_or_default();
        let mut resolver = Resolver::new(source.url, None);
        let links = links::collect(&[document.root()], |_| true, &mut resolver);
        let mut writer = MarkdownWriter::new(document.body(), self.style, &mut resolver);
        writer.title(&title, None);
        writer.root(document.root());
        let (markdown, anchors) = writer.finish();
        let page = Page {
            title,
            markdown,
            links,
            author,
            published,
            description,
            lang,
            ..Page::default()
        };
        Ok(Extraction { page, anchors, ..Extraction::default() })
    }
}
