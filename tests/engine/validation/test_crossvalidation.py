import numpy as np
import pytest

import fsclf
from fsclf.steps.selection.fcbf import Fcbf
from made_up import planted


def test_recipes_share_folds_and_leading_steps(monkeypatch):
    fits, fit = [], Fcbf.fit
    monkeypatch.setattr(Fcbf, "fit", lambda self, data, context: fits.append(len(data.y)) or fit(self, data, context))
    scored = fsclf.crossval("fcbf+nb,fcbf+knn", planted(), folds=4, repeats=2).to_frame()
    assert fits.count(90) == 8
    assert (scored.groupby(["repeat", "row"]).fold.agg(["nunique", "size"]) == [1, 2]).all(axis=None)
    assert scored.groupby("row").fold.nunique().max() == 2
    assert scored.actual.tolist() == planted().label.tolist() * 4


def test_selecting_first_is_refused_because_it_turns_noise_into_signal():
    noise = planted(60, 10_000, strength=0)
    selected = fsclf.select("fcbf", noise).table
    for run in (lambda: fsclf.crossval("svm", selected), lambda: fsclf.split(selected)):
        with pytest.raises(fsclf.DataError, match=r"fcbf\+svm.*--allow-selection-bias"):
            run()
    flattered = fsclf.evaluate(fsclf.crossval("svm", selected, allow_selection_bias=True)).results[0]["roc_auc"]
    honest = fsclf.evaluate(fsclf.crossval("fcbf+svm", noise, repeats=2)).results[0]["roc_auc"]
    assert flattered > 0.9
    assert abs(honest - 0.5) < 0.15


def test_a_selection_that_ignores_labels_may_come_first():
    assert len(fsclf.crossval("nb", fsclf.select("spca", planted()).table).to_frame()) == 120


def test_under_time_the_last_periods_are_tested_in_turn(samples):
    scored = fsclf.crossval("nb", samples / "firms.csv", time="year", folds=2)
    assert scored.to_frame().groupby("fold").year.agg(set).tolist() == [{"2019"}, {"2020"}]
    assert list(fsclf.evaluate(scored).results[0]["periods"]) == ["2019", "2020"]


@pytest.mark.parametrize(("strength", "low", "high"), [(2, 0.05, 0.05), (0, 0.1, 1)])
def test_a_permutation_test_tells_signal_from_noise(strength, low, high):
    (test,) = fsclf.evaluate(fsclf.crossval("nb", planted(60, strength=strength), permutations=19)).tests
    assert low <= test["p"] <= high


def test_processes_give_the_result_of_one_core():
    frames = []
    for jobs in (1, 2):
        with fsclf.workers(jobs):
            frames.append(fsclf.crossval("c45,adaboost", planted(strength=1)).to_frame())
    assert frames[0].equals(frames[1])
    assert np.ptp(frames[0].p_c1) > 0.5
