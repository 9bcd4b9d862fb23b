//! What a page says of its own type, by which the scorer tells a product's reviews from a forum's posts.

use url::Url;

use crate::convert::metadata::{HeadMetadata, JsonLd};

pub const PAGE_TYPE_FEATURES: usize = 7;

/// The number of signs of each type, and the shape of the address.
#[derive(Clone, Copy)]
pub struct PageType {
    pub discussion: u8,
    pub article: u8,
    pub product: u8,
    pub is_recipe: bool,
    pub has_social_card: bool,
    pub listing: u8,
    is_under_blog: bool,
    path_segments: u8,
    slug_words: u8,
}

impl PageType {
    pub fn of(
        head: &HeadMetadata,
        json_ld: &JsonLd,
        url: Option<&Url>,
        is_discussion: bool,
    ) -> Self {
        let social = head.metas(&["og:type"]).next().unwrap_or_default();
        let segments = || {
            let all = url.and_then(Url::path_segments).into_iter().flatten();
            all.filter(|segment| !segment.is_empty())
        };
        let path_has = |names: &str| segments().any(|own| names.split(' ').any(|name| name == own));
        let signs = |signs: &[bool]| signs.iter().map(|&sign| u8::from(sign)).sum();
        let slug_words = segments().map(|segment| segment.split('-').count()).max().unwrap_or(0);
        Self {
            discussion: signs(&[
                is_discussion,
                path_has(
                    "forum forums thread threads topic t questions discussion discussions issues",
                ),
            ]),
            article: signs(&[
                json_ld.is_article,
                social == "article",
                head.metas(&["article:published_time"]).next().is_some(),
            ]),
            product: signs(&[
                json_ld.is_product,
                social.contains("product"),
                path_has("product products item p"),
            ]),
            listing: signs(&[
                json_ld.is_list,
                path_has("collections collection category categories c shop tag"),
            ]),
            is_recipe: json_ld.is_recipe,
            has_social_card: head.has_social_card(),
            is_under_blog: path_has("blog blogs news article articles post posts guides"),
            path_segments: segments().count().min(8) as u8,
            slug_words: slug_words.min(16) as u8,
        }
    }

    /// Whether the page calls itself an article, and nothing else.
    pub fn is_article(self) -> bool {
        self.article > 0 && self.discussion + self.product + self.listing == 0
    }

    pub fn features(self) -> [u8; PAGE_TYPE_FEATURES] {
        [
            self.discussion,
            self.article,
            self.product,
            self.listing,
            self.is_under_blog.into(),
            self.path_segments,
            self.slug_words,
        ]
    }
}
