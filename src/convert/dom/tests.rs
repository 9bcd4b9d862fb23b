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

#[test]
fn builds_the_tree_that_a_browser_builds() {
    let pieces: Vec<_> = PIECES.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let body: String =
            (0..random.usize(1..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let html = format!("{}{body}", if random.bool() { "<!DOCTYPE html>" } else { "" });
        let (mut got, mut wanted) = (String::new(), String::new());
        ours(Dom::parse(&html, true).unwrap().root(), &mut got);
        theirs(scraper::Html::parse_document(&html).root_element(), &mut wanted);
        // Comments are not passed on, which can move white space in a table or after `<pre>`.
        if body.contains("<!") || body.contains("<?") {
            for outline in [&mut got, &mut wanted] {
                outline.retain(|character| !character.is_whitespace());
            }
        }
        assert_eq!(got, wanted, "{html:?}");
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
