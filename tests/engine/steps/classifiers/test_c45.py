import numpy as np
import pandas as pd
import pytest

import fsclf
import weka


def assert_predictions_match(source, answers):
    model, wekas = fsclf.train("c45:cost=equal:calibrate=false", source), pd.read_csv(answers)
    assert np.mean(model.predict(source) == wekas.predicted) >= 0.98
    np.testing.assert_allclose(model.predict_proba(source), wekas[[f"p_{c}" for c in model.classes]], atol=1e-6)


@pytest.mark.parametrize("name", weka.TABLES)
@pytest.mark.parametrize(("recipe", "suffix"), [("c45", "tree"), ("c45:prune=false", "unpruned.tree")])
def test_trees_are_j48s(name, recipe, suffix):
    printed = (weka.ANSWERS / f"{name}.{suffix}.txt").read_text().splitlines()
    assert fsclf.train(recipe, weka.table(name)).describe()["tree"] == printed[3:-4]


def test_predictions_with_missing_values_are_j48s():
    assert_predictions_match(weka.table("wine_missing"), weka.ANSWERS / "wine_missing.predictions.csv")


@pytest.mark.parametrize("name", ["german_credit", "polish_1year"])
def test_predictions_on_credit_tables_are_j48s(reference, name):
    answers = reference / f"reference/j48/{name}.predictions.csv.gz"
    assert_predictions_match(reference / f"data/credit/{name}.csv.gz", answers)
