import anndata
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from scipy import sparse

import fsclf
from made_up import dataset, planted, table

FRAME = planted(20, 3)
FOR_R = FRAME.astype({"label": object}).set_axis(FRAME.columns.astype(object), axis=1)
WRITERS = {
    "stata 12": lambda path: FRAME.to_stata(path, write_index=False),
    "stata 14": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "spss": lambda path: pyreadstat.write_sav(FRAME, path),
    "packed spss": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "sas": lambda path: pyreadstat.write_xport(FRAME, path),
    "rds": lambda path: rdata.write_rds(path, FOR_R),
    "workspace": lambda path: rdata.write_rda(path, {"n": 1.0, "d": FOR_R}, compression="xz"),
    "feather": FRAME.to_feather,
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_file_of_another_program_reads_as_its_frame_and_is_refused_when_cut(tmp_path, write):
    write(path := tmp_path / "table")
    data, expected = dataset(path.read_bytes()), dataset(FRAME)
    np.testing.assert_allclose(data.X, expected.X)
    assert (data.y.tolist(), data.classes, data.columns) == (expected.y.tolist(), expected.classes, expected.columns)
    with pytest.raises(fsclf.DataError):
        dataset(path.read_bytes()[:300])


def test_value_labels_name_categories_but_leave_amounts_alone(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2], "age": [40, 99]})
    labels = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels)
    assert fsclf.read(tmp_path / "t.sav").whole().text.to_pylist() == ["male", "40", "female", "99"]


@pytest.mark.parametrize("store", [np.array, sparse.csr_matrix])
def test_h5ad_gives_its_matrix_as_features_and_carries_the_rest(tmp_path, store):
    X = FRAME.iloc[:, :3].to_numpy()
    with pd.option_context("future.infer_string", False):  # anndata does not write the strings of pandas 3
        samples = pd.DataFrame({"class": list(FRAME.label), "age": range(20)}, [f"S{at}" for at in range(20)])
        content = anndata.AnnData(store(X), samples, pd.DataFrame(index=["a", "b", "c"]), layers={"twice": 2 * X})
        content.write_h5ad(tmp_path / "t.h5ad")
    np.testing.assert_array_equal(dataset(tmp_path / "t.h5ad").X, X)
    np.testing.assert_array_equal(dataset(tmp_path / "t.h5ad", sheet="twice").X, 2 * X)


@pytest.mark.parametrize("name", ["account", "__null_dask_index__", None])
def test_the_index_that_pandas_stored_is_an_identifier(name):
    frame = FRAME.set_axis(pd.Index(np.random.default_rng(0).permutation(20) ** 2, name=name))
    assert dataset(frame.to_parquet()).columns.names == ("x0", "x1", "x2")


def test_binary_ids_are_written_in_hexadecimal():
    content = FRAME.assign(uuid=[bytes([200, at]) for at in range(20)]).to_parquet()
    assert table(content).text(["uuid"])["uuid"][1].as_py() == "c801"
    assert dataset(content).columns.names == ("x0", "x1", "x2")


def test_numbers_that_a_sheet_stores_as_text_have_their_decimal_mark_settled(tmp_path):
    frame = pd.DataFrame({"typed": [1.5, 2.125, 7, 3], "label": list("xyxy")})
    frame.assign(text=["0,5", "1.234,5", "2", "3"]).to_excel(path := tmp_path / "book.xlsx", index=False)
    assert dataset(path).X[:2].tolist() == [[1.5, 0.5], [2.125, 1234.5]]
    frame.assign(text=["4.315", "2.213", "4.090", "1.952"]).to_excel(path, index=False)
    with pytest.raises(fsclf.DataError, match="--decimal"):
        dataset(path)
    assert dataset(path, decimal=",").X[0].tolist() == [1.5, 4315]
