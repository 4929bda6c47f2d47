import gzip

import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.tables import limits
from fsclf.tables.formats import delimited
from fsclf.tables.loading import load
from made_up import dataset, planted, table

CLEAN = "a,b,kind,class\n1234.5,0.12,x y,good\n-2,0.5,z,bad\n3.25,,z,good\n4,1,x y,good\n"
SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1234.5,0.12", '"1234,5","0,12"')
    .replace("0.5", '"0,5"')
    .replace("3.25", '"3,25"'),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "european thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "spaced thousands": CLEAN.replace("1234", "1\u00a0234"),
    "percent": CLEAN.replace("0.12", "12%").replace("0.5", "50 %"),
    "money": CLEAN.replace("3.25", "$3.25").replace("-2", "(2)"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank rows": "\n" + CLEAN.replace("bad\n", "bad\n\n,,,\n  \n") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": CLEAN.replace("d\n", "d,\n"),
    "leading empty column": "," + CLEAN.replace("\n", "\n,"),
    "title": "Loans of 2018\nExported: Monday\n\n" + CLEAN,
    "padded title": "Loans of 2018,,,\n,,,\n" + CLEAN,
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "codes above the header": "X1,X2,X3,Y\n" + CLEAN,
    "dashes below the header": CLEAN.replace("class\n", "class\n-,--,,\n"),
    "trailing minus": CLEAN.replace("-2", "2-"),
    "wide letters": CLEAN.replace(",,z", ",,\uff5a"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces after commas": CLEAN.replace(",", ", "),
    "no last newline": CLEAN.rstrip(),
    "row names by R": CLEAN.replace("\n", "\n{},", 4).format(*"1234").replace(",", "\t"),
    "label spellings": CLEAN.replace("x y,good", "x y,GOOD ", 1).replace("class", "Class"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ["NA", "#N/A", "?", "null", "#DIV/0!", "inf", "-Inf", "1e300", "None", "-"]
    },
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_table_as_people_save_it_reads_as_the_clean_one(text):
    data = dataset(text)
    assert data.columns.names == ("a", "b", "kind")
    assert data.columns.categories == {"kind": ("x y", "z")}
    np.testing.assert_array_equal(data.X, [[1234.5, 0.12, 0], [-2, 0.5, 1], [3.25, np.nan, 1], [4, 1, 0]])
    assert [data.classes[at] for at in data.y] == ["good", "bad", "good", "good"]


REFUSED = [
    ("", "is empty"),
    ("a,class\n", "no rows"),
    ("_fsclf\n1\n", "no columns"),
    (CLEAN.replace("-2", "pending"), "line 3, column 'a': 'pending' is not a number"),
    (CLEAN + "5,1\n", "line 6: 2 cells for 4 columns, with none for column 'kind'"),
    (CLEAN.replace("bad", "bad,7"), "line 3: 5 cells"),
    (CLEAN.replace("a,b", "a,a"), "columns 1, 2 share the name 'a'"),
    (CLEAN.replace(",z,bad", ',"z,bad'), "line 3"),
    (CLEAN.replace("class", "outcome"), "--target .*outcome"),
    (CLEAN.replace("kind", "label"), "several label columns"),
    (CLEAN.replace("bad", "good"), "only the class 'good'"),
    (CLEAN.partition("\n")[2], "--no-header"),
    ('a,class\n"1,234",x\n"5,678",y\n', "'1,234' .* --decimal"),
    ("a;class\n1.234;x\n5.678;y\n", "'1.234' .* --decimal"),
    ("a;b;c;class\n1,5;0,25;1.5;x\n2,5;0,75;2.5;y\n", "column 'c'.*--decimal"),
    (CLEAN.replace("z", "é").encode("cp1252"), "--encoding"),
    (CLEAN.encode("utf-16"), "--encoding"),
    (CLEAN.encode("utf-16-le"), "--encoding"),
    (gzip.compress(CLEAN.encode())[:-12], "gzip"),
    ("id,a,class\nN1,2,900,x\nN2,1,500,y\n", "line 2: 4 cells"),
    (CLEAN.replace("class\n", "class\nyears,kg,,\n"), "line 2, column 'a': 'years'"),
    ("a,class\n" + "".join(f"{at} EUR,{at % 2}\n" for at in range(60)), "'0 EUR' is not a number"),
    ("id,class\n1,x\n2,y\n", "no features"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_what_cannot_be_read_rightly_is_refused_with_the_cause(text, message):
    with pytest.raises(fsclf.DataError, match=message):
        dataset(text)


@pytest.mark.parametrize(
    ("text", "options", "first"),
    [
        ('a,class\n"1,234",x\n"5,678",y\n', {"decimal": ","}, 1.234),
        ('a,class\n"1,234",x\n"5,678",y\n', {"decimal": "."}, 1234),
        ("a,class\n-999,x\n5,y\n", {"na": "-999"}, np.nan),
        ("a,class\npending,x\n5,y\n", {"na": ["Pending"]}, np.nan),
        ("1.5 x\n2.5 y\n", {"no_header": True, "delimiter": "space", "target": "V2"}, 1.5),
        ("a,class\n7,é\n8,y\n".encode("utf-16"), {"encoding": "utf-16"}, 7),
        ("a,class\n30,x\n10,y\n", {"categorical": "a"}, 1),
    ],
)
def test_options_settle_what_the_file_does_not(text, options, first):
    np.testing.assert_equal(dataset(text, **options).X[0, 0], first)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Bad", "bad ", "Bad", "BAD", "ok"], ("ok", "Bad")),
        (["1", "1.0", "1", "0"], ("0", "1")),
        (["bad", "not bad", "not bad"], ("not bad", "bad")),
        (["-1", "1", "1"], ("-1", "1")),
        (["yes", "yes", "no"], ("no", "yes")),
    ],
)
def test_labels_form_classes_with_the_positive_one_last(labels, classes):
    assert dataset("a,class\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels))).classes == classes


def test_rows_without_a_label_are_named_and_left_out(caplog):
    assert len(dataset(CLEAN + "\n5,1,z,\n").y) == 4
    assert "line 7" in caplog.text


def test_categories_are_exact_in_training():
    data = dataset("g,class\nAA,x\nAa,y\naa,x\nNA,y\nAA,x\n")
    assert data.columns.categories == {"g": ("AA", "Aa", "aa")}
    assert np.isnan(data.X[3, 0])


def test_identifiers_are_never_features_and_a_repeating_one_groups():
    rows = "".join(f"{at},P{at // 2},name {at},{at % 3},{'xy'[at % 2]}\n" for at in range(20))
    labelled = load(table(",patient_id,who,a,class\n" + rows))
    assert labelled.data.columns.names == ("a",)
    assert labelled.group_column == "patient_id"
    assert len(set(labelled.data.groups)) == 10
    assert load(table(",patient_id,who,a,class\n" + rows, keep="patient_id")).group_column == "patient_id"


def test_several_repeating_identifiers_need_a_choice():
    text = "a_id,b_id,a,class\n" + "".join(f"{at // 2},{at // 3},{at}.5,{'xy'[at % 2]}\n" for at in range(12))
    with pytest.raises(fsclf.DataError, match="a_id, b_id"):
        dataset(text)
    assert dataset(text, group_by="none").groups is None


def test_a_feature_named_like_a_year_gets_a_hint(caplog):
    dataset("Year,class\n2018,x\n2019,y\n2018,y\n")
    assert "--time" in caplog.text


@pytest.mark.parametrize(
    "times",
    [
        ["2018", "999", "2019.0"],
        ["2018-03-01", "2017-12-31", "2018-11-02"],
        ["01.03.2018", "31.12.2017", "02.11.2018"],
        ["01.03.2018", "01.02.2018", "01.11.2018"],
        ["03/01/2018", "12/31/2017", "11/02/2018"],
        ["03.2018", "12.2017", "01.2019"],
        ["2018.9", "2018.1", "2018.10"],
        ["2018Q2", "Q4 2017", "2018-q3"],
        ["1 Mar 2018", "December 31, 2017", "2018/11/02"],
    ],
)
def test_times_are_ordered_by_time(times):
    text = "t;a;class\n" + "".join(f"{time};{at};{'xyx'[at]}\n" for at, time in enumerate(times))
    assert dataset(text, time="t").periods.tolist() == [1, 0, 2]


@pytest.mark.parametrize(("second", "message"), [("02/01/2018", "ambiguous"), ("soon", "not a time"), ("", "line 3")])
def test_unclear_times_are_refused(second, message):
    with pytest.raises(fsclf.DataError, match=message):
        dataset(f"t,a,class\n01/02/2018,1,x\n{second},2,y\n", time="t")


def test_a_table_of_many_parts_reads_as_one(monkeypatch):
    text = "note,a,class\n" + "".join(f'"two\nlines, {at % 3}",{at}.5,{"xy"[at % 2]}\n' for at in range(400))
    whole = dataset(text)
    monkeypatch.setattr(delimited, "PART_CHARACTERS", 10)
    np.testing.assert_array_equal(dataset(text).X, whole.X)
    with pytest.raises(fsclf.DataError, match="line 782, column 'a'"):
        dataset(text.replace(",390.5,", ",many,"))


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (lambda: "a," * limits.COLUMNS + "class\n", "columns"),
        (lambda: f"a,class\n{'x' * (limits.CELL_CHARACTERS + 1)},y\n", "characters in a cell"),
        (lambda: "a,class\n" + "".join(f"1,c{at}\n" for at in range(limits.CLASSES + 1)), "classes"),
        (lambda: gzip.compress(bytes(1 << 20)) * 4000, "bytes when unpacked"),
    ],
)
def test_input_past_a_limit_is_refused(text, what):
    with pytest.raises(fsclf.DataError, match=f"{what}, which is the limit"):
        dataset(text())


@pytest.mark.parametrize("style", ["E{:03}", "101-{:04}", "P{}"])
def test_any_style_of_id_is_known_by_its_many_values(style):
    text = "donor,a,class\n" + "".join(f"{style.format(at // 2)},{at}.5,{at % 2}\n" for at in range(240))
    assert len(set(dataset(text).groups)) == 120


def test_a_named_index_is_an_identifier():
    frame = planted(20).set_axis(pd.Index(np.arange(20) // 2, name="patient"))
    assert (len(set(dataset(frame).groups)), len(dataset(frame).columns.names)) == (10, 6)


def test_a_sparse_first_row_is_data_and_a_code_for_missing_counts_in_the_label():
    data = dataset("1,,,,a\n1,2,3,4,b\n2,3,4,5,unknown\n", no_header=True, target="V5", na="unknown")
    assert (len(data.y), data.classes) == (2, ("a", "b"))
