"""An untrained encoder on Pascal Sentences: the test split in both directions, and the classes over all photos.

python benchmarks/search_quality.py FOLDER [OPTION...]

The options are those of `fsclf index`, such as --encoder NAME or --fast. The indexes stay in FOLDER, so a second run
encodes nothing. The sentences of search_languages.csv were written and translated by a language model.
"""

import csv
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


def by_class(index):
    """How many of the first ten hits are of the class that was asked for, and how many photos --tag gets right."""
    labels = {Path(row.image).name: row.labels[0] for row in captions.read(PASCAL).rows}
    with Path(__file__).with_name("search_languages.csv").open(encoding="utf-8") as file:
        classes = list(csv.DictReader(file))
    for language in classes[0]:
        hits = [(row["class"], hit) for row in classes for hit in fsclf.search(row[language], index=index)]
        print(f"{language}: precision@10 {np.mean([labels[Path(hit.item).name] == name for name, hit in hits]):.3f}")
    tagged = fsclf.search_tags([row["class"] for row in classes], index)
    print(f"--tag: accuracy {np.mean([labels[Path(photo).name] == tag for photo, tag, *_ in tagged.rows()]):.3f}")


if __name__ == "__main__":
    folder, *options = sys.argv[1:]
    through_the_commands(PASCAL, Path(folder, "test.index"), *options)
    everything = Path(folder, "all.index")
    subprocess.run([*FSCLF, "index", PASCAL.with_name("images"), "--index", everything, *options], check=True)
    by_class(everything)
