import os
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import fsclf
from engine.retrieval import cameras
from fsclf import DataError, UsageError
from fsclf.retrieval.encoders.encoding import unit
from fsclf.retrieval.store import blocks, neighbours
from fsclf.retrieval.store.database import opened
from fsclf.retrieval.store.scope import Scope

SHOTS = {
    "a.jpg": ("2019:12:31 23:59:59", "Canon", "Canon EOS R5"),
    "trip/b.jpg": ("2020:01:01 00:00:00", "NIKON CORPORATION", "NIKON D750"),
    "trip/day/c.jpg": ("2020:06:30 12:00:00", "Apple", "iPhone 12"),
    "trips/d.jpg": ("0000:00:00 00:00:00", "Canon", "Canon EOS 5D"),
    "trips/e.jpg": (),
}


@pytest.fixture
def library(siglip):
    for seed, (name, exif) in enumerate(SHOTS.items()):
        cameras.shoot(f"home/photos/{name}", cameras.scene(seed), *exif)
    cameras.shoot("outside/f.jpg", cameras.scene(9))
    os.chdir("home")
    fsclf.index(["photos", "../outside"], encoder=siglip)


def found(**options):
    return "".join(sorted(Path(hit.photo).stem for hit in fsclf.search("red", **options)))


def test_filters(library, said):
    for filters, expected in [
        ({"after": 2020}, "bc"),
        ({"before": "2020"}, "a"),
        ({"after": "2020-01", "before": date(2020, 6, 30)}, "b"),
        ({"after": "2020-06-30 12:00"}, "c"),
        ({"camera": "canon"}, "ad"),
        ({"camera": "canon r5"}, "a"),
        ({"camera": "apple iphone"}, "c"),
        ({"under": "photos/trip"}, "bc"),
        ({"under": ["photos/trip/day/", "../outside"]}, "cf"),
        ({"under": "."}, "abcde"),
        ({"under": ".."}, "abcdef"),
        ({"under": "/"}, "abcdef"),
        ({"under": "photos/trips", "camera": "EOS"}, "d"),
        ({"under": "photos/trip/day", "top": 1}, "c"),
    ]:
        assert found(**filters) == expected, filters
    assert not said
    assert found(camera="%") == ""
    assert "no images with such a date or camera" in said[0]


def test_filters_that_cannot_serve(library):
    for filters, error, message in [
        ({"after": "01/02/2020"}, UsageError, "year first"),
        ({"before": "2020-13"}, UsageError, "year first"),
        ({"after": "2020", "before": "2020"}, UsageError, "must be later"),
        ({"under": "photos/tirp"}, DataError, "no folder photos/tirp"),
        ({"befor": "2020"}, UsageError, "did you mean 'before'"),
    ]:
        with pytest.raises(error, match=message):
            found(**filters)


def test_from_below_the_index_the_working_folder_is_searched(library):
    os.chdir("photos/trip")
    assert {hit.item for hit in fsclf.search("red")} == {"b.jpg", "day/c.jpg"}
    assert found(under="../trips") == "de"
    assert found(index="../../fsclf.index") == "abcdef"


def test_a_copy_outside_the_folder_is_not_shown_and_captions_follow_their_photos(library):
    shutil.copy("photos/trip/b.jpg", "photos/z.jpg")
    Path("captions.csv").write_text("image,caption\nphotos/a.jpg,red\nphotos/trip/b.jpg,red\nphotos/trips/e.jpg,blue\n")
    fsclf.index(["photos", "captions.csv"])
    assert found(under="photos/trip") == "bc"
    assert found(among="captions", under="photos/trip") == found(among="captions", after=2020) == "b"
    assert fsclf.search_table("captions.csv", camera="nikon")[0].gallery == [
        (2, "photos/trip/b.jpg"),
        (None, "photos/z.jpg"),
    ]


def test_a_filter_on_a_packed_index_gives_its_exact_best_even_if_they_are_the_worst_of_all(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 1_000)
    monkeypatch.setattr(neighbours, "FEW", 0)
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(3_300, 32)).astype(np.float32))
    scores = vectors @ vectors[0]
    folders = np.where(scores < -0.25, "unlike", random.choice(["rare", "common"], len(scores), p=[0.01, 0.99]))
    np.savez("v.npz", vectors=vectors, items=[f"{name}/{at}.jpg" for at, name in enumerate(folders)], encoder="other")
    fsclf.index("v.npz")
    with opened(Path("fsclf.index")) as store, store.transaction():
        store.space()
        for folder in ("unlike", "rare", "common"):
            hits = neighbours.nearest(store, "image", vectors[0], 10, Scope((os.path.abspath(folder),)))
            expected = np.argsort(-np.where(folders == folder, scores, -2))[:10]
            assert [int(Path(item.name).stem) for item, _ in hits] == expected.tolist()
