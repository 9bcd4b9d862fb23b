//! The names of functions, types, settings and flags, and how well two of them agree.

use super::words::words;

/// A name as a query or a definition spells it: `os.path.join`, `Vec::push()`, `--no-verify`.
#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    /// Never empty.
    segments: Vec<String>,
}

impl Name {
    /// Nothing if the token has no letter. Parameters and the punctuation around it are left out.
    pub fn parse(token: &str) -> Option<Self> {
        let is_edge = |c: char| !c.is_alphanumeric() && c != '_';
        let token = token.trim_start_matches(|c| is_edge(c) && c != '-').replace("->", ".");
        let name = token.split(['(', '<', '[', '=']).next()?.trim_end_matches(is_edge);
        let segments = name.split(['.', ':', '#']).filter(|segment| !segment.is_empty());
        let segments = segments.map(String::from).collect();
        name.contains(char::is_alphabetic).then_some(Self { segments })
    }

    /// The name less whatever qualifies it.
    pub fn last(&self) -> &str {
        &self.segments[self.segments.len() - 1]
    }

    /// The term under which the index lists the name's definitions. No text gives such a term.
    pub fn term(&self) -> String {
        format!("defines {}", self.last().to_lowercase())
    }

    /// Whether it cannot be a word of prose.
    pub fn is_identifier(&self) -> bool {
        let last = self.last();
        self.segments.len() > 1
            || last.starts_with('-')
            || last.contains('_')
            || last.chars().skip(1).any(char::is_uppercase)
    }

    /// From 0, if `defined` is something else, to 1 if it is spelled just so. A qualifier that the
    /// definition leaves out may be in its `context`, as a method's class is in its page's title.
    pub fn agreement(&self, defined: &Self, context: &str) -> f64 {
        if self == defined {
            return 1.0;
        } else if self.term() != defined.term() {
            return 0.0;
        }
        let qualifiers = &self.segments[..self.segments.len() - 1];
        let credit = |qualifier: &String| {
            let is_same = |other: &str| other.eq_ignore_ascii_case(qualifier);
            match defined.segments.iter().rev().skip(1).any(|segment| is_same(segment)) {
                true => 1.0,
                false if words(context).any(|word| word == qualifier) => 0.9,
                false if words(context).any(is_same) => 0.7,
                false => 0.0,
            }
        };
        let share: f64 = qualifiers.iter().map(credit).map(|credit| 0.2 + 0.8 * credit).product();
        share * if self.last() == defined.last() { 0.7 } else { 0.5 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fuller_agreement_scores_higher() {
        let name = |token| Name::parse(token).unwrap();
        let scores = [
            ("vec.Vec.push", ""),
            ("push", "Struct Vec in vec"),
            ("push", "Struct String in vec"),
            ("String::PUSH", ""),
            ("vec::Vec::pop", ""),
        ]
        .map(|(defined, context)| name("`vec::Vec::push(x)`?").agreement(&name(defined), context));
        assert!(scores.is_sorted_by(|a, b| a > b) && scores[4] == 0.0, "{scores:?}");
        assert!(name("--force").is_identifier() && !name("Force,").is_identifier());
        assert_eq!(Name::parse("3.11."), None);
    }
}
