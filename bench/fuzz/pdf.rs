//! A libFuzzer target for the layout of PDF pages. `docs/pdf.md` has the command.
//!
//! Each six bytes of the input draw a piece of text or a line, or turn the page, so that nearly
//! every input reaches the layout. Bytes after a `%%` go into the content stream as they are.

#![no_main]
#![allow(
    dead_code,
    unused_imports,
    reason = "the library is an addon, so its modules are compiled in whole"
)]

#[path = "../../src/base/mod.rs"]
mod base;
#[path = "../../src/convert/mod.rs"]
mod convert;
#[path = "../../src/markdown/mod.rs"]
mod markdown;
#[path = "../../src/text/mod.rs"]
mod text;
#[path = "../../src/url/mod.rs"]
mod url;

const TEXTS: [&str; 24] = [
    "word",
    "Some longer words that run on",
    "Ends here.",
    "hy-",
    "1",
    "20.5",
    "300",
    "1.",
    "2.",
    "a)",
    "\\267",
    "-",
    "....",
    ". . . .",
    "Table 1",
    "1.1 Scope",
    "Scope",
    "Chapter",
    "# note",
    "{",
    " ",
    "\\255",
    "\\264",
    "http://a/-",
];
const SIZES: [f32; 8] = [10.0, 10.0, 10.0, 10.0, 6.0, 24.0, 0.0, -10.0];
const FONTS: &str = "/F0 <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>> \
    /F1 <</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>> /F2 <</Type/Font/Subtype/Type1/BaseFont/Courier>>";

fn operators(&[kind, x, y, a, b, c]: &[u8; 6]) -> String {
    let (x, y) = (u32::from(x) * 2, u32::from(y) * 3);
    let text = TEXTS[usize::from(a) % TEXTS.len()];
    let font = format!("/F{} {} Tf", b % 3, SIZES[usize::from(c) % SIZES.len()]);
    match kind % 16 {
        0 => format!("{x} {y} {a} {b} re S\n"),
        1 => format!("{x} {y} {} 0.5 re f\n", u32::from(a) * 2),
        2 => format!("{x} {y} 0.5 {a} re f\n"),
        3 => format!("{font} 0 1 -1 0 {x} {y} Tm ({text}) Tj\n"),
        4..=7 => format!("{font} 1 0 0 1 {x} {y} Tm ({text}) Tj\n"),
        8..=11 => format!("{font} 12 TL ({text}) '\n"),
        12..=14 => format!("{font} [-{} ({text})] TJ\n", x * 10),
        _ => "\u{c}".into(),
    }
}

/// A file with no cross-reference table, which the reader rebuilds.
fn file(content: &[u8]) -> Vec<u8> {
    let mut file = b"%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R/Outlines<</First<</Title(Scope)/Dest[3 0 R/Fit]>>>>>> endobj\n".to_vec();
    let mut kids = String::new();
    for (page, content) in (3..).step_by(2).zip(content.split(|&byte| byte == 0xc)) {
        let (stream, length) = (page + 1, content.len());
        kids += &format!("{page} 0 R ");
        file.extend(
            format!("{page} 0 obj <</Type/Page/Parent 2 0 R/Contents {stream} 0 R>> endobj\n")
                .bytes(),
        );
        file.extend(format!("{stream} 0 obj <</Length {length}>> stream\n").bytes());
        file.extend([content, b"\nendstream endobj\n"].concat());
    }
    file.extend(
        format!("2 0 obj <</Type/Pages/Kids[{kids}]/Resources<</Font<<{FONTS}>>>>>> endobj\n")
            .bytes(),
    );
    file.extend(b"trailer <</Root 1 0 R>>");
    file
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (drawn, raw) = bytes.split_at(memchr::memmem::find(bytes, b"%%").unwrap_or(bytes.len()));
    let content: String = drawn.as_chunks().0.iter().map(operators).collect();
    let file = file(&[content.as_bytes(), raw.get(2..).unwrap_or_default()].concat());
    let result = convert::read_pdf(&file, 1..=u32::MAX, "The input");
    assert!(result.is_ok() || !raw.is_empty(), "{:?}", result.err());
});
