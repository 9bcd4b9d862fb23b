//! Mathematics as TeX, from wherever KaTeX, MathJax, MediaWiki and Sphinx leave its source.

use super::{MarkdownWriter, mathml};
use crate::convert::{
    dom::{Attr, DomNode, Hints, Holds, Tag},
    text::{at_most, find_byte},
};

/// How far into a wrapper its source is looked for.
const LOOKAHEAD: usize = 8;

const DELIMITERS: [(&str, &str, bool); 4] =
    [("\\(", "\\)", false), ("\\[", "\\]", true), ("$$", "$$", true), ("$", "$", false)];

impl MarkdownWriter<'_, '_> {
    pub(super) fn math(&mut self, node: DomNode) -> bool {
        let may_be_math = matches!(node.tag(), Tag::Math | Tag::Script)
            || node.has(Attr::Tex)
            || node.is(Hints::MATH);
        may_be_math && self.formula(node)
    }

    /// Text in which TeX may wait, between its delimiters, for a script to typeset it.
    pub(super) fn text_with_math(&mut self, text: &str) {
        let (mut written, mut next) = (0, 0);
        while let Some(found) =
            find_byte(&text.as_bytes()[next..], |byte| (byte == b'\\') | (byte == b'$'))
        {
            let start = next + found;
            next = start + 1;
            if let Some((tex, is_display, length)) = opening_formula(&text[start..]) {
                self.out.text(&text[written..start]);
                self.out.math(&without_comments(tex), is_display);
                (written, next) = (start + length, start + length);
            }
        }
        self.out.text(&text[written..]);
    }

    #[inline(never)]
    fn formula(&mut self, node: DomNode) -> bool {
        if is_rendering_of_a_script(node) {
            return true;
        }
        let Some((tex, is_display)) = source(node) else { return false };
        self.note_anchors_within(node);
        self.out.math(&without_comments(&tex), is_display || is_styled_as_display(node));
        true
    }
}

/// The formula that the text opens with, and its length with its delimiters. Prices, paths and
/// regular expressions have the same delimiters, so what is between them must look like TeX.
fn opening_formula(text: &str) -> Option<(&str, bool, usize)> {
    const MAX_FORMULA_BYTES: usize = 1000;
    let &(open, close, is_display) = DELIMITERS.iter().find(|(open, ..)| text.starts_with(open))?;
    let rest = at_most(&text[open.len()..], MAX_FORMULA_BYTES);
    let tex = &rest[..memchr::memmem::find(rest.as_bytes(), close.as_bytes())?];
    let has_command = tex
        .as_bytes()
        .windows(3)
        .any(|three| matches!(three, [b'\\', b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z']));
    let is_tex = match open {
        "$" => tex.trim() == tex && (has_command || tex.contains('^') || tex.contains("_{")),
        _ => has_command || tex.contains(['^', '_', '=', '+']),
    };
    is_tex.then_some((tex, is_display, open.len() + tex.len() + close.len()))
}

fn is_tex_script(node: DomNode) -> bool {
    node.tag() == Tag::Script
        && node.attr(Attr::Type).is_some_and(|kind| kind.starts_with("math/tex"))
}

/// MathJax 2 puts a preview and the typeset formula before the script that holds the source.
fn is_rendering_of_a_script(node: DomNode) -> bool {
    node.classes().any(|class| class.starts_with("MathJax"))
        && node.following_siblings().take(4).any(is_tex_script)
}

fn is_styled_as_display(node: DomNode) -> bool {
    node.tag() == Tag::Div
        || node.attr_is(Attr::Display, "block")
        || node.attr_is(Attr::Display, "true")
        || node.classes().any(|class| class.ends_with("display") || class.ends_with("-block"))
}

/// The TeX, and whether its own form says that it stands on a line by itself.
fn source(node: DomNode) -> Option<(String, bool)> {
    if node.tag() == Tag::Script {
        let is_display = node.attr(Attr::Type).is_some_and(|kind| kind.contains("display"));
        return is_tex_script(node).then(|| (node.raw_text(), is_display));
    }
    if let Some(tex) = node.filled(Attr::Tex) {
        return Some(undelimited(tex).unwrap_or((tex.to_owned(), false)));
    }
    if node.tag() == Tag::Math {
        let is_tex =
            |inner: &DomNode| inner.attr(Attr::Encoding).is_some_and(|kind| kind.ends_with("tex"));
        let annotation = node.descendants().find(is_tex).map(DomNode::raw_text);
        return Some((annotation.unwrap_or_else(|| mathml::to_tex(node)), false));
    }
    if node.holds(Holds::HEADING | Holds::PRE) {
        return None;
    }
    if node.holds(Holds::MATH) {
        // A wrapper of several formulas, or of words too, is not one formula.
        let is_wrapper =
            node.classes().all(|class| class != "math") || node.elements().count() == 1;
        let math =
            node.descendants().take(LOOKAHEAD * 64).find(|inner| inner.tag() == Tag::Math)?;
        return Some((source(math)?.0, is_styled_as_display(math))).filter(|_| is_wrapper);
    }
    let mut opening = std::iter::once(node).chain(node.descendants().take(LOOKAHEAD));
    if let Some(image) = opening.find(|inner| inner.tag() == Tag::Img) {
        let tex = image.filled(Attr::Alt)?;
        return Some(undelimited(tex).unwrap_or((tex.to_owned(), false)));
    }
    if node.end() - node.id() > LOOKAHEAD * 4 {
        return None;
    }
    // An equation's number is a child of its own, and the source is the text beside it.
    let own: String = node.children().map(DomNode::own_text).collect();
    undelimited(&own).or_else(|| undelimited(&node.raw_text()))
}

fn undelimited(text: &str) -> Option<(String, bool)> {
    let text = text.trim();
    if text.starts_with("\\begin{") {
        return Some((text.to_owned(), true));
    }
    DELIMITERS.iter().find_map(|&(open, close, is_display)| {
        Some((text.strip_prefix(open)?.strip_suffix(close)?.to_owned(), is_display))
    })
}

/// The formula is written on one line, where a comment would swallow the rest.
fn without_comments(tex: &str) -> String {
    let code_of = |line: &'_ str| {
        let comment = line.match_indices('%').find(|&(at, _)| !line[..at].ends_with('\\'));
        line[..comment.map_or(line.len(), |(at, _)| at)].to_owned()
    };
    if tex.trim().contains('\n') {
        tex.lines().map(code_of).collect::<Vec<_>>().join(" ")
    } else {
        tex.to_owned()
    }
}
