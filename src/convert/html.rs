//! The path of an HTML page: parse, select, write.

use url::Url;

use super::{
    Declarations, Extraction, Extractor, Page, PageMetadata, Refresh, Source, Structured, content,
    dom::{Dom, DomNode, DropReason, MAX_NODES},
    interstitial,
    links::{self, Resolver},
    metadata::{self, HeadMetadata, JsonLd},
    writer::MarkdownWriter,
};
use crate::{
    base::{Code, Error, Result},
    url::same_site,
};

/// A page that only says where it redirects to has no more text.
const MAX_STUB_SIZE: u32 = 60;

impl Extractor {
    pub(super) fn read_html(&self, html: &str, source: Source) -> Result<Extraction> {
        let wanted = &self.options.structure;
        let has_selectors = self.select.is_some() || self.remove.is_some();
        let document = parse(html, has_selectors || wanted.needs_all_attributes(), source)?;
        let (body, url) = (document.body(), source.url);
        let head = HeadMetadata::read(&document);
        let json_ld = JsonLd::read(&head.json_ld);
        let mut resolver = Resolver::new(url, head.base);
        let data = self.read_fields(&document, &mut resolver, source)?;
        let selected = self.select.as_ref().map(|selector| outermost(selector.find(&document)));
        for node in self.remove.iter().flat_map(|selector| selector.find(&document)) {
            node.drop_as(DropReason::Removed);
        }
        let links = match (self.options.narrows_links, &selected) {
            (true, Some(roots)) => links::collect(roots, DomNode::is_kept, &mut resolver),
            (narrows, _) => {
                links::collect(&[document.root()], |node| !narrows || node.is_kept(), &mut resolver)
            }
        };

        content::drop_hidden(body, self.options.full || selected.is_some());
        let declared_body =
            json_ld.body.as_deref().filter(|text| self.select.is_none() && is_thin(body, text));
        let declared_body =
            declared_body.map(|text| parse(&as_html(text), false, source)).transpose()?;
        let interstitial = interstitial::find(html, body, &head, source.subject())
            .filter(|_| declared_body.is_none());
        let resolve = |href| resolver.url(href).filter(|target| Some(target) != url);
        // A refresh for readers without scripts leads to a notice, unless the page is only a link there.
        let is_only_link = |it: &Refresh| {
            matches!(&links[..], [link] if link.url == it.target.as_str())
                && body.prose_size() < MAX_STUB_SIZE
        };
        let fallback = || Refresh::parse(head.fallback_refresh?, resolve).filter(is_only_link);
        let refresh = head.refresh(resolve).or_else(fallback);
        selected.iter().for_each(|roots| content::keep_only(body, roots));
        // A table is data wherever it stands, so these are read before the main content is chosen.
        let tables = self.read_tables(selected.as_deref().unwrap_or(&[body]), source)?;
        if selected.is_none() && !self.options.full {
            content::select(body, &head, &json_ld, url, self.model);
        }
        let roots = selected.unwrap_or_else(|| vec![document.root()]);
        if let (Some(selector), [], None, None) = (
            &self.select,
            &roots[..],
            &interstitial,
            refresh.as_ref().filter(|refresh| refresh.is_redirect()),
        ) {
            let message = format!(
                "Nothing in {} matches the selector {:?}. Check it against the page's HTML, or leave it out.",
                source.subject(),
                selector.source
            );
            return Err(Error::new(Code::NotFound, message));
        }

        let title = metadata::title(body, &head, &json_ld, url);
        let mut page = Page {
            links,
            description: metadata::description(&head, &json_ld),
            lang: metadata::lang(&head),
            author: metadata::author(body, title.heading, &head, &json_ld),
            published: metadata::published(body, title.heading, &head, &json_ld, url),
            dropped: self.options.explain.then(|| content::explain(body)),
            ..Page::default()
        };
        let declared = Declarations::of(&head, &resolver);
        let mut frames: Vec<Url> = head.frames.iter().filter_map(|src| resolver.url(src)).collect();
        let is_own = |frame: &Url| url.is_some_and(|url| same_site(url, frame));
        frames.extend(head.inline_frames.iter().filter_map(|src| resolver.url(src)).filter(is_own));

        let roots =
            declared_body.as_ref().map_or(roots, |declared_body| vec![declared_body.body()]);
        let metadata = wanted.metadata.then(|| PageMetadata::of(&head, &json_ld, &resolver).into());
        let forms = wanted.forms.write(&roots, Some(html), &mut resolver);
        page.structured = Structured { metadata, tables, data, forms };
        let mut writer = MarkdownWriter::new(
            declared_body.as_ref().map_or(body, Dom::body),
            self.style,
            &mut resolver,
        );
        writer.title(&title.text, title.heading);
        roots.into_iter().for_each(|root| writer.root(root));
        let anchors;
        (page.markdown, anchors) = writer.finish();
        page.title = title.text;
        Ok(Extraction {
            page,
            interstitial,
            refresh,
            has_password_field: head.has_password_field,
            declared,
            frames,
            keywords: metadata::keywords(&head),
            anchors,
            ..Extraction::default()
        })
    }
}

fn outermost(mut nodes: Vec<DomNode>) -> Vec<DomNode> {
    nodes.dedup_by(|inner, outer| outer.contains(*inner));
    nodes
}

pub(super) fn parse(html: &str, for_selectors: bool, source: Source) -> Result<Dom> {
    Dom::parse(html, for_selectors).ok_or_else(|| {
        let message = format!(
            "{} has more than {MAX_NODES} elements and texts. Try splitting it.",
            source.subject()
        );
        Error::new(Code::TooLarge, message)
    })
}

/// Whether the page shows much less than the article that its JSON-LD holds.
fn is_thin(body: DomNode, article: &str) -> bool {
    const MAX_THIN_SIZE: u32 = 1000;
    body.prose_size() < MAX_THIN_SIZE && super::text::weight(article) > body.prose_size() * 2
}

/// An article's body is HTML, or plain text with a paragraph to a line.
fn as_html(article: &str) -> String {
    if article.contains("</") {
        return article.to_owned();
    }
    article.lines().flat_map(|line| ["<p>".to_owned(), line.replace('<', "&lt;")]).collect()
}
