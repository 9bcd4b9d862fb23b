//! Jupyter notebooks, as prose, code and the output that is text.

use serde_json::Value;

use super::{
    markup::{Converted, Markup},
    text::uncoloured,
};
use crate::base::{Error, Result};

pub fn read(text: &str, subject: &str) -> Result<Converted> {
    let notebook: Value =
        serde_json::from_str(text).map_err(|cause| Error::damaged(subject, cause))?;
    // Format 3 has its cells in a worksheet.
    let cells = notebook["cells"].as_array().or(notebook["worksheets"][0]["cells"].as_array());
    let cells = cells.ok_or_else(|| Error::damaged(subject, "it has no cells"))?;
    let metadata = &notebook["metadata"];
    let language =
        metadata["language_info"]["name"].as_str().or(metadata["kernelspec"]["language"].as_str());
    let mut body = Markup::default();
    for cell in cells {
        let source = joined(cell.get("source").unwrap_or(&cell["input"]));
        match cell["cell_type"].as_str() {
            Some("markdown") => body.markdown(&source, 1),
            Some("heading") => {
                body.markdown(&format!("# {source}"), cell["level"].as_u64().unwrap_or(1) as usize)
            }
            Some("code") => body.code_block(language.or(cell["language"].as_str()), &source),
            _ => body.code_block(None, &source),
        }
        write_outputs(cell["outputs"].as_array().map_or(&[], Vec::as_slice), &mut body);
    }
    let text = |value: &Value| value.as_str().map(String::from);
    let (title, author) = (text(&metadata["title"]), text(&metadata["authors"][0]["name"]));
    Ok(Converted { body, title, author, ..Converted::default() })
}

fn write_outputs(outputs: &[Value], body: &mut Markup) {
    // A stream is saved in as many pieces as it was flushed in.
    let mut printed = String::new();
    for output in outputs {
        let data = &output["data"];
        let has_image =
            data.as_object().is_some_and(|data| data.keys().any(|key| key.starts_with("image/")));
        let table = Some(joined(&data["text/html"])).filter(|html| html.contains("<table"));
        let rich = ["text/markdown", "text/latex"].iter().find_map(|key| data.get(key)).map(joined);
        if table.is_some() || rich.is_some() {
            body.code_block(Some("text"), &as_displayed(&std::mem::take(&mut printed)));
        }
        if let Some(markdown) = rich {
            body.markdown(&markdown, 1);
        } else if let Some(html) = table {
            body.html(&html);
        } else if let Some(name) = output["ename"].as_str() {
            printed += &format!("{name}: {}\n", joined(&output["evalue"]));
        } else if let Some(text) = data.get("text/plain").filter(|_| !has_image) {
            printed += &(joined(text) + "\n");
        } else {
            printed += &joined(&output["text"]);
        }
    }
    body.code_block(Some("text"), &as_displayed(&printed));
}

/// A text is a string, or a list of its lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        text => text.as_str().unwrap_or_default().into(),
    }
}

/// Less the colours, and with only the last state of each progress bar.
fn as_displayed(output: &str) -> String {
    let output = uncoloured(output);
    let lines = output
        .lines()
        .map(|line| line.rsplit('\r').find(|state| !state.is_empty()).unwrap_or_default());
    lines.collect::<Vec<_>>().join("\n")
}
