import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import _sigmoid_calibration

import fsclf
from fsclf.fitted.linear import per_class
from fsclf.learning import folds
from fsclf.learning.calibration import LEAST_SLOPE, fit_link
from fsclf.learning.out_of_fold import InnerFolds
from fsclf.learning.step import Context
from fsclf.steps.classifiers.bayes import Bayes
from made_up import dataset, planted, risks


def log_loss(model, rows):
    return fsclf.evaluate(fsclf.predict(model, rows)).results[0]["log_loss"]


def test_with_ample_evidence_the_link_is_platts_as_scikit_learn_fits_it():
    data = dataset(risks(10_000))
    scores = 3 * data.X[:, [1]] + 1
    link = fit_link(per_class(scores), np.arange(10_000), data)
    slope, bias = _sigmoid_calibration(scores[:, 0], data.y)
    expected = 1 / (1 + np.exp(slope * scores[:, 0] + bias))
    np.testing.assert_allclose(link.predict_proba(scores)[:, 1], expected, atol=5e-4)


def test_scores_that_point_the_wrong_way_are_flattened_and_never_reversed():
    data = dataset(risks(300))
    assert fit_link(per_class(-data.X[:, [1]]), np.arange(300), data).slope == LEAST_SLOPE


@pytest.mark.parametrize("recipe", ["fcbf+nb", "lda+knn", "nb"])
def test_without_calibration_the_votes_are_raw(recipe):
    train, new = (planted(rows, 1000, strength=0, seed=rows) for rows in (60, 200))
    assert log_loss(fsclf.train(f"{recipe}:calibrate=false", train), new) > 1
    assert log_loss(fsclf.train(recipe, train), new) < np.log(2) + 0.08


def test_a_fixed_number_of_trees_is_calibrated_too():
    train, new = (planted(rows, 20, strength=0, seed=rows) for rows in (200, 500))
    raw, calibrated = (fsclf.train(f"xgboost:trees=50:calibrate={wanted}", train) for wanted in (False, True))
    assert log_loss(calibrated, new) < np.log(2) + 0.02 < log_loss(raw, new)


@pytest.mark.parametrize("recipe", ["knn", "c45"])
def test_a_rare_class_is_found_under_the_default_cost(recipe):
    new = risks(5000, seed=1, rate=-5.7)
    result = fsclf.evaluate(fsclf.predict(fsclf.train(recipe, risks(6000, rate=-5.7)), new)).results[0]
    assert result["recall"] > 0.5
    assert result["specificity"] > 0.6


@pytest.mark.parametrize("recipe", ["xgboost", "nb", "svm"])
def test_the_level_of_the_probabilities_comes_from_all_periods(recipe):
    loans = risks(2400).assign(month=np.arange(2400) // 200)
    loans.loc[(loans.month >= 10) & (loans.index % 3 > 0), "label"] = "good"  # too young to have failed yet
    probabilities = fsclf.train(recipe, loans, time="month").predict_proba(risks(5000, seed=1))
    assert probabilities[:, 1].mean() == pytest.approx((loans.label == "bad").mean(), rel=0.12)


@pytest.mark.parametrize("command", [fsclf.train, fsclf.crossval])
def test_the_gap_reaches_the_inner_folds(monkeypatch, command):
    gaps, split = [], InnerFolds.split

    def watched(inner, fold):
        gaps.append(inner.data.periods[fold.test].min() - inner.data.periods[fold.train].max() - 1)
        return split(inner, fold)

    monkeypatch.setattr(InnerFolds, "split", watched)
    command("nb", risks(1200).assign(month=np.arange(1200) // 60), time="month", gap=2)
    assert gaps
    assert min(gaps) == 2


def test_no_inner_fold_tests_on_its_training_rows_or_on_one_class():
    data = dataset(planted(60).assign(year=np.arange(60) // 15), time="year")
    data.y[data.periods >= 2] = 0
    found = folds.inner_folds(data, 5, seed=0)
    assert found
    for train, test in found:
        assert not set(train) & set(test)
        assert set(data.y[train]) == set(data.y[test]) == {0, 1}


@pytest.mark.parametrize("recipe", ["svm", "xgboost", "stacking", "auto", "bo-xgboost", "bo-svm", "bp+knn"])
def test_a_class_that_is_one_patient_leaves_nothing_to_hold_out_and_still_trains(recipe):
    frame = planted(40, strength=6)
    frame["patient"] = np.where(frame.label == "c1", 0, frame.index + 1)
    data = dataset(frame, group_by="patient")
    assert not len(Bayes().hold_out(Context(), InnerFolds(data, Context())).rows)
    model = fsclf.train(recipe, frame, group_by="patient", use=["x0", "x1"])
    assert np.mean(model.predict(frame) == frame.label) > 0.9


@pytest.mark.parametrize("recipe", ["logistic", "logistic:c=0.1", "nb", "c45", "adaboost", "svm"])
def test_whole_weights_give_the_result_of_repeated_rows(recipe):
    frame, new = risks(200, rate=-1), risks(50, seed=1)
    counts = np.random.default_rng(0).integers(1, 4, len(frame))
    weighted = fsclf.train(recipe, frame.assign(n=counts), weight="n")
    repeated = fsclf.train(recipe, frame.loc[frame.index.repeat(counts)].reset_index(drop=True))
    np.testing.assert_allclose(
        weighted.predict_proba(new), repeated.predict_proba(new), atol=2e-3 if recipe == "svm" else 1e-5
    )
    np.testing.assert_allclose(weighted.decision.costs, repeated.decision.costs)


@pytest.mark.parametrize("recipe", ["xgboost", "rf:trees=30", "bagging", "auto"])
def test_weights_set_the_level_of_the_probabilities(recipe):
    population = risks(6000, rate=-3.5)
    kept = pd.concat([population[population.label == "bad"], population[population.label == "good"][::10]])
    model = fsclf.train(recipe, kept.assign(n=np.where(kept.label == "good", 10, 1)), weight="n", positive="bad")
    assert model.predict_proba(population)[:, 1].mean() == pytest.approx((population.label == "bad").mean(), rel=0.2)


@pytest.mark.parametrize("recipe", ["knn", "stacking"])
def test_a_step_that_cannot_honour_weights_says_so(recipe):
    with pytest.raises(fsclf.UsageError, match=f"{recipe} cannot honour"):
        fsclf.train(recipe, risks(100).assign(n=2), weight="n")
