from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fsclf
from engine.retrieval import tiny
from fsclf import DataError, UsageError
from fsclf.retrieval.store import embeddings

GOOD = {"vectors": np.eye(2), "items": ["a", "b"], "encoder": "elsewhere"}


def test_an_exported_index_comes_back_whole(siglip, captioned):
    fsclf.index(captioned, encoder=siglip, split="test", fast=True)
    fsclf.export("all.npz")
    fsclf.index("all.npz", "copy.index")
    for ours, theirs in zip(*(fsclf.search_table(captioned, index, split="test") for index in (None, "copy.index"))):
        assert ours.gallery == theirs.gallery
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-6)
    with np.load("all.npz") as file:
        assert (file["vectors"].shape, file["items"].shape, file["encoder"]) == ((36, 32), (36,), f"{siglip}:fast")


def test_a_table_is_labelled_by_folder(siglip):
    fsclf.index(tiny.album(Path("photos"), ["cats/1.png", "dogs/1.png"]), encoder=siglip)
    fsclf.export("vectors.csv")
    table = pd.read_csv("vectors.csv")
    assert table[["id", "label"]].values.tolist() == [["photos/cats/1.png", "cats"], ["photos/dogs/1.png", "dogs"]]
    np.testing.assert_allclose(np.linalg.norm(table.filter(regex=r"^v\d"), axis=1), 1, atol=1e-5)
    with pytest.raises(UsageError, match="overwrite"):
        fsclf.export("fsclf.index")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder": "another"}, "was made with another"),
        ({"vectors": np.eye(2, 3)}, "vectors of 2 numbers, not 3"),
        ({"vectors": np.ones(2)}, "must be a matrix"),
        ({"vectors": np.array([[1, 0], [np.nan, 1]])}, "vector 2"),
        ({"vectors": np.zeros((2, 2))}, "vector 1 is all zeros"),
        ({"items": ["a"]}, "items must hold 2"),
        ({"items": np.array([97, 0x110000], np.uint32).view("U1")}, "items must hold 2"),
        ({"items": ["a", "a"]}, "two images are called 'a'"),
        ({"items": np.array(["a", print], object)}, "plain numbers and text"),
        ({"kinds": ["image", "sound"]}, "not 'sound'"),
    ],
)
def test_files_that_cannot_serve(change, message):
    np.savez("good.npz", **GOOD)
    np.savez("bad.npz", **GOOD | change)
    fsclf.index("good.npz")
    with pytest.raises(DataError, match=message):
        fsclf.index("bad.npz")


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(embeddings, "MAX_BYTES", 100)
    np.savez_compressed("big.npz", **GOOD)
    with pytest.raises(DataError, match="unpacks to over"):
        embeddings.read("big.npz")
