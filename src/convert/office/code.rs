//! Code that an author has only set in a fixed-pitch font, with no style that says so.

use anydoc::model::{Block, Inline, inlines_to_plain_text};

use super::marks;

/// Joins each run of paragraphs that are wholly in such a font into a block, with its indentation.
pub fn fence_listings(blocks: Vec<Block>) -> Vec<Block> {
    let (mut fenced, mut lines) = (Vec::new(), Vec::new());
    for block in blocks {
        let text = match &block {
            Block::Paragraph(inlines) if inlines.iter().all(is_plain) => {
                Some(inlines_to_plain_text(inlines))
            }
            _ => None,
        };
        match text.filter(|text| is_all_code(text) || text.trim().is_empty() && !lines.is_empty()) {
            Some(line) => lines.push(line),
            None => fenced.extend(listing(&mut lines).into_iter().chain([block])),
        }
    }
    fenced.extend(listing(&mut lines));
    fenced
}

fn listing(lines: &mut Vec<String>) -> Option<Block> {
    (!lines.is_empty())
        .then(|| Block::CodeBlock { lang: None, text: std::mem::take(lines).join("\n") })
}

/// A link or a footnote would be lost in a block of code.
fn is_plain(inline: &Inline) -> bool {
    matches!(inline, Inline::Text { .. } | Inline::LineBreak | Inline::Anchor(_))
}

fn is_all_code(text: &str) -> bool {
    let mut outside =
        text.split(marks::END).map(|run| run.split(marks::CODE).next().unwrap_or_default());
    text.contains(marks::CODE) && outside.all(|text| text.trim().is_empty())
}
