//! Feeds tokens to html5ever's tree builder, and guards it against input on which it is quadratic.

use std::hash::BuildHasher;

use foldhash::{HashMap, fast::FixedState};
use html5ever::{
    LocalName, QualName, local_name, ns,
    tendril::StrTendril,
    tokenizer::{self, Doctype, TagKind, Token, TokenSink, TokenSinkResult, states::RawKind},
    tree_builder::{TreeBuilder, TreeBuilderOpts},
};
use html5gum::State;

use super::{
    Attr, Attributes, MAX_DEPTH, Tag,
    sink::{Handle, LinkedTree, Sink},
    store::AttributeStore,
};

/// The parser compares each formatting element with all that are open, and reopens them all in each
/// block, but keeps only three alike. Past this many open ones, they are made alike.
const MAX_DISTINCT_FORMATTING: usize = 16;

pub struct Builder {
    inner: TreeBuilder<Handle, Sink>,
    max_nodes: usize,
    keeps_formatting: bool,
    atoms: [Option<LocalName>; Tag::COUNT],
    open_formatting: [u32; Tag::COUNT],
    /// The number given to each set of attributes seen on a formatting element, by its hash.
    formatting_numbers: HashMap<u64, usize>,
    /// How many elements of each name were closed early for their depth, and still await an end tag.
    flattened: HashMap<LocalName, usize>,
}

impl Builder {
    pub fn new(input_size: usize, max_nodes: usize, keeps_formatting: bool) -> Self {
        let options = TreeBuilderOpts { scripting_enabled: false, ..Default::default() };
        Self {
            inner: TreeBuilder::new(Sink::new(input_size), options),
            max_nodes,
            keeps_formatting,
            atoms: [const { None }; Tag::COUNT],
            open_formatting: [0; Tag::COUNT],
            formatting_numbers: HashMap::default(),
            flattened: HashMap::default(),
        }
    }

    pub fn into_tree(self) -> LinkedTree {
        self.inner.sink.tree.into_inner()
    }

    pub fn node_count(&self) -> usize {
        self.inner.sink.tree.borrow().nodes.len()
    }

    pub fn exceeds_node_limit(&self) -> bool {
        self.node_count() > self.max_nodes
    }

    pub fn is_in_foreign_content(&self) -> bool {
        self.inner.adjusted_current_node_present_but_not_in_html_namespace()
    }

    pub fn text(&mut self, text: &[u8]) {
        let text = StrTendril::from_slice(simdutf8::basic::from_utf8(text).unwrap_or_default());
        self.send(Token::CharacterTokens(text));
    }

    pub fn boundary(&mut self, is_start: bool) {
        self.send(Token::CommentToken(StrTendril::from_slice(if is_start { "$" } else { "" })));
    }

    pub fn doctype(&mut self, doctype: Doctype) {
        self.send(Token::DoctypeToken(doctype));
    }

    pub fn end(&mut self) {
        self.send(Token::EOFToken);
    }

    /// Returns the tokenizer's next state, if the element holds raw text.
    pub fn start_tag(
        &mut self,
        tag: Tag,
        name: &[u8],
        self_closing: bool,
        store: &AttributeStore,
    ) -> Option<State> {
        if self.ignores(tag) {
            return None;
        }
        let (name, attributes) = (self.atom(tag, name), store.current);
        let attrs = self.attributes_for_parser(tag, attributes, store);
        self.inner.sink.set_pending_tag(tag, name.clone(), attributes);
        let state = self.send(tag_token(TagKind::StartTag, name.clone(), self_closing, attrs));
        if state.is_none() && self.inner.sink.take_depth() > MAX_DEPTH && tag != Tag::Br {
            *self.flattened.entry(name.clone()).or_default() += 1;
            self.send(tag_token(TagKind::EndTag, name, false, Vec::new()));
        }
        state
    }

