//! `log.md`: what was created, updated and removed, newest first.

use foldhash::HashMap;

use super::{layout::LOG, manifest::ConceptEntry, plan::Concept};
use crate::{
    markdown::{self, escape, link},
    output::links::restore_links,
    url::route,
};

pub struct LogEntries<'a> {
    pub created: Vec<&'a ConceptEntry>,
    pub updated: Vec<&'a ConceptEntry>,
    removed: &'a [&'a ConceptEntry],
    /// Whether the bundle was in an earlier version of OKF.
    is_migration: bool,
}

impl<'a> LogEntries<'a> {
    pub fn new(
        concepts: &[Concept],
        entries: &'a [ConceptEntry],
        removed: &'a [&'a ConceptEntry],
        is_migration: bool,
    ) -> Self {
        let mut log = Self { created: Vec::new(), updated: Vec::new(), removed, is_migration };
        for (concept, entry) in concepts.iter().zip(entries) {
            match concept.earlier {
                None => log.created.push(entry),
                // A new version of the format is no news about a page.
                Some(earlier)
                    if is_migration
                        && earlier.hash == entry.hash
                        && earlier.labels == entry.labels => {}
                Some(earlier) if earlier.digest != entry.digest => log.updated.push(entry),
                Some(_) => {}
            }
        }
        log
    }

    fn lines(&self) -> String {
        let mut lines = String::new();
        for (word, entries) in [("Creation", &self.created), ("Update", &self.updated)] {
            for ConceptEntry { labels, path, .. } in entries {
                lines += &format!("* **{word}**: {}\n", link(&labels.title, &route::href(path)));
            }
        }
        for ConceptEntry { labels, path, url, .. } in self.removed {
            let page = link(&labels.title, url.as_str());
            lines += &format!("* **Removal**: {page} is gone, so {} was removed.\n", escape(path));
        }
        lines
    }

    /// The log with these changes on top, under `day`. Earlier entries keep their words.
    pub fn add_to(&self, earlier: Option<String>, day: &str) -> String {
        let mut log = earlier.unwrap_or_else(|| "# Update log\n".into());
        if self.is_migration {
            // The log is at the root, so a link from there needs no leading slash.
            log = markdown::relink(&log, |target| {
                let relative = target.destination.strip_prefix('/');
                relative.filter(|it| !it.is_empty() && !it.starts_with('/')).map(String::from)
            });
        }
        let newline = if log.contains("\r\n") { "\r\n" } else { "\n" };
        let lines = self.lines().replace('\n', newline);
        if lines.is_empty() {
            return log;
        }
        if !self.removed.is_empty() {
            let removed: HashMap<_, _> =
                self.removed.iter().map(|&entry| (entry.path.clone(), entry.url.clone())).collect();
            log = restore_links(&log, LOG, &removed);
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
