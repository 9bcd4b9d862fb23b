//! What an element's names (its classes, id, role and custom tag) suggest that it is.

use std::{hash::BuildHasher, ops::BitOr, sync::LazyLock};

use foldhash::{HashMap, fast::FixedState};

use super::{Attr, Node, Tag, vocabulary::VOCABULARY};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Hints(u64);

macro_rules! hints {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        impl Hints { $(pub const $name: Self = Self(1 << Bit::$name as u8);)* }
    };
}

// The first `Hints::WEAK` only inform the scorer. Rules act on the rest. `vocabulary` explains each.
hints! {
    NAVISH FOOTISH HEADISH SIDEISH RELATED SOCIAL PROMO FORMISH COMMENTISH META AUTHOR CONTENT
    PROSE POST CARD PRODUCT REVIEW FAQ HERO MEDIA BUTTON POPUP FILTER TITLE LEGAL SLIDER
    NAVIGATION FOOTER BANNER SIDEBAR OVERLAY CONSENT ADVERT COMMENTS FURNITURE TOC PERMALINK
    SCREEN_READER UNDISPLAYED ICON PANEL DOCS_BODY DOCS_SIGN FORUM ADMONITION LABEL SIGNATURE MATH
    CODE_BLOCK CODE_LINE GUTTER TOOLBAR TAB TAB_PANEL TAB_LIST FOOTNOTE BACKLINK SELF_STYLED KNOWN
}

impl Hints {
    pub fn any(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Hints {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The hints of each attribute value seen so far, by its hash. Pages repeat them a great deal.
pub type Cache = HashMap<u64, Hints>;

const NAMING: [Attr; 6] =
    [Attr::Class, Attr::Id, Attr::Role, Attr::Itemprop, Attr::Component, Attr::TagName];

impl Node<'_> {
    #[inline]
    pub fn hints(self) -> Hints {
        let naming = NAMING.iter().fold(0, |bits, key| bits | key.bit());
        if self.data.attributes.keys & naming == 0 {
            return Hints::default();
        }
        if self.data.hints.get() == Hints::default() {
            self.data.hints.set(self.read_hints() | Hints::KNOWN);
        }
        self.data.hints.get()
    }

    fn read_hints(self) -> Hints {
        let mut hints = Hints::default();
        for attribute in &self.document.attributes[self.data.attributes.span.range()] {
            let names = || &self.document.values.as_bytes()[attribute.value.range()];
            hints.0 |= match attribute.key {
                Attr::Id if self.has_topic_id() => 0,
                Attr::Id => read_names(names()).0,
                key if NAMING.contains(&key) => {
                    let hash = FixedState::default().hash_one(names());
                    let mut cache = self.document.hint_cache.borrow_mut();
                    cache.entry(hash).or_insert_with(|| read_names(names())).0
                }
                _ => 0,
            };
        }
        hints
    }

    /// Whether the id says what the text is about, as in a section on "Cookies" or "Pagination".
    fn has_topic_id(self) -> bool {
        let is_container = matches!(
            self.tag(),
            Tag::Div
                | Tag::Section
                | Tag::Article
                | Tag::Aside
                | Tag::Main
                | Tag::Nav
                | Tag::Body
                | Tag::Ul
                | Tag::Ol
                | Tag::Table
                | Tag::Td
                | Tag::Form
                | Tag::Header
                | Tag::Footer
                | Tag::Other
        );
        if !is_container {
            return true;
        }
        let mut opening = self.descendants().take(8);
        let Some(heading) = opening.find(|node| node.tag().is_heading()) else { return false };
        let letters = |text: &str| {
            let letters = text.bytes().filter(u8::is_ascii_alphabetic);
            letters.map(|letter| letter | 0x20).collect::<Vec<_>>()
        };
        let topic = letters(&heading.text_where(80, |_| true));
        !topic.is_empty() && letters(self.attr(Attr::Id).unwrap_or_default()).ends_with(&topic)
    }
}

/// Letter case and separators do not count: `sr-only`, `sr_only` and `srOnly` hash alike.
const fn hash_step(hash: u64, byte: u8) -> u64 {
    (hash ^ (byte | 0x20) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23)
}

#[derive(Clone, Copy, Default)]
struct Entry {
    as_name: Hints,
    as_part: Hints,
}

static ENTRIES: LazyLock<HashMap<u64, Entry>> = LazyLock::new(|| {
    let mut entries = HashMap::<u64, Entry>::default();
    for &(hints, terms) in VOCABULARY {
        for term in terms.split_ascii_whitespace() {
            let hash = term.bytes().filter(u8::is_ascii_alphanumeric).fold(0, hash_step);
            let entry = entries.entry(hash).or_default();
            entry.as_name.0 |= hints.0;
            entry.as_part.0 |= if term.starts_with('.') { 0 } else { hints.0 };
        }
    }
    entries
});

fn read_names(names: &[u8]) -> Hints {
    names.split(u8::is_ascii_whitespace).map(read_name).fold(Hints::default(), Hints::bitor)
}

/// Looks up the whole name, each of its words and each pair of neighbouring words.
fn read_name(name: &[u8]) -> Hints {
    // These describe a state or a topic of the element, and not what it is.
    const QUALIFIERS: [&[u8]; 8] =
        [b"has-", b"no-", b"not-", b"with-", b"without-", b"tag-", b"category-", b"is-"];
    if name.iter().any(|byte| matches!(byte, b':' | b'[')) {
        // A conditional utility class, such as `md:block`, may undo a `hidden` beside it.
        let shows = [&b":block"[..], b"flex", b":grid", b":inline", b":table", b":contents"];
        let is_shown = shows.iter().any(|display| name.ends_with(display));
        return if is_shown { Hints::SELF_STYLED } else { Hints::default() };
    }
    let entries = &*ENTRIES;
    let part = |hash| entries.get(&hash).map_or(0, |entry| entry.as_part.0);
    let (mut whole, mut word, mut pair, mut parts) = (0, 0, 0, 0);
    let mut previous = b'-';
    for &byte in name.iter().chain(b"-") {
        let is_letter = byte.is_ascii_alphanumeric();
        let is_hump = byte.is_ascii_uppercase() && previous.is_ascii_lowercase();
        if word != 0 && (!is_letter || is_hump) {
            parts |= part(word) | if pair == word { 0 } else { part(pair) };
            (pair, word) = (word, 0);
        }
        if is_letter {
            (whole, word, pair) =
                (hash_step(whole, byte), hash_step(word, byte), hash_step(pair, byte));
        }
        previous = byte;
    }
    if parts != 0 && QUALIFIERS.iter().any(|qualifier| name.starts_with(qualifier)) {
        parts = 0;
    }
    Hints(parts | entries.get(&whole).map_or(0, |entry| entry.as_name.0))
}
