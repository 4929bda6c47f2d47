"""One query in a new process on a million vectors and on a thousand, and its recall against the exact answer.

python benchmarks/search_million.py FOLDER build|recall|time

FOLDER holds the `all.index` that search_quality.py made, and needs 8 GB. There are not a million photos at hand, so
each vector is a random mix of two real photos' vectors, plus noise with the covariance of the real ones. The queries
are real: captions, and the photos themselves.
"""

import os
import sys

import numpy as np

import fsclf
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.store.database import index_path, opened
from fsclf.retrieval.store.neighbours import nearest
from fsclf.steps.matchers import SIGLIP
from search_quality import PASCAL
from search_speed import FSCLF, seconds

SIZES = {"thousand": 1_000, "million": 1_000_000}
QUERIES = 100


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
        np.savez(f"{name}.npz", vectors=vectors, items=np.arange(size), encoder=SIGLIP)
        took = seconds(*FSCLF, "index", f"{name}.npz", "--index", f"{name}.index", "--rebuild")
        print(f"{name}: indexed in {took:.0f} s, {os.path.getsize(f'{name}.index') / 1e6:,.0f} MB")


def recall():
    vectors = np.load("million.npz")["vectors"]
    texts = [row.text for row in captions.read(PASCAL).rows[::49][:QUERIES]]
    asked = {"text": unit(Pretrained(SIGLIP).texts(texts)), "image": np.load("real.npz")["vectors"][::10][:QUERIES]}
    with opened(index_path("million.index")) as store, store.transaction():
        store.required_space()
        for kind, queries in asked.items():
            exact = [set(np.argpartition(-scores, 10)[:10]) for scores in queries @ vectors.T]
            found = [{int(item.name) for item, _ in nearest(store, "image", query, 10)} for query in queries]
            print(f"{kind} queries: recall@10 {np.mean([len(a & b) / 10 for a, b in zip(exact, found)]):.3f}")


def timing():
    for query in (["--text", "a red car"], ["--image", PASCAL.with_name("images") / "2008_000032.jpg"]):
        small, large = (seconds(*FSCLF, "search", *query, "--index", f"{name}.index", repeats=9) for name in SIZES)
        print(f"{query[0]}: a thousand {small:.2f} s, a million {large:.2f} s, {large / small:.2f}x")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    {"build": build, "recall": recall, "time": timing}[sys.argv[2]]()
