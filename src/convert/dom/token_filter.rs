//! Filters out, before the tree builder, the tokens that extraction would never read: scripts, styles, the
//! shapes of icons, and the indentation between blocks. They are half of a typical page's tokens.
//!
//! Selectors need every element, so nothing is filtered when one is given.

use html5gum::State;

use super::{Attr, Tag, builder::Builder, cursor::InputCursor, store::AttributeStore};

pub struct TokenFilter<'a> {
    reader: InputCursor<'a>,
    pub builder: Builder,
    pub store: AttributeStore,
    pub has_scripts: bool,
    /// The name of the element whose raw text is being read.
    pub raw_name: Vec<u8>,
    /// Set within a script or style whose text is not kept.
    pub skips_text: bool,
    /// Set within one whose start tag did not pass.
    skips_end_tag: bool,
    is_in_noscript: bool,
    /// How many elements are open in which white space counts.
    preformatted: usize,
    follows_block: bool,
    /// Set when indentation is left out, until a block opens. The parser ignores a misplaced tag such
    /// as a stray `</td>`, and the words around that still need their space.
    has_pending_space: bool,
}

impl<'a> TokenFilter<'a> {
    pub fn new(reader: InputCursor<'a>, builder: Builder, store: AttributeStore) -> Self {
        Self {
            reader,
            builder,
            store,
            has_scripts: false,
            raw_name: Vec::new(),
            skips_text: false,
            skips_end_tag: false,
            is_in_noscript: false,
            preformatted: 0,
            follows_block: false,
            has_pending_space: false,
        }
    }

    pub fn text(&mut self, text: &[u8]) {
        if !text.is_empty() {
            if std::mem::take(&mut self.has_pending_space) && !text[0].is_ascii_whitespace() {
                self.builder.text(b" ");
            }
            self.builder.text(text);
            self.follows_block = false;
        }
    }

    /// Takes a tag with the text before it. Returns the tokenizer's next state, if raw text follows.
    #[inline]
    pub fn tag(
        &mut self,
        text: &[u8],
        name: &[u8],
        is_end_tag: bool,
        self_closing: bool,
    ) -> Option<State> {
        let tag = Tag::named(name);
        let is_block = tag.is_block()
            || self.follows_block && matches!(tag, Tag::Head | Tag::Meta | Tag::Link | Tag::Script);
        let is_beside_block = if is_end_tag { self.follows_block && is_block } else { is_block };
        let is_indentation =
            self.preformatted == 0 && !self.store.keeps_all && text.trim_ascii().is_empty();
        match text {
            _ if is_indentation && is_beside_block => self.has_pending_space |= !text.is_empty(),
            [] if self.has_pending_space && !is_block => self.text(b" "),
            [b'\n', ..] if is_indentation => self.text(b"\n"),
            _ => self.text(text),
        }
        self.follows_block = is_block;
        self.skips_text = false;
        if tag.is_preformatted() || tag == Tag::Code {
            self.preformatted = if is_end_tag {
                self.preformatted.saturating_sub(1)
            } else {
                self.preformatted + 1
            };
        } else if tag == Tag::Noscript {
            self.is_in_noscript = !is_end_tag;
        }
        if self.builder.exceeds_node_limit() {
            self.reader.stop();
        } else if !is_end_tag {
            let nodes = self.builder.node_count();
            let state = self.start_tag(tag, name, self_closing);
            self.has_pending_space &= !tag.is_block() || self.builder.node_count() == nodes;
            return state;
        } else if !std::mem::take(&mut self.skips_end_tag) {
            self.builder.end_tag(tag, name);
        }
        None
    }

    fn start_tag(&mut self, tag: Tag, name: &[u8], self_closing: bool) -> Option<State> {
        let is_unread = match tag {
            Tag::Style => true,
            Tag::Script => !self.is_kept_script(),
            // Most are for a browser: style sheets, icons, and what to preload or prefetch.
            Tag::Link => self.store.value(self.store.current, Attr::Rel).is_none_or(|rel| {
                rel.ends_with(b"sheet")
                    || rel.ends_with(b"icon")
                    || rel.ends_with(b"load")
                    || rel.starts_with(b"pre")
            }),
            _ => false,
        };
        self.has_scripts |= is_unread && tag == Tag::Script;
        if tag == Tag::Other {
            self.store.push(Attr::TagName, b"");
            self.store.extend_value(name);
        }
        let passes = !is_unread || self.store.keeps_all || self.builder.is_in_foreign_content();
        let state = match tag {
            _ if passes => self.builder.start_tag(tag, name, self_closing, &self.store),
            Tag::Script => Some(State::ScriptData),
            Tag::Style => Some(State::RawText),
            _ => None,
        };
        if tag == Tag::Svg && !self_closing && !self.store.keeps_all {
            self.reader.skip_shapes();
        }
        let state = state?;
        // A browser would take the rest of the page for this element's text. XHTML does not, and
        // nor does a browser that runs scripts, to which all within `<noscript>` is text already.
        if self_closing || tag == Tag::Iframe && self.is_in_noscript {
            if passes {
                self.builder.end_tag(tag, name);
            }
            return None;
        }
        name.clone_into(&mut self.raw_name);
        (self.skips_text, self.skips_end_tag) = (is_unread, !passes);
        if is_unread {
            self.reader.skip_raw_text();
        }
        Some(state)
    }

    fn is_kept_script(&self) -> bool {
        let kind = self.store.value(self.store.current, Attr::Type).unwrap_or_default();
        kind.eq_ignore_ascii_case(b"application/ld+json") || kind.starts_with(b"math/tex")
    }
}
