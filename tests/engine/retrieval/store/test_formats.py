"""Files of earlier formats must go on scoring as they did when they were made."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import fsclf
from engine.retrieval import cameras
from fsclf.retrieval.encoders.pretrained import Pretrained
from fsclf.retrieval.store import details, neighbours, schema
from fsclf.retrieval.store.database import opened

KEPT = Path(__file__).parents[3] / "fixtures" / "search"
EXPECTED = json.loads((KEPT / "expected.json").read_text())
ROUNDING = 0.02  # processors differ in the last bit, which now and then moves an int8 level


@pytest.fixture(autouse=True)
def copied():
    shutil.copytree(KEPT, ".", dirs_exist_ok=True)


def assert_as_before(hits, name):
    assert {hit.item: hit.score for hit in hits} == pytest.approx(
        {item: score for score, item in EXPECTED[name]}, abs=ROUNDING
    )


def test_an_index(monkeypatch):
    hits = fsclf.search("red", top=0, index="format-1.index")
    assert_as_before(hits, "index")
    monkeypatch.setattr(neighbours, "SHORTLIST", 0)  # so that the packed codes decide
    assert [hit.item for hit in fsclf.search("red", top=3, index="format-1.index")] == [hit.item for hit in hits[:3]]
    assert fsclf.index("photos", "format-1.index").encoded == 0


@pytest.mark.parametrize("name", ["cae", "siglip-cae", "siglip-cca"])
def test_a_matcher(name):
    fsclf.index("photos", model=f"format-1-{name}.joblib")
    assert_as_before(fsclf.search("a red picture"), name)


def test_format_1_gains_dates_and_hashes_with_nothing_encoded(monkeypatch):
    before = fsclf.search("red", top=0, index="format-1.index")
    monkeypatch.delattr(Pretrained, "images")
    assert fsclf.inspect("format-1.index")["format"] == 1
    fsclf.index("photos/1.png", "format-1.index")
    assert fsclf.inspect("format-1.index")["format"] == 2
    assert fsclf.search("red", top=0, index="format-1.index") == before
    assert len(fsclf.search("red", under="photos", index="format-1.index")) == 3
    with opened(Path("format-1.index")) as store:
        store.space()
        photos = [item for item in store.items() if item.is_file]
        kept = details.of_contents(store, [item.digest for item in photos])
    assert list(kept.values()) == [details.read(item.name) for item in photos]


def test_format_1_answers_everything_on_a_read_only_disk(monkeypatch, said):
    cameras.shoot("photos/old.jpg", cameras.scene(0), "2001:01:01 12:00:00")
    cameras.shoot("photos/copy.jpg", cameras.scene(0).resize((80, 60)))
    fsclf.index("photos", "format-1.index")
    with closing(sqlite3.connect("format-1.index", isolation_level=None)) as database:  # back to format 1
        rows = database.execute(f"SELECT {schema.ITEM_COLUMNS} FROM items").fetchall()
        for table in ("items", *schema.NEW_TABLES):
            database.execute(f"DROP TABLE {table}")
        database.executescript(";".join([*schema.FORMAT_1[1:4], "PRAGMA user_version = 1", "BEGIN"]))
        database.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        database.commit()
    with monkeypatch.context() as patch:
        connect = sqlite3.connect
        patch.setattr(
            sqlite3, "connect", lambda path, *more, **named: connect(f"file:{path}?mode=ro", uri=True, **named)
        )
        assert len(fsclf.search("red", under="photos", index="format-1.index")) == 5
        assert not said
        assert [hit.item for hit in fsclf.search("red", before=2002, index="format-1.index")] == ["photos/old.jpg"]
        assert fsclf.search_duplicates("format-1.index") == [(1, "photos/old.jpg"), (1, "photos/copy.jpg")]
        with pytest.raises(fsclf.DataError, match="readonly"):
            fsclf.index("photos", "format-1.index")
    said.clear()
    assert fsclf.index("photos", "format-1.index").encoded == 0
    assert [hit.item for hit in fsclf.search("red", before=2002, index="format-1.index")] == ["photos/old.jpg"]
    assert not said
