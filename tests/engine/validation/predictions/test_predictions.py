import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import fsclf
from fsclf.tables.writing import Format
from fsclf.validation.requirements import check
from made_up import planted, table
from made_up_predictions import predictions, result


@pytest.mark.parametrize("command", ["predict", "crossval"])
def test_results_pass_as_objects_and_give_what_the_pipe_gives(command, monkeypatch):
    frame = planted(strength=1).assign(site=np.arange(120) // 6, w=np.arange(120) % 3 + 1)
    frame["label"] = frame.label.replace("c1", "=1+1")  # which is written with an apostrophe
    roles = {"group_by": "site", "weight": "w"}
    if command == "predict":
        scores = fsclf.predict(fsclf.train("logistic", frame[:60], **roles), frame[60:])
    else:
        scores = fsclf.crossval("logistic,nb", frame, repeats=2, **roles)
    scores.write(pipe := io.BytesIO())
    piped = fsclf.evaluate(io.BytesIO(pipe.getvalue()))
    monkeypatch.delattr(Format, "encode")  # behind both text and DataFrames
    direct = fsclf.evaluate(scores)
    tables = [evaluation.table.columns | {"dataset": None} for evaluation in (direct, piped)]
    pd.testing.assert_frame_equal(*map(pd.DataFrame, tables), rtol=1e-5)
    assert [test["p"] for test in direct.tests] == pytest.approx([test["p"] for test in piped.tests])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("predicted,p_a,p_b\na,0.5,0.5\n", "no label"),
        ("actual,predicted,p_a,p_b\n", "no rows"),
        ("actual,predicted,p_a,p_b\n,a,0.5,0.5\n", "no row with a label"),
        ("actual,predicted,p_a,p_b\nc,a,0.5,0.5\n", "line 2, column 'actual': 'c' is none"),
        ("actual,predicted,p_a,p_b\na,a,0.5,50\n", "column 'p_b'"),
    ],
)
def test_broken_predictions_are_refused(text, message):
    with pytest.raises(fsclf.DataError, match=message):
        fsclf.evaluate(table(text))


def test_weights_keep_the_decimal_comma_that_they_came_with():
    text = 'w,actual,predicted,p_a,p_b\n"{}",a,a,0.7,0.3\n"{}",b,a,0.6,0.4\n'
    assert result(io.BytesIO(text.format("1,5", "0,500").encode()), weight="w")["accuracy"] == 0.75
    with pytest.raises(fsclf.DataError, match="--decimal"):
        result(io.BytesIO(text.format("1,500", "3").encode()), weight="w")


def test_positive_turns_the_classes_round():
    usual, turned = result(predictions()), result(predictions(), positive=0)
    assert (turned["positive"], turned["recall"]) == ("0", pytest.approx(usual["specificity"]))
    with pytest.raises(fsclf.DataError, match="no class '2'"):
        result(predictions(), positive=2)


def test_rows_of_neither_side_are_left_out_and_counted():
    frame = predictions(200, classes=4)
    found = result(frame, positive=[2, 3], negative=0)
    assert (found["positive"], found["n"], found["left_out"]) == ("2 or 3", 150, 50)
    counted = frame[frame.actual != 1]
    risk = (counted.p_2 + counted.p_3) / (1 - counted.p_1)
    assert found["brier"] == pytest.approx(sk.brier_score_loss(counted.actual > 1, risk))
    assert found["recall"] == pytest.approx(sk.recall_score(counted.actual > 1, counted.predicted > 1))
    running = predictions().astype({"actual": str})
    running.loc[:9, "actual"] = "current"
    assert result(running, negative=0)["roc_auc"] == result(running[10:])["roc_auc"]


def test_the_labels_of_training_serve_evaluate_too():
    frame, sides = planted(classes=4), {"positive": ["c2", "c3"], "negative": "c0"}
    scores = fsclf.predict(fsclf.train("logistic", frame, **sides), frame)
    assert result(scores)["left_out"] == 30
    assert result(scores, **sides)["roc_auc"] == pytest.approx(result(scores)["roc_auc"])


def test_periods_are_in_order_of_time_and_days_are_merged():
    months = predictions().assign(month=np.repeat(["Mar-2016", "Dec-2015", "Jan-2016", "Feb-2016"], 20))
    assert list(result(months, time="month")["periods"]) == ["Dec-2015", "Jan-2016", "Feb-2016", "Mar-2016"]
    days = predictions(480).assign(day=range(1, 481))
    periods = result(days, time="day")["periods"]
    assert (len(periods), next(iter(periods))) == (24, "1 to 20")


def test_requirements_know_which_way_is_better():
    results = [{"roc_auc": 0.8, "brier": 0.2, "mcc": None}]
    check(results, ["roc_auc=0.8", "brier=0.25"])
    for limit in ("roc_auc=0.81", "brier=0.1", "mcc=0"):
        with pytest.raises(fsclf.CheckFailed):
            check(results, [limit])
