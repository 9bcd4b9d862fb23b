//! anydoc's model has no slides, no fonts and no raised text, so 10⁶ would read as 106. These are
//! marked in a file before anydoc reads it, with characters that Unicode keeps for internal use.

use std::{
    borrow::Cow,
    io::{Cursor, Read, Write},
    sync::LazyLock,
};

use foldhash::HashMap;
use regex::{Captures, Regex, bytes};
use zip::{CompressionMethod, ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

pub const SUPERSCRIPT: char = '\u{fdd0}';
pub const SUBSCRIPT: char = '\u{fdd1}';
pub const END: char = '\u{fdd2}';
pub const SLIDE_END: char = '\u{fdd3}';
pub const CODE: char = '\u{fdd4}';
pub const ALL: [char; 5] = [SUPERSCRIPT, SUBSCRIPT, CODE, END, SLIDE_END];

/// A package with more text goes to anydoc as it is, which has limits of its own.
const MAX_MARKED_BYTES: u64 = 128 << 20;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The package with its marks, or the bytes as they are if they need none or are no sound package.
pub fn marked(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.starts_with(b"{\\rtf") {
        return mark_rtf(bytes);
    }
    repack(bytes).ok().flatten().map_or(bytes.into(), Cow::Owned)
}

fn repack(bytes: &[u8]) -> ZipResult<Option<Vec<u8>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let (mut changed, mut left) = (HashMap::default(), MAX_MARKED_BYTES);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let mark: fn(&str) -> String = match part.name() {
            "word/document.xml" | "word/footnotes.xml" | "word/endnotes.xml" => mark_word,
            "content.xml" => mark_open_document,
            name if name.starts_with("ppt/slides/slide") => mark_slide,
            name if name.starts_with("xl/worksheets/sheet") => show_formulas,
            name if name.ends_with("html") => mark_chapter,
            _ => continue,
        };
        let mut xml = String::new();
        if part.take(left).read_to_string(&mut xml)? as u64 == left {
            return Ok(None);
        }
        changed.extend(Some((index, mark(&xml))).filter(|(_, marked)| marked.len() > xml.len()));
        left -= xml.len() as u64;
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let mut package = ZipWriter::new(Cursor::new(Vec::with_capacity(bytes.len())));
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index)?;
        let Some(xml) = changed.get(&index) else {
            package.raw_copy_file(part)?;
            continue;
        };
        package.start_file(
            part.name(),
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        )?;
        package.write_all(xml.as_bytes())?;
    }
    Ok(Some(package.finish()?.into_inner()))
}

/// `run` captures the `start` of a run up to its `text`, and within that the `position`.
fn mark_runs(xml: &str, run: &Regex, mark_of: impl Fn(&str) -> Option<char>) -> String {
    let marked = |found: &Captures| match mark_of(&found["position"]) {
        Some(mark) => format!("{}{mark}{}{END}", &found["start"], &found["text"]),
        None => found[0].to_owned(),
    };
    run.replace_all(xml, marked).into_owned()
}

/// A position is a word, or a share of the font's height.
fn mark_of(position: &str) -> Option<char> {
    match position.as_bytes() {
        [b's', b'u', b'b', ..] | [b'-', ..] => Some(SUBSCRIPT),
        [b's', b'u', b'p', ..] | [b'1'..=b'9', ..] => Some(SUPERSCRIPT),
        _ => None,
    }
}

fn mark_word(xml: &str) -> String {
    const UP_TO_TEXT: &str =
        r"(?:\s*<[^<>]*/>)*\s*</w:rPr>(?:\s*<[^<>]*/>)*\s*<w:t(?: [^<>]*)?>)(?<text>[^<]+)";
    static RAISED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r#"(?<start><w:vertAlign w:val="(?<position>[a-z]+)"\s*/>{UP_TO_TEXT}"#))
    });
    static FIXED_PITCH: LazyLock<Regex> = LazyLock::new(|| {
        let font = r#"[^"]*(?:Courier|Consolas|Menlo|Monaco|Console| Mono| Code)"#;
        pattern(&format!(
            r#"(?<start><w:rFonts [^<>]*w:ascii="(?<position>{font})[^<>]*/>{UP_TO_TEXT}"#
        ))
    });
    let xml = mark_runs(xml, &RAISED, mark_of);
    // A screenplay or an old memo is in a typewriter's font throughout.
    let is_typed = FIXED_PITCH.find_iter(&xml).count() * 10 > xml.matches("</w:t>").count() * 9;
    if is_typed { xml } else { mark_runs(&xml, &FIXED_PITCH, |_| Some(CODE)) }
}

/// A program that writes a workbook computes no formula, and its cell would come out empty.
fn show_formulas(xml: &str) -> String {
    static CELL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"<c (r="[A-Z0-9]+")(?: s="[0-9]+"| t="n")*><f>([^<]+)</f>(?:<v></v>|<v ?/>)?</c>"#,
        )
    });
    CELL.replace_all(xml, r#"<c $1 t="inlineStr"><is><t xml:space="preserve">=$2</t></is></c>"#)
        .into_owned()
}

fn mark_slide(xml: &str) -> String {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?s)(?<start><a:rPr [^<>]*baseline="(?<position>-?[0-9]+)%?"[^<>]*>.*?<a:t>)(?<text>[^<]*)"#,
        )
    });
    let end = format!(
        "<p:sp><p:txBody><a:p><a:r><a:t>{SLIDE_END}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree>"
    );
    mark_runs(xml, &RUN, mark_of).replace("</p:spTree>", &end)
}

fn mark_chapter(html: &str) -> String {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?<start><(?<position>su[bp])(?: [^<>]*[^<>/])?>)(?<text>[^<]+)")
    });
    mark_runs(html, &RUN, mark_of)
}

fn mark_rtf(rtf: &[u8]) -> Cow<'_, [u8]> {
    static RUN: LazyLock<bytes::Regex> = LazyLock::new(|| {
        let source = r"(?-u)(\\(super|sub)\b(?:\\[a-z]+-?[0-9]*|[\r\n])*[ \n])([^\\{}]+)";
        bytes::Regex::new(source).expect("the pattern is valid")
    });
    let escaped = |mark: char| format!("{{\\uc0\\u{} }}", mark as u16 as i16).into_bytes();
    RUN.replace_all(rtf, |found: &bytes::Captures| {
        if [&b"\\nosupersub"[..], b"\\plain"]
            .iter()
            .any(|reset| memchr::memmem::find(&found[1], reset).is_some())
        {
            return found[0].to_vec();
        }
        let mark = if &found[2] == b"sub" { SUBSCRIPT } else { SUPERSCRIPT };
        [&found[1], &escaped(mark), &found[3], &escaped(END)].concat()
    })
}

fn mark_open_document(xml: &str) -> String {
    static STYLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"<style:style style:name="([^"]+)"[^<>]*>\s*<style:text-properties [^<>]*style:text-position="([^"]+)""#,
        )
    });
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?<start><text:span text:style-name="(?<position>[^"]+)">)(?<text>[^<]+)"#)
    });
    let styles = STYLE.captures_iter(xml).map(|found| found.extract().1);
    let marks: HashMap<_, _> =
        styles.filter_map(|[name, position]| Some((name, mark_of(position)?))).collect();
    let end = format!("<draw:rect><text:p>{SLIDE_END}</text:p></draw:rect></draw:page>");
    mark_runs(xml, &RUN, |style| marks.get(style).copied()).replace("</draw:page>", &end)
}
