//! A JSON document as text that depends on its data alone, not on key order, spacing or escapes.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde_json::{Value, value::RawValue};

use crate::{
    base::{Code, Error, Result, to_json},
    convert::{Page, Source, content_hash},
    text::one_line,
};

/// Each level is read once more and indented further, so depth has to be bounded.
const MAX_DEPTH: usize = 64;

pub fn read(source: Source) -> Result<Page> {
    let url = source.url.map(ToString::to_string).unwrap_or_default();
    let body = encoding_rs::UTF_8.decode(source.bytes).0;
    let mut markdown = String::with_capacity(body.len());
    let title = serde_json::from_str(&body)
        .and_then(|document| write(document, 0, &mut markdown).map(|()| title(document)))
        .map_err(|cause| {
            let message = format!("{url} is not JSON that api_json can read: {cause}.");
            Error::new(Code::BadResponse, message)
        })?;
    let content_hash = content_hash(&markdown);
    Ok(Page { url, title: title.unwrap_or_default(), markdown, content_hash, ..Page::default() })
}

/// Numbers stay as written: as floats, two long ids could come out the same.
fn write(value: &RawValue, depth: usize, out: &mut String) -> serde_json::Result<()> {
    let json = value.get();
    let (brackets, members): (_, Vec<_>) = match json.as_bytes()[0] {
        b'{' => {
            let members = members(value)?.into_iter();
            (['{', '}'], members.map(|(key, value)| (to_json(&key) + ": ", value)).collect())
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json)?;
            (['[', ']'], items.into_iter().map(|item| (String::new(), item)).collect())
        }
        first => {
            let text = (first == b'"').then(|| serde_json::from_str::<Value>(json).ok()).flatten();
            out.push_str(text.map(|text| to_json(&text)).as_deref().unwrap_or(json));
            return Ok(());
        }
    };
    if depth == MAX_DEPTH {
        return Err(serde_json::Error::custom(format!("it nests deeper than {MAX_DEPTH} levels")));
    }
    let new_line = |depth, out: &mut String| {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    };
    out.push(brackets[0]);
    for (index, (label, value)) in members.iter().enumerate() {
        out.extend((index > 0).then_some(','));
        new_line(depth + 1, out);
        out.push_str(label);
        write(value, depth + 1, out)?;
    }
    if !members.is_empty() {
        new_line(depth, out);
    }
    out.push(brackets[1]);
    Ok(())
}

fn members(object: &RawValue) -> serde_json::Result<BTreeMap<String, &RawValue>> {
    serde_json::from_str(object.get())
}

/// An OpenAPI document has its title under `info`.
fn title(object: &RawValue) -> Option<String> {
    let members = members(object).ok()?;
    let text = |key| serde_json::from_str::<String>(members.get(key)?.get()).ok();
    let title = text("title").or_else(|| text("name")).or_else(|| title(members.get("info")?))?;
    Some(one_line(&title))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(json: &str) -> Result<Page> {
        read(Source::of(json.as_bytes()))
    }

    #[test]
    fn only_the_data_shapes_the_text() {
        let text = "{\n  \"a\": [\n    2,\n    1\n  ],\n  \"b\": {\n    \"c\": \"é/\",\n    \"d\": {}\n  }\n}";
        for json in [r#"{"b":{"d":{ },"c":"\u00e9\/"},"a":[2,1]}"#, &format!("\u{feff} {text}\r\n")]
        {
            assert_eq!(page(json).unwrap().markdown, text);
        }
    }

    #[test]
    fn long_numbers_keep_every_digit() {
        let id = "123456789012345678901234567890.10";
        assert_eq!(page(id).unwrap().markdown, id);
    }

    #[test]
    fn finds_a_title() {
        assert_eq!(page(r#"{"info":{"title":" Pet\nstore"}}"#).unwrap().title, "Pet store");
    }

    #[test]
    fn refuses_what_is_not_json_or_is_too_deep() {
        for body in ["<html>", "{} {}", &("[".repeat(100_000) + &"]".repeat(100_000))] {
            assert_eq!(page(body).unwrap_err().code, Code::BadResponse);
        }
    }
}
