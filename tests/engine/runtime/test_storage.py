import pickle
import pickletools
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsclf
from fsclf.runtime import storage
from fsclf.runtime.files import replacing
from made_up import messy

FIXTURES = Path(__file__).parents[2] / "fixtures" / "models"


@pytest.fixture(scope="module")
def model():
    return fsclf.train("fcbf+c45", messy())


def test_joblib_and_fsclf_open_the_same_model(model, tmp_path):
    model.save(path := tmp_path / "model.joblib")
    for opened in (joblib.load(path), fsclf.load(path)):
        np.testing.assert_array_equal(opened.predict_proba(messy()), model.predict_proba(messy()))


def test_a_file_names_one_function_and_no_class(model):
    words = [value for _, value, _ in pickletools.genops(model.to_bytes()) if isinstance(value, str)]
    assert words[:2] == ["fsclf", "restore"]
    assert len(words) == 3
    assert "fsclf." not in words[2]


def test_a_strangers_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    with pytest.raises(fsclf.DataError, match="not an fsclf model"):
        storage.from_bytes(pickle.dumps(Trap()), "file")
    assert not (tmp_path / "sprung").exists()


def test_a_newer_format_is_refused_with_advice(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", storage.FORMAT + 1)
        content = model.to_bytes()
    with pytest.raises(fsclf.DataError, match="upgrade fsclf"):
        storage.from_bytes(content, "file")


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_damage_is_refused_or_harmless(model, place, flip):
    content = bytearray(model.to_bytes())
    at = int(place * len(content))
    with pytest.raises(fsclf.DataError):
        storage.from_bytes(bytes(content[:at]), "file")
    content[at] ^= flip
    try:
        assert storage.from_bytes(bytes(content), "file").to_bytes() == model.to_bytes()
    except fsclf.DataError as error:
        assert "file" in str(error)


def test_trees_that_loop_are_refused():
    trees = fsclf.train("c45:calibrate=false", messy()).chain.scorer
    with pytest.raises(ValueError, match="do not form trees"):
        replace(trees, first_child=np.zeros_like(trees.first_child))


plain = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3).map(tuple) | st.dictionaries(st.sampled_from(["kind", "fields", "é"]), inner)
    ),
)


@given(plain)
def test_any_plain_value_survives_the_file(model, value):
    assert storage.from_bytes(replace(model, origin={"x": value}).to_bytes(), "file").origin == {"x": value}


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "scores.csv").write_text("earlier")
    with pytest.raises(OSError, match=r"scores\.csv"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.joblib")), ids=lambda path: path.stem)
def test_models_of_each_format_go_on_scoring_the_same(path):
    expected = pd.read_csv(FIXTURES / "expected.csv")[path.stem]
    np.testing.assert_allclose(fsclf.load(path).predict_proba(FIXTURES / "rows.csv")[:, -1], expected, atol=1e-6)
