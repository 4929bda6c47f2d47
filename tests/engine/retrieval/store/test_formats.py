"""Files of today's formats must go on scoring as they did when they were made."""

import json
import shutil
from pathlib import Path

import pytest

import fsclf
from fsclf.retrieval.store import neighbours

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
