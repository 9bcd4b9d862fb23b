//! `viz.html`: a map of the concepts and their links, in one file that needs no network.

use serde::Serialize;
use url::Url;

use super::{concept::TYPE, manifest::ConceptEntry};
use crate::base::to_json;

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("style.css");
const LAYOUT: &str = include_str!("layout.js");
const SCRIPTS: [&str; 4] = [
    include_str!("graph.js"),
    include_str!("canvas.js"),
    include_str!("panel.js"),
    include_str!("main.js"),
];

#[derive(Serialize)]
struct MapNode<'a> {
    path: &'a str,
    url: &'a str,
    title: &'a str,
    description: &'a str,
    tags: &'a [String],
    links: &'a [u32],
}

/// `links` holds, for each entry, the entries that it links to.
pub fn page(site: &Url, entries: &[ConceptEntry], links: &[Vec<u32>], libraries: &str) -> String {
    let nodes = entries.iter().zip(links).map(|(ConceptEntry { path, url, labels, .. }, links)| {
        let (title, description, tags) = (&labels.title, &labels.description, &labels.tags);
        to_json(&MapNode { path, url: url.as_str(), title, description, tags, links })
    });
    // A node to a line, for the sake of diffs. With no `<`, no text can end the script or open a comment.
    let nodes = nodes.collect::<Vec<_>>().join(",\n");
    let data =
        format!("{{\"site\":{},\"type\":\"{TYPE}\",\"nodes\":[\n{nodes}\n]}}", to_json(site));
    let data = data.replace('<', "\\u003c");
    let (top, bottom) = PAGE.split_once("</head>").expect("the page has a head");
    let (middle, bottom) = bottom.split_once("</body>").expect("the page has a body");
    let scripts = SCRIPTS.map(|script| format!("<script>\n{script}</script>\n")).concat();
    format!(
        "{top}<style>\n{STYLE}</style>\n</head>{middle}\
         <script id=\"data\" type=\"application/json\">{data}</script>\n\
         <script id=\"libraries\">\n{libraries}\n</script>\n\
         <script id=\"layout\" type=\"text/plain\">\n{LAYOUT}</script>\n{scripts}</body>{bottom}"
    )
}
