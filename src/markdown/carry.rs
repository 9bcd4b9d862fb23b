//! Moving anchors from a text to an edited copy of it.

use std::ops::Range;

use foldhash::HashMap;

use super::{anchors::Anchor, structure::headings};

/// Each anchor keeps its line within its section, counted from the section's start or else from
/// its end. One whose line is at neither place is dropped.
pub fn carry_anchors(anchors: Vec<Anchor>, from: &str, to: &str) -> Vec<Anchor> {
    if anchors.is_empty() || from == to {
        return anchors;
    }
    let (old, new) = (Lines::of(from), Lines::of(to));
    let sections: HashMap<_, _> = new.sections.iter().map(|(slug, lines)| (slug, lines)).collect();
    let carry = |Anchor { id, offset }| {
        let line = old.line_at(offset);
        let (slug, before) = &old.sections[old.sections.partition_point(|(_, it)| it.end <= line)];
        let after = *sections.get(slug)?;
        let places =
            [Some(after.start + line - before.start), (after.end + line).checked_sub(before.end)];
        let is_same =
            |other: &usize| after.contains(other) && new.opening(*other) == old.opening(line);
        let place = places.into_iter().flatten().find(is_same)?;
        Some(Anchor { id, offset: new.starts[place] })
    };
    let mut carried: Vec<_> = anchors.into_iter().filter_map(carry).collect();
    carried.sort_by_key(|anchor| anchor.offset);
    carried
}

struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// By the slug of its heading, which the text before the first heading lacks.
    sections: Vec<(Option<String>, Range<usize>)>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        let starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut lines = Self { text, starts, sections: Vec::new() };
        let (mut slug, mut start) = (None, 0);
        for heading in headings(text) {
            let line = lines.line_at(heading.offset);
            lines
                .sections
                .push((slug.replace(heading.slug), std::mem::replace(&mut start, line)..line));
        }
        lines.sections.push((slug, start..lines.starts.len()));
        lines
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// The line up to its first link target, since a copy's links may lead elsewhere.
    fn opening(&self, line: usize) -> &str {
        let line = self.text[self.starts[line]..].lines().next().unwrap_or_default();
        line.split("](").next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_outlast_frontmatter_a_lost_banner_and_new_links() {
        let from = "# T\n\nBanner\n\nSee [a](https://a.test/a).\n\n## Use\n\n`f()`\n\nGone\n";
        let to = "---\nk: v\n---\n\n# T\n\nSee [a](a.md).\n\n## Use\n\n`f()`\n\nMine\n";
        let anchor = |id: &str| Anchor { id: id.into(), offset: from.find(id).unwrap() };
        let carried =
            carry_anchors(["See", "## Use", "`f()`", "Gone"].map(anchor).into(), from, to);
        let found: Vec<_> =
            carried.iter().map(|it| (&*it.id, to[it.offset..].starts_with(&it.id))).collect();
        assert_eq!(found, [("See", true), ("## Use", true), ("`f()`", true)]);
    }
}
