"""The options that name columns and labels."""

import numpy as np
import pandas as pd
import pytest

import fsclf
from made_up import dataset, frame, planted


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"drop": "x[2-5]"}, "x0 x1"),
        ({"drop": "X*", "use": "x3"}, "x3"),
        ({"keep": ["x0,x1", "x?"], "covariate": "x5"}, "x5"),
        ({"drop": ["l*", "x0"], "target": "lab*"}, "x1 x2 x3 x4 x5"),
    ],
)
def test_options_take_patterns_and_a_name_outweighs_one(options, features):
    assert dataset(planted(), **options).columns.names == tuple(features.split())


@pytest.mark.parametrize("options", [{"drop": "y*"}, {"drop": "x7"}, {"use": "y"}, {"time": "x*"}])
def test_a_pattern_that_does_not_fit_is_an_error(options):
    with pytest.raises(fsclf.DataError, match=f"--{next(iter(options))}"):
        dataset(planted(), **options)


def test_a_dropped_column_is_in_no_output_and_may_be_dropped_again():
    table = planted().assign(member_id=np.arange(120))
    train, _ = fsclf.split(table, drop=["x5", "member*"])
    assert {"x5", "member_id"}.isdisjoint(train.to_frame())
    assert "member_id" not in fsclf.predict(fsclf.train("nb", train, drop="x5"), table).to_frame()


@pytest.mark.parametrize("content", ["x1\nx3\nTP53\n", "id,x3,x1,TP53\nS1,1,2,3\n", "gene,S1,S2\nx1,1,2\nx3,3,4\n"])
def test_only_limits_the_features_to_a_list_or_to_another_table(tmp_path, content):
    (tmp_path / "other.csv").write_text(content)
    assert dataset(planted(), only=tmp_path / "other.csv").columns.names == ("x1", "x3")


def test_every_selection_keeps_a_covariate_along_a_pipe_too():
    selected = fsclf.select("fcbf+anova:top=1", planted(), covariate="x5")
    assert selected.features[1:] == ("x5",)
    assert "x5" in fsclf.train("fcbf+nb", selected).columns.names


@pytest.mark.parametrize(
    "labels",
    [
        ("negative", "positive"),
        ("Good", "Bad"),
        ("control", "case"),
        ("paid", "default"),
        ("normal", "Tumour"),
        ("ER-", "ER+"),
    ],
)
def test_a_word_that_says_which_class_is_positive_is_heeded(labels):
    assert dataset(pd.DataFrame({"a": [1.5, 2, 3], "label": [*labels, labels[1]]})).classes == labels


def loans():
    table = planted(400)
    statuses = {"c0": ["Paid", "Paid", "Current"], "c1": ["Charged Off", "Default", "Charged Off"]}
    return table.assign(label=[statuses[label][at % 3] for at, label in enumerate(table.label)])


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ({"positive": ["Charged Off", "default"]}, ("other", "Charged Off or Default")),
        ({"negative": ["Paid", "Current"]}, ("Paid or Current", "other")),
        ({"positive": "Default", "negative": "Paid"}, ("Paid", "Default")),
        ({"positive": "Current"}, ("Charged Off", "Default", "Paid", "Current")),
    ],
)
def test_several_positives_or_any_negative_make_two_classes(options, classes):
    assert dataset(loans(), **options).classes == classes


def test_merged_classes_work_from_split_to_evaluate(cli, tmp_path):
    table, (whole, train, test) = loans(), (tmp_path / name for name in ("all.csv", "a.csv", "b.csv"))
    table.to_csv(whole, index=False)
    labels = ("--positive", "Charged Off", "--positive", "Default", "--negative", "Paid")
    split = cli("split", whole, *labels, "--train", train, "--test", test)
    assert f"{(table.label == 'Current').sum()} rows are left out" in split.err
    model = cli("train", "nb", train).data
    assert cli("evaluate", "--format", "json", stdin=cli("predict", "-", test, stdin=model).data).status == 0

    scored = frame(cli("predict", "-", whole, stdin=model).out)
    expected = table.label.map({"Paid": "Paid", "Current": "", "Default": "X", "Charged Off": "X"})
    assert scored.actual.fillna("").tolist() == expected.replace("X", "Charged Off or Default").tolist()
    assert scored["p_Charged Off or Default"].notna().all()


def test_a_mistyped_label_in_an_option_is_an_error():
    with pytest.raises(fsclf.DataError, match="did you mean 'Default'"):
        dataset(loans(), positive=["Charged Off", "Defualt"])


def test_an_option_of_one_value_refuses_a_second(cli):
    text = planted().to_csv(index=False)
    refused = cli("train", "nb", "--target", "x0", "--target=label", stdin=text)
    assert (refused.status, "--target takes one value" in refused.err) == (2, True)
    assert cli("train", "nb", "--seed", "1", "--seed", "1", stdin=text).status == 0


@pytest.mark.parametrize("selection", ["fcbf", "anova:top=6"])
def test_a_feature_is_never_taken_for_the_label(selection):
    table = planted().rename(columns={"x5": "PGR", "label": "pgr"})
    model = fsclf.train("nb", fsclf.select(selection, table, target="pgr"))
    assert "actual" not in fsclf.predict(model, table.drop(columns="pgr")).to_frame()
    assert "actual" in fsclf.predict(model, table).to_frame()
