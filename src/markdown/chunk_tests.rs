use std::collections::HashSet;

use fastrand::Rng;

use super::*;
use crate::markdown::{BlockKind, blocks};

fn split(markdown: &str, max_tokens: usize) -> Vec<Chunk> {
    chunk(markdown, &ChunkOptions { max_tokens })
}

fn words(random: &mut Rng, count: std::ops::Range<usize>) -> String {
    let vocabulary: Vec<_> =
        "the a of to crawl page index. host delay, when each is 字句。 été".split(' ').collect();
    let mut word = |_| vocabulary[random.usize(..vocabulary.len())];
    let words: Vec<_> = (0..count.end).map(&mut word).collect();
    words[..random.usize(count)].join(" ")
}

fn lines(random: &mut Rng, before: &str, after: &str) -> String {
    (0..random.usize(1..25)).map(|_| format!("{before}{}{after}\n", words(random, 1..12))).collect()
}

fn any_block(random: &mut Rng) -> String {
    match random.u8(..10) {
        0 | 1 => format!("{} {}\n", "#".repeat(random.usize(1..5)), words(random, 1..5)),
        2 => format!("```rust\n{}\n{}```\n", lines(random, "# ", ""), lines(random, "  ", ";")),
        3 => format!("| k | v |\n| - | - |\n{}", lines(random, "| x | ", " |")),
        4 => format!("{}  - inner\n\n    ```\n    a\n\n    b\n    ```\n", lines(random, "- ", "")),
        5 => lines(random, "> ", "\n>"),
        6 => format!("{}\n", "x7Q".repeat(random.usize(1..300))),
        7 => format!("***\n\n[name{}]: /somewhere\n", random.u8(..)),
        _ => format!("{}\n", words(random, 1..200)),
    }
}

fn changed(before: &[Chunk], after: &[Chunk]) -> usize {
    let only_in = |these: &[Chunk], those: &[Chunk]| {
        these.iter().filter(|this| those.iter().all(|that| that.id != this.id)).count()
    };
    only_in(before, after).max(only_in(after, before))
}

#[test]
fn splits_at_headings_and_names_the_path() {
    let markdown =
        "---\na: 1\n---\nlead\n# T\n\n## *A*\n\none\n\n### B\n\ntwo\n\n## C\n\n## D\nend";
    let found: Vec<_> =
        split(markdown, 512).into_iter().map(|c| (c.heading_path.join("/"), c.text)).collect();
    let expected = [
        ("", "lead"),
        ("T/A", "# T\n\n## *A*\n\none"),
        ("T/A/B", "### B\n\ntwo"),
        ("T/C", "## C"),
        ("T/D", "## D\nend"),
    ];
    assert_eq!(found, expected.map(|(path, text)| (path.to_owned(), text.to_owned())));
    assert_eq!(split(" \n\n", 512), []);
}

#[test]
fn ids_come_from_content_and_tell_repeats_apart() {
    let chunks = split("## A\n\nsame\n\n## A\n\nsame", 512);
    assert_eq!(chunks[1].id, format!("{}-2", chunks[0].id));
    assert_eq!(split("## New\n\ntext\n\n## A\n\nsame", 512)[1].id, chunks[0].id);
    // Users store these: the first 16 digits of SHA-256 of "A\0## A\n\nsame".
    assert_eq!(chunks[0].id, "b43e0eb757a531ca");
}

#[test]
fn pieces_of_long_code_and_tables_stand_alone() {
    let numbered = |line: fn(usize) -> String| (0..200).map(line).collect::<String>();
    let code = numbered(|n| format!("print({n})\n"));
    let chunks = split(&format!("# T\n\n```py\n{code}```\n"), 100);
    assert!(chunks.len() > 5 && chunks[0].text.starts_with("# T\n\n```py\nprint(0)"));
    assert!(chunks.iter().all(|c| c.text.contains("```py\nprint(") && c.text.ends_with(")\n```")));

    let rows = numbered(|n| format!("| row | {n} |\n"));
    let chunks = split(&format!("| k | v |\n|-|-|\n{rows}"), 100);
    assert!(chunks.len() > 5);
    assert!(chunks.iter().all(|c| c.text.starts_with("| k | v |\n|-|-|\n| row |")));
}

