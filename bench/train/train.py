#!/usr/bin/env python3
"""Trains the block scorer, or measures it on folds that it was not trained on.

    train.py CORPUS SNIPPETS MANUALS [--held-out FILE]

CORPUS is a folder with a .jsonl.gz file for each fold, whose lines are {id, url, kind, html, text}.
SNIPPETS is a .jsonl.gz file of {id, url, html, with, without}. MANUALS is what manuals.mjs writes.
docs/extraction.md has the commands, and credits the data that the committed model was trained on.
"""

import argparse
import functools
import gzip
import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

sys.dont_write_bytecode = True
import labels

ROOT = Path(__file__).resolve().parents[2]
# These are as model.rs and lexicon.rs in src/convert/content/scorer have them.
LEAVES, LEAF_SCALE = 32, 2048
WORD_SLOTS, SLOTS, LEXICON_SCALE = 1 << 15, (2 << 15) + 64, 32

LEXICON_PENALTY = 0.06
MIN_PAGES_PER_TERM = 4
# One page in this many is seen without the lexicon's words, as a page in another language is.
FOREIGN_EVERY = 10
TREES = 220
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": LEAVES,
    "learning_rate": 0.08,
    "feature_fraction": 0.2,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 50,
    "max_bin": 31,
    "num_threads": 1,
    "seed": 1,
    "force_col_wise": True,
    "verbose": -1,
}


def model_file(lexicon, trees=b"", fingerprint=0):
    return fingerprint.to_bytes(8, "little") + lexicon.tobytes() + trees


def run(program, job, model, pages):
    """The extractor's answer for each page, with this model."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(model)
        file.flush()
        lines = b"".join(page["line"] for page in pages)
        done = subprocess.run([program, job, file.name], input=lines, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Fold:
    """Pages, with the lexicon terms, target and weight of each of their blocks."""

    def __init__(self, program, pages):
        self.program, self.pages = program, pages
        answers = run(program, "terms", model_file(np.zeros(SLOTS, np.int8)), pages)
        labelled = [labels.of_page(page, [text for text, _ in blocks]) for page, blocks in zip(pages, answers)]
        self.targets, self.weights = (np.concatenate(column) for column in zip(*labelled))
        packed = [terms for blocks in answers for _, terms in blocks]
        terms = np.frombuffer(bytes.fromhex("".join(packed)), [("slot", "<i4"), ("value", "<f4")])
        starts = np.cumsum([0] + [len(row) // 16 for row in packed])
        self.terms = sparse.csr_matrix((terms["value"].copy(), terms["slot"].copy(), starts), (len(packed), SLOTS))
        self.terms.sum_duplicates()
        page_starts = self.terms.indptr[np.cumsum([0] + [len(blocks) for blocks in answers])]
        slots = [np.unique(page) for page in np.split(self.terms.indices, page_starts[1:-1])]
        self.pages_with_term = np.bincount(np.concatenate(slots), minlength=SLOTS)

    def features(self, lexicon):
        without_words = np.concatenate([np.zeros(WORD_SLOTS, np.int8), lexicon[WORD_SLOTS:]])
        answers = [None] * len(self.pages)
        for is_foreign, weights in enumerate([lexicon, without_words]):
            chosen = [i for i in range(len(answers)) if (i % FOREIGN_EVERY == 0) == is_foreign]
            found = run(self.program, "features", model_file(weights), [self.pages[i] for i in chosen])
            for index, rows in zip(chosen, found):
                answers[index] = "".join(rows)
        return np.frombuffer(bytes.fromhex("".join(answers)), np.uint8).reshape(len(self.targets), -1)


def labelled_rows(folds):
    """Which of the folds' blocks are labelled, with their targets and weights."""
    weights = np.concatenate([fold.weights for fold in folds])
    used = weights > 0
    return used, np.concatenate([fold.targets for fold in folds])[used], weights[used]


