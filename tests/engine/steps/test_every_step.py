"""The contract that every step of the table of steps keeps."""

import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.learning.metrics import roc_auc
from fsclf.learning.recipe import CLASSIFY, KEEP, MATCH
from fsclf.runtime import storage
from fsclf.steps.registry import STEPS
from made_up import dataset, messy, planted

QUICK = {
    "rf": ":trees=20",
    "stacking": ":folds=3",
    "bo-xgboost": ":trials=2",
    "bo-svm": ":trials=2",
    "bo-rf": ":trials=2",
    "bp": ":epochs=10",
}
RECIPES = [
    name + QUICK.get(name, "") + "+knn" * (kind != CLASSIFY) for name, (kind, _) in STEPS.items() if kind != MATCH
]
RECIPES += [f"stacking:folds=3:meta={meta}" for meta in ("knn", "c45", "svm:calibrate=false")]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_step_learns_from_a_messy_table_and_is_stored_whole(recipe, classes):
    train, new = messy(classes=classes), messy(60, classes, seed=5)
    if recipe == "scorecard" and classes > 2:  # points stand for the odds of one class against one other
        with pytest.raises(fsclf.UsageError, match="needs two classes"):
            fsclf.train(recipe, train)
        return
    model = fsclf.train(recipe, train)
    probabilities = model.predict_proba(new)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    assert roc_auc(dataset(new).y, probabilities) > 0.8

    stored = storage.from_bytes(model.to_bytes(), "model")
    assert stored.to_bytes() == model.to_bytes()
    np.testing.assert_array_equal(stored.predict_proba(new), probabilities)
    np.testing.assert_allclose(stored.predict_proba(new[7:8].iloc[:, ::-1]), probabilities[7:8], rtol=1e-6)
    assert stored.predict_proba(new[:0]).shape == (0, classes)
    assert np.isfinite(stored.predict_proba(new[:1].map(lambda _: np.nan))).all()


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_number_of_cores_never_changes_a_result(recipe):
    scores = []
    for jobs in (1, 3):
        with fsclf.workers(jobs):
            scores.append(fsclf.train(recipe, messy(), seed=4).predict_proba(messy(seed=2)))
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize("recipe", RECIPES)
def test_noise_scores_at_chance(recipe):
    noise = planted(150, 300, strength=0)
    with fsclf.workers(1):
        scored = fsclf.crossval(recipe, noise, folds=3).to_frame()
    assert abs(roc_auc((scored.actual == "c1").to_numpy(int), scored[["p_c0", "p_c1"]].to_numpy()) - 0.5) < 0.17


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_table_with_nothing_in_it_gets_a_result_or_a_clear_error(recipe):
    frame = pd.DataFrame({"still": 1.0, "empty": np.nan, "label": ["a", "b", "b"] * 4})
    with fsclf.workers(1):
        assert np.isfinite(fsclf.crossval(recipe, frame, folds=2).to_frame().p_a).all()


@pytest.mark.parametrize("step", [name for name, (kind, _) in STEPS.items() if kind == KEEP])
def test_every_feature_has_one_stated_outcome_whatever_the_order_of_columns(step):
    frame = messy()
    selected = fsclf.select(step, frame)
    report = selected.report.to_frame().set_index("feature")
    assert report.index.tolist() == frame.columns.drop("label").tolist()
    assert report.index[report.selected].tolist() == list(selected.features)
    assert report.reason.str.len().min() > 0
    assert report.reason[["still", "empty"]].tolist() == ["constant", "no values"]
    assert set(fsclf.select(step, frame.iloc[:, ::-1]).features) == set(selected.features)


@pytest.mark.parametrize("step", STEPS)
def test_every_step_explains_itself(step):
    (described,) = fsclf.methods(step)
    assert described["summary"].endswith(".")
    assert all(setting["help"] for setting in described["settings"])
