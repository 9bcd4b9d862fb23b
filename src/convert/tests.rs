//! What extraction tells its callers in Rust. The tests in `__test__/` cover the page itself.

use url::Url;

use super::{ExtractOptions, Extraction, Extractor, Source, is_readable};
use crate::base::{Code, Result};

fn extract(path: &str, content_type: &str, bytes: &[u8]) -> Result<Extraction> {
    let url = Url::parse("https://a.example/docs/").unwrap().join(path).unwrap();
    let source = Source { bytes, url: Some(&url), content_type: Some(content_type) };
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
fn refuses_what_is_not_a_page() {
    for kind in ["text/css", "text/javascript", "image/png", "application/json", "text/xml"] {
        assert!(!is_readable(kind), "{kind}");
        assert_eq!(extract("", kind, b"a").unwrap_err().code, Code::UnsupportedContent);
    }
    assert_eq!(
        extract("", "text/html", b"\x89PNG\r\n").unwrap_err().code,
        Code::UnsupportedContent
    );
}
