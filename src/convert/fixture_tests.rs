//! What must hold for every page in `__test__/cases` and `__test__/profiles`.

use std::{collections::BTreeMap, fs, path::Path};

use super::{
    EXTRACTOR_VERSION, ExtractOptions, Extractor, Page, Source,
    dom::{Dom, PROFILES},
    metadata::HeadMetadata,
    text::{letters, mentions},
};

fn path(relative: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The HTML of each page in a folder of `__test__`, by its name.
fn fixtures(folder: &str) -> BTreeMap<String, String> {
    let files =
        fs::read_dir(path("__test__").join(folder)).unwrap().map(|file| file.unwrap().path());
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "html"))
        .map(|file| {
            (file.file_stem().unwrap().display().to_string(), fs::read_to_string(file).unwrap())
        })
        .collect()
}

fn extract(html: &str) -> Page {
    let url = "https://docs.example.com/guide/page".parse().ok();
    let content_type = Some("text/html; charset=utf-8");
    let extractor =
        Extractor::new(&ExtractOptions { explain: true, ..Default::default() }).unwrap();
    extractor
        .extract(Source { url: url.as_ref(), content_type, ..Source::of(html.as_bytes()) })
        .unwrap()
        .page
}

/// Stored pages are extracted again only when the version rises, so output may not change without it.
#[test]
fn output_changes_only_with_the_version() {
    const DIGESTS: &str = "__test__/cases/digests.txt";
    let header = format!("EXTRACTOR_VERSION {EXTRACTOR_VERSION}");
    let recorded = fs::read_to_string(path(DIGESTS)).unwrap();
    let pages = fixtures("cases").into_iter().chain(fixtures("profiles"));
    let digests: BTreeMap<_, _> =
        pages.map(|(name, html)| (name, extract(&html).content_hash[..16].to_owned())).collect();
    let is_current = recorded.lines().next() == Some(&header);
    for (name, digest) in
        recorded.lines().filter(|_| is_current).filter_map(|line| line.split_once(' '))
    {
        let is_same = digests.get(name).is_none_or(|now| now == digest);
        assert!(is_same, "The Markdown of {name} has changed. Raise EXTRACTOR_VERSION.");
    }
    if std::env::var_os("RECORD_DIGESTS").is_some() {
        let lines: String =
            digests.iter().map(|(name, digest)| format!("{name} {digest}\n")).collect();
        return fs::write(path(DIGESTS), format!("{header}\n{lines}")).unwrap();
    }
    assert!(is_current, "The version has changed. Run this test with RECORD_DIGESTS=1.");
}

/// A fixture marks the text that must stay with KEEP, and the text that must go with DROP.
#[test]
fn each_profile_reads_its_fixture() {
    let fixtures = fixtures("profiles");
    assert!(fixtures.keys().eq(PROFILES.iter().map(|profile| profile.name)));
    for (profile, html) in PROFILES.iter().zip(fixtures.values()) {
        let (name, markdown) = (profile.name, extract(html).markdown);
        assert_eq!(
            markdown.matches("KEEP").count(),
            html.matches("KEEP").count(),
            "{name}: {markdown}"
        );
        assert!(html.contains("DROP") && !markdown.contains("DROP"), "{name}: {markdown}");

        let dom = Dom::parse(html, false).unwrap();
        let is_named = HeadMetadata::read(&dom)
            .metas(&["generator"])
            .any(|own| mentions(own, profile.generators));
        let mut terms = profile.terms.iter().flat_map(|(_, terms)| terms.split(' '));
        assert!(
            is_named || terms.any(|term| letters(html).contains(&letters(term))),
            "{name} is not used"
        );
    }
}

/// Each text of a page is in its Markdown or under an entry of the report, and no entry lists kept text.
#[test]
fn explain_tells_the_truth() {
    const MIN_LETTERS: usize = 16;
    for (name, html) in fixtures("cases").into_iter().chain(fixtures("profiles")) {
        let Page { markdown, dropped, .. } = extract(&html);
        let (dom, dropped) = (Dom::parse(&html, false).unwrap(), dropped.unwrap());
        let (kept, all) = (letters(&markdown), letters(&dom.body().text()));
        for entry in dropped
            .iter()
            .map(|entry| letters(&entry.text))
            .filter(|text| text.len() >= MIN_LETTERS)
        {
            assert!(
                kept.matches(&entry).count() < all.matches(&entry).count(),
                "{name} keeps {entry}"
            );
        }
        let is_listed = |text: String| {
            dropped.iter().any(|entry| {
                text.starts_with(&letters(&entry.text)) && !letters(&entry.text).is_empty()
                    || letters(&entry.text).contains(&text)
            })
        };
        for node in dom.body().kept().filter(|node| letters(node.own_text()).len() >= MIN_LETTERS) {
            let mut around = std::iter::once(node).chain(node.ancestors());
            let is_told = kept.contains(&letters(node.own_text()))
                || around.any(|above| is_listed(letters(&above.text())));
            assert!(is_told, "{name} loses {:?} and does not say so", node.own_text());
        }
    }
}
