//! Words as hashes, in any script, for the lexicon and for comparing texts.

/// The hash of a word, whatever its ASCII letter case and digits.
#[derive(Clone, Copy, Default)]
pub struct WordHash(u32);

impl WordHash {
    pub fn of(seed: u32) -> Self {
        Self(seed.wrapping_add(1).wrapping_mul(0x9e37_79b1) & !1)
    }

    /// The hash of this word followed by the next.
    pub fn then(self, next: Self) -> Self {
        Self::of(self.0.rotate_left(13) ^ next.0)
    }

    /// Its index in a table of `slots` entries, a power of two.
    pub fn slot(self, slots: usize) -> usize {
        (self.0 >> (32 - slots.trailing_zeros())) as usize
    }

    /// Whether it is long enough to suggest a topic, as most function words are not.
    pub fn is_topical(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Each byte as it is hashed, or 0 for a separator.
const FOLDED: [u8; 256] = {
    let (mut folded, mut index) = ([0; 256], 0);
    while index < 256 {
        folded[index] = match index as u8 {
            b'0'..=b'9' => b'0',
            0xe2..=0xed => 0,
            byte @ (b'a'..=b'z' | b'A'..=b'Z' | 0x80..) => byte.to_ascii_lowercase(),
            _ => 0,
        };
        index += 1;
    }
    folded
};

/// A Chinese, Japanese or Korean character is a word of its own, and so is a symbol such as `→`. A
/// capital after a small letter starts a word, as in a class name.
pub fn words(text: &str) -> impl Iterator<Item = WordHash> {
    const MIN_TOPICAL_BYTES: usize = 5;
    let mut rest = text.as_bytes();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let start =
                rest.iter().position(|&byte| byte >= 0x80 || FOLDED[usize::from(byte)] != 0)?;
            rest = &rest[start..];
            if let [lead @ 0xe2..=0xed, second, third, ref after @ ..] = *rest {
                rest = after;
                let hash = WordHash::of(u32::from_be_bytes([0, lead, second, third]));
                return Some(WordHash(hash.0 | u32::from(lead > 0xe3)));
            }
            let (mut hash, mut length) = (0u32, 0);
            while let Some(&byte) = rest.get(length)
                && let folded @ 1.. = FOLDED[usize::from(byte)]
            {
                hash = hash.wrapping_mul(33).wrapping_add(u32::from(folded));
                length += 1;
                if byte.is_ascii_lowercase() && rest.get(length).is_some_and(u8::is_ascii_uppercase)
                {
                    break;
                }
            }
            rest = &rest[length..];
            Some(WordHash(WordHash::of(hash).0 | u32::from(length >= MIN_TOPICAL_BYTES)))
        },
    )
}
