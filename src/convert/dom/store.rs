//! The attributes of all elements, in one list and one buffer.

use super::{Attr, Attribute, Attributes, IndexRange};

/// Only selectors keep unlisted attributes, and no real element has this many.
const MAX_ATTRIBUTES: usize = 256;

pub struct AttributeStore {
    /// Whether attributes that `Attr` does not list are kept, for selectors.
    pub keeps_all: bool,
    pub list: Vec<Attribute>,
    pub values: Vec<u8>,
    /// With `keeps_all`, the name of each in `list` as it was spelled.
    pub names: Vec<String>,
    /// Those of the tag being read.
    pub current: Attributes,
}

impl AttributeStore {
    pub fn new(input_size: usize, keeps_all: bool) -> Self {
        Self {
            keeps_all,
            list: Vec::with_capacity(input_size / 64),
            values: Vec::with_capacity(input_size / 3),
            names: Vec::new(),
            current: Attributes::default(),
        }
    }

    pub fn begin_tag(&mut self) {
        let at = self.list.len() as u32;
        self.current = Attributes { span: IndexRange { start: at, end: at }, keys: 0 };
    }

    /// Returns whether the attribute is kept, and so wants its value. The first of a key wins.
    #[inline]
    pub fn begin_attribute(&mut self, name: &[u8]) -> bool {
        let key = Attr::named(name);
        let is_kept = (key != Attr::Other && self.current.keys & key.bit() == 0)
            || (self.keeps_all && self.current.span.range().len() < MAX_ATTRIBUTES);
        if is_kept {
            self.push(key, name);
        }
        is_kept
    }

    #[inline]
    pub fn push(&mut self, key: Attr, name: &[u8]) {
        let at = self.values.len() as u32;
        self.list.push(Attribute { key, value: IndexRange { start: at, end: at } });
        self.current.span.end += 1;
        self.current.keys |= key.bit();
        if self.keeps_all {
            self.names.push(String::from_utf8_lossy(name).into_owned());
        }
    }

    #[inline]
    pub fn extend_value(&mut self, piece: &[u8]) {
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
