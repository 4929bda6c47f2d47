import numpy as np
import pytest
import xgboost

import fsclf
from made_up import frame, messy, risks


def applicants(rows, seed=0):
    table = risks(rows, seed)
    table.loc[(table.label == "bad") & (table["size"] > 0), "age"] = np.nan
    return table.assign(debt=30_000 + 8_000 * table.debt)


@pytest.mark.parametrize("recipe", ["logistic", "svm:kernel=linear", "pca+logistic"])
def test_coefficients_in_the_users_units_give_the_log_odds(recipe):
    model, new = fsclf.train(recipe, applicants(600), scale="standard", base_rate=0.02), applicants(80, seed=1)
    log_odds = np.zeros(len(new))
    for term in model.terms().to_frame().fillna({"value": ""}).itertuples():
        if term.feature == "(intercept)":
            log_odds += term.coefficient
        elif term.value:
            log_odds += term.coefficient * (new[term.feature].astype(object).fillna("(blank)") == term.value)
        else:
            log_odds += term.coefficient * new[term.feature].fillna(0)
    np.testing.assert_allclose(1 / (1 + np.exp(-log_odds)), model.predict_proba(new)[:, 1], atol=1e-6)


def test_a_ranked_feature_says_so_and_gives_its_mean_slope():
    terms = fsclf.train("logistic", applicants(4000)).terms().to_frame().set_index("feature")
    assert terms.scaling["debt"] == "rank"
    assert terms.coefficient["debt"] == pytest.approx(1.5 / 8_000, rel=0.2)


def test_more_classes_have_coefficients_each():
    terms = fsclf.train("logistic", messy(classes=3)).terms().to_frame().query("feature == 'x0'")
    assert terms.sort_values("coefficient")["class"].tolist() == ["c0", "c1", "c2"]


@pytest.mark.parametrize("recipe", ["xgboost", "rf:trees=20", "c45", "svm", "nb", "pca+knn"])
def test_the_driver_is_the_most_important_feature(recipe):
    terms = fsclf.train(recipe, risks(800, rate=0)).terms().to_frame()
    assert terms.feature[0] == "debt"
    assert terms.importance.sum() == pytest.approx(1)


def test_importances_of_boosted_trees_are_xgboosts_own():
    model = fsclf.train("xgboost:trees=20", risks(500).drop(columns="region"))
    booster = xgboost.Booster(model_file=bytearray(model.anatomy.core[0].boosters[0]))
    gains = np.array(sorted(booster.get_score(importance_type="total_gain").values(), reverse=True))
    np.testing.assert_allclose(model.terms().to_frame().importance, gains / gains.sum())


def test_inspect_shows_the_points_at_the_terminal_and_as_csv(cli):
    model = fsclf.train("scorecard", risks(800)).to_bytes()
    table = frame(cli("inspect", "--format", "csv", stdin=model).out)
    assert list(table) == ["feature", "bin", "points", "rows", "rate", "woe"]
    shown = cli("inspect", stdin=model).out
    assert all(name in shown for name in table.bin)
