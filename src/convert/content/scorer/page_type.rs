//! What a page says of its own kind, by which the scorer tells a product's reviews from a forum's posts.

use url::Url;

use crate::convert::metadata::{HeadMetadata, JsonLd};

pub const PAGE_TYPE_FEATURES: usize = 7;

#[derive(Clone, Copy)]
pub struct PageType(pub [u8; PAGE_TYPE_FEATURES]);

impl PageType {
    pub fn of(head: &HeadMetadata, json_ld: &JsonLd, url: Option<&Url>, is_forum: bool) -> Self {
        let social = head.metas(&["og:type"]).next().unwrap_or_default();
        let segments = || {
            url.and_then(Url::path_segments)
                .into_iter()
                .flatten()
                .filter(|segment| !segment.is_empty())
        };
        let path_has = |names: &[&str]| segments().any(|segment| names.contains(&segment));
        let signs = |signs: &[bool]| signs.iter().map(|&sign| u8::from(sign)).sum();
        let slug_words = segments().map(|segment| segment.split('-').count()).max().unwrap_or(0);
        Self([
            signs(&[
                is_forum,
                path_has(&[
                    "forum",
                    "forums",
                    "thread",
                    "threads",
                    "topic",
                    "t",
                    "questions",
                    "discussion",
                ]),
            ]),
            signs(&[
                json_ld.is_article,
                social == "article",
                head.metas(&["article:published_time"]).next().is_some(),
            ]),
            signs(&[
                json_ld.is_product,
                social.contains("product"),
                path_has(&["product", "products", "item", "p"]),
            ]),
            signs(&[
                json_ld.is_list,
                path_has(&[
                    "collections",
                    "collection",
                    "category",
                    "categories",
                    "c",
                    "shop",
                    "tag",
                ]),
            ]),
            signs(&[path_has(&[
                "blog", "blogs", "news", "article", "articles", "post", "posts", "guides",
            ])]),
            segments().count().min(8) as u8,
            slug_words.min(16) as u8,
        ])
    }
}
