//! `llms.txt`, a map of a site in the format of llmstxt.org, and `llms-full.txt`, all of its text.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Write},
    path::Path,
};

use percent_encoding::percent_decode_str;
use url::Url;

use super::{Folder, Saved};
use crate::{
    base::{Error, Result},
    convert::Page,
    markdown::{BlockKind, blocks, body_start, escape, link, plain_text},
};

/// The most characters in a page's note.
const MAX_NOTE: usize = 160;
/// A paragraph with fewer characters is a label or a byline, not a summary.
const MIN_NOTE: usize = 40;

/// Writes both files into `within`, which is empty or a folder with its closing slash, for the
/// pages saved beneath it. A file that would not change is left alone.
pub fn write(folder: &Folder, within: &str) -> Result<()> {
    let mut pages = folder.saved_pages()?;
    pages.retain(|page| page.path.starts_with(within));
    // The start comes first, or else the page nearest the root: it names the site.
    let home = |page: &Saved| (page.source != page.start, page.url.len());
    let Some(home) = (0..pages.len()).min_by_key(|index| home(&pages[*index])) else {
        return Ok(());
    };
    pages[..=home].rotate_right(1);
    let routes: Vec<_> = pages.iter().map(|page| folders_of(&page.url)).collect();
    let shared =
        |route: &Vec<String>| route.iter().zip(&routes[0]).take_while(|(a, b)| a == b).count();
    let depth = routes.iter().map(shared).min().unwrap_or(0);

    let full = folder.path(&format!("{within}llms-full.txt"));
    let draft = folder.cache_path("drafts/llms-full.txt");
    let unwritable = |cause| Error::io("write", &full, &cause);
    // A site's whole text may not fit in memory.
    let mut text = BufWriter::new(File::create(&draft).map_err(unwritable)?);
    let (mut map, mut sections) = (String::new(), BTreeMap::<_, String>::new());
    for (saved, route) in pages.iter().zip(&routes) {
        let Some(page) = folder.content(&saved.source)?.map(|content| content.page) else {
            continue;
        };
        let (title, note) = (title(&page), note(&page));
        if map.is_empty() {
            let summary =
                note.clone().unwrap_or_else(|| format!("The pages of {}", escape(&page.url)));
            map = format!("# {}\n\n> {}\n", heading(title), inert(&summary));
            text.write_all(map.as_bytes()).map_err(unwritable)?;
        }
        let note = note.map(|note| format!(": {note}")).unwrap_or_default();
        *sections.entry(route.get(depth)).or_default() +=
            &format!("- {}{note}\n", link(title, &page.url));
        write!(text, "\n---\n\n{}\n", with_source(&page)).map_err(unwritable)?;
    }
    text.flush().map_err(unwritable)?;
    drop(text);
    for (name, list) in sections {
        map += &format!("\n## {}\n\n{list}", name.map_or("Pages".into(), |name| heading(name)));
    }
    folder.write(&format!("{within}llms.txt"), map.as_bytes())?;
    match is_same(&draft, &full) {
        Ok(true) => fs::remove_file(&draft).map_err(unwritable),
        _ => fs::rename(&draft, &full).map_err(unwritable),
    }
}

/// The folders that lead to a page, by which the map is divided.
fn folders_of(url: &str) -> Vec<String> {
    let Ok(url) = Url::parse(url) else { return Vec::new() };
    let folders = url.path().rsplit_once('/').unwrap_or_default().0.split('/');
    let named = folders.filter(|name| !name.is_empty());
    named.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()).collect()
}

fn title(page: &Page) -> &str {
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
fn note(page: &Page) -> Option<String> {
    let opening: String = page.markdown.split_inclusive('\n').take(60).collect();
    let paragraphs =
        blocks(&opening).into_iter().filter(|block| block.kind == BlockKind::Paragraph);
    let mut texts = paragraphs.map(|block| plain_text(&opening[block.range]));
    let text = page.description.clone().or_else(|| texts.find(|text| text.len() >= MIN_NOTE))?;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some((limit, _)) = text.char_indices().nth(MAX_NOTE) else {
        return Some(escape(&text));
    };
    let head = &text[..limit];
    Some(match head.rfind(". ").filter(|end| *end >= MIN_NOTE) {
        Some(end) => escape(&head[..=end]),
        None => escape(head.rsplit_once(' ').map_or(head, |(words, _)| words)) + "…",
    })
}

/// The page's Markdown, with its address beneath its title.
fn with_source(page: &Page) -> String {
    let body = page.markdown[body_start(&page.markdown)..].trim_matches('\n');
    let rest = match body.starts_with("# ") {
        true => body.split_once('\n').unwrap_or_default().1.trim_start_matches('\n'),
        false => body,
    };
    format!("# {}\n\nSource: {}\n\n{rest}", heading(title(page)), page.url).trim_end().into()
}

fn is_same(first: &Path, second: &Path) -> io::Result<bool> {
    let lines =
        |path| File::open(path).map(|file| BufReader::new(file).split(b'\n').map(|line| line.ok()));
    Ok(fs::metadata(first)?.len() == fs::metadata(second)?.len()
        && lines(first)?.eq(lines(second)?))
}
