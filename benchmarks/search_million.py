"""One query in a new process on a million vectors and on a thousand, with and without filters, and its recall.

python benchmarks/search_million.py FOLDER build|recall|time

FOLDER holds the `all.index` that search_quality.py made, and needs 8 GB. There are not a million photos at hand, so
each vector is a random mix of two real photos' vectors, plus noise with the covariance of the real ones. The queries
are real: captions, and the photos themselves. The photos lie in a folder for each of ten years, and one in a hundred
is from a rare camera.
"""

import os
import sys
from pathlib import Path

import numpy as np

import fsclf
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.store.database import opened
from fsclf.retrieval.store.neighbours import nearest
from fsclf.retrieval.store.scope import Scope, moment
from fsclf.steps.matchers import SIGLIP
from search_quality import PASCAL
from search_speed import FSCLF, seconds

SIZES = {"thousand": 1_000, "million": 1_000_000}
QUERIES = 20
FILTERS = {  # named by the share of the photos that passes
    "no filter": {},
    "all, by folder": {"under": "photos"},
    "a tenth, by folder": {"under": "photos/2013"},
    "half, by date": {"after": "2015"},
    "a hundredth, by camera": {"camera": "rare"},
    "half, by all three": {"under": "photos", "after": "2015", "camera": "common"},
    "a thousandth, by all three": {"under": "photos/2013", "after": "2013", "camera": "rare"},
}


def facts(size):
    """Each photo's year, and whether its camera is the rare one."""
    return 2010 + 10 * np.arange(size) // size, np.arange(size) % 100 == 0


def build():
    fsclf.export("real.npz", "all.index")
    real, random = np.load("real.npz")["vectors"], np.random.default_rng(0)
    spread = np.linalg.cholesky(np.cov(real.T) + 1e-6 * np.eye(real.shape[1])).T.astype(np.float32)

    def thousand():
        share, (first, second) = random.random((1000, 1), np.float32), real[random.integers(len(real), size=(2, 1000))]
        return unit(
            share * first + (1 - share) * second + 0.6 * random.standard_normal(first.shape, np.float32) @ spread
        )

    for name, size in SIZES.items():
        vectors = np.concatenate([thousand() for _ in range(size // 1000)])
        years, is_rare = facts(size)
        paths = [f"photos/{year}/{number}.jpg" for number, year in enumerate(years.tolist())]
        np.savez(f"{name}.npz", vectors=vectors, items=paths, encoder=SIGLIP)
        took = seconds(*FSCLF, "index", f"{name}.npz", "--index", f"{name}.index", "--rebuild")
        with opened(Path(f"{name}.index")) as store, store.transaction(writing=True):
            for (id,), year, rare in zip(store.sql("SELECT vector_id FROM items ORDER BY rowid"), years, is_rare):
                camera = "Rare R1" if rare else "Common C1"
                store.sql("INSERT INTO details VALUES (?, ?, ?, 0)", id, f"{year}-06-30 12:00:00", camera)
        print(f"{name}: indexed in {took:.0f} s, {os.path.getsize(f'{name}.index') / 1e6:,.0f} MB")
    Path("photos/2013").mkdir(parents=True, exist_ok=True)


def recall():
    texts = [row.text for row in captions.read(PASCAL).rows[::249][:QUERIES]]
    asked = {"text": unit(Pretrained(SIGLIP).texts(texts)), "image": np.load("real.npz")["vectors"][::50][:QUERIES]}
    vectors = np.load("million.npz")["vectors"]
    exact_scores = {kind: queries @ vectors.T for kind, queries in asked.items()}
    years, is_rare = facts(len(vectors))
    with opened(Path("million.index")) as store, store.transaction():
        store.required_space()
        for name, options in FILTERS.items():
            under = (os.path.realpath(options["under"]),) if "under" in options else ()
            scope = Scope(under, moment(options.get("after"), "--after"), camera=options.get("camera", ""))
            passes = (years >= int(options.get("after", 0))) & {"rare": is_rare, "common": ~is_rare, "": True}[
                scope.camera
            ]
            passes &= (years == 2013) | (options.get("under") != "photos/2013")
            for kind, queries in asked.items():
                exact = [set(np.argpartition(np.where(passes, -scores, 2), 10)[:10]) for scores in exact_scores[kind]]
                hits = (nearest(store, "image", query, 10, scope) for query in queries)
                found = [{int(Path(item.name).stem) for item, _ in each} for each in hits]
                print(f"{name}, {kind}: recall@10 {np.mean([len(a & b) / 10 for a, b in zip(exact, found)]):.3f}")


def timing():
    def query(size, options):
        flags = [f"--{option}={value}" for option, value in options.items()]
        return seconds(*FSCLF, "search", "a red car", "--index", f"{size}.index", *flags, repeats=5)

    print(f"a thousand: {query('thousand', {}):.2f} s")
    times = {name: query("million", options) for name, options in FILTERS.items()}
    for name, took in times.items():
        print(f"a million, {name}: {took:.2f} s, {took / times['no filter']:.2f}x")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    {"build": build, "recall": recall, "time": timing}[sys.argv[2]]()
