//! The copies that a site makes of its own pages: sources, print pages, search results, and the
//! sorted and filtered views of a list.

use url::Url;

use crate::{
    text::is_listed,
    url::{UrlKey, route::page_stem},
};

/// Sphinx's highlighted code, and the print pages of Docsy and MkDocs.
const FOLDERS: &str = "_modules _print print_page";
const SEARCH_TERMS: &str = "q query s search term keyword keywords keys";
const PAGING: &str = "page p pg paged pagenum pageno offset start from skip cursor after before";
const VIEWS: &str = "sort sortby sort_by order orderby order_by dir direction view mode layout display \
    limit size pagesize per_page perpage show color colour brand price tag tags";
/// These say which page is meant, on a site whose canonical links wrongly leave out the query.
const IDENTIFIERS: &str = "id title name slug article doc topic item post node path file";

/// Whether the address alone shows it to be a generated copy.
pub fn is_generated(url: &Url) -> bool {
    let is_source = url.path().contains("/_sources/") && url.path().ends_with(".txt");
    let asks_to_print = |name: &str, value: &str| match name {
        "print" | "printable" => !matches!(value, "0" | "no" | "false"),
        "view" | "format" | "action" | "mode" | "output" => value == "print",
        _ => false,
    };
    is_source
        || url.path().split('/').any(|segment| is_listed(FOLDERS, segment))
        || url.query_pairs().any(|(name, value)| {
            asks_to_print(&name, &value)
                || is_named(url, "search") && is_listed(SEARCH_TERMS, &name)
        })
}

/// Whether the last segment, less any ending, is `name`.
pub fn is_named(url: &Url, name: &str) -> bool {
    let path = page_stem(url.path()).trim_end_matches("/index").trim_end_matches('/');
    path.rsplit('/').next() == Some(name)
}

/// Whether a page that names `canonical` is only a sorted or filtered view of it.
pub fn is_view(url: &Url, canonical: &Url, has_same_title: bool) -> bool {
    let added = url.query_pairs().filter(|pair| !canonical.query_pairs().any(|own| own == *pair));
    let added = added.map(|(name, _)| name.to_ascii_lowercase());
    let added: Vec<_> = added.filter(|name| !is_listed(PAGING, name)).collect();
    let is_view = |name: &String| is_listed(VIEWS, name) || name.starts_with("filter");
    let is_identifier = |name: &String| is_listed(IDENTIFIERS, name) || name.ends_with("_id");
    UrlKey::of(url).has_place_of(&UrlKey::of(canonical))
        && !added.is_empty()
        && !added.iter().any(is_identifier)
        && (has_same_title || added.iter().any(is_view))
}
