import bz2
import io
import lzma
import pickle

import numpy as np
import pytest

import fsclf
from fsclf.tables.formats import delimited
from made_up import dataset, planted, table

ARFF = "@relation r\n@attribute a numeric % a remark\n@attribute b {x,'y %z'}\n@attribute class {p,q}\n@data\n"


@pytest.mark.parametrize(
    "text",
    [
        ARFF + "1\tx\tp\n2 \t'y %z'  q\n",
        ARFF + "1,x,p % first\n% between\n2, 'y %z', q\n",
        ARFF + "{0 1}, {1}\n{0 2,1 'y %z',2 q}\n",
        ARFF.replace(" r\n", " 'iris-weka.classifiers.trees.J48 -F 5 -- -C 0.25 -M 2'\n") + "1,x,p\n2,'y %z',q\n",
    ],
    ids=["tabs", "comments", "sparse", "options in the name"],
)
def test_arff_is_read_as_weka_allows(text):
    assert table(text).whole().text.to_pylist() == ["1", "x", "p", "2", "y %z", "q"]


def test_arff_weights_weigh_the_rows():
    assert dataset(ARFF + "1,x,p,{5}\n2,x,q, {0.5}\n3,x,p\n4,x,q\n").weights.tolist() == [5, 0.5, 1, 1]


def test_orange_says_what_each_column_is_for():
    rows = "".join(f"{at / 7}\t{'ab'[at % 2]}\t{at % 3}\t{at * at}\n" for at in range(12))
    data = dataset("x\ty\tward\tnote\nc\td\td\tc\n\tclass\t\tmeta\n" + rows)
    assert (data.columns.names, list(data.columns.categories), len(data.y)) == (("x", "ward"), ["ward"], 12)


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_other_packings_are_unpacked(pack):
    assert table(pack(b"a,b\n1,2\n")).names == ["a", "b"]
    with pytest.raises(fsclf.DataError, match="unfinished"):
        table(pack(b"a,b\n1,2\n")[:-8])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("#Patient\tAge\n#STRING\tNUMBER\n#1\t1\nID\tAGE\nS1\t40\nS2\t41\n", ["ID", "AGE"]),
        ("# made by a script\n#OTU\tS1\tS2\nfirst\t1\t2\nsecond\t3\t4\n", ["#OTU", "S1", "S2"]),
        ("#,a\n#1,5\n#2,6\n", ["#", "a"]),
    ],
)
def test_comments_are_passed_over_but_a_header_may_start_like_one(text, names):
    assert (table(text).names, len(table(text).lines())) == (names, 2)


def test_points_among_whole_amounts_may_be_thousands():
    text = "amount\tage\n1.034\t41\n939\t50\n2.227\t29\n"
    with pytest.raises(fsclf.DataError, match=r"'1\.034' .*--decimal"):
        table(text)
    assert table(text.replace("41", "41.5")).roles.decimal is None
    assert table(text.replace("939", "9.390")).roles.decimal is None


def test_a_point_late_in_a_column_of_decimal_commas_is_an_error(monkeypatch):
    monkeypatch.setattr(delimited, "PART_CHARACTERS", 100)
    text = "a;class\n" + "".join(f"{at},25;{at % 2}\n" for at in range(100)) + "3.254;1\n"
    with pytest.raises(fsclf.DataError, match=r"line 102, column 'a': '3\.254'"):
        dataset(text)
    assert dataset(text, decimal=",").X[-1, 0] == 3254


def test_a_row_of_empty_cells_is_warned_of_where_no_identifier_lines_rows_up(caplog):
    table("id,b\n1,2\n,\n3,4\n").whole()
    table("a,b\n1,2\n\n3,4\n,\n").whole()
    assert not caplog.text
    assert len(table("a,b\n1,2\n,\n3,4\n").lines()) == 2
    assert caplog.text.count("line 3") == 1


def test_fsclfs_own_streams_are_refused_when_cut_in_mid_line():
    frame = planted(30, strength=1)
    for result in (fsclf.predict(fsclf.train("logistic", frame), frame), fsclf.select("fcbf", planted(30))):
        result.write(stream := io.BytesIO())
        for cut in range(4, 20):
            with pytest.raises(fsclf.DataError, match="cut short"):
                table(stream.getvalue()[:-cut])
    assert len(table("actual,predicted,p_a,p_b\na,a,0.7,0.3\nb,b,0.2,0.8").lines()) == 2


def saved(save):
    save(file := io.BytesIO(), np.arange(3))
    return file.getvalue()


OTHER_FILES = {
    "NumPy arrays": saved(np.savez),
    "a NumPy array": saved(np.save),
    "a Python pickle": pickle.dumps([1]),
    "a video": b"\0\0\0\x18ftypmp42\xff\xff",
    "an image": b"\x89PNG\r\n",
    "a PDF": b"%PDF-1.7\n\xe2",
    "JSON": b'[{"a": 1, "b": 2}]',
    "an HTML": b"<html><table>",
    "a binary file": np.random.default_rng(0).bytes(2000),
}


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_a_file_that_is_not_read_is_named_for_what_it_is(kind):
    with pytest.raises(fsclf.DataError, match=kind) as refusal:
        table(OTHER_FILES[kind])
    assert "--encoding" not in str(refusal.value)
