"""Turns a page's labelled main text into a target and a weight for each of its blocks."""

import re
from collections import Counter

SHINGLE = 4


def words(text):
    return re.findall(r"\w+", text.lower())


def shingles(sequence):
    return [tuple(sequence[i : i + SHINGLE]) for i in range(len(sequence) - SHINGLE + 1)]


def targets(blocks, main_text):
    """For each block (a list of words), the share of it that is in the main text.

    Text that the page has more often than the label does is credited to its first copies.
    """
    wanted = Counter(shingles(words(main_text)))
    lines = Counter(tuple(words(line)) for line in main_text.splitlines())
    page = [word for block in blocks for word in block]
    covered = [False] * len(page)
    for start, shingle in enumerate(shingles(page)):
        if wanted[shingle] > 0:
            wanted[shingle] -= 1
            covered[start : start + SHINGLE] = [True] * SHINGLE
    shares, start = [], 0
    for block in blocks:
        is_a_line = bool(block) and lines[tuple(block)] > 0
        lines[tuple(block)] -= 1
        shares.append(1.0 if is_a_line else sum(covered[start : start + len(block)]) / max(len(block), 1))
        start += len(block)
    return shares


def weights(blocks):
    """Each page counts about alike, and each block by its words."""
    total = sum(map(len, blocks)) + 100
    return [(len(block) + 2) / total for block in blocks]
