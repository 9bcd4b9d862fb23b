//! Reads a chunk's Markdown into the fields that BM25 scores.

use super::{parts::is_label, structure::plain_text};
use crate::text::ChunkFields;

pub fn chunk_fields(title: &str, heading_path: &[String], markdown: &str) -> ChunkFields {
    let mut path: Vec<_> = heading_path.iter().map(String::as_str).collect();
    if path.first() != Some(&title) {
        path.insert(0, title);
    }
    let heading = path.pop().unwrap_or_default().to_owned();
    // A signature's name comes before its parameters.
    let labels = markdown.split("\n\n").filter(|paragraph| is_label(paragraph));
    let names =
        labels.map(|label| plain_text(label).split('(').next().unwrap_or_default().to_owned());
    let labels = names.collect::<Vec<_>>().join("\n");
    ChunkFields { above: path.join("\n"), heading, labels, body: plain_text(markdown) }
}
