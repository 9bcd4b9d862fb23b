//! What an element's names (its classes, id, role and custom tag) suggest that it is.

use std::{hash::BuildHasher, ops::BitOr, sync::LazyLock};

use foldhash::{HashMap, fast::FixedState};

use super::{Attr, DomNode, PROFILES, Tag, vocabulary::VOCABULARY};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
// Packed, since every node has one and 16-byte alignment would pad them all.
#[repr(Rust, packed(8))]
pub struct Hints(u128);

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
    NAVIGATION FOOTER BANNER SIDEBAR OVERLAY CONSENT ADVERT COMMENTS WIDGET TOC PERMALINK
    SCREEN_READER UNDISPLAYED ICON PANEL DOCS_BODY DOCS_SIGN FORUM ADMONITION LABEL SIGNATURE MATH
    CODE_BLOCK CODE_LINE GUTTER TOOLBAR TAB TAB_PANEL TAB_LIST GRID FOOTNOTE BACKLINK SELF_STYLED
    RECIPE INGREDIENTS USER_NAME VERSION_NOTICE SIGN_UP TEASERS DOCS_MAIN OWN_MENU CODE_POPUP DIAGRAM
    ADDED REMOVED DECLARATION GRID_HEADER EMOJI SIDENOTE NOTE_MARK TASK_LIST CHECKED
    STRUCK PRE_WRAP TICK CROSS DARK_ONLY NARROW_ONLY CLONE KNOWN
}

impl Hints {
    pub const WEAK: usize = Bit::NAVIGATION as usize;

    pub fn weak_bits(self) -> u64 {
        self.0 as u64 & ((1 << Self::WEAK) - 1)
    }

    pub const fn union(all: &[Self]) -> Self {
        match all {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::union(rest).0),
        }
    }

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
pub type HintCache = HashMap<u64, Hints>;

const NAMING: [Attr; 6] =
    [Attr::Class, Attr::Id, Attr::Role, Attr::Itemprop, Attr::Component, Attr::TagName];

