//! The frontmatter keys that people and other tools add to a bundle's files. OKF has a producer keep
//! them as they were spelled, so they move as lines of text and are never serialised again.

use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

use super::bundle::Bundle;
use crate::{
    base::Result,
    markdown::body_start,
    output::{
        folder::{Folder, NewFile, Occupant},
        records::FileRecord,
        text_file::read_text,
    },
};

/// The top-level keys that cyte writes in a kind of file, each with those that it writes inside.
pub type OwnKeys = [(&'static str, &'static [&'static str])];

/// A file in the bundle, parted into the user's keys and all the rest.
pub struct ExistingFile {
    text: String,
    pub without_keys: String,
    /// Each line, with the key of cyte's that it lies inside, if any.
    lines: Vec<(Option<&'static str>, String)>,
}

impl ExistingFile {
    pub fn read(folder: &Folder, path: &str, own: &OwnKeys) -> Result<Option<Self>> {
        let text = if folder.may_write(path) { read_text(&folder.path(path))? } else { None };
        Ok(text.map(|text| Self::part(text, own)))
    }

    fn part(text: String, own: &OwnKeys) -> Self {
        let (yaml, body) = split(&text);
        let (mut ours, mut lines) = (String::new(), Vec::new());
        let (mut parent, mut is_users, mut items) = (None, true, 0);
        for line in yaml.split_inclusive('\n') {
            if let Some(key) = key_at(line, "") {
                parent = own.iter().find(|(name, _)| *name == key);
                (is_users, items) = (parent.is_none(), 0);
            } else if let Some((_, inner)) = parent.filter(|(_, inner)| !inner.is_empty()) {
                // cyte writes one item of `sources`, so any later one is the user's.
                items += usize::from(line.starts_with("- "));
                let is_unknown = key_at(line, "  ").map(|key| !inner.contains(&key));
                is_users = items > 1 || is_unknown.unwrap_or(is_users);
            }
            if is_users {
                lines.push((parent.map(|(name, _)| *name), line.to_owned()));
            } else if line.starts_with(['#', '\n']) {
                lines.push((None, line.to_owned()));
            } else {
                ours.push_str(line);
            }
        }
        let without_keys = if lines.is_empty() { text.clone() } else { join(&ours, body) };
        Self { text, without_keys, lines }
    }

    /// Whether someone has changed more than their own keys.
    pub fn is_edited(&self, folder: &Folder, path: &str) -> bool {
        let hash = Some(xxh3_64(self.without_keys.as_bytes()));
        let is_ours = |record: FileRecord| record.hash == hash || record.previous == hash;
        folder.occupant(path) == Occupant::Edited && !folder.records.get(path).is_some_and(is_ours)
    }

    /// `text` with the user's keys in it. `None` if there are none, or they would not be valid there.
    fn add_keys_to(&self, text: &str) -> Option<String> {
        self.lines.first()?;
        let inside = |parent: Option<&str>| -> String {
            let lines = self.lines.iter().filter(|line| line.0 == parent);
            lines.map(|line| line.1.as_str()).collect()
        };
        let (yaml, body) = split(text);
        let (mut merged, mut pending) = (String::new(), String::new());
        for line in yaml.split_inclusive('\n') {
            if let Some(key) = key_at(line, "") {
                merged += &std::mem::replace(&mut pending, inside(Some(key)));
            }
            merged += line;
        }
        merged += &(pending + &inside(None));
        let has_parents = self.lines.iter().all(|(_, line)| merged.contains(line));
        let is_valid = serde_saphyr::from_str::<Map<String, Value>>(&merged).is_ok();
        (has_parents && is_valid).then(|| join(&merged, body))
    }
}

/// Writes a file with the user's keys from the one that it replaces.
pub fn write(
    Bundle { folder, options, .. }: &Bundle,
    (path, url): (&str, Option<&str>),
    text: &str,
    existing: Option<&ExistingFile>,
) -> Result<()> {
    let write = |text: &str| folder.write_all(&[NewFile { path, url, bytes: text.as_bytes() }]);
    let Some((existing, merged)) = existing.and_then(|it| Some((it, it.add_keys_to(text)?))) else {
        return write(text);
    };
    let hash = |text: &str| Some(xxh3_64(text.as_bytes()));
    let has_news =
        options.is_fresh || folder.records.get(path).and_then(|it| it.hash) != hash(text);
    if has_news && existing.without_keys != text {
        if !existing.is_edited(folder, path) {
            // All that the user added is in the new file, so the old need not be set aside.
            folder.records.adopt(path, url, hash(&existing.text));
        }
        write(&merged)?;
    }
    // The record is of cyte's part alone, so that the file counts as edited and is never removed.
    let url = url.map(Box::from);
    folder.records.set(FileRecord { path: path.into(), url, hash: hash(text), previous: None });
    Ok(())
}

/// The lines between the frontmatter's rules, and the body.
fn split(text: &str) -> (&str, &str) {
    let (frontmatter, body) = text.split_at(body_start(text));
    let inside = frontmatter.split_once('\n').unwrap_or_default().1.trim_end();
    (&inside[..inside.rfind('\n').map_or(0, |last| last + 1)], body.trim_start_matches('\n'))
}

fn join(yaml: &str, body: &str) -> String {
    if yaml.is_empty() { body.into() } else { format!("---\n{yaml}---\n\n{body}") }
}

/// The key that begins on this line, at just this indentation.
fn key_at<'a>(line: &'a str, indent: &str) -> Option<&'a str> {
    let line = line.strip_prefix(indent).filter(|line| !line.starts_with([' ', '\t', '-', '#']))?;
    Some(line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']))
}
