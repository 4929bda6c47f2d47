"""Untrained SigLIP on Pascal Sentences: the test split in both directions, and the class names over all photos.

python benchmarks/search_quality.py FOLDER [--fast]

The indexes stay in FOLDER, so a second run encodes nothing.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import fsclf
from fsclf.retrieval.inputs import captions
from search_speed import FSCLF, IMAGES

PASCAL = IMAGES / "pascal_sentences" / "captions.csv"


def through_the_commands(table, index, *options):
    """Index the test split, search it both ways and evaluate, as a user would."""
    subprocess.run([*FSCLF, "index", table, "--split", "test", "--index", index, *options], check=True)
    found = subprocess.check_output([*FSCLF, "search", "--queries", table, "--split", "test", "--index", index])
    scores = subprocess.check_output([*FSCLF, "evaluate", "--truth", table, "--format", "json"], input=found)
    for result in json.loads(scores)["results"]:
        print(result["direction"], *(f"{key} {result[key]:.3f}" for key in ("recall_at_1", "recall_at_10", "map")))


def class_name_precision(index, top):
    labels = {Path(row.image).name: row.labels[0] for row in captions.read(PASCAL).rows}
    hits = {name: fsclf.search(name, top=top, index=index) for name in sorted(set(labels.values()))}
    precision = np.mean([labels[Path(hit.item).name] == name for name in hits for hit in hits[name]])
    print(f"class names: precision@{top} {precision:.3f}")


if __name__ == "__main__":
    folder, *options = sys.argv[1:]
    through_the_commands(PASCAL, Path(folder, "test.index"), *options)
    fsclf.index(PASCAL.with_name("images"), Path(folder, "all.index"), fast="--fast" in options)
    class_name_precision(Path(folder, "all.index"), 10)
