//! Which file each page gets.

use foldhash::{HashMap, HashSet};
use url::Url;

use crate::{
    output::records::{LLMS_FILES, fold},
    text::is_listed,
    url::{route, same_site},
};

pub const INDEX: &str = "index.md";
pub const LOG: &str = "log.md";
pub const MANIFEST: &str = "manifest.json";
pub const VIZ: &str = "viz.html";
/// What the bundle's root holds besides Markdown.
const ROOT_FILES: [&str; 4] = [MANIFEST, VIZ, LLMS_FILES[0], LLMS_FILES[1]];

#[derive(Default)]
pub struct Layout {
    taken: HashSet<String>,
    /// Each folder's one spelling, since two that differ in case would share an index on some disks.
    folders: HashMap<String, String>,
}

impl Layout {
    /// Returns whether the path was free.
    pub fn take(&mut self, path: &str) -> bool {
        if is_reserved(split(path).1.trim_end_matches(".md")) {
            return false;
        }
        for (end, _) in path.match_indices('/') {
            self.folders.entry(fold(&path[..end])).or_insert_with(|| path[..end].into());
        }
        self.taken.insert(fold(path))
    }

    /// Takes the best path that no other page has, and that `is_free` of the user's files.
    pub fn place(
        &mut self,
        url: &Url,
        site: &Url,
        is_free: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let host = (!same_site(url, site)).then(|| route::host(url));
        choices(&route::within(url, site)).find_map(|mut names| {
            let name = names.pop().expect("every choice names a file");
            let mut path = String::new();
            for folder in host.iter().chain(&names) {
                let folded = fold(folder);
                let is_file_name = folded.ends_with(".md") || ROOT_FILES.contains(&folded.as_str());
                path +=
                    &if is_file_name { route::with_hash(folder, folder) } else { folder.clone() };
                path = self.folders.get(&fold(&path)).unwrap_or(&path).clone() + "/";
            }
            path += &format!("{name}{}.md", if is_reserved(&name) { "-page" } else { "" });
            (is_free(&path) && self.take(&path)).then_some(path)
        })
    }
}

/// The bundle's own lists, and the files that coding agents load as their instructions.
fn is_reserved(name: &str) -> bool {
    const NAMES: &str = "index log agent agents agents.override claude claude.local gemini qwen crush \
        warp codex opencode copilot-instructions skill";
    is_listed(NAMES, &fold(name))
}

fn choices(url: &Url) -> impl Iterator<Item = Vec<String>> {
    let mut choices = route::choices(url);
    let mut names = choices.next().expect("the plain names come first");
    let last = url.path().rsplit('/').next().unwrap_or_default();
    let is_plain = url.query().is_none() && url.fragment().is_none();
    // `route` drops a closing `index`, which here is a name like any other.
    let is_index = is_plain
        && last.rsplit_once('.').map_or(last, |(stem, _)| stem) == "index"
        && (last == "index" || names.last().is_none_or(|name| name != last));
    let home = (names.is_empty() && last != "index").then(|| vec!["home".into()]);
    names.extend(is_index.then(|| "index".into()));
    home.into_iter().chain(Some(names).filter(|names| !names.is_empty())).chain(choices)
}

/// The folder and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn stays_inside(path: &str) -> bool {
    path.split('/')
        .all(|name| !name.is_empty() && !name.starts_with('.') && !name.contains(['\\', ':', '\0']))
}

pub fn is_concept(path: &str) -> bool {
    stays_inside(path) && path.ends_with(".md") && ![INDEX, LOG].contains(&split(path).1)
}

/// Whether cyte could have written it beside the concepts.
pub fn is_companion(path: &str) -> bool {
    stays_inside(path) && (split(path).1 == INDEX || path == LOG || ROOT_FILES.contains(&path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrors_addresses_and_keeps_clear_of_reserved_names() {
        let site = Url::parse("https://a.test/").unwrap();
        let mut layout = Layout::default();
        for (address, expected) in [
            ("/", "home.md"),
            ("/index.html", "index-page.md"),
            ("/home", "home-*.md"),
            ("/blog/", "blog.md"),
            ("/blog/my-post.html", "blog/my-post.md"),
            ("/Blog/other", "blog/other.md"),
            ("/blog/My-Post", "blog/My-Post-*.md"),
            ("/blog/index.html", "blog/index-page.md"),
            ("/i/index.html", "i/index-page.md"),
            ("/blog/index.v2", "blog/index.v2.md"),
            ("/a/index/", "a/index-page.md"),
            ("/a/LOG", "a/LOG-page.md"),
            ("/a/Agents.md", "a/Agents-page.md"),
            ("/CLAUDE.local", "CLAUDE.local-page.md"),
            ("/log/2020", "log/2020.md"),
            ("/blog.md/x", "blog.md-*/x.md"),
            ("/viz.html/x", "viz.html-*/x.md"),
            ("/mine", "mine-*.md"),
            ("//docs.a.test/", "docs.a.test/home.md"),
        ] {
            let path = layout
                .place(&site.join(address).unwrap(), &site, |path| path != "mine.md")
                .unwrap();
            let (start, end) = expected.split_once('*').unwrap_or((expected, ""));
            assert!(
                path.starts_with(start) && path.ends_with(end) && is_concept(&path),
                "{address}: {path}"
            );
        }
    }
}