impl DomNode<'_> {
    #[inline(always)]
    pub fn hints(self) -> Hints {
        let naming = NAMING.iter().fold(0, |bits, key| bits | key.bit());
        if self.data.attributes.keys & naming != 0 && !self.data.hints.get().any(Hints::KNOWN) {
            self.data.hints.set(self.read_hints() | Hints::KNOWN);
        }
        self.data.hints.get()
    }

    #[inline(never)]
    fn read_hints(self) -> Hints {
        let mut hints = Hints::default();
        for attribute in &self.document.attributes[self.data.attributes.span.range()] {
            let names = || &self.document.values.as_bytes()[attribute.value.range()];
            hints.0 |= match attribute.key {
                Attr::Id if self.is_container() => Some(read_names(names()).0)
                    .filter(|&bits| bits != 0 && !self.has_topic_id())
                    .unwrap_or(0),
                Attr::Id => 0,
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

    /// Whether the element's id may name its role. Other ids are anchors, named after their text.
    #[rustfmt::skip]
    fn is_container(self) -> bool {
        use Tag::*;
        matches!(self.tag(),
            Article | Aside | Body | Div | Footer | Form | Header | Main | Nav | Ol | Other | Section
            | Table | Td | Ul)
    }

    /// Whether the id says what the text is about, as in a section on "Cookies" or "Pagination".
    fn has_topic_id(self) -> bool {
        // A row of links may come before the heading.
        let mut opening = self.descendants().take(8).chain(self.children().take(6));
        let Some(heading) = opening.find(|node| node.tag().is_heading()) else { return false };
        let letters = |text: &str| {
            let letters = text.bytes().filter(u8::is_ascii_alphabetic);
            letters.map(|letter| letter | 0x20).collect::<Vec<_>>()
        };
        let topic = letters(&heading.text_where(80, |_| true));
        !topic.is_empty() && letters(self.attr(Attr::Id).unwrap_or_default()).ends_with(&topic)
    }
}

/// A hash of letters and digits, whatever their case. That of two words is made from theirs, and is
/// the same as that of one word spelled alike: `sr-only`, `srOnly` and `sronly` are one name.
#[derive(Clone, Copy, Default)]
struct Term {
    hash: u64,
    bits: u32,
}

impl Term {
    const BITS_OF_A_LETTER: u32 = 7;

    fn with_letter(self, letter: u8) -> Self {
        self.with(Self { hash: u64::from(letter | 0x20), bits: Self::BITS_OF_A_LETTER })
    }

    fn with(self, next: Self) -> Self {
        Self {
            hash: self.hash.rotate_left(next.bits) ^ next.hash,
            bits: self.bits.wrapping_add(next.bits),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct TermHints {
    as_name: Hints,
    as_part: Hints,
}

static TERM_HINTS: LazyLock<HashMap<u64, TermHints>> = LazyLock::new(|| {
    let mut entries = HashMap::<u64, TermHints>::default();
    for &(hints, terms) in
        VOCABULARY.iter().chain(PROFILES.iter().flat_map(|profile| profile.terms))
    {
        for term in terms.split_ascii_whitespace() {
            let hash = term
                .bytes()
                .filter(u8::is_ascii_alphanumeric)
                .fold(Term::default(), Term::with_letter)
                .hash;
            let entry = entries.entry(hash).or_default();
            entry.as_name.0 |= hints.0;
            entry.as_part.0 |= if term.starts_with('.') { 0 } else { hints.0 };
        }
    }
    entries
});

/// Looks up each name whole, each of its words and each pair of neighbouring words.
fn read_names(mut names: &[u8]) -> Hints {
    let entries = &*TERM_HINTS;
    let part = |term: Term| entries.get(&term.hash).map_or(0, |entry| entry.as_part.0);
    let mut hints = 0;
    while !names.is_empty() {
        let (mut whole, mut previous, mut parts) = (Term::default(), Term::default(), 0);
        let mut rest = names;
        while let [first, after @ ..] = rest
            && *first > b' '
            && !matches!(first, b':' | b'[')
        {
            rest = after;
            if !first.is_ascii_alphanumeric() {
                continue;
            }
            let mut word = Term::default().with_letter(*first);
            while let [letter @ (b'a'..=b'z' | b'0'..=b'9'), after @ ..] = rest {
                (word, rest) = (word.with_letter(*letter), after);
            }
            parts |= part(word) | if previous.bits > 0 { part(previous.with(word)) } else { 0 };
            (whole, previous) = (whole.with(word), word);
        }
        let unread = rest.iter().position(|&byte| byte <= b' ').unwrap_or(rest.len());
        let (name, after) = names.split_at(names.len() - rest.len() + unread);
        if unread > 0 {
            hints |= read_conditional(name).0;
        } else {
            hints |= if parts == 0 || is_qualifier(name) { 0 } else { parts };
            hints |= entries.get(&whole.hash).map_or(0, |entry| entry.as_name.0);
        }
        names = after.get(1..).unwrap_or_default();
    }
    Hints(hints)
}

/// Such a name describes a state or a topic of the element, and not what it is.
fn is_qualifier(name: &[u8]) -> bool {
    let openings =
        [&b"has-"[..], b"no-", b"not-", b"with-", b"without-", b"tag-", b"category-", b"is-"];
    openings.iter().any(|opening| name.starts_with(opening))
}

/// What a utility class with a condition means. `md:block` undoes a `hidden` beside it.
fn read_conditional(name: &[u8]) -> Hints {
    let displays =
        [&b"block"[..], b"flex", b":grid", b":inline", b":table", b"-cell", b":contents"];
    match name {
        [b's' | b'm' | b'l' | b'x', _, rest @ ..] if rest == b":hidden" => Hints::NARROW_ONLY,
        _ if name.starts_with(b"dark:") || name.starts_with(b"print:") => Hints::default(),
        _ if displays.iter().any(|display| name.ends_with(display)) => Hints::SELF_STYLED,
        _ => Hints::default(),
    }
}
