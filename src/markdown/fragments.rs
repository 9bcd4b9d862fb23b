//! Where a link's fragment leads once its page is Markdown, in which only headings have anchors.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Anchor, Heading};

pub struct Fragments {
    slugs: Vec<Box<str>>,
    /// From the digest of a fragment to the heading that it falls under.
    headings: HashMap<u64, u32>,
}

impl Fragments {
    pub fn new(headings: &[Heading], anchors: &[Anchor]) -> Self {
        let by_slug = headings.iter().map(|heading| xxh3_64(heading.slug.as_bytes())).zip(0..);
        // Reversed, since the first of two equal ids is the one that a browser finds.
        let by_id = anchors.iter().rev().filter_map(|anchor| {
            let after = headings.partition_point(|heading| heading.offset <= anchor.offset);
            Some((xxh3_64(anchor.id.as_bytes()), after.checked_sub(1)? as u32))
        });
        let slugs = headings.iter().map(|heading| heading.slug.as_str().into()).collect();
        Self { slugs, headings: by_slug.chain(by_id).collect() }
    }

    /// The slug of the heading that an HTML id, or a slug, leads to.
    pub fn slug_for(&self, fragment: &str) -> Option<&str> {
        let slug = &*self.slugs[*self.headings.get(&xxh3_64(fragment.as_bytes()))? as usize];
        Some(slug).filter(|slug| !slug.is_empty())
    }
}
