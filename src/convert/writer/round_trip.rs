//! Random pages, converted and rendered again, must have the text and structure that they had.

use fastrand::Rng;
use pulldown_cmark::{Options, Parser};

use crate::convert::{
    ExtractOptions, Extractor, Source,
    dom::{Attr, Dom, DomNode, Tag},
};

const TEXTS: &str = "a word é 字 “ 。 ： € 1 23 . ) ( * ** _ __ ` `` ~ ~~ [ ] ![ ]( [^ ]: \\ # + - --- = \
    &gt; | : ! &lt; &lt;b&gt; &lt;!-- &amp; amp; &amp;#35; ' \" ^ / x_y http://a.b &#x200b; &#27;";
const INLINE: [&str; 8] =
    ["em", "strong", "del", "code", "sup", "span", "a href='/(a)'", "a href='/b?c&amp;amp;'"];

fn text(random: &mut Rng) -> String {
    let texts: Vec<_> = TEXTS.split(' ').chain([" "; 12]).chain(["\n", "&nbsp;"]).collect();
    (0..random.usize(1..5)).map(|_| texts[random.usize(..texts.len())]).collect()
}

fn inline(random: &mut Rng, depth: usize, in_link: bool) -> String {
    let piece = |random: &mut Rng| match (random.u8(..10), INLINE[random.usize(..INLINE.len())]) {
        // A link that spans paragraphs is written in the first alone.
        (0, _) if !in_link => "<br>".to_owned(),
        (1, _) | (2..5, "code") => format!("<code>{}</code>", text(random)),
        (2..5, tag) if depth > 0 && !(in_link && tag.starts_with('a')) => {
            let name = tag.split(' ').next().unwrap();
            format!("<{tag}>{}</{name}>", inline(random, depth - 1, in_link || name == "a"))
        }
        _ => text(random),
    };
    (0..random.usize(1..4)).map(|_| piece(random)).collect()
}

fn blocks(random: &mut Rng, depth: usize) -> String {
    let block = |random: &mut Rng| match random.u8(..if depth > 0 { 9 } else { 6 }) {
        0 => format!("<h2>{}</h2>", inline(random, 2, false)),
        1 => format!("<pre>x{}\n\n  {}</pre>", text(random), text(random)),
        2 => {
            let [a, b, c] = [(); 3].map(|()| inline(random, 2, false));
            format!("<table><tr><th>h<th>{a}<tr><td>{b}<td>x{c}</table>")
        }
        3..6 => format!("<p>{}</p>", inline(random, 3, false)),
        6 => format!("<blockquote>{}</blockquote>", blocks(random, depth - 1)),
        kind => {
            let tag = if kind == 7 { "ul" } else { "ol" };
            let items: String = (0..random.usize(1..3))
                .map(|_| format!("<li>{}", blocks(random, depth - 1)))
                .collect();
            format!("<{tag}>{items}</{tag}>")
        }
    };
    (0..random.usize(1..3)).map(|_| block(random)).collect()
}

/// Each visible character, with the blocks that it is in and the marks that it bears.
fn describe(html: &str) -> Vec<String> {
    let context = |text: DomNode| {
        let (mut path, mut marks) = (Vec::new(), Vec::new());
        let is_in = |tag| text.ancestors().any(|node| node.tag() == tag);
        for node in text.ancestors() {
            let column =
                || node.parent().unwrap().elements().position(|cell| cell == node).unwrap();
            match node.tag() {
                Tag::Td | Tag::Th => path.push(format!("{}{}", node.name(), column())),
                Tag::H2 | Tag::Pre | Tag::Ul | Tag::Ol | Tag::Blockquote => {
                    path.push(node.name().to_owned())
                }
                // A heading is bold already, and a block of code is code.
                Tag::Strong if is_in(Tag::H2) => {}
                Tag::Code if is_in(Tag::Pre) => {}
                Tag::Em | Tag::Strong | Tag::Del | Tag::Code | Tag::Sup => marks.push(node.name()),
                Tag::A => marks.extend(node.attr(Attr::Href)),
                _ => {}
            }
        }
        marks.sort_unstable();
        marks.dedup();
        format!("{path:?} {marks:?}")
    };
    let document = Dom::parse(html, false).unwrap();
    let is_visible = |character: &char| {
        !character.is_whitespace() && !crate::convert::text::is_unprintable(*character)
    };
    let characters = |node: DomNode| -> Vec<_> {
        node.own_text()
            .chars()
            .filter(is_visible)
            .map(|character| format!("{character} {}", context(node)))
            .collect()
    };
    document.body().descendants().flat_map(characters).collect()
}

#[test]
fn markdown_renders_back_to_the_page() {
    let extractor = Extractor::new(&ExtractOptions { full: true, ..Default::default() }).unwrap();
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        // Links that touch are separated on purpose.
        let html = format!("<h1>Title</h1>{}", blocks(&mut random, 2)).replace("</a><a", "</a> <a");
        let source = Source {
            content_type: Some("text/html; charset=utf-8"),
            ..Source::of(html.as_bytes())
        };
        let markdown = extractor.extract(source).unwrap().page.markdown;
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_TASKLISTS;
        let mut rendered = String::new();
        pulldown_cmark::html::push_html(&mut rendered, Parser::new_ext(&markdown, options));
        let words = |html| Dom::parse(html, false).unwrap().body().text();
        assert_eq!(words(&rendered), words(&html), "\n{html}\n\n{markdown}");
        let difference =
            describe(&rendered).into_iter().zip(describe(&html)).find(|(got, had)| got != had);
        assert_eq!(difference, None, "\n{html}\n\n{markdown}");
    }
}
