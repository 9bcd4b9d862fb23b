//! The picture of a page.

use std::{fs, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    base::{Code, Error, Result, blocking},
    convert::Page,
};

/// Moves the picture from the page to `file`, if there is one. Fails if the page has no picture.
pub async fn deliver(page: &mut Page, file: Option<PathBuf>) -> Result<()> {
    let picture = page.structured.forms.as_ref().and_then(|forms| forms.screenshot.as_ref());
    let Some(picture) = picture else {
        let message = format!("{} is not a web page, so it has no screenshot.", page.url);
        return Err(Error::new(Code::UnsupportedContent, message));
    };
    let Some(file) = file else { return Ok(()) };
    let png = BASE64_STANDARD.decode(picture).expect("the tab gives Base64");
    page.structured.forms = None;
    blocking(move || {
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        folder
            .and_then(|()| fs::write(&file, png))
            .map_err(|cause| Error::io("write", &file, &cause))
    })
    .await
}
