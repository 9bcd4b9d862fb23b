//! The Markdown constructs whose content is not ordinary text.

use super::output::{Gap, MarkdownBuffer, OneLine};
use crate::convert::text::{find_byte, is_unprintable, one_line};

impl MarkdownBuffer {
    /// Adds to a code span. Its spaces are collapsed, and those at its ends go outside it.
    pub fn code(&mut self, text: &str) {
        let text = text.trim_matches(|character: char| {
            is_unprintable(character) && !character.is_whitespace()
        });
        if text.starts_with(char::is_whitespace) {
            self.gap(Gap::Space);
        }
        self.exact_code(&one_line(text));
        if text.ends_with(char::is_whitespace) {
            self.gap(Gap::Space);
        }
    }

    pub fn exact_code(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        if !self.is_flowing() {
            self.begin_inline();
        }
        self.link_has_text = true;
        self.code.push_str(text);
    }

    #[inline]
    pub(super) fn flush_code(&mut self) {
        if !self.code.is_empty() {
            self.write_code_spans();
        }
    }

    fn write_code_spans(&mut self) {
        let mut code = std::mem::take(&mut self.code);
        let mut start = 0;
        // Within a link that opens a line, `]:` would make the line a link's definition.
        if self.is_in_link() {
            for (at, _) in code.match_indices("]:") {
                self.write_code_span(&code[start..=at]);
                start = at + 1;
            }
        }
        self.write_code_span(&code[start..]);
        code.clear();
        self.code = code;
    }

    fn write_code_span(&mut self, code: &str) {
        // Two spans that touch would not parse.
        if self.text.ends_with('`') && self.text.len() == self.code_end {
            self.text.push_str("<!-- -->");
        }
        let longest = longest_backtick_run(code);
        let is_padded = longest > 0 || (code.starts_with(' ') && code.ends_with(' '));
        let padding = if is_padded { " " } else { "" };
        let fence = std::iter::repeat_n('`', longest + 1);
        self.text.extend(fence.clone());
        self.text.push_str(padding);
        match self.one_line {
            Some(OneLine::Cell) => self.text.push_str(&code.replace('|', "\\|")),
            _ => self.text.push_str(code),
        }
        self.text.push_str(padding);
        self.text.extend(fence);
        self.code_end = self.text.len();
    }

    /// A fenced block or, where none can go, a code span for each line.
    pub fn code_block(&mut self, code: &str, language: &str) {
        self.gap(Gap::Block);
        if self.one_line.is_some() {
            for line in code.lines() {
                self.exact_code(line.trim_end());
                self.gap(Gap::Break);
            }
            return;
        }
        let fence = "`".repeat(longest_backtick_run(code).max(2) + 1);
        self.write_gap();
        self.text.extend([&fence, language]);
        for line in code.split('\n') {
            if line.is_empty() {
                self.blank_line();
            } else {
                self.new_line();
                self.text.push_str(line);
            }
        }
        self.new_line();
        self.text.push_str(&fence);
        self.gap(Gap::Block);
    }

    /// TeX is not escaped. Spaces, which it ignores, keep it from reading as HTML or a link where
    /// maths is not rendered.
    pub fn math(&mut self, tex: &str, is_display: bool) {
        let tex = one_line(tex);
        if tex.is_empty() {
            return;
        }
        let dollars = if is_display { "$$" } else { "$" };
        let gap = if is_display { Gap::Block } else { Gap::None };
        self.gap(gap);
        self.begin_inline();
        self.text.push_str(dollars);
        let mut previous = ' ';
        for character in tex.chars() {
            match (previous, character) {
                ('<', 'a'..='z' | 'A'..='Z' | '/' | '!' | '?') | (']', '(' | ':') => {
                    self.text.push(' ')
                }
                _ => {}
            }
            match character {
                '|' if self.one_line == Some(OneLine::Cell) => {
                    self.text.push_str(if previous == '\\' { "Vert " } else { "\\vert " });
                }
                '`' => self.text.push('‘'),
                _ => self.text.push(character),
            }
            previous = character;
        }
        self.text.push_str(dollars);
        self.gap(gap);
    }

    pub fn image(&mut self, description: &str, destination: &str) {
        self.begin_inline();
        self.text.push_str("![");
        for character in one_line(description).chars() {
            if matches!(character, '[' | ']' | '\\' | '`' | '*' | '_' | '<' | '|' | '&' | '~') {
                self.text.push('\\');
            }
            self.text.push(character);
        }
        self.text.extend(["](", destination, ")"]);
    }

    pub fn footnote_reference(&mut self, label: &str) {
        self.begin_inline();
        self.open_bracket();
        self.text.extend(["^", label, "]"]);
    }

    /// To a parser without footnotes, a note of one word would define a link, and vanish.
    pub fn end_footnote(&mut self, start: usize) {
        self.end_run();
        let note = self.text.get(start..).and_then(|written| written.split_once("]: "));
        if note.is_some_and(|(_, words)| !words.contains([' ', '\n'])) {
            self.text.push_str(" <!-- -->");
        }
    }

    pub fn checkbox(&mut self, is_checked: bool) {
        self.lead.push_str(if is_checked { "[x] " } else { "[ ] " });
    }

    pub fn open_heading(&mut self, level: usize) {
        self.gap(Gap::Block);
        self.one_line = Some(OneLine::Heading);
        self.lead = format!("{} ", &"######"[..level]);
    }

    pub fn close_heading(&mut self) {
        self.end_run();
        // Hashes after a space would be taken for a closing sequence.
        let before_hashes = self.text.trim_end_matches('#');
        if self.lead.is_empty() && before_hashes.ends_with(' ') && self.text.ends_with('#') {
            self.text.insert(before_hashes.len(), '\\');
        }
        self.lead.clear();
        self.one_line = None;
        self.gap(Gap::Block);
    }

    pub fn open_row(&mut self, is_first: bool) {
        if is_first {
            self.gap(Gap::Block);
            self.lead.clear();
        } else {
            self.gap = Gap::Line;
        }
        self.write_gap();
        self.text.push('|');
    }

    /// Starts a cell, and returns where its content will start.
    pub fn open_cell(&mut self) -> usize {
        self.text.push(' ');
        self.one_line = Some(OneLine::Cell);
        self.line_start = self.text.len();
        self.line_start
    }

    /// Returns where the content ended.
    pub fn close_cell(&mut self) -> usize {
        self.end_run();
        self.lead.clear();
        let end = self.text.len();
        self.text.push_str(if end == self.line_start { "|" } else { " |" });
        (self.one_line, self.gap) = (None, Gap::None);
        end
    }
}

fn longest_backtick_run(code: &str) -> usize {
    let Some(first) = find_byte(code.as_bytes(), |byte| byte == b'`') else { return 0 };
    code.as_bytes()[first..].split(|&byte| byte != b'`').map(<[u8]>::len).max().unwrap_or(0)
}