@functools.cache
def fit_lexicon(folds):
    """Logistic regression on the terms that several pages have."""
    used, targets, weights = labelled_rows(folds)
    known = np.flatnonzero(sum(fold.pages_with_term for fold in folds) >= MIN_PAGES_PER_TERM)
    terms = sparse.vstack([fold.terms for fold in folds])[used][:, known]

    def loss(values):
        log_odds = terms @ values.astype(np.float32)
        errors = weights * (special.expit(log_odds) - targets)
        entropy = weights @ (np.logaddexp(0, log_odds) - targets * log_odds)
        penalty = LEXICON_PENALTY * values
        return entropy + penalty @ values / 2, terms.T @ errors.astype(np.float32) + penalty

    fitted = optimize.minimize(loss, np.zeros(len(known)), jac=True, method="L-BFGS-B", options={"maxiter": 50})
    lexicon = np.zeros(SLOTS, np.int8)
    lexicon[known] = np.clip(np.round(fitted.x * LEXICON_SCALE), -127, 127)
    return lexicon


def fit_trees(folds, features):
    used, targets, weights = labelled_rows(folds)
    data = lightgbm.Dataset(np.vstack(features)[used], targets, weight=weights / weights.mean())
    trees = lightgbm.train(BOOSTING, data, TREES).dump_model()["tree_info"]
    return b"".join(pack(tree["tree_structure"]) for tree in trees)


def pack(root):
    """Each split leaves its lower side in the leaf that it divides, and opens the next leaf for the other."""
    splits, values, waiting = [], np.zeros(LEAVES), [(root, 0)]
    while waiting:
        node, leaf = waiting.pop()
        if "leaf_value" in node:
            values[leaf] = node["leaf_value"]
        else:
            splits.append(bytes([node["split_feature"], int(node["threshold"]), leaf]))
            waiting += [(node["left_child"], leaf), (node["right_child"], len(splits))]
    never = bytes([0, 255, 0])
    return b"".join(splits) + never * (LEAVES - 1 - len(splits)) + np.round(values * LEAF_SCALE).astype("<i2").tobytes()


def without(folds, fold):
    return tuple(other for other in folds if other is not fold)


def train(folds):
    # The trees must learn from a lexicon as unsure as it is on a new page, so each fold's features
    # come from one that was fitted to the others.
    trees = fit_trees(folds, [fold.features(fit_lexicon(without(folds, fold))) for fold in folds])
    lexicon = fit_lexicon(folds)
    [fingerprint] = run(folds[0].program, "fingerprint", model_file(lexicon), [])
    return model_file(lexicon, trees, fingerprint)


def read_pages(path):
    with gzip.open(path) as file:
        return [json.loads(line) | {"line": line, "html": None} for line in file]


def read_folds(corpus, *others):
    """The corpus comes in folds. Other pages join them by host, so that no site is in two."""
    folds = [read_pages(path) for path in sorted(corpus.glob("*.jsonl.gz"))]
    host = lambda page: (urlsplit(page["url"]).hostname or page["id"]).removeprefix("www.")
    places = {host(page): index for index, pages in enumerate(folds) for page in pages}
    for page in (page for path in others for page in read_pages(path)):
        folds[places.get(host(page), zlib.crc32(host(page).encode()) % len(folds))].append(page)
    return folds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ["corpus", "snippets", "manuals"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--program", default=ROOT / "target/release/examples/blocks")
    parser.add_argument("--held-out", type=Path, help="cross-validate instead, writing {id, markdown} lines here")
    options = parser.parse_args()
    folds = tuple(Fold(options.program, pages) for pages in read_folds(options.corpus, options.snippets, options.manuals))
    if not options.held_out:
        (ROOT / "src/convert/content/scorer/model.bin").write_bytes(train(folds))
        return
    with options.held_out.open("w") as out:
        for fold in folds:
            markdowns = run(options.program, "markdown", train(without(folds, fold)), fold.pages)
            for page, markdown in zip(fold.pages, markdowns):
                print(json.dumps({"id": page["id"], "markdown": markdown}), file=out)


if __name__ == "__main__":
    main()
