//! A package's title, author and date. Office Open XML, OpenDocument and EPUB all use Dublin Core.

use std::io::{Cursor, Read};

use html5gum::{Token, Tokenizer};
use zip::ZipArchive;

use crate::convert::{metadata::find_date, text::one_line};

/// All that is wanted of a part is near its start.
const MAX_PART_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Properties {
    pub title: Option<String>,
    pub author: Option<String>,
    pub published: Option<String>,
    pub description: Option<String>,
    pub lang: Option<String>,
    /// The name of a workbook's first visible sheet.
    pub sheet: Option<String>,
}

impl Properties {
    pub fn read(bytes: &[u8]) -> Self {
        let mut properties = Self::default();
        let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return properties };
        let is_wanted = |name: &&str| {
            matches!(*name, "docProps/core.xml" | "meta.xml" | "xl/workbook.xml" | "content.xml")
                || name.ends_with(".opf")
        };
        let names: Vec<_> =
            archive.file_names().filter(is_wanted).take(4).map(String::from).collect();
        for name in names {
            let mut xml = Vec::new();
            if archive
                .by_name(&name)
                .is_ok_and(|part| part.take(MAX_PART_BYTES).read_to_end(&mut xml).is_ok())
            {
                properties.add_part(&xml, name == "content.xml");
            }
        }
        properties
    }

    /// Whether it is a sound ZIP file, and so no damaged package.
    pub fn is_plain_archive(bytes: &[u8]) -> bool {
        ZipArchive::new(Cursor::new(bytes))
            .is_ok_and(|it| it.index_for_name("[Content_Types].xml").is_none())
    }

    /// In a document's content, a `dc:creator` is the author of a comment.
    fn add_part(&mut self, xml: &[u8], is_content: bool) {
        let mut open = Vec::new();
        for token in Tokenizer::new(xml).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let value = |key: &[u8]| {
                        tag.attributes.get(key).map(|it| String::from_utf8_lossy(it).into_owned())
                    };
                    let sheet = match &tag.name[..] {
                        b"sheet" if value(b"state").is_none_or(|state| state == "visible") => {
                            value(b"name")
                        }
                        b"table:table" => value(b"table:name"),
                        _ => None,
                    };
                    self.sheet = self.sheet.take().or(sheet);
                    open = tag.name.to_vec();
                }
                Token::String(text) if !is_content => {
                    self.add(&open, one_line(&String::from_utf8_lossy(&text)))
                }
                _ => open.clear(),
            }
        }
    }

    fn add(&mut self, element: &[u8], text: String) {
        let (field, value) = match element {
            b"dc:title" => (&mut self.title, Some(text)),
            b"dc:creator" | b"meta:initial-creator" => (&mut self.author, Some(text)),
            b"dcterms:created" | b"meta:creation-date" | b"dc:date" => {
                (&mut self.published, find_date(&text))
            }
            b"dc:description" => (&mut self.description, Some(text)),
            b"dc:language" => (&mut self.lang, Some(text)),
            _ => return,
        };
        *field = field.take().or(value.filter(|value| !value.is_empty()));
    }
}
