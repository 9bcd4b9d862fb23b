//! The tokenizer's input. The emitter shares the position, to skip scripts, styles and icons.

use std::{cell::Cell, convert::Infallible};

use super::Tag;
use crate::convert::text::find_byte;

#[derive(Clone, Copy)]
pub struct InputCursor<'a>(pub &'a Cell<&'a [u8]>);

impl InputCursor<'_> {
    /// Moves to the next place where a script or style may end. That includes `<!--`, which changes
    /// the rules for a script's end; the tokenizer knows how.
    pub fn skip_raw_text(self) {
        let rest = self.0.get();
        let may_end = |&at: &usize| match rest[at + 1..] {
            [b'/', s, c, ..] => s | 0x20 == b's' && matches!(c | 0x20, b'c' | b't'),
            [b'!', b'-', ..] => true,
            _ => false,
        };
        let end = memchr::memchr_iter(b'<', rest).find(may_end).unwrap_or(rest.len());
        self.0.set(&rest[end..]);
    }

    /// Moves past the tags that only draw, at the start of an `<svg>`.
    pub fn skip_shapes(self) {
        let rest = self.0.get();
        let is_shape = |&at: &usize| {
            let tag = rest[at + 1..].strip_prefix(b"/").unwrap_or(&rest[at + 1..]);
            let length = tag.iter().take(16).take_while(|byte| byte.is_ascii_alphabetic()).count();
            Tag::named(&tag[..length]) == Tag::Shape
        };
        if let Some(end) = memchr::memchr_iter(b'<', rest).find(|at| !is_shape(at)) {
            self.0.set(&rest[end..]);
        }
    }

    pub fn stop(self) {
        self.0.set(&[]);
    }
}

impl html5gum::Reader for InputCursor<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        let Some((&byte, rest)) = self.0.get().split_first() else { return Ok(None) };
        self.0.set(rest);
        Ok(Some(byte))
    }

    #[inline(always)]
    fn try_read_string(&mut self, wanted: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let Some((next, rest)) = self.0.get().split_at_checked(wanted.len()) else {
            return Ok(false);
        };
        let found = if case_sensitive { next == wanted } else { next.eq_ignore_ascii_case(wanted) };
        if found {
            self.0.set(rest);
        }
        Ok(found)
    }

    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        stops: &[u8],
        _: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Infallible> {
        let input = self.0.get();
        if input.is_empty() {
            return Ok(None);
        }
        let is_stop = |byte| stops.iter().fold(false, |found, &stop| found | (stop == byte));
        let (run, rest) = input.split_at(find_byte(input, is_stop).unwrap_or(input.len()).max(1));
        self.0.set(rest);
        Ok(Some(run))
    }
}
