use super::*;

const PAGE: &str = "# Pets\n\n## 1. Cats\n\n### Food\n\nFish.\n\n## C++\n\n## C\n\n### Food\n\n\
    **Dog**\n\nBarks.\n\n**sit()**\n\nSits.\n\n**Pig**\n\n## 安装\n\nRun it.\n";

fn anchors() -> Vec<Anchor> {
    let places = [
        ("id3", "## 1."),
        ("the-cats", "Cats"),
        ("Dog", "Dog"),
        ("Dog.sit", "sit"),
        ("Pig", "Pig"),
    ];
    places.map(|(id, text)| Anchor { id: id.into(), offset: PAGE.find(text).unwrap() }).into()
}

#[test]
fn finds_a_section_by_any_of_its_names() {
    let anchors = anchors();
    let index = AnchorIndex::new(PAGE, &anchors);
    let find = |name| PAGE[index.find(name).unwrap()].trim_end();
    for name in ["1. Cats", "## 1. Cats", " CATS ", "#1-cats", "#id3", "the-cats"] {
        assert_eq!(find(name), "## 1. Cats\n\n### Food\n\nFish.", "{name}");
    }
    assert_eq!(find("c++"), "## C++");
    assert_eq!(find("C > Food"), find("#food-1"));
    assert_eq!(find("#Dog"), "**Dog**\n\nBarks.\n\n**sit()**\n\nSits.");
    assert_eq!(find("#%E5%AE%89%E8%A3%85"), "## 安装\n\nRun it.");
    let error = index.find("Fod").unwrap_err();
    assert!(error.message.contains("nearest headings are \"Food\""), "{error}");
}

#[test]
fn prefers_the_anchor_that_reads_like_its_line() {
    let anchors = anchors();
    let index = AnchorIndex::new(PAGE, &anchors);
    assert_eq!(index.fragments()[0], (8, "the-cats"));
    assert_eq!(AnchorIndex::new(PAGE, &[]).fragments()[0], (8, "1-cats"));
}

/// Markdown in which `{id}` marks an anchor.
fn marked(text: &str) -> (String, Vec<Anchor>) {
    let (mut markdown, mut anchors) = (String::new(), Vec::new());
    for (index, piece) in text.split(['{', '}']).enumerate() {
        match index % 2 {
            0 => markdown += piece,
            _ => anchors.push(Anchor { id: piece.into(), offset: markdown.len() }),
        }
    }
    (markdown, anchors)
}

#[test]
fn a_definition_comes_with_its_text_and_no_other() {
    let (markdown, anchors) = marked(
        "# T\n\n{a}`a()`\n\n{b}`b()`\n\n{index-1}Both.\n\n{n}**Note**\n\nCare.\n\n\
         {c}**Function: *int* c *(void)***\n\n{x1}Sees.\n\n{d}[d](https://a.test/d)\n\nDoes.\n\n\
         {e}`e`\n\n## Of e\n\nEats.\n\n# U\n",
    );
    let index = AnchorIndex::new(&markdown, &anchors);
    let read = |id| markdown[index.follow(id).unwrap()].trim_end();
    assert!(read("#a").starts_with("`a()`\n\n`b()`\n\nBoth.\n\n**Note**\n\nCare."));
    assert_eq!(read("c"), "**Function: *int* c *(void)***\n\nSees.");
    assert_eq!(read("d"), "[d](https://a.test/d)\n\nDoes.");
    assert_eq!(read("e"), "`e`\n\n## Of e\n\nEats.");
    assert!(index.fragments().iter().all(|(_, id)| *id != "index-1"));
    assert_eq!(index.follow("#nowhere"), None);
}

#[test]
fn a_paged_document_is_cited_and_read_by_its_pages() {
    let (markdown, anchors) = marked(
        "{page=1}# T\n\nOne.\n\n{page=2}{page=3}Three.\n\n{s}## S\n\nMore.\n\n{page=4}Four.",
    );
    let index = AnchorIndex::new(&markdown, &anchors);
    let cited: Vec<_> = index.fragments().into_iter().map(|(_, id)| id).collect();
    assert_eq!(cited, ["page=1", "page=3", "page=4"]);
    assert_eq!(&markdown[index.follow("page=1").unwrap()], "# T\n\nOne.\n\n");
    assert_eq!(&markdown[index.find("#page=3").unwrap()], "Three.\n\n## S\n\nMore.\n\n");
}

#[test]
fn a_cited_fragment_leads_to_all_that_it_is_cited_for() {
    let blocks =
        ["# A", "## B", "### C", "`f(x)`", "**Term**", "Some prose.", "- item", "```\nx\n```"];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..2000 {
        let block = |n| {
            let id = random.choice([format!("{{k{n}}}"), format!("{{prose{n}}}"), String::new()]);
            format!("{}{}\n\n", id.unwrap(), random.choice(blocks).unwrap())
        };
        let (markdown, anchors) = marked(&(0..10).map(block).collect::<String>());
        let index = AnchorIndex::new(&markdown, &anchors);
        let fragments = index.fragments();
        let ends = fragments.iter().skip(1).map(|(start, _)| *start).chain([markdown.len()]);
        for ((start, id), end) in fragments.iter().zip(ends).filter(|(it, _)| !it.1.is_empty()) {
            let range = index.follow(id).unwrap();
            assert!(range.start <= *start && end <= range.end, "{id} of {anchors:?} in {markdown}");
        }
    }
}

#[test]
fn an_id_on_a_badge_or_a_term_of_several_lines_gives_the_text() {
    let (markdown, anchors) = marked(
        "# T\n\n{a}**`a`  \n`b`**\n\n{x}Both.\n\n{method.open}1.0 · [Source](s)\n\n## `fn open()`\n\nOpens.",
    );
    let index = AnchorIndex::new(&markdown, &anchors);
    assert!(markdown[index.follow("a").unwrap()].contains("Both."));
    assert_eq!(&markdown[index.follow("method.open").unwrap()], "## `fn open()`\n\nOpens.");
}
