//! The Markdown and HTML that notebooks and OpenAPI documents hold, as markup.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::markup::Markup;
use crate::text::is_listed;

/// Any other tag is text, as in `List<String>` and `<title>`, which would swallow all after it.
const ELEMENTS: &str = "a b i u s p em strong del sub sup kbd tt code pre div span font center small \
    h1 h2 h3 h4 h5 h6 ul ol li dl dt dd table thead tbody tfoot tr th td caption blockquote details \
    summary figure figcaption br hr img input";
const VOID_ELEMENTS: &str = "br hr img input";
const ATTRIBUTES: &str = "href src alt id name class colspan rowspan start type checked data-tex";

impl Markup {
    /// Its highest headings get `top_level`, unless that is 1, which leaves all as they are.
    pub fn markdown(&mut self, markdown: &str, top_level: usize) {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_MATH;
        let events: Vec<_> = Parser::new_ext(markdown, options).collect();
        let levels = events.iter().filter_map(|event| match event {
            Event::End(TagEnd::Heading(level)) => Some(*level as usize),
            _ => None,
        });
        let shift = top_level.saturating_sub(levels.min().unwrap_or(1));
        let shifted =
            |level| HeadingLevel::try_from(level as usize + shift).unwrap_or(HeadingLevel::H6);
        let math = |tex: &str, is_display| {
            let mut markup = Self::default();
            markup.math(tex, is_display);
            Event::InlineHtml(markup.into_html().into())
        };
        let events = events.into_iter().map(|event| match event {
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                Event::Start(Tag::Heading { level: shifted(level), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(shifted(level))),
            Event::InlineMath(tex) => math(&tex, false),
            Event::DisplayMath(tex) => math(&tex, true),
            event => event,
        });
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events);
        self.html(&html);
    }

    /// Closes what it leaves open, and nothing else, so that it cannot reach the rest of the document.
    pub fn html(&mut self, html: &str) {
        let mut open: Vec<String> = Vec::new();
        let mut unshown = None;
        for token in
            Tokenizer::new_with_emitter(html, DefaultEmitter::<usize>::new_with_span()).flatten()
        {
            let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
            match token {
                Token::EndTag(tag) if unshown.as_ref() == Some(&tag.name) => unshown = None,
                _ if unshown.is_some() => {}
                Token::String(string) => self.text(&text(&string)),
                Token::StartTag(tag) => match text(&tag.name) {
                    name if is_listed(ELEMENTS, &name) => {
                        self.open_as(&name, &tag);
                        open.extend((!is_listed(VOID_ELEMENTS, &name)).then_some(name));
                    }
                    name if is_listed("script style", &name)
                        && html.contains(&format!("</{name}>")) =>
                    {
                        unshown = Some(tag.name);
                    }
                    _ => self.text(&html[tag.span.start..tag.span.end]),
                },
                Token::EndTag(tag) => {
                    match open.iter().rposition(|name| name.as_bytes() == &tag.name[..]) {
                        Some(at) => open.drain(at..).rev().for_each(|name| self.close(&name)),
                        None if is_listed(ELEMENTS, &text(&tag.name)) => {}
                        None => self.text(&html[tag.span.start..tag.span.end]),
                    }
                }
                _ => {}
            }
        }
        open.iter().rev().for_each(|name| self.close(name));
    }

    fn open_as(&mut self, name: &str, tag: &StartTag<usize>) {
        let attributes = tag.attributes.iter().filter_map(|(key, value)| {
            Some((str::from_utf8(key).ok()?, str::from_utf8(value).ok()?))
        });
        self.open_with(
            name,
            &attributes.filter(|(key, _)| is_listed(ATTRIBUTES, key)).collect::<Vec<_>>(),
        );
    }
}
