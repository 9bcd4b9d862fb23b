//! Documents are converted to plain HTML, so that one writer makes the Markdown of every format.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Extraction, Extractor, Page, Source,
    dom::Tag,
    html,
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

    /// Text whose newlines are line breaks.
    pub fn lines(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            self.0.push_str(if index > 0 { "<br>" } else { "" });
            self.text(line);
        }
    }

    /// A line in bold.
    pub fn label(&mut self, text: &str) {
        self.element("dt", text);
    }

    pub fn math(&mut self, tex: &str, is_display: bool) {
        self.open_with(
            "span",
            &[("data-tex", tex), ("class", if is_display { "display" } else { "" })],
        );
        self.text(tex);
        self.close("span");
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn into_html(self) -> String {
        self.0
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
    /// Stands for the title, but is no part of the text.
    pub label: Option<String>,
    pub author: Option<String>,
    /// In ISO 8601.
    pub published: Option<String>,
    pub description: Option<String>,
    pub lang: Option<String>,
    /// The pages, counted from 1, that are only images.
    pub scanned_pages: Vec<u32>,
    /// What else could not be read.
    pub notes: Vec<String>,
    /// See `Extraction::missing`.
    pub missing: Vec<Url>,
}

impl Converted {
    pub fn followed_by(mut self, next: Self) -> Self {
        next.title.iter().for_each(|title| self.body.element("h1", title));
        self.body.0.push_str(&next.body.0);
        self.notes.extend(next.notes);
        self.missing.extend(next.missing);
        self
    }
}

impl Extractor {
    pub(super) fn write_converted(
        &self,
        converted: Converted,
        source: Source,
    ) -> Result<Extraction> {
        let Converted {
            body,
            title,
            label,
            author,
            published,
            description,
            lang,
            scanned_pages,
            mut notes,
            missing,
        } = converted;
        let document = html::parse(&body.0, self.options.structure.needs_all_attributes(), source)?;
        let structured = self.structure_of(&document, source)?;
        let title = title.as_deref().map(one_line).filter(|title| !title.is_empty());
        let mut resolver = Resolver::new(source.url, None);
        let links = links::collect(&[document.root()], |_| true, &mut resolver);
        let mut writer = MarkdownWriter::new(document.body(), self.style, &mut resolver);
        writer.title(title.as_deref().unwrap_or_default(), None);
        writer.root(document.root());
        let (markdown, anchors) = writer.finish();
        let heading =
            || Some(document.body().descendants().find(|node| node.tag() == Tag::H1)?.text());
        let title = title
            .or(label.as_deref().map(one_line))
            .or_else(heading)
            .or(source.file_name().map(|name| one_line(&name)))
            .unwrap_or_default();
        notes.extend(scanned_note(&scanned_pages, source.subject()));
        let page = Page {
            title,
            markdown,
            links,
            author,
            published,
            description,
            lang,
            notes,
            structured,
            ..Page::default()
        };
        Ok(Extraction { page, anchors, missing, ..Extraction::default() })
    }
}

fn scanned_note(pages: &[u32], subject: &str) -> Option<String> {
    let list = page_list(pages)?;
    Some(format!(
        "{subject} has only a scanned image on {list}. Its text needs OCR, which cyte does not do."
    ))
}

/// Such as `page 2` or `pages 2, 5-7`, if there are any.
pub fn page_list(pages: &[u32]) -> Option<String> {
    let runs = pages.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if pages.len() == 1 { "page" } else { "pages" };
    (!pages.is_empty()).then(|| format!("{noun} {}", runs.collect::<Vec<_>>().join(", ")))
}
