//! `log.md`: what was created, updated and removed, newest first.

use foldhash::HashMap;

use super::{layout, links, manifest::Entry};
use crate::markdown::{self, escape, link};

pub const FILE: &str = "log.md";

#[derive(Default)]
pub struct Changes<'a> {
    pub created: Vec<&'a Entry>,
    pub updated: Vec<&'a Entry>,
    pub removed: Vec<&'a Entry>,
}

impl Changes<'_> {
    fn lines(&self) -> String {
        let mut lines = String::new();
        for (word, entries) in [("Creation", &self.created), ("Update", &self.updated)] {
            for Entry { labels, path, .. } in entries {
                lines += &format!(
                    "* **{word}**: {}\n",
                    link(&labels.title, &format!("/{}", layout::href(path)))
                );
            }
        }
        for Entry { labels, path, url, .. } in &self.removed {
            let page = link(&labels.title, url.as_str());
            lines += &format!("* **Removal**: {page} is gone, so {} was removed.\n", escape(path));
        }
        lines
    }

    /// The log with these changes on top, under `day`. Earlier entries keep their words.
    pub fn add_to(&self, earlier: Option<String>, day: &str) -> String {
        let mut log = earlier.unwrap_or_else(|| "# Update log\n".into());
        let newline = if log.contains("\r\n") { "\r\n" } else { "\n" };
        let lines = self.lines().replace('\n', newline);
        if lines.is_empty() {
            return log;
        }
        if !self.removed.is_empty() {
            let removed: HashMap<_, _> =
                self.removed.iter().map(|&entry| (entry.path.as_str(), entry)).collect();
            log = links::restore(&log, &removed);
        }
        let newest = markdown::headings(&log)
            .into_iter()
            .find(|heading| heading.level == 2 && !heading.nested);
        let (head, mut rest) =
            log.split_at(newest.as_ref().map_or(log.len(), |heading| heading.offset));
        // A clock that is behind must not put an older date above a newer one.
        let newest = newest
            .map(|heading| heading.text)
            .filter(|text| text.parse::<jiff::civil::Date>().is_ok());
        let mut gap = if rest.is_empty() { "" } else { newline };
        let same_day = newest.as_deref().filter(|&newest| newest >= day);
        if same_day.is_some() {
            (gap, rest) = ("", rest.split_once('\n').unwrap_or_default().1.trim_start());
            // A run that was killed after writing the log has said this already.
            rest = rest.strip_prefix(&lines).unwrap_or(rest);
        }
        let (head, day) = (head.trim_end(), same_day.unwrap_or(day));
        format!("{head}{newline}{newline}## {day}{newline}{newline}{lines}{gap}{rest}")
    }
}
