"""Turns each kind of label into a target and a weight for every block of a page."""

import re
from collections import Counter

SHINGLE = 4
# How far a short block is believed to be content when its words are found anywhere in the label.
SHORT_MATCH = 0.6
# The weight of a page of each kind, against one whose whole text is labelled.
SNIPPET_WEIGHT = 0.1
TAIL_WEIGHT = 1.0
MANUAL_WEIGHT = 0.3
# The corpus has few pages of these kinds, and most of the errors are on them.
KIND_WEIGHTS = dict.fromkeys(["collection", "forum", "listing", "product"], 2.5)


def words(text):
    return re.findall(r"\w+", text.lower())


def letters(text):
    return "".join(words(text))


def shingles(sequence, size=SHINGLE):
    return [tuple(sequence[i : i + size]) for i in range(len(sequence) - size + 1)]


def of_page(page, texts):
    if "with" in page:
        return from_snippets(texts, page["with"], page["without"])
    if "paragraphs" in page:
        return from_manual(texts, page["paragraphs"] + page["code"])
    targets, weights = from_main_text(texts, page["text"] or "")
    return targets, [weight * KIND_WEIGHTS.get(page["kind"], 1) for weight in weights]


def from_main_text(texts, main_text):
    """A block's target is the share of it that is in the main text, and its weight is its effect on F1.

    Text that the page has more often than the label does is credited to its first copies.
    """
    blocks, label = [words(text) for text in texts], words(main_text)
    wanted = Counter(shingles(label))
    page = [word for block in blocks for word in block]
    covered = [False] * len(page)
    for start, shingle in enumerate(shingles(page)):
        if wanted[shingle] > 0:
            wanted[shingle] -= 1
            covered[start : start + SHINGLE] = [True] * SHINGLE
    # A block shorter than a shingle is looked for whole, however the label orders it.
    short = Counter(gram for size in range(1, SHINGLE) for gram in shingles(label, size))
    lines = Counter(tuple(words(line)) for line in main_text.splitlines())
    copies = Counter(map(tuple, blocks))
    shares, start = [], 0
    for block in map(tuple, blocks):
        share = sum(covered[start : start + len(block)]) / max(len(block), 1)
        if block and lines[block] > 0:
            share = 1.0
        elif len(block) > 1 or copies[block] > 2:
            share = max(share, min(1.0, short[block] / copies[block]) * SHORT_MATCH)
        lines[block] -= 1
        shares.append(share)
        start += len(block)
    # A label that is empty, or mostly of text that the HTML lacks, says nothing of the blocks.
    found = sum(share * len(block) for share, block in zip(shares, blocks))
    is_usable = found > 0.3 * len(label)
    return shares, [is_usable * (len(block) + 3) / ((len(page) + found) / 2 + 100) for block in blocks]


def from_snippets(texts, wanted, unwanted):
    """Labels the blocks that hold a snippet, the long ones between two wanted snippets, and the page's tail."""
    blocks = [letters(text) for text in texts]
    targets, weights = [0.0] * len(blocks), [0.0] * len(blocks)
    holders = lambda snippet: [i for i, block in enumerate(blocks) if letters(snippet) in block]
    inside = [found[0] for found in map(holders, wanted) if len(found) == 1]
    between = [i for i in range(min(inside, default=0), max(inside, default=0)) if len(blocks[i]) > 200]
    per_letter = 1 / (sum(map(len, blocks)) + 500)
    for index in between:
        targets[index], weights[index] = 1.0, per_letter * len(blocks[index])
    outside = [holders(snippet) for snippet in unwanted if letters(snippet)]
    # One unwanted snippet after the last wanted one may be a caption, but a second is past the article.
    after = sorted({found[0] for found in outside if len(found) == 1 and inside and found[0] > max(inside)})
    tail = range(after[1], len(blocks)) if len(after) > 1 else []
    total = sum(len(block) + 15 for block in blocks)
    for index in tail:
        weights[index] = TAIL_WEIGHT * (len(blocks[index]) + 15) / total
    for found in outside:
        for index in found:
            targets[index], weights[index] = 0.0, SNIPPET_WEIGHT / len(found)
    for index in inside:
        targets[index], weights[index] = 1.0, SNIPPET_WEIGHT * 2
    return targets, weights


def from_manual(texts, wanted):
    """All from a manual's first paragraph or code block to its last is content. The rest is unlabelled."""
    openings = {letters(text)[:30] for text in wanted}
    inside = [i for i, text in enumerate(texts) if letters(text[:200])[:30] in openings]
    span = range(inside[0], inside[-1] + 1) if inside else range(0)
    sizes = [(len(words(text)) + 3) * (i in span) for i, text in enumerate(texts)]
    total = sum(sizes) + 100
    return [1.0] * len(texts), [MANUAL_WEIGHT * size / total for size in sizes]