#[test]
fn any_document_is_covered_within_the_budget_with_code_and_rows_whole() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let markdown = (0..25).map(|_| any_block(&mut random) + "\n").collect::<String>();
        let markdown = if seed % 5 == 0 { markdown.replace('\n', "\r\n") } else { markdown };
        let budget = random.usize(12..300);
        let chunks = split(&markdown, budget);

        assert_eq!(chunks.iter().map(|c| &c.id).collect::<HashSet<_>>().len(), chunks.len());
        let ends = chunks.iter().skip(1).map(|c| c.offset).chain([markdown.len()]);
        assert_eq!(chunks[0].offset, 0);
        for (chunk, end) in chunks.iter().zip(ends) {
            assert!(chunk.tokens <= budget && chunk.tokens > 0, "seed {seed}: {chunk:?}");
            assert!(chunk.text.contains(markdown[chunk.offset..end].trim_end()), "seed {seed}");
        }
        let code = blocks(&markdown).into_iter().filter(|block| block.kind == BlockKind::Code);
        let rows = markdown.lines().filter(|line| line.starts_with("| x"));
        for whole in code.map(|block| &markdown[block.range]).chain(rows) {
            let is_kept = chunks.iter().any(|chunk| chunk.text.contains(whole));
            assert!(is_kept || estimate_tokens(whole) > budget, "seed {seed}: {whole}");
        }
    }
}

#[test]
fn any_jumble_of_markup_loses_nothing() {
    let marks = [
        "\n", "\n\n", "\r", "\t", "  ", "- ", "> ", "# ", "```", "|", "|-|", "---", "===",
        "[a]: b", "[^a]: ", "<div>", "é", "word ", "[", "](", ")", "1. ", "\u{feff}", "[ ] ", "\\",
    ];
    let mut random = Rng::with_seed(1);
    for _ in 0..4000 {
        let jumble: String = (0..30).map(|_| marks[random.usize(..marks.len())]).collect();
        let markdown = format!("é\n\n{jumble}");
        let chunks = split(&markdown, random.usize(1..30));
        let kept: usize = chunks.iter().map(|chunk| chunk.text.matches('é').count()).sum();
        assert!(kept >= markdown.matches('é').count(), "{markdown:?}");
        assert!(chunks.iter().all(|chunk| !chunk.text.is_empty()), "{markdown:?}");
    }
}

#[test]
fn editing_a_paragraph_of_a_long_section_changes_one_chunk_or_two() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let paragraphs: Vec<_> =
            (0..80).map(|n| format!("Step {n} is {}", words(&mut random, 20..80))).collect();
        let before = split(&paragraphs.join("\n\n"), 400);
        assert!((10..40).contains(&before.len()), "{} chunks", before.len());
        for index in 0..paragraphs.len() {
            let mut edited = paragraphs.clone();
            edited[index] = match index % 3 {
                0 => format!("{} {}", paragraphs[index], words(&mut random, 1..15)),
                1 => paragraphs[index].replacen(" is ", " was never ", 1),
                _ => paragraphs[index].rsplitn(8, ' ').last().unwrap().to_owned(),
            };
            let count = changed(&before, &split(&edited.join("\n\n"), 400));
            assert!((1..=2).contains(&count), "seed {seed}, paragraph {index}: {count}");
        }
    }
}

#[test]
fn a_new_or_wholly_rewritten_paragraph_disturbs_only_its_neighbours() {
    let mut random = Rng::with_seed(1);
    let paragraphs: Vec<_> = (0..150).map(|_| words(&mut random, 20..80)).collect();
    let before = split(&paragraphs.join("\n\n"), 400);
    let counts: Vec<_> = (0..paragraphs.len())
        .map(|index| {
            let mut edited = paragraphs.clone();
            edited.splice(index..index + index % 2, [words(&mut random, 20..80)]);
            changed(&before, &split(&edited.join("\n\n"), 400))
        })
        .collect();
    assert!(counts.iter().all(|count| *count <= 5), "{counts:?}");
    assert!(counts.iter().filter(|count| **count <= 2).count() >= 135, "{counts:?}");
}
