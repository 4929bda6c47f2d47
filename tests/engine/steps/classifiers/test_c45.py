import numpy as np
import pandas as pd
import pytest

import fsclf


def source(reference, name):
    small = reference / f"reference/j48/inputs/{name}.csv"
    return small if small.exists() else reference / f"data/credit/{name}.csv.gz"


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "wine_missing"])
@pytest.mark.parametrize(("recipe", "suffix"), [("c45", "tree"), ("c45:prune=false", "unpruned.tree")])
def test_trees_are_j48s(reference, name, recipe, suffix):
    printed = (reference / f"reference/j48/{name}.{suffix}.txt").read_text().splitlines()
    assert fsclf.train(recipe, source(reference, name)).describe()["tree"] == printed[3:-4]


@pytest.mark.parametrize("name", ["german_credit", "polish_1year", "wine_missing"])
def test_predictions_with_categories_and_missing_values_are_j48s(reference, name):
    model = fsclf.train("c45:cost=equal", source(reference, name))
    wekas = pd.read_csv(reference / f"reference/j48/{name}.predictions.csv.gz")
    assert np.mean(model.predict(source(reference, name)) == wekas.predicted) >= 0.98
    np.testing.assert_allclose(
        model.predict_proba(source(reference, name)), wekas[[f"p_{c}" for c in model.classes]], atol=1e-6
    )
