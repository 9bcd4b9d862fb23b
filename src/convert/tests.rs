//! What extraction tells its callers in Rust. The tests in `__test__/` cover the page itself.

use url::Url;

use super::{ExtractOptions, Extraction, Extractor, Format, Kind, Source};
use crate::base::Result;

fn extract(path: &str, content_type: &str, bytes: &[u8]) -> Result<Extraction> {
    let url = Url::parse("https://a.example/docs/").unwrap().join(path).unwrap();
    let source = Source { url: Some(&url), content_type: Some(content_type), ..Source::of(bytes) };
    Extractor::new(&ExtractOptions::default())?.with_anchors().extract(source)
}

fn html(html: &str) -> Extraction {
    extract("", "text/html", html.as_bytes()).unwrap()
}

#[test]
fn reports_where_else_a_page_leads() {
    let page = html(
        "<meta http-equiv=Refresh content=\"0; URL='new'\"><meta name=keywords content='a, b,A'>\
         <link rel=alternate type=application/atom+xml href=/feed>\
         <iframe src=inner></iframe><iframe src=//b.example/></iframe>",
    );
    let paths = |urls: &[Url]| urls.iter().map(|url| url.path().to_owned()).collect::<Vec<_>>();
    assert_eq!(paths(&[page.refresh.unwrap().target]), ["/docs/new"]);
    assert_eq!(paths(&page.declared.lists), ["/feed"]);
    assert_eq!(paths(&page.frames), ["/docs/inner"]);
    assert_eq!(page.keywords, ["a", "b"]);
    let late = html("<meta http-equiv=refresh content='300;url=new'><p>News").refresh;
    assert!(!late.unwrap().is_redirect());
}

#[test]
fn anchors_lead_to_the_block_that_they_are_in_or_precede() {
    let Extraction { page, anchors, .. } =
        html("<h1 id=t>T</h1><a name=a></a><h2>A</h2><p><b>“x”</b>y <span id=b>z</span>");
    let opening = |offset: usize| &page.markdown[offset..offset + 3];
    let found: Vec<_> =
        anchors.iter().map(|anchor| (&*anchor.id, opening(anchor.offset))).collect();
    assert_eq!(found, [("t", "# T"), ("a", "## "), ("b", "<st")]);
}

#[test]
fn markdown_passes_through() {
    for (path, content_type) in [("x", "text/markdown"), ("x.MD", "application/octet-stream")] {
        let text = "\u{feff}# The *title*\r\n\r\n[One](one.md#a) <b>\x1b\r\n";
        let page = extract(path, content_type, text.as_bytes()).unwrap().page;
        assert_eq!(page.markdown, "# The *title*\n\n[One](https://a.example/docs/one.md#a) <b>\n");
        assert_eq!(
            (&*page.title, &*page.links[0].url),
            ("The title", "https://a.example/docs/one.md")
        );
    }
}

#[test]
fn the_header_outranks_the_meta_charset() {
    let page =
        extract("", "Text/HTML; Charset=\"latin1\"", b"<meta charset=utf-8><p>\xe9").unwrap().page;
    assert_eq!(page.markdown, "é\n");
}

#[test]
fn a_body_is_known_by_its_bytes_then_its_type_then_its_name() {
    use {
        Format::*,
        Kind::{Document, Page},
    };
    let (spec, yaml) = (r#"{"info":{},"openapi":"3.0.0"}"#, "info: {}\r\nswagger: '2.0'\r\n");
    for (name, content_type, body, expected) in [
        ("a.html", Some("text/html"), "%PDF-1.4", Some((Pdf, Document))),
        ("a.pdf", Some("text/html"), "<p>Sign in", Some((Html, Page))),
        ("a.py", Some("text/html"), "<p>A code host", Some((Html, Page))),
        ("a.py", Some("text/plain"), "a = 1", Some((Code, Page))),
        ("a.js", Some("text/javascript"), "a = 1", Some((Code, Kind::Code))),
        ("a.php", None, "<!DOCTYPE html><p>Saved", Some((Html, Page))),
        ("a.php", None, "<?php echo '<html>';", Some((Code, Kind::Code))),
        ("A.CSV", Some("application/vnd.ms-excel"), "a,b", Some((Csv, Document))),
        ("a.xls", None, "<table><tr><td>1", Some((Html, Page))),
        ("api-docs", Some("application/json"), spec, Some((OpenApi, Document))),
        ("api-docs", Some("text/plain"), yaml, Some((OpenApi, Document))),
        ("openapi.json", None, r#"{"error":{"openapi":1}}"#, Some((Code, Kind::Code))),
        ("", None, "# API\n\n```\nopenapi: 3.0.0\n```", Some((Markdown, Page))),
        ("", None, "<div align=center>Logo</div>\n\n## Install", Some((Markdown, Page))),
        ("", None, "<pre>\n# a comment\n</pre>", Some((Html, Page))),
        ("", None, "Hello <b>you</b>", Some((Html, Page))),
        ("", None, "Use Vec<T> here.", Some((Text, Page))),
        ("key", Some("application/octet-stream"), "text", Some((Text, Kind::Code))),
        ("a.zip", Some("application/zip"), "PK\x03\x04", None),
        ("a", Some("image/svg+xml"), "<svg/>", None),
        ("a.html", Some("text/html"), "GIF89a", None),
    ] {
        let source = Source { name: Some(name), content_type, ..Source::of(body.as_bytes()) };
        assert_eq!(Format::of(source).ok(), expected, "{name} {body}");
    }
}
