//! What a file says about itself, less what its producer filled in for want of anything better.

use super::file::{Object, Objects};
use crate::{
    convert::{
        markup::Converted,
        text::{mentions, one_line},
    },
    text::is_listed,
};

/// The document's metadata, with no body yet.
pub fn read(objects: &Objects) -> Converted {
    let text = |parent: &str, key: &str| {
        let text = objects.get(parent)?.get(key).and_then(Object::text)?;
        Some(one_line(&text)).filter(|text| text.contains(char::is_alphanumeric))
    };
    Converted {
        title: text("Info", "Title").filter(|title| !is_placeholder(title) && !is_file_name(title)),
        author: text("Info", "Author").filter(|author| !is_placeholder(author)),
        description: text("Info", "Subject").filter(|subject| !is_placeholder(subject)),
        published: text("Info", "CreationDate").as_deref().and_then(date),
        lang: text("Root", "Lang").filter(|lang| !lang.starts_with("x-")),
        ..Converted::default()
    }
}

fn is_placeholder(text: &str) -> bool {
    const WORDS: &str = "untitled unknown unspecified anonymous none no title document presentation \
        powerpoint slide layout book sheet new microsoft word office user admin administrator owner author";
    let text = text.to_lowercase();
    text.split(|character: char| !character.is_alphabetic())
        .all(|word| word.is_empty() || is_listed(WORDS, word))
}

fn is_file_name(title: &str) -> bool {
    const EXTENSIONS: &str = "doc docx dvi eps htm html indd md odp ods odt pdf pmd ppt pptx ps qxd qxp rtf tex tif txt xls xlsx";
    const MARKS: [&str; 5] =
        ["microsoft word - ", "microsoft powerpoint - ", ":\\", "://", "about:blank"];
    let extension = title.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    mentions(title, &MARKS) || extension.is_some_and(|extension| is_listed(EXTENSIONS, &extension))
}

/// `D:20240131120000Z` as `2024-01-31`.
fn date(text: &str) -> Option<String> {
    let digits = text.trim_start_matches("D:").get(..8)?;
    Some(jiff::civil::Date::strptime("%Y%m%d", digits).ok()?.to_string())
}
