//! Gathers html5gum's pieces into whole tokens.

use std::convert::Infallible;

use html5ever::{tendril::StrTendril, tokenizer::Doctype};
use html5gum::State;

use super::{cursor::InputCursor, fast_path, token_filter::TokenFilter};

pub struct Emitter<'s, 'a> {
    reader: InputCursor<'a>,
    filter: &'s mut TokenFilter<'a>,
    text: Vec<u8>,
    name: Vec<u8>,
    is_end_tag: bool,
    self_closing: bool,
    attribute_name: Vec<u8>,
    keeps_value: bool,
    comment: Vec<u8>,
    doctype: Doctype,
}

impl<'s, 'a> Emitter<'s, 'a> {
    pub fn new(reader: InputCursor<'a>, filter: &'s mut TokenFilter<'a>) -> Self {
        Self {
            reader,
            filter,
            text: Vec::new(),
            name: Vec::new(),
            is_end_tag: false,
            self_closing: false,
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
        self.filter.store.begin_tag();
    }

    fn flush_text(&mut self) {
        self.filter.text(&self.text);
        self.text.clear();
    }

    /// Decides, once its name is whole, whether the attribute is kept.
    fn finish_attribute_name(&mut self) {
        if !self.attribute_name.is_empty() {
            self.keeps_value = self.filter.store.begin_attribute(&self.attribute_name);
            self.attribute_name.clear();
        }
    }

    #[inline(never)]
    fn read_plain_tags(&mut self) -> Option<State> {
        loop {
            let plain = fast_path::read(self.reader.0.get(), &mut self.filter.store)?;
            self.reader.0.set(plain.rest);
            let state =
                self.filter.tag(plain.text, plain.name, plain.is_end_tag, plain.self_closing);
            if state.is_some() {
                return state;
            }
        }
    }
}

fn append(field: &mut Option<StrTendril>, piece: &[u8]) {
    field.get_or_insert_default().push_slice(&String::from_utf8_lossy(piece));
}

impl html5gum::Emitter for Emitter<'_, '_> {
    type Token = Infallible;

    #[inline]
    fn emit_string(&mut self, piece: &[u8]) {
        if !self.filter.skips_text && piece != b"\0" {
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
        self.finish_attribute_name();
    }

    #[inline]
    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.attribute_name.extend_from_slice(piece);
    }

    #[inline]
    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.finish_attribute_name();
        if self.keeps_value {
            self.filter.store.extend_value(piece);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.finish_attribute_name();
        let state = self.filter.tag(&self.text, &self.name, self.is_end_tag, self.self_closing);
        self.text.clear();
        state.or_else(|| self.read_plain_tags())
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.name == self.filter.raw_name
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.filter.builder.is_in_foreign_content()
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
            self.filter.builder.boundary(self.comment[0] == b'$');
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
        self.filter.builder.doctype(std::mem::take(&mut self.doctype));
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        self.filter.builder.end();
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
