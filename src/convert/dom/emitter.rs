//! Gathers html5gum's pieces into whole tokens.

use std::convert::Infallible;

use html5ever::{tendril::StrTendril, tokenizer::Doctype};
use html5gum::State;

use super::{reader::Reader, shortcut, sieve::Sieve};

pub struct Emitter<'s, 'a> {
    reader: Reader<'a>,
    sieve: &'s mut Sieve<'a>,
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
    pub fn new(reader: Reader<'a>, sieve: &'s mut Sieve<'a>) -> Self {
        Self {
            reader,
            sieve,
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
        self.sieve.store.begin_tag();
    }

    fn flush_text(&mut self) {
        self.sieve.text(&self.text);
        self.text.clear();
    }

    /// Decides, once its name is whole, whether the attribute is kept.
    fn settle_attribute(&mut self) {
        if !self.attribute_name.is_empty() {
            self.keeps_value = self.sieve.store.begin_attribute(&self.attribute_name);
            self.attribute_name.clear();
        }
    }

    #[inline(never)]
    fn read_plain_tags(&mut self) -> Option<State> {
        loop {
            let plain = shortcut::read(self.reader.0.get(), &mut self.sieve.store)?;
            self.reader.0.set(plain.rest);
            let state =
                self.sieve.tag(plain.text, plain.name, plain.is_end_tag, plain.self_closing);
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
        if !self.sieve.skips_text && piece != b"\0" {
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
            self.sieve.store.extend_value(piece);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.settle_attribute();
        let state = self.sieve.tag(&self.text, &self.name, self.is_end_tag, self.self_closing);
        self.text.clear();
        state.or_else(|| self.read_plain_tags())
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.name == self.sieve.raw_name
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.sieve.builder.is_in_foreign_content()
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
            self.sieve.builder.boundary(self.comment[0] == b'$');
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
        self.sieve.builder.doctype(std::mem::take(&mut self.doctype));
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        self.sieve.builder.end();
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
