//! Gathers html5gum's pieces into tokens, leaving out all that extraction never reads.

use std::convert::Infallible;

use html5ever::{tendril::StrTendril, tokenizer::Doctype};
use html5gum::State;

use super::{Attr, Attribute, Attributes, Span, Tag, builder::Builder, reader::Reader};

/// Only selectors keep unlisted attributes, and no real element has this many.
const MAX_ATTRIBUTES: usize = 256;

pub struct Emitter<'a> {
    reader: Reader<'a>,
    builder: &'a mut Builder,
    store: &'a mut AttributeStore,
    text: Vec<u8>,
    /// Set within a script or style that is not kept.
    skips_text: bool,
    name: Vec<u8>,
    last_start_name: Vec<u8>,
    is_end_tag: bool,
    self_closing: bool,
    attributes: Attributes,
    attribute_name: Vec<u8>,
    keeps_value: bool,
    comment: Vec<u8>,
    doctype: Doctype,
}

/// The attributes of all elements.
#[derive(Default)]
pub struct AttributeStore {
    pub keeps_all: bool,
    pub list: Vec<Attribute>,
    pub values: Vec<u8>,
    /// With `keeps_all`, the name of each in `list` as it was spelled.
    pub names: Vec<String>,
}

impl AttributeStore {
    fn push(&mut self, key: Attr, name: &[u8]) {
        let at = self.values.len() as u32;
        self.list.push(Attribute { key, value: Span { start: at, end: at } });
        if self.keeps_all {
            self.names.push(String::from_utf8_lossy(name).into_owned());
        }
    }

    fn extend_value(&mut self, piece: &[u8]) {
        self.values.extend_from_slice(piece);
        if let Some(last) = self.list.last_mut() {
            last.value.end = self.values.len() as u32;
        }
    }

    pub fn value(&self, attributes: Attributes, key: Attr) -> Option<&[u8]> {
        let found = self.list[attributes.span.range()].iter().find(|other| other.key == key)?;
        Some(&self.values[found.value.range()])
    }
}

impl<'a> Emitter<'a> {
    pub fn new(
        reader: Reader<'a>,
        builder: &'a mut Builder,
        store: &'a mut AttributeStore,
    ) -> Self {
        Self {
            reader,
            builder,
            store,
            text: Vec::new(),
            skips_text: false,
            name: Vec::new(),
            last_start_name: Vec::new(),
            is_end_tag: false,
            self_closing: false,
            attributes: Attributes::default(),
            attribute_name: Vec::new(),
            keeps_value: false,
            comment: Vec::new(),
            doctype: Doctype::default(),
        }
    }

    fn init_tag(&mut self, is_end_tag: bool) {
        self.is_end_tag = is_end_tag;
        self.self_closing = false;
        self.name.clear();
        self.attribute_name.clear();
        let at = self.store.list.len() as u32;
        self.attributes = Attributes { span: Span { start: at, end: at }, keys: 0 };
    }

    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            self.builder.text(&self.text);
            self.text.clear();
        }
    }

    /// Decides, once its name is whole, whether the attribute is kept. The first of a key wins.
    fn settle_attribute(&mut self) {
        if self.attribute_name.is_empty() {
            return;
        }
        let key = Attr::named(&self.attribute_name);
        self.keeps_value = (key != Attr::Other && self.attributes.keys & key.bit() == 0)
            || (self.store.keeps_all && self.attributes.span.range().len() < MAX_ATTRIBUTES);
        if self.keeps_value {
            self.store.push(key, &self.attribute_name);
            self.attributes.add(key);
        }
        self.attribute_name.clear();
    }

    fn is_kept_script(&self) -> bool {
        let kind = self.store.value(self.attributes, Attr::Type).unwrap_or_default();
        kind.eq_ignore_ascii_case(b"application/ld+json") || kind.starts_with(b"math/tex")
    }

    fn start_tag(&mut self, tag: Tag) -> Option<State> {
        if tag == Tag::Other {
            self.store.push(Attr::TagName, b"");
            self.store.extend_value(&self.name);
            self.attributes.add(Attr::TagName);
        }
        let state =
            self.builder.start_tag(tag, &self.name, self.attributes, self.self_closing, self.store);
        if state.is_some() {
            self.last_start_name.clone_from(&self.name);
            if tag == Tag::Style || (tag == Tag::Script && !self.is_kept_script()) {
                self.skips_text = true;
                self.reader.skip_raw_text();
            }
        }
        state
    }
}

fn append(field: &mut Option<StrTendril>, piece: &[u8]) {
    field.get_or_insert_default().push_slice(&String::from_utf8_lossy(piece));
}

impl html5gum::Emitter for Emitter<'_> {
    type Token = Infallible;

    #[inline]
    fn emit_string(&mut self, piece: &[u8]) {
        if !self.skips_text && piece != b"\0" {
            self.text.extend_from_slice(piece);
        }
    }

    fn init_start_tag(&mut self) {
        self.init_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.init_tag(true);
    }

    #[inline]
    fn push_tag_name(&mut self, piece: &[u8]) {
        self.name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.settle_attribute();
    }

    #[inline]
    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.attribute_name.extend_from_slice(piece);
    }

    #[inline]
    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.settle_attribute();
        if self.keeps_value {
            self.store.extend_value(piece);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.settle_attribute();
        self.flush_text();
        self.skips_text = false;
        if self.builder.is_overgrown() {
            self.reader.stop();
            return None;
        }
        let tag = Tag::named(&self.name);
        if self.is_end_tag {
            self.builder.end_tag(tag, &self.name);
            return None;
        }
        self.start_tag(tag)
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.name == self.last_start_name
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.builder.is_in_foreign_content()
    }

    fn init_comment(&mut self) {
        self.comment.clear();
    }

    fn push_comment(&mut self, piece: &[u8]) {
        if self.comment.len() < 3 {
            self.comment.extend(piece.iter().take(3));
        }
    }

    fn emit_current_comment(&mut self) {
        if matches!(&self.comment[..], b"$" | b"$?" | b"$!" | b"/$") {
            self.flush_text();
            self.builder.boundary(self.comment[0] == b'$');
        }
    }

    fn init_doctype(&mut self) {
        self.doctype = Doctype::default();
    }

    fn push_doctype_name(&mut self, piece: &[u8]) {
        append(&mut self.doctype.name, piece);
    }

    fn set_doctype_public_identifier(&mut self, value: &[u8]) {
        append(&mut self.doctype.public_id, value);
    }

    fn push_doctype_public_identifier(&mut self, piece: &[u8]) {
        append(&mut self.doctype.public_id, piece);
    }

    fn set_doctype_system_identifier(&mut self, value: &[u8]) {
        append(&mut self.doctype.system_id, value);
    }

    fn push_doctype_system_identifier(&mut self, piece: &[u8]) {
        append(&mut self.doctype.system_id, piece);
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn emit_current_doctype(&mut self) {
        self.flush_text();
        self.builder.doctype(std::mem::take(&mut self.doctype));
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        self.builder.end();
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    #[inline]
    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn emit_error(&mut self, _: html5gum::Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
