from pathlib import Path

import numpy as np
import pytest

import fsclf
from engine.retrieval import tiny
from fsclf import DataError, UsageError
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.store import neighbours
from fsclf.retrieval.store.database import opened


def test_terms_add_up_by_weight(siglip):
    folder = tiny.album(Path("photos"), [f"{at}.png" for at in range(6)])
    fsclf.index(folder, encoder=siglip)
    encoder = Pretrained(siglip)
    images = unit(encoder.images([encoder.pixels(f"photos/{at}.png") for at in range(6)]))
    red, wide, blue = unit(encoder.texts(["red", "16:9 picture", "blue"]))
    expected = images @ unit(2 * red + wide + 0.25 * images[0] - 0.5 * blue - 0.5 * images[1])
    hits = fsclf.search(["2:red", "16:9 picture"], image=".25:photos/0.png", without=["blue", "photos/1.png"], top=4)
    assert [hit.item for hit in hits] == [f"photos/{at}.png" for at in np.argsort(-expected)[:4]]
    np.testing.assert_allclose([hit.score for hit in hits], np.sort(expected)[:-5:-1], atol=1e-6)


def test_equal_captions_keep_the_order_of_the_table(siglip, captioned):
    fsclf.index(captioned, encoder=siglip)
    hits = fsclf.search("the red is plain", among="captions", top=5)
    assert [Path(hit.photo).name for hit in hits] == [f"red-plain-{copy}.png" for copy in range(5)]


def test_queries_that_cannot_be_answered(siglip):
    with pytest.raises(DataError, match=r"no index .* `fsclf index FOLDER`"):
        fsclf.search("red")
    fsclf.index(tiny.album(Path("photos"), ["1.png"]), encoder=siglip)
    for query, error, message in [
        ({"text": " "}, UsageError, "query is empty"),
        ({"without": "red"}, UsageError, "query is empty"),
        ({"text": "red", "without": "1:red"}, UsageError, "cancel out"),
        ({"text": "xylophone"}, DataError, "none of the words"),
        ({"text": "red", "among": "captions"}, DataError, "holds no captions"),
        ({"image": "fsclf.index"}, DataError, "not a readable image"),
    ]:
        with pytest.raises(error, match=message):
            fsclf.search(**query)


@pytest.mark.parametrize("dimensions", [32, 33])
def test_a_packed_index_answers_as_an_exact_scan_does(dimensions, monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK", 1_000)
    random = np.random.default_rng(0)
    vectors, queries = (unit(random.normal(size=(n, dimensions)).astype(np.float32)) for n in (3_300, 10))

    def check():
        np.savez("v.npz", vectors=vectors, items=np.arange(len(vectors)), encoder="elsewhere")
        fsclf.index("v.npz")
        with opened(Path("fsclf.index")) as store, store.transaction():
            store.space()
            assert store.sql("SELECT count(*) FROM blocks").fetchone() == (3,)
            for query in queries:
                found = [int(item.name) for item, _ in neighbours.nearest(store, "image", query, 10)]
                assert found == np.argsort(-vectors @ query)[:10].tolist()

    check()
    vectors[np.argsort(-vectors @ queries[0])[:400]] *= -1  # more than a shortlist of the best ones change
    check()
