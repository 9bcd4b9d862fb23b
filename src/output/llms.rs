//! `llms.txt`, a map of a site in the format of llmstxt.org, and `llms-full.txt`, all of its text.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use url::Url;

use super::{
    folder::{Folder, not_ours},
    records::LLMS_FILES,
    saved::{SavedPage, SavedPages},
    text_file::read_text,
};
use crate::{
    base::Result,
    markdown::{BlockKind, blocks, body_start, escape, link, plain_text},
    text::{one_line, truncate_chars},
};

/// The most characters in a page's note.
const MAX_NOTE_CHARS: usize = 160;
/// A paragraph with fewer characters is a label or a byline, not a summary.
const MIN_NOTE_BYTES: usize = 40;

/// Writes both files into `within`, which is empty or a folder with its closing slash. `pages` all
/// have their addresses. Returns a note for each file that is someone else's.
pub fn write(folder: &Folder, within: &str, pages: &SavedPages, home: &Url) -> Result<Vec<String>> {
    let mut files: Vec<_> =
        pages.files.iter().filter_map(|(path, url)| Some((path, url.as_deref()?))).collect();
    // The start comes first, or else the page nearest the root: it names the site.
    let rank = |index: &usize| (files[*index].1 != home.as_str(), files[*index].1.len());
    let Some(home) = (0..files.len()).min_by_key(rank) else { return Ok(Vec::new()) };
    files[..=home].rotate_right(1);
    let top = folders_of(files[0].1);
    let shared = |url| folders_of(url).iter().zip(&top).take_while(|(a, b)| a == b).count();
    let depth = files.iter().map(|(_, url)| shared(url)).min().unwrap_or(0);

    let (mut map, mut sections) = (String::new(), BTreeMap::<_, String>::new());
    let read = files.iter().filter_map(|(path, url)| pages.read(path, Some(url)).transpose());
    let mut parts = read.map(|page| {
        let page = page?;
        let (title, note, mut part) = (title(&page), note(&page), String::new());
        if map.is_empty() {
            let summary =
                note.clone().unwrap_or_else(|| format!("The pages of {}", escape(&page.url)));
            map = format!("# {}\n\n> {}\n", heading(title), inert(&summary));
            part.clone_from(&map);
        }
        let note = note.map(|note| format!(": {note}")).unwrap_or_default();
        *sections.entry(folders_of(&page.url).into_iter().nth(depth)).or_default() +=
            &format!("- {}{note}\n", link(title, &page.url));
        Ok(format!("{part}{SEPARATOR}{}\n", with_source(&page)))
    });
    let [index, full] = LLMS_FILES.map(|name| format!("{within}{name}"));
    adopt_generated(folder, &index, &full);
    let mut notes = Vec::new();
    if folder.may_write(&full) {
        folder.write_parts(&full, parts)?;
    } else {
        parts.try_for_each(|part| part.map(drop))?;
        notes.push(not_ours(&full));
    }
    for (name, list) in sections {
        map += &format!("\n## {}\n\n{list}", name.as_deref().map_or("Pages".into(), heading));
    }
    notes.extend(folder.write_if_ours(&index, map.as_bytes())?);
    Ok(notes)
}

const SEPARATOR: &str = "\n---\n\n";

/// A pair of files with no record, as when the cache is lost, is cyte's if it has cyte's form.
fn adopt_generated(folder: &Folder, index: &str, full: &str) {
    if folder.records.get(index).is_some() || folder.records.get(full).is_some() {
        return;
    }
    let read = |path| read_text(&folder.path(path)).ok().flatten().unwrap_or_default();
    let (map, text) = (read(index), read(full));
    let Some((opening, first_page)) = text.split_once(SEPARATOR) else { return };
    let has_source = first_page.lines().nth(2).is_some_and(|line| line.starts_with("Source: http"));
    if has_source && opening.starts_with("# ") && map.starts_with(&format!("{opening}\n## ")) {
        [index, full].iter().for_each(|path| folder.records.adopt(path, None, None));
    }
}

/// The folders that lead to a page, by which the map is divided.
fn folders_of(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let folders = url.path().rsplit_once('/').unwrap_or_default().0.split('/');
    let named = folders.filter(|name| !name.is_empty());
    named.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()).collect()
}

fn title(page: &SavedPage) -> &str {
    if page.title.trim().is_empty() { &page.url } else { &page.title }
}

fn heading(text: &str) -> String {
    // Closing hashes would be read as part of the mark.
    escape(text.trim()).replace(" #", " \\#")
}

/// Keeps escaped text that opens a line from being read as a heading, list or quote.
fn inert(text: &str) -> String {
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let marks: &[char] = if digits > 0 { &['.', ')'] } else { &['#', '-', '+', '>'] };
    let backslash = if text[digits..].starts_with(marks) { "\\" } else { "" };
    format!("{}{backslash}{}", &text[..digits], &text[digits..])
}

/// The page's own summary, or else its first real paragraph, shortened and escaped.
fn note(page: &SavedPage) -> Option<String> {
    let opening: String =
        page.markdown[body_start(&page.markdown)..].split_inclusive('\n').take(60).collect();
    let paragraphs =
        blocks(&opening).into_iter().filter(|block| block.kind == BlockKind::Paragraph);
    let mut texts = paragraphs.map(|block| plain_text(&opening[block.range]));
    let text =
        page.description.clone().or_else(|| texts.find(|text| text.len() >= MIN_NOTE_BYTES))?;
    let text = one_line(&text);
    let head = truncate_chars(&text, MAX_NOTE_CHARS);
    if head == text {
        return Some(escape(&text));
    }
    Some(match head.rfind(". ").filter(|end| *end >= MIN_NOTE_BYTES) {
        Some(end) => escape(&head[..=end]),
        None => escape(head.rsplit_once(' ').map_or(head, |(words, _)| words)) + "…",
    })
}

/// The page's Markdown, with its address beneath its title.
fn with_source(page: &SavedPage) -> String {
    let body = page.markdown[body_start(&page.markdown)..].trim_matches('\n');
    let rest = match body.starts_with("# ") {
        true => body.split_once('\n').unwrap_or_default().1.trim_start_matches('\n'),
        false => body,
    };
    format!("# {}\n\nSource: {}\n\n{rest}", heading(title(page)), page.url).trim_end().into()
}
