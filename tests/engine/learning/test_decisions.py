import numpy as np
import pandas as pd
import pytest

import fsclf
from made_up import planted, risks


@pytest.mark.parametrize("recipe", ["logistic", "svm", "xgboost", "stacking", "auto"])
def test_costs_move_the_decision_and_leave_the_probabilities(recipe):
    train, new = risks(2100, rate=-4.8), risks(4000, seed=1, rate=-4.8)
    scored = fsclf.predict(fsclf.train(recipe, train, cost=20), new).to_frame()
    assert scored.p_bad.mean() == pytest.approx((train.label == "bad").mean(), rel=0.25)
    assert ((scored.predicted == "bad") == (20 * scored.p_bad > scored.p_good)).all()
    assert (scored.predicted == "bad").any()


def test_each_cost_rule_sets_its_threshold(tmp_path):
    frame = risks(500)
    (matrix := tmp_path / "costs.csv").write_text(",BAD,good\nbad,0,3\ngood,1,0\n")
    for recipe, options, threshold in [
        ("nb", {}, (frame.label == "bad").mean()),
        ("nb:cost=equal", {"cost": 9}, 0.5),
        ("nb", {"cost": matrix}, 0.25),
        ("nb", {"base_rate": 0.02}, 0.02),
    ]:
        model = fsclf.train(recipe, frame, **options)
        assert ((model.predict(frame) == "bad") == (model.predict_proba(frame)[:, 1] > threshold)).all()


def test_a_base_rate_brings_a_matched_sample_back_to_the_population():
    population = risks(20_000, rate=-4)
    rate = (population.label == "bad").mean()
    matched, _ = fsclf.split(population, balance=True, test_size=0.01)
    assert fsclf.train("logistic", matched, base_rate=rate).predict_proba(population)[:, 1].mean() == pytest.approx(
        rate, rel=0.1
    )


@pytest.mark.parametrize("option", [{"cost": 5}, {"base_rate": 0.1}, {"min_recall": 0.9}, {"increasing": "x0"}])
def test_near_balance_the_positive_class_must_be_named(option):
    with pytest.raises(fsclf.UsageError, match="--positive"):
        fsclf.train("xgboost", planted(), **option)
    assert fsclf.train("xgboost", planted(), positive="c0", **option).classes == ("c1", "c0")


def test_a_least_recall_holds_on_new_rows():
    new = risks(20_000, seed=1)
    caught = fsclf.train("logistic", risks(5000), min_recall=0.9).predict(new[new.label == "bad"]) == "bad"
    assert 0.87 < caught.mean() < 0.94


def test_a_least_recall_is_a_share_of_the_weight():
    def weighted(rows):
        return rows.assign(n=np.where(rows.debt < 0.5, 5, 1))  # the positives that are hard to catch count most

    new = weighted(risks(20_000, seed=1)).query("label == 'bad'")
    caught = fsclf.train("logistic", weighted(risks(5000)), min_recall=0.8, weight="n").predict(new) == "bad"
    assert 0.74 < np.average(caught, weights=new.n) < 0.88


@pytest.mark.parametrize("recipe", ["svm", "stacking", "adaboost", "logistic", "xgboost", "auto"])
def test_eight_separable_rows_are_not_reversed(recipe):
    frame = planted(8, 2, strength=10)
    assert (fsclf.train(recipe, frame).predict(frame) == frame.label).all()


@pytest.mark.parametrize("recipe", ["fcbf+stacking", "svm", "bo-xgboost:trials=2", "adaboost"])
def test_tiny_classes_are_all_kept(recipe):
    frame = planted(160, classes=4, strength=5)
    frame = pd.concat(rows[:size] for (_, rows), size in zip(frame.groupby("label"), (40, 30, 6, 3)))
    with fsclf.workers(1):
        scored = fsclf.crossval(recipe, frame).to_frame()
    assert scored.filter(like="p_").shape == (79, 4)
    assert (scored.filter(like="p_") > 0).all(axis=None)
    assert (scored.predicted == scored.actual).mean() > 0.7


@pytest.mark.parametrize("recipe", ["xgboost:trees=60", "logistic"])
def test_monotone_constraints_hold(recipe):
    frame = risks(600)
    model = fsclf.train(recipe, frame, increasing="age", decreasing=["debt"])
    for name, sign in (("age", 1), ("debt", -1)):
        path = frame.iloc[[0] * 50].assign(**{name: np.linspace(-3, 3, 50)})
        assert (sign * np.diff(model.predict_proba(path)[:, 1]) >= 0).all()


@pytest.mark.parametrize(
    "recipe", ["fcbf+svm", "fcbf+stacking:folds=5", "fcbf+logistic", "fcbf+nb", "fcbf+rf", "lda+knn", "lda+svm", "c45"]
)
def test_features_chosen_by_luck_give_no_confidence(recipe):
    train, new = (planted(rows, 3000, strength=0, seed=rows) for rows in (60, 200))
    assert fsclf.evaluate(fsclf.predict(fsclf.train(recipe, train), new)).results[0]["log_loss"] < np.log(2) + 0.08


def test_real_features_among_thousands_keep_their_confidence():
    train, new = (planted(rows, 3000, strength=4, seed=rows) for rows in (60, 200))
    assert fsclf.evaluate(fsclf.predict(fsclf.train("fcbf:top=2+svm", train), new)).results[0]["log_loss"] < 0.15


@pytest.mark.parametrize("step", ["svm", "auto"])
def test_doubt_in_a_selection_travels_along_a_pipe_and_moves_no_balanced_decision(tmp_path, caplog, step):
    train, new = (planted(rows, 3000, strength=0, seed=rows)[:-10] for rows in (70, 200))
    for plain in (False, True):
        fsclf.select("fcbf", train, plain=plain).save(tmp_path / f"{plain}.csv")
    piped, unaware = (fsclf.train(step, tmp_path / f"{plain}.csv") for plain in (False, True))
    assert caplog.text.count("luck could explain") == 1
    assert piped.predict_proba(new).std() < unaware.predict_proba(new).std() / 2
    assert (piped.predict(new) == unaware.predict(new)).all()
