import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import fsclf
from made_up import dataset, messy, table


@pytest.fixture
def raw(reference):
    return reference / "data" / "raw"


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("credit-g.arff", "credit/german_credit"),
        ("5year.arff", "credit/polish_5year"),
        ("DLBCL-Stanford.arff", "genes/dlbcl_stanford"),
    ],
)
def test_an_arff_file_holds_what_its_csv_does(raw, name, twin):
    data, expected = dataset(raw / name), dataset(raw.parent / f"{twin}.csv.gz")
    np.testing.assert_array_equal(data.X, expected.X)
    np.testing.assert_array_equal(data.y, expected.y)
    assert data.columns == expected.columns


@pytest.mark.parametrize(
    ("name", "options", "shape", "missing"),
    [
        ("labor.arff", {}, (57, 16), 326),
        ("vote.arff", {}, (435, 16), 392),
        ("german.data", {"no_header": True, "target": "V21"}, (1000, 20), 0),
        ("GSE285754_series_matrix.txt", {"target": "ev treatment"}, (18, 757), 0),
    ],
)
def test_files_as_published_are_read(raw, name, options, shape, missing):
    X = dataset(raw / name, **options).X
    assert (X.shape, np.isnan(X).sum()) == (shape, missing)


def test_a_european_export_has_the_values_that_pandas_is_told_to_find(raw):
    path = raw / "bankrupt_manufacture_13_year_10_11_12.csv"
    read = fsclf.read(path)
    values = read.whole().numbers(read.places(read.names[1:]), read.roles).values
    np.testing.assert_allclose(values, pd.read_csv(path, sep=";", decimal=",", index_col=0))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("medical.arff", "multi-label, with 45"),
        ("GSE99709_series_matrix.txt.gz", "empty table"),
        ("german.data", "--no-header"),
        ("bankrupt_manufacture_13_year_10_11_12.csv", "no column named class"),
        ("all_aml_train.gct", "--labels"),
        ("GSE285754_series_matrix.txt", "likely ones: strain, ev treatment"),
    ],
)
def test_files_that_cannot_serve_are_refused_with_the_cause(raw, name, cause):
    with pytest.raises(fsclf.DataError, match=cause):
        dataset(raw / name)


def test_gct_and_cls_select_the_genes_of_golubs_training_rows(raw):
    selected = fsclf.select("fcbf", raw / "all_aml_train.gct", labels=raw / "all_aml_train.cls")
    assert selected.features == fsclf.select("fcbf", pd.read_csv(raw.parent / "genes/leukemia.csv.gz")[34:]).features
    assert selected.report.to_frame().description[0] == "AFFX-BioB-5_at (endogenous control)"


def test_the_workbook_trains_the_model_of_its_csv(raw):
    csv = raw.parent / "credit/credit_card_default.csv.gz"
    model = fsclf.train("logistic", raw / "default of credit card clients.xlsx", target="default payment next month")
    np.testing.assert_array_equal(model.predict_proba(csv), fsclf.train("logistic", csv).predict_proba(csv))


def test_a_model_notices_another_platform(raw):
    path = raw / "GSE285754_series_matrix.txt"
    model = fsclf.train("nb", path, target="ev treatment")
    assert "strain" in fsclf.predict(model, path).to_frame()
    with pytest.raises(fsclf.DataError, match="GPL1 and the model from GPL30083"):
        fsclf.predict(model, table(path.read_bytes().replace(b"GPL30083", b"GPL1")))


def test_sparse_arff_fills_in_zeros_and_takes_the_last_attribute_as_label():
    header = "@relation r\n@attribute a integer\n@attribute code {1,2}\n@attribute sick {n,y}\n"
    data = dataset(header + "@data\n{0 2.5,2 y}\n{1 2}\n{0 1}\n")
    assert (data.X.tolist(), data.y.tolist()) == ([[2.5, 0], [0, 1], [1, 0]], [1, 0, 0])
    assert data.columns.categories == {"code": ("1", "2")}


GENES = "gene,description,S1,S2,S3,S4\nTP53,first,1,2,3,4\nTP53,again,5,6,7,8\nMYC,other,9,10,11,12\n"


@pytest.mark.parametrize("header", ["sample,status\n", ""])
def test_labels_are_joined_by_id_and_the_odd_ids_are_named(tmp_path, caplog, header):
    (labels := tmp_path / "labels.csv").write_text(f"{header}S4,ill\nS1,well\nS2,well\nS4,ill\nS9,ill\n")
    data = dataset(GENES, transpose=True, labels=labels)
    assert data.columns.names == ("TP53", "TP53#2", "MYC")
    assert (data.X[:, 1].tolist(), [data.classes[at] for at in data.y]) == ([1, 2, 4], ["well", "well", "ill"])
    assert all(said in caplog.text for said in ("repeated: S4", "standard input: S9", "no label: S3"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,class\nS1,ill\nS1,well\n", "'S1' is repeated with different labels"),
        ("id,class\nP1,ill\n", "needs a column of the ids"),
        ("3 2 1\n# ill well\n0 1 1\n", "3 labels, but standard input has 4"),
        ("5 2 1\n# ill well\n0 1 1 0\n", "counts do not match"),
    ],
)
def test_labels_that_do_not_fit_are_refused(tmp_path, text, cause):
    (labels := tmp_path / "labels").write_text(text)
    with pytest.raises(fsclf.DataError, match=cause):
        table(GENES, transpose=True, labels=labels)


def test_a_workbook_needs_its_sheet_named_only_if_several_have_data(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    sheet = book.create_sheet("Loans")
    for row in (["Loans"], [], ["id", "a", "class"], ["007", 1.5, 1], ["008", None, 0]):
        sheet.append(row)
    book.save(path)
    assert fsclf.read(path).whole().text.to_pylist() == ["007", "1.5", "1", "008", "", "0"]
    book.active["A1"] = "notes"
    book.save(path)
    with pytest.raises(fsclf.DataError, match="--sheet"):
        fsclf.read(path)
    assert fsclf.read(path, sheet="loans").names == ["id", "a", "class"]


def test_a_sheet_with_a_cell_in_its_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(fsclf.DataError, match="cells in a sheet"):
        fsclf.read(tmp_path / "book.xlsx")


def test_a_zip_file_that_is_no_workbook_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "a,class\n")
    with pytest.raises(fsclf.DataError, match="unzip it"):
        fsclf.read(tmp_path / "data.zip")


def test_parquet_reads_as_its_frame(tmp_path):
    messy().to_parquet(tmp_path / "table.parquet")
    np.testing.assert_array_equal(dataset(tmp_path / "table.parquet").X, dataset(messy()).X)


def test_a_sample_sheet_joins_by_the_column_that_holds_the_ids(tmp_path):
    (labels := tmp_path / "sheet.csv").write_text("patient_id,sample_id,class\nP1,S1,a\nP1,S2,a\nP2,S3,b\nP3,S4,b\n")
    assert dataset(GENES, transpose=True, labels=labels).groups.tolist() == [0, 0, 1, 2]
