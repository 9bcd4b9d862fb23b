#!/usr/bin/env python3
"""Trains the block scorer, and measures it on folds that it was not trained on.

    pip install catboost numpy
    cargo build --release --features training --example blocks
    bench/train/train.py CORPUS [--held-out FILE]

CORPUS is a folder with a .jsonl.gz file for each fold, whose lines are {id, url, html, text}.
The committed model was trained on the development split of WCXB 1.0, by Murrough Foley (CC BY 4.0).
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from catboost import CatBoost

sys.dont_write_bytecode = True
import labels

ROOT = Path(__file__).resolve().parents[2]
# These three are as src/convert/content/scorer/model.rs has them.
DEPTH = 6
SCALE = 2048
NO_TREES = bytes(2)

FIRST_PASS = {"iterations": 200, "learning_rate": 0.12}
SECOND_PASS = {"iterations": 160, "learning_rate": 0.06}


@dataclass
class Fold:
    pages: list
    lines: bytes
    features: np.ndarray = None
    targets: np.ndarray = None
    weights: np.ndarray = None


def run(program, job, model, fold):
    """The extractor's answer for each page of the fold, with this model."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(model)
        file.flush()
        done = subprocess.run([program, job, file.name], input=fold.lines, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def matrix(rows):
    return np.frombuffer(bytes.fromhex("".join(rows)), np.uint8).reshape(len(rows), -1)


def read_fold(program, path):
    lines = gzip.decompress(path.read_bytes())
    fold = Fold([json.loads(line) for line in lines.splitlines()], lines)
    answers = run(program, "features", NO_TREES, fold)
    targets, weights = [], []
    for page, blocks in zip(fold.pages, answers):
        blocks = [labels.words(text) for text, _, _ in blocks]
        shares = labels.targets(blocks, page["text"] or "")
        # A label that is empty, or mostly of text that the HTML lacks, says nothing of the blocks.
        found = sum(share * len(block) for share, block in zip(shares, blocks))
        is_usable = found > 0.3 * len(labels.words(page["text"] or ""))
        targets += shares
        weights += [weight * is_usable for weight in labels.weights(blocks)]
    fold.features = matrix([first for blocks in answers for _, first, _ in blocks])
    fold.targets, fold.weights = np.array(targets), np.array(weights)
    return fold


def fit(features, folds, settings):
    """Returns the trees as the extractor reads them."""
    weights = np.concatenate([fold.weights for fold in folds])
    targets = np.concatenate([fold.targets for fold in folds])
    used = weights > 0
    common = {"loss_function": "CrossEntropy", "depth": DEPTH, "border_count": 32, "l2_leaf_reg": 300, "rsm": 0.3}
    quiet = {"verbose": False, "allow_writing_files": False, "random_seed": 1, "thread_count": 1, "leaf_estimation_iterations": 1}
    model = CatBoost(common | quiet | settings)
    model.fit(np.vstack(features)[used], targets[used], sample_weight=weights[used] / weights[used].mean())
    with tempfile.NamedTemporaryFile() as file:
        model.save_model(file.name, format="json")
        return [pack(tree) for tree in json.loads(Path(file.name).read_text())["oblivious_trees"]]


def pack(tree):
    """CatBoost's first split is a leaf's lowest bit. A shallow tree is padded with splits that never hold."""
    splits = [(split["float_feature_index"], int(split["border"])) for split in tree["splits"]]
    splits += [(0, 255)] * (DEPTH - len(splits))
    leaves = np.resize(np.round(np.array(tree["leaf_values"]) * SCALE), 1 << DEPTH)
    return bytes(byte for split in reversed(splits) for byte in split) + leaves.astype("<i2").tobytes()


def join(first, second=()):
    return len(first).to_bytes(2, "little") + b"".join([*first, *second])


def train(program, folds):
    def first_pass(some):
        return fit([fold.features for fold in some], some, FIRST_PASS)

    # The second pass must learn from scores as unsure as those of a new page, so each half of the
    # folds is scored by a first pass that was trained on the other.
    scorers = [join(first_pass(folds[1::2])), join(first_pass(folds[0::2]))]
    features = []
    for index, fold in enumerate(folds):
        answers = run(program, "features", scorers[index % 2], fold)
        features.append(np.hstack([fold.features, matrix([second for blocks in answers for _, _, second in blocks])]))
    return join(first_pass(folds), fit(features, folds, SECOND_PASS))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--program", default=ROOT / "target/release/examples/blocks")
    parser.add_argument("--held-out", type=Path, help="cross-validate instead, writing {id, markdown} lines here")
    options = parser.parse_args()
    folds = [read_fold(options.program, path) for path in sorted(options.corpus.glob("*.jsonl.gz"))]
    if not options.held_out:
        (ROOT / "src/convert/content/scorer/model.bin").write_bytes(train(options.program, folds))
        return
    with options.held_out.open("w") as out:
        for fold in folds:
            model = train(options.program, [other for other in folds if other is not fold])
            for page, markdown in zip(fold.pages, run(options.program, "markdown", model, fold)):
                print(json.dumps({"id": page["id"], "markdown": markdown}), file=out)


if __name__ == "__main__":
    main()
