from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fsclf
from engine.retrieval import tiny
from fsclf import DataError, UsageError
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.inputs.pictures import decode
from fsclf.retrieval.ranking.queries import split_weight
from fsclf.retrieval.store import blocks, neighbours
from fsclf.retrieval.store.database import opened


def test_terms_add_up_by_weight(siglip):
    folder = tiny.album(Path("photos"), [f"{at}.png" for at in range(6)])
    fsclf.index(folder, encoder=siglip)
    encoder = Pretrained(siglip)
    images = unit(encoder.images([encoder.pixels(decode(f"photos/{at}.png", 48)) for at in range(6)]))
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
    monkeypatch.setattr(blocks, "BLOCK", 1_000)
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
    vectors[np.argsort(-vectors @ queries[0])[:800:2]] *= -1  # more than a shortlist of the best ones change
    check()


@pytest.mark.parametrize("change", [lambda codes: codes[::-1], lambda codes: codes[:-1]])
def test_codes_that_this_faiss_would_misread_are_passed_over_and_then_packed_again(change, monkeypatch, said):
    monkeypatch.setattr(blocks, "BLOCK", 2_000)
    vectors = unit(np.random.default_rng(0).normal(size=(4_000, 32)).astype(np.float32))
    np.savez("v.npz", vectors=vectors, items=np.arange(len(vectors)), encoder="elsewhere")
    fsclf.index("v.npz")
    with opened(Path("fsclf.index")) as store:
        store.space()
        [(codes,)] = store.sql("SELECT codes FROM blocks WHERE rowid = 2")
        store.sql("UPDATE blocks SET codes = ? WHERE rowid = 2", change(codes))
        found = neighbours.nearest(store, "image", vectors[-1], 10)
        assert [int(item.name) for item, _ in found] == np.argsort(-vectors @ vectors[-1])[:10].tolist()
        fsclf.index("v.npz")
        assert neighbours.nearest(store, "image", vectors[-1], 10) == found
    assert len(said) == 1


def test_results_are_lists_and_tables(siglip, captioned):
    fsclf.index(captioned, encoder=siglip, split="test")
    rankings = fsclf.search_table(captioned, split="test", top=2)
    for result in (fsclf.search("red"), rankings, fsclf.evaluate_search(rankings, captioned)):
        assert isinstance(result, list)
        result.save("saved.csv.gz")
        result.save("saved.parquet")
        pd.testing.assert_frame_equal(pd.read_parquet("saved.parquet"), result.to_frame())
        numbers = pd.read_csv("saved.csv.gz").dropna(axis=1).select_dtypes("number")
        np.testing.assert_allclose(numbers, result.to_frame()[numbers.columns], atol=1e-6)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("2:sunset", (2, "sunset")),
        ("0.3:2021.jpg", (0.3, "2021.jpg")),
        ("2:1950s cars", (2, "1950s cars")),
        *((words, (1, words)) for words in ("2021: dog", "2021:dog", "1: the start", "16:9", "1:100 scale model")),
    ],
)
def test_weights_and_words_that_only_look_like_them(term, expected):
    assert split_weight(term) == expected


def test_tags_are_the_softmax_that_the_encoder_was_trained_for(siglip):
    fsclf.index(tiny.album(Path("photos"), ["1.png", "2.png", "3.png"]), encoder=siglip)
    tagged = fsclf.search_tags(["red", "blue"]).to_frame().set_index("id")
    red, blue = ({hit.item: hit.score for hit in fsclf.search(word)} for word in ("red", "blue"))
    log_odds = [Pretrained(siglip).logit_scale * (red[photo] - blue[photo]) for photo in tagged.index]
    np.testing.assert_allclose(np.log(tagged.p_red / tagged.p_blue), log_odds, atol=1e-5)
    np.testing.assert_allclose(tagged.p_red + tagged.p_blue, 1)
    assert tagged.predicted.tolist() == ["red" if odds > 0 else "blue" for odds in log_odds]
    for tags in (["red"], ["red", "Red"], ["red", " "]):
        with pytest.raises(UsageError, match="two or more different"):
            fsclf.search_tags(tags)
