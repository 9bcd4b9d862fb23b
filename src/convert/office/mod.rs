//! Word, PowerPoint and Excel files, their OpenDocument and legacy forms, EPUB and RTF.

mod blocks;
mod code;
mod marks;
mod properties;
mod sections;
mod warnings;

use anydoc::{
    ConvertError, Format,
    model::{Block, inlines_to_plain_text},
};

use self::properties::Properties;
use super::markup::Converted;
use crate::base::{Code, Error, Result};

pub fn read(bytes: &[u8], subject: &str) -> Result<Converted> {
    let format = match Format::from_bytes(bytes) {
        Some(format) => format,
        None if Properties::is_plain_archive(bytes) => {
            let message =
                format!("{subject} is a ZIP archive. Unpack it, and give cyte the folder.");
            return Err(Error::new(Code::UnsupportedContent, message));
        }
        // Word's reader says what is wrong, and knows an encrypted package of any kind.
        None => Format::Docx,
    };
    let (document, warnings) =
        warnings::during(|| anydoc::to_document(&marks::marked(bytes), format));
    let mut document = document.map_err(|cause| explain(cause, subject))?;
    let Properties { title, author, published, description, lang, sheet } = Properties::read(bytes);
    let heading = match document.blocks.first() {
        Some(Block::Heading { content, .. }) if !matches!(format, Format::Excel | Format::Ods) => {
            Some(inlines_to_plain_text(content).replace(marks::ALL, ""))
        }
        _ => None,
    };
    document.blocks = match format {
        Format::Ppt | Format::Pptx | Format::Odp => sections::of_slides(document.blocks),
        Format::Excel | Format::Ods => sections::of_sheets(document.blocks, sheet),
        _ => code::fence_listings(document.blocks),
    };
    Ok(Converted {
        body: blocks::write(&document),
        // Elsewhere the title among the properties is shown to no reader, and is often a template's.
        title: title.clone().filter(|_| format == Format::Epub),
        label: heading.or(title),
        author,
        published,
        description,
        lang,
        notes: warnings
            .iter()
            .map(|it| format!("{subject} is damaged, so text may be missing: {it}."))
            .collect(),
        ..Converted::default()
    })
}

fn explain(cause: ConvertError, subject: &str) -> Error {
    match cause {
        ConvertError::Encrypted => Error::new(
            Code::Encrypted,
            format!("{subject} is encrypted. Save a copy without its password or DRM."),
        ),
        ConvertError::ResourceLimit { detail, .. } => Error::new(
            Code::TooLarge,
            format!("{subject} is past a limit: {detail}. Try splitting it."),
        ),
        cause => Error::damaged(subject, cause),
    }
}
