import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fsclf
from fsclf.validation.lending.calibration import calibration
from made_up import frame as read_csv
from made_up import risks
from made_up_predictions import calibrated, predictions, scored


def test_each_cutoff_is_what_its_threshold_does():
    bad, risk = calibrated(500)
    risk, weights = risk.round(2), np.arange(500) % 3 + 1
    cutoffs = fsclf.evaluate(scored(bad, risk, w=weights), weight="w", cutoffs=True, cost=4).cutoffs.to_frame()
    assert cutoffs.approval_rate.diff().max() < 0.1
    for row in cutoffs.fillna({"threshold": np.inf}).itertuples():
        approved = risk < row.threshold
        expected = [
            np.average(approved, weights=weights),
            np.average(bad, weights=weights * approved),
            np.average(~approved, weights=weights * bad),
            np.average(4 * (bad & approved) + (~bad & ~approved), weights=weights),
        ]
        assert [row.approval_rate, row.bad_rate, row.bads_caught, row.cost] == pytest.approx(expected)


def test_a_scorecards_cutoffs_are_also_in_points():
    card = fsclf.train("scorecard", risks(1500), base_rate=0.05)
    scores = fsclf.predict(card, risks(800, seed=1)).to_frame()
    cutoffs = fsclf.evaluate(scores, cutoffs=True, model=card).cutoffs.to_frame().dropna(subset="threshold")
    assert [(scores.points >= least).mean() for least in cutoffs.points] == pytest.approx(list(cutoffs.approval_rate))


def test_ages_are_compared_in_bands():
    ages = [*map(str, np.arange(1000) % 50 + 20), *[""] * 30, *["refused"] * 30]
    groups = fsclf.evaluate(scored(*calibrated(1060), age=ages), fairness="age").fairness.to_frame()
    bands = {f"{low} to {low + 9}": 200 for low in range(20, 70, 10)}
    assert list(zip(groups.group, groups.rows)) == [*bands.items(), ("(blank)", 30), ("refused", 30)]


def test_a_handful_of_lucky_rows_is_not_the_measure_of_the_others():
    bad, risk = calibrated(1000)
    sex = np.where(np.argsort(np.argsort(risk)) < 3, "X", np.tile(["F", "M"], 500))
    frame = scored(bad, risk, threshold=np.median(risk), sex=sex)
    assert fsclf.evaluate(frame, fairness="sex").fairness.to_frame().approval_ratio.min() > 0.8


@pytest.mark.parametrize(("days", "first", "count"), [(365, "2021-01", 12), (1095, "2021Q1", 12), (3650, "2021", 10)])
def test_days_are_gathered_by_the_calendar(days, first, count):
    issued = pd.date_range("2021-01-01", periods=days).strftime("%d/%m/%Y")
    periods = fsclf.evaluate(scored(*calibrated(days), issued=issued), time="issued").results[0]["periods"]
    assert (next(iter(periods)), len(periods)) == (first, count)


def applicants():
    bad, risk = calibrated(2000)
    sex = np.tile(["F", "M", "f ", "M"], 500)
    return scored(bad, np.where(sex == "M", risk, np.sqrt(risk)), threshold=0.4, sex=sex)


def test_fairness_compares_the_groups():
    frame = applicants()
    women, men = fsclf.evaluate(frame, fairness="sex").fairness.to_frame().itertuples()
    own = frame[frame.sex != "M"]
    assert (women.group, women.rows, men.approval_ratio) == ("F", 1000, 1)
    assert women.approval_ratio == pytest.approx((own.predicted == 0).mean() / men.approval_rate)
    assert women.false_positive_rate == pytest.approx(own.predicted[own.actual == 0].mean())
    assert women.false_negative_rate == pytest.approx(1 - own.predicted[own.actual == 1].mean())
    approved = [round(1000 * group.approval_rate) for group in (women, men)]
    expected = stats.contingency.relative_risk(approved[0], 1000, approved[1], 1000).confidence_interval()
    assert (women.approval_ratio_low, women.approval_ratio_high) == pytest.approx(tuple(expected), abs=0.003)
    assert women.calibration_gap_high < 0
    assert men.calibration_gap_low < 0 < men.calibration_gap_high


def test_approval_rates_count_the_declined_who_have_no_label():
    frame = applicants()
    unlabelled = frame.assign(actual=frame.actual.where(frame.predicted == 0))
    rates = [fsclf.evaluate(each, fairness="sex").fairness.columns["approval_rate"] for each in (frame, unlabelled)]
    assert rates[0] == rates[1]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (predictions(), {"fairness": "sex"}, "--keep"),
        (predictions(300).assign(town=[f"t{at}" for at in range(300)]), {"fairness": "town"}, "bands"),
        (scored(*calibrated(80))[["actual", "predicted", "p_1", "p_0"]], {"cutoffs": True}, "--positive"),
        (predictions(classes=3), {"cutoffs": True}, "two classes"),
        (predictions()[["actual", "predicted"]], {"cutoffs": True}, "probabilities"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(frame, options, message):
    with pytest.raises(fsclf.FsclfError, match=message):
        fsclf.evaluate(frame, **options)


def test_cutoffs_and_fairness_come_in_every_format(cli):
    text, both = applicants().to_csv(index=False), ["evaluate", "--cutoffs", "--fairness", "sex"]
    shown = cli(*both, stdin=text).out
    assert "bads_caught" in shown
    assert "less than four fifths of the highest rate: F" in shown
    found = json.loads(cli(*both, "--format", "json", stdin=text).out)
    for name, options in {"cutoffs": both[1:2], "fairness": both[2:]}.items():
        written = read_csv(cli("evaluate", *options, "--format", "csv", stdin=text).out)
        assert written.approval_rate.tolist() == pytest.approx([row["approval_rate"] for row in found[name]])
    assert cli(*both, "--format", "csv", stdin=text).status == 2


def test_calibration_flags_the_year_that_went_wrong():
    bad, risk = calibrated(4000)
    year = np.repeat([2016, 2017, 2018, 2019], 1000)
    for frame, failing in (scored(bad, risk), []), (scored(bad, risk / (1 + (year == 2019))), ["2019"]):
        tests = pd.DataFrame(calibration(fsclf.evaluate(frame.assign(year=year), time="year").entries[0]))
        assert tests.query("fails and by == 'period'").part.tolist() == failing
        assert tests.fails.iloc[0] == bool(failing)


def test_a_band_gets_about_the_exact_binomial_test():
    (whole, _) = calibration(fsclf.evaluate(scored(np.arange(1000) < 30, np.full(1000, 0.02))).entries[0])
    assert whole["p"] == pytest.approx(2 * stats.binom.sf(29, 1000, 0.02), rel=0.03)
