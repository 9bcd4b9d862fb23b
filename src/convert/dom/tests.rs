//! The tree is checked against scraper's, which html5ever builds with its own tokenizer.

use super::{Attr, Dom, DomNode, MAX_DEPTH, Tag};

const PIECES: &str = "<p>|</p>|<div>|</div>|<div class='a b' id=c>|<b>|</b>|<i class=\"x\">|</i>|\
    <a href=\"/a?b&amp;c\">|<A HREF='/d'>|<a href = \"/e\" href=\"/f\">|</a>|<table>|</table>|<tr>|\
    <td>|</td>|<th class=\"é\"id=\"g\">|<caption>|<ul>|<li>|</li>|</ul>|<h1>|</h2>|<pre>|</pre>|<br>|\
    <br/>|</br>|<img src=a.png/>|<select>|<option>|</select>|<form>|</form>|<button>|<textarea>|\
    </textarea>|<title>|</title>|<svg>|</svg>|<math>|<mi>|</math>|<custom-element id=\"h\">|\
    </custom-element>|<blockquote hidden class=\"q\" >|</blockquote >|<input type=hidden>|<dl>|<dd>|\
    <!-- <p> -->|<!-->|<!x>|<?pi ?>|<![CDATA[c]]>|text|é字| |\n|\r\n|&amp;|&copy|&#x41;|&|<|< p|>|\"|\
    <span class=\"a\r\nb\">|<span id=\"<p>\" =x>|</span>|<nobr>|<b cLaSS='k' x:y_1>|<body class=\"b\">|</body>";

fn ours(node: DomNode, outline: &mut String) {
    for child in node.children() {
        if child.tag() == Tag::Text {
            outline.push_str(child.own_text());
        } else {
            let values = [Attr::Class, Attr::Id, Attr::Href].map(|key| child.attr(key));
            outline.push_str(&format!("«{} {values:?}", child.name()));
            ours(child, outline);
            outline.push('»');
        }
    }
}

fn theirs(element: scraper::ElementRef, outline: &mut String) {
    let values = ["class", "id", "href"].map(|name| element.attr(name));
    outline.push_str(&format!("«{} {values:?}", element.value().name()));
    for child in element.children() {
        outline.extend(child.value().as_text().map(|text| &**text));
        scraper::ElementRef::wrap(child).into_iter().for_each(|child| theirs(child, outline));
    }
    outline.push('»');
}

/// Seeded random pages, made of `PIECES` and `more`.
fn pages(more: &'static [&str]) -> impl Iterator<Item = String> {
    let pieces: Vec<_> = PIECES.split('|').chain(more.iter().copied()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    (0..3000).map(move |_| {
        let body: String =
            (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        format!("{}{body}", if random.bool() { "<!DOCTYPE html>" } else { "" })
    })
}

#[test]
fn builds_the_tree_that_a_browser_builds() {
    for html in pages(&[]) {
        let (mut got, mut wanted) = (String::new(), String::new());
        ours(Dom::parse(&html, true).unwrap().root(), &mut got);
        theirs(scraper::Html::parse_document(&html).root_element(), &mut wanted);
        // Comments are not passed on, which can move white space in a table or after `<pre>`.
        if html.trim_start_matches("<!DOCTYPE html>").contains("<!") || html.contains("<?") {
            for outline in [&mut got, &mut wanted] {
                outline.retain(|character| !character.is_whitespace());
            }
        }
        assert_eq!(got, wanted, "{html:?}");
    }
}

/// Each visible character with the elements around it, and whether a space precedes it in its line.
fn reading(dom: &Dom) -> Vec<(bool, String)> {
    let mut words = Vec::new();
    let (mut last_block, mut has_space) = (None, false);
    for node in dom.body().kept() {
        if node.tag().is_block() || node.tag() == Tag::Br {
            last_block = None;
        }
        let block = node.ancestors().find(|above| above.tag().is_block());
        let describe = |above: DomNode| {
            format!(
                "{} {:?}",
                above.name(),
                [Attr::Class, Attr::Id, Attr::Href].map(|key| above.attr(key))
            )
        };
        // Indentation reopens formatting sooner, which changes its nesting but not what it covers.
        let mut around: Vec<_> = node.ancestors().map(describe).collect();
        around.sort();
        around.dedup();
        for character in node.own_text().chars() {
            if character.is_whitespace() {
                has_space = true;
                continue;
            }
            let is_spaced = std::mem::take(&mut has_space) && last_block == block;
            words.push((is_spaced, format!("{character} {around:?}")));
            last_block = block;
        }
    }
    words
}

/// The test above holds the unfiltered tree to a browser's. This one holds the filtered tree to that.
#[test]
fn the_token_filter_changes_nothing_that_is_read() {
    const FILTERED: &[&str] = &[
        "<script>a<b</script>",
        "<style>p{}</style>",
        "<link rel=icon href=i>",
        "<svg><g><path d='M0'/></g></svg>",
        "<code>",
        "</code>",
        "\n  ",
        "word",
    ];
    for html in pages(FILTERED) {
        let [filtered, whole] =
            [false, true].map(|keeps_all| reading(&Dom::parse(&html, keeps_all).unwrap()));
        assert_eq!(filtered.len(), whole.len(), "{html:?}");
        // Indentation beside a misplaced tag may become a space, but no space may be lost.
        let differs =
            |(got, had): &(&(bool, String), &(bool, String))| got.1 != had.1 || had.0 && !got.0;
        assert_eq!(filtered.iter().zip(&whole).find(differs), None, "{html:?}");
    }
}

#[test]
fn leaves_out_scripts_and_styles_wherever_they_end() {
    for html in [
        "a<script>if (1 < 2) '</p></style>'</script>b",
        "a<script><!-- <script> </script> --></SCRIPT >b",
        "a<style>p::after { content: '</script>' }</style>b",
        "a<script src=x.js />b",
        "a<noscript><iframe src=x></noscript>b",
        "a<svg><path d='M0 0'/><g><title>Icon</title></g></svg>b",
    ] {
        assert_eq!(Dom::parse(html, false).unwrap().body().text(), "ab", "{html}");
    }
}

#[test]
fn flattens_what_is_nested_too_deeply() {
    let html = "<div>word ".repeat(2000) + &"</div>".repeat(2000) + "<p>end";
    let document = Dom::parse(&html, false).unwrap();
    let depths = document.root().descendants().map(|node| node.ancestors().count());
    assert!(depths.max().unwrap() <= MAX_DEPTH + 3);
    assert_eq!(document.body().text(), "word ".repeat(2000) + "end");
    assert_eq!(document.body().children().last().map(DomNode::tag), Some(Tag::P));
}
