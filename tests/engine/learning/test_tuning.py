import numpy as np
import pytest

import fsclf
from fsclf.learning.tuning import Range, Result, Tuned
from made_up import planted


def search(space, score, **settings):
    fitted = []

    def run(trial, fold):
        fitted.append((*trial.values(), fold))
        return Result(score(**trial), np.empty(0))

    best, notes = Tuned(**settings).search(space, {name: span.low for name, span in space.items()}, run, 5, seed=0)
    return best[0], notes["trials"], fitted


def test_no_setting_is_fitted_twice_in_a_tiny_flat_space():
    _, trials, fitted = search({"a": Range(1, 3), "b": Range(1, 2)}, lambda a, b: 0.5)
    assert len(trials) == 6
    assert len(set(fitted)) == len(fitted)


@pytest.mark.parametrize("acquisition", ["pi", "ei"])
def test_the_search_closes_in_on_a_peak_and_drops_trailing_trials(acquisition):
    space = {"a": Range(0.01, 100.0), "b": Range(0.01, 100.0)}
    best, trials, _ = search(
        space, lambda a, b: 0.9 - np.hypot(np.log10(a / 3), np.log10(b / 0.2)) ** 2 / 30, acquisition=acquisition
    )
    assert best.score() > 0.897
    assert {trial["folds"] for trial in trials} == {2, 5}


def test_a_target_ends_the_search():
    assert len(search({"a": Range(1, 99)}, lambda a: 0.8, target=0.75)[1]) == 1


def test_a_model_shows_its_trials_and_the_winner():
    facts = fsclf.inspect(fsclf.train("bo-svm:trials=4", planted(strength=1)))
    winner = max((trial for trial in facts["trials"] if trial["folds"] == 5), key=lambda trial: trial["inner_roc_auc"])
    assert len(facts["trials"]) == 4
    assert facts["best_settings"].items() <= winner.items()


@pytest.mark.parametrize("step", ["bo-svm", "bo-xgboost"])
def test_trials_are_judged_by_the_weights_of_their_rows(step):
    frame = planted(300).assign(weight=50.0)
    frame.loc[:89, "label"] = frame.label[:90].map({"c0": "c1", "c1": "c0"})
    frame.loc[:89, "weight"] = 1.0  # the wrong labels, which would hold an unweighted ROC AUC near 0.7
    (trial,) = fsclf.inspect(fsclf.train(f"{step}:trials=1", frame, weight="weight"))["trials"]
    assert trial["inner_roc_auc"] > 0.9
