//! The copies that a site makes of its own pages: sources, print pages, search results, and the
//! sorted and filtered views of a list.

use url::Url;

use crate::{
    text::is_listed,
    url::{UrlKey, digest, route::page_stem},
};

/// Sphinx's highlighted code, and the print pages of Docsy and MkDocs.
const FOLDERS: &str = "_modules _print print_page";
const SEARCH_TERMS: &str = "q query s search term keyword keywords keys";
const PAGING: &str = "p pg pno offset start from skip cursor after before seite pagina";
/// How the names begin of the parameters that only arrange a list.
const ARRANGING: [&str; 8] =
    ["sort", "order", "dir", "filter", "limit", "per_page", "perpage", "pagesize"];
/// With the list's own title, these too.
const VIEWS: &str = "view mode layout display size show color colour brand price tag tags";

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

/// Whether a link adds a parameter to the page's own, as the filters of a list do.
pub fn has_refinements(url: &Url, links: &[String]) -> bool {
    let own: Vec<_> = url.query_pairs().filter(|(name, _)| !is_paging(name)).collect();
    let refines = |link: Url| {
        link.path() == url.path()
            && link.query_pairs().filter(|(name, _)| !is_paging(name)).count() > own.len()
            && own.iter().all(|pair| link.query_pairs().any(|other| other == *pair))
    };
    !own.is_empty() && links.iter().filter_map(|link| Url::parse(link).ok()).any(refines)
}

/// A digest of which page of which list it is. `None` for a first page.
pub fn later_page(url: &Url) -> Option<u128> {
    let paging = url
        .query_pairs()
        .filter(|(name, value)| is_paging(name) && !matches!(&**value, "" | "0" | "1"));
    let numbers: String = paging.map(|(name, value)| format!("&{name}={value}")).collect();
    (!numbers.is_empty()).then(|| digest(UrlKey::of(url).place + &numbers))
}

fn is_paging(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    is_listed(PAGING, &name)
        || name.contains("page") && !name.contains("size") && !name.contains("per")
}

/// Whether a page that names `canonical` is only a sorted or filtered view of it. A site whose
/// canonical links wrongly leave out the query has other parameters, and no filters to add.
pub fn is_view(url: &Url, canonical: &Url, has_same_title: bool, has_refinements: bool) -> bool {
    let added = url.query_pairs().filter(|pair| !canonical.query_pairs().any(|own| own == *pair));
    let is_view = |name: String| {
        ARRANGING.iter().any(|start| name.starts_with(start))
            || has_same_title && (has_refinements || is_listed(VIEWS, &name))
    };
    UrlKey::of(url).has_place_of(&UrlKey::of(canonical))
        && added
            .map(|(name, _)| name.to_ascii_lowercase())
            .filter(|name| !is_paging(name))
            .any(is_view)
}
