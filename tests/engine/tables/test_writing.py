import csv
import io

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsclf
from fsclf.tables.cells.numbers import parse
from fsclf.tables.roles import Roles
from fsclf.tables.writing import Excerpt, write_columns
from made_up import dataset, messy, table

cells = st.text(
    st.sampled_from(',;"\t\n |=.0aé猫') | st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=6
)


@given(
    st.lists(st.tuples(cells, cells), max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cells_pass_through_unchanged(pairs, delimiter, quoting):
    rows = [["id", "one", "two"], *([str(at), *pair] for at, pair in enumerate(pairs))]
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(rows)
    read = table(text.getvalue(), decimal=".")
    Excerpt(read, read.names, frozenset(), Roles()).write(file := io.BytesIO())
    assert list(csv.reader(io.StringIO(file.getvalue().decode(), newline=""))) == rows


@given(
    st.lists(st.floats(-1e15, 1e15), min_size=1),
    st.sampled_from(["{!r}", "{:,.3f}", "{:E}", " {:+.2f} "]),
    st.booleans(),
)
def test_numbers_are_read_as_python_reads_them(values, style, european):
    written = [style.format(value) for value in values]
    local = [text.translate(str.maketrans(",.", ".,")) for text in written] if european else written
    parsed = parse(pa.array(local), "," if european else ".")
    assert parsed.values.tolist() == [float(text.replace(",", "")) for text in written]


@given(st.text(min_size=1), st.lists(st.text(min_size=1), unique=True, max_size=3))
def test_roles_survive_the_name_of_their_column(target, keep):
    roles = Roles(target=target, keep=tuple(keep), decimal=",")
    (name,) = roles.header()
    assert Roles.from_header(name) == roles
    assert not set(name) & set(',;"\t\n |')


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.tsv.gz", "out.parquet"])
def test_each_output_format_reads_back_with_its_roles(tmp_path, name):
    frame = messy().rename(columns={"label": "outcome"}).assign(code=["000063", "1E5", "NA"] * 40)
    train, _ = fsclf.split(frame, target="outcome", keep="code", test_size=0.01)
    train.save(tmp_path / name)
    np.testing.assert_array_equal(dataset(tmp_path / name).X, dataset(train).X)
    assert set(fsclf.read(tmp_path / name).text(["code"])["code"].to_pylist()) == {"000063", "1E5", "NA"}


def test_a_report_keeps_formulas_as_text():
    write_columns(file := io.BytesIO(), {"name": ["=1+1", "@x", "-cmd", "-1+2", "-1.5", "a=b"]}, report=True)
    assert file.getvalue().decode().split() == ["name", "'=1+1", "'@x", "'-cmd", "'-1+2", "-1.5", "a=b"]
