import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fsclf
from fsclf.validation.inference.uncertainty import student_quantile
from made_up import planted
from made_up_predictions import predictions, result, scored, width


def test_an_accuracy_gets_wilsons_interval():
    frame = predictions(400)
    expected = stats.binomtest((frame.actual == frame.predicted).sum(), 400).proportion_ci(method="wilson")
    assert result(frame)["intervals"]["accuracy"] == pytest.approx(tuple(expected), abs=0.002)


@given(st.floats(1, 1e6))
def test_the_quantile_is_students(freedom):
    assert student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=4e-4)


def test_copies_and_large_weights_do_not_narrow_an_interval():
    frame = predictions(400).assign(row=range(400))
    repeated = pd.concat(frame.assign(repeat=number) for number in range(5))
    assert result(repeated)["n"] == 400
    assert width(repeated) == pytest.approx(width(frame))
    grouped = repeated.drop(columns="repeat").rename(columns={"row": "patient"})
    assert width(grouped, group_by="patient") == pytest.approx(width(frame), rel=0.01)
    assert width(frame.assign(w=1000), weight="w") == pytest.approx(width(frame))


def test_cross_validation_doubles_the_variance():
    frame = predictions(900)
    assert width(frame.assign(fold=frame.index % 3), "accuracy") == pytest.approx(
        2**0.5 * width(frame, "accuracy"), 0.01
    )


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_no_errors_in_a_few_rows_is_not_certainty(metric):
    low, high = result(predictions(30, signal=20))["intervals"][metric]
    assert 0.8 < low < 0.95 < high == 1


def test_two_cohorts_give_a_wide_interval_and_a_note():
    cohorts = planted(200, strength=0.7).assign(cohort=np.repeat(["A", "B"], 100))
    found = result(fsclf.crossval("nb", cohorts, group_by="cohort"))
    assert np.ptp(found["intervals"]["balanced_accuracy"]) > 0.5
    assert "2 groups: too few groups" in found["notes"][0]


def test_positives_of_one_group_get_no_interval():
    frame = predictions().assign(patient=lambda frame: np.where(frame.actual, -1, frame.index))
    found = result(frame, group_by="patient")
    assert (found["intervals"]["roc_auc"], found["intervals"]["recall"]) == (None, None)
    assert found["intervals"]["specificity"] == pytest.approx(result(frame)["intervals"]["specificity"], 0.01)
    assert "the rows of 1 are of one group" in found["notes"][0]


def test_one_cohort_alone_is_described_as_its_rows():
    found = result(predictions().assign(cohort="A"), group_by="cohort")
    assert found["intervals"] == result(predictions())["intervals"]
    assert "nothing of other groups" in found["notes"][0]


def test_years_that_differ_widen_an_interval():
    frame = pd.concat(predictions(400, seed=at, signal=at / 2).assign(year=2015 + at) for at in range(6))
    assert width(frame, time="year") > 5 * width(frame)
    assert "too few" in result(frame[frame.year < 2017], time="year")["notes"][0]


@pytest.mark.parametrize("seed", range(30))
def test_any_small_run_has_intervals_around_its_figures(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(1, 12)
    columns = {name: rng.integers(1, 5, rows) for name in ("fold", "site", "year", "w")}
    frame = scored(rng.random(rows) < 0.5, rng.integers(0, 3, rows) / 2, **columns)
    roles = {"group_by": "site", "time": "year", "weight": "w", "batch": "site"}
    found = result(frame, **{role: column for role, column in roles.items() if rng.random() < 0.5})
    for name, interval in found["intervals"].items():
        assert interval is None or interval[0] <= found[name] <= interval[1] < np.inf