    pub fn end_tag(&mut self, tag: Tag, name: &[u8]) {
        if self.ignores(tag) {
            return;
        }
        let name = self.atom(tag, name);
        let open = &mut self.open_formatting[tag as usize];
        *open = open.saturating_sub(1);
        // The end of raw text must always arrive, and a non-text element may have held some.
        if !self.flattened.is_empty() && !tag.is_non_text() && tag != Tag::Xmp {
            match self.flattened.get_mut(&name) {
                Some(waiting @ 1..) => {
                    *waiting -= 1;
                    return self.text(if tag.is_block() { b" " } else { b"" });
                }
                _ => self.flattened = HashMap::default(),
            }
        }
        self.send(tag_token(TagKind::EndTag, name, false, Vec::new()));
    }

    #[inline]
    fn atom(&mut self, tag: Tag, name: &[u8]) -> LocalName {
        match tag {
            Tag::Other | Tag::Shape => atom(name),
            _ => self.atoms[tag as usize].get_or_insert_with(|| atom(name)).clone(),
        }
    }

    fn ignores(&self, tag: Tag) -> bool {
        match tag {
            Tag::Shape => self.is_in_foreign_content(),
            _ => !self.keeps_formatting && tag != Tag::A && tag.is_formatting(),
        }
    }

    /// Attributes bypass the parser, but for those that steer it. A formatting element carries a
    /// number in their place, by which its copies find them.
    fn attributes_for_parser(
        &mut self,
        tag: Tag,
        attributes: Attributes,
        store: &AttributeStore,
    ) -> Vec<html5ever::Attribute> {
        let single = |name, value| {
            vec![html5ever::Attribute { name: QualName::new(None, ns!(), name), value }]
        };
        let copied = |name, key| {
            let value = store.value(attributes, key).map(StrTendril::try_from_byte_slice);
            value.and_then(Result::ok).map(|value| single(name, value)).unwrap_or_default()
        };
        match tag {
            Tag::Input => copied(local_name!("type"), Attr::Type),
            Tag::Other => copied(local_name!("encoding"), Attr::Encoding),
            _ if tag.is_formatting() => match self.formatting_number(tag, attributes, store) {
                Some(number) => single(local_name!("id"), Sink::encode_number(number)),
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn formatting_number(
        &mut self,
        tag: Tag,
        attributes: Attributes,
        store: &AttributeStore,
    ) -> Option<usize> {
        let sink = &self.inner.sink;
        // A link closes the one before it, so links never pile up.
        if tag == Tag::A {
            return Some(sink.number(attributes));
        }
        let open = &mut self.open_formatting[tag as usize];
        *open += 1;
        let own = &store.list[attributes.span.range()];
        let (first, last) = (own.first()?, own.last()?);
        if *open as usize > MAX_DISTINCT_FORMATTING {
            return None;
        }
        let values = &store.values[first.value.start as usize..last.value.end as usize];
        let hash = FixedState::default().hash_one((attributes.keys, values));
        Some(*self.formatting_numbers.entry(hash).or_insert_with(|| sink.number(attributes)))
    }

    fn send(&self, token: Token) -> Option<State> {
        match self.inner.process_token(token, 1) {
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }
}

fn tag_token(
    kind: TagKind,
    name: LocalName,
    self_closing: bool,
    attrs: Vec<html5ever::Attribute>,
) -> Token {
    let had_duplicate_attributes = false;
    Token::TagToken(tokenizer::Tag { kind, name, self_closing, attrs, had_duplicate_attributes })
}

/// A long name that HTML does not define would be interned under a lock that all threads share. The
/// parser only compares such names, so a hash short enough to be stored inline stands in for it.
fn atom(name: &[u8]) -> LocalName {
    const INLINE: usize = 7;
    let text = str::from_utf8(name).unwrap_or_default();
    if name.len() <= INLINE {
        return LocalName::from(text);
    }
    LocalName::try_static(text).unwrap_or_else(|| {
        let hash = FixedState::default().hash_one(name).to_le_bytes().map(|byte| byte & 0x7f);
        LocalName::from(str::from_utf8(&hash[..INLINE]).unwrap_or_default())
    })
}
