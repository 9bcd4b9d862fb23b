//! The definitions in Markdown, which has no list of them: their terms, and the names they define.

use super::{parts::is_label, structure::plain_text};
use crate::text::{Name, words};

/// How the term of a definition is written. The later is more surely one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum TermStyle {
    /// In bold, or as one link.
    Prose,
    Code,
}

/// A name that a chunk defines.
pub struct Definition {
    pub name: Name,
    /// Of its line in the chunk.
    pub offset: usize,
}

/// Nothing unless the line is a term, which may stand in a list or a quote.
pub(super) fn term_style(line: &str) -> Option<TermStyle> {
    let line = line.trim_start_matches([' ', '>']).trim_end();
    let line = line.strip_prefix("- ").unwrap_or(line);
    let is_link = line.starts_with('[') && line.ends_with(')') && line.matches("](").count() == 1;
    let is_bold = line.len() > 4 && line.starts_with("**") && line.ends_with("**");
    // A signature with a backtick in it has two around it.
    let is_code = line.starts_with("`` ") || (line.starts_with('`') && is_label(line));
    is_code.then_some(TermStyle::Code).or((is_bold || is_link).then_some(TermStyle::Prose))
}

/// What a chunk's headings and terms define. An id such as `os.path.join` gives the full name of
/// what its line calls `join`. `fragments` are the ids, each with its offset in the chunk.
pub fn definitions(markdown: &str, fragments: &[(usize, String)]) -> Vec<Definition> {
    let (mut found, mut offset, mut is_fenced) = (Vec::new(), 0, false);
    for line in markdown.split_inclusive('\n') {
        is_fenced ^= line.trim_start().starts_with("```");
        let is_heading = line.starts_with('#');
        // A term that is a link is defined where the link leads.
        let is_term = term_style(line).is_some() && !line.trim_end().ends_with(')');
        let ids = fragments.iter().filter(|(start, _)| *start == offset);
        let mut names: Vec<_> = ids.filter_map(|(_, id)| Name::parse(id)).collect();
        names.retain(|id| id.is_identifier() && words(line).any(|word| word == id.last()));
        // A chunk from the middle of a definition has its fragment too, but only mentions it.
        if offset == 0 && !is_heading && !is_term {
            names.clear();
        }
        if !is_fenced && (is_heading || is_term) {
            let is_declaration = line.starts_with("# ") || line.contains('`');
            names.extend(declared_names(&plain_text(line.trim_start()), is_declaration));
        }
        found.extend(names.into_iter().map(|name| Definition { name, offset }));
        offset += line.len();
    }
    found
}

/// The name before a signature's parameters, type or value, or each spelling of a flag. Of several
/// words, the last is a name only in a declaration, such as `class Foo`, or if it is an identifier.
fn declared_names(text: &str, is_declaration: bool) -> Vec<Name> {
    if text.starts_with('-') {
        let flags = text.split([' ', ',']).filter(|token| token.starts_with('-'));
        return flags.filter_map(Name::parse).collect();
    }
    let ends = ["(", "<", "[", "{", "=", ": ", " — ", " – ", " - "].map(|mark| text.find(mark));
    let head = &text[..ends.into_iter().flatten().min().unwrap_or(text.len())];
    let mut names: Vec<_> = head.split_whitespace().filter_map(Name::parse).collect();
    let is_call = text[head.len()..].starts_with(['(', '<']) && !head.ends_with(' ');
    let is_name = |last: &Name, before: usize| match before {
        0 => true,
        1..=3 => is_call || last.is_identifier() || (is_declaration && before == 1),
        _ => is_call,
    };
    names.pop().filter(|last| is_name(last, names.len())).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_in_each_kind_of_term() {
        for (line, expected) in [
            ("`class collections.Counter([iterable])`", "Counter"),
            ("#### `pub fn map<U, F>(self, f: F)`", "map"),
            ("`pub const MAX_LEN: u32 = 7`", "MAX_LEN"),
            ("**`shared_buffers` (`integer`)**", "shared_buffers"),
            ("**`-O`, `--no-owner=x`**", "-O --no-owner"),
            ("# `json` — JSON encoder and decoder", "json"),
            ("# Struct Vec", "Vec"),
            ("## 28.2.3. pg_stat_activity", "pg_stat_activity"),
            ("## Reading a file", ""),
            ("Call `join` to do it.", ""),
            ("- [rmtree()](shutil.md)", ""),
            ("```\n# comment\n```", ""),
        ] {
            let found = definitions(line, &[]);
            let names: Vec<_> = found.iter().map(|it| it.name.last()).collect();
            assert_eq!(names.join(" "), expected, "{line}");
        }
    }
}
