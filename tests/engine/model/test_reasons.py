import numpy as np
import pandas as pd
import pytest

import fsclf
from fsclf.model.contributions import contributions
from made_up import frame, messy, risks

ADDITIVE = ["logistic", "svm:kernel=linear", "xgboost", "bo-xgboost:trials=2", "fcbf+logistic", "pca+logistic"]


@pytest.mark.parametrize(("recipe", "classes"), [("scorecard", 2), *((r, c) for r in ADDITIVE for c in (2, 3))])
def test_exact_contributions_add_up_to_the_score(recipe, classes):
    model = fsclf.train(recipe, messy(classes=classes), base_rate=0.1, positive="c1")
    scored = fsclf.predict(model, messy(30, classes, seed=1), explain=3).to_frame()
    logs = np.log(scored.filter(regex="^p_").to_numpy(float))
    own = logs[np.arange(30), [model.classes.index(name) for name in scored.predicted]]
    score = logs[:, 1] - logs[:, 0] if len(model.classes) == 2 else own - logs.mean(axis=1)
    listed = scored.filter(like="contribution_").sum(axis=1)
    np.testing.assert_allclose(scored.baseline + listed + scored.others, score, atol=1e-4)
    spread = scored.baseline.groupby(scored.predicted if classes > 2 else [0] * 30).agg(np.ptp)
    assert spread.max() < 1e-4  # the baseline is the model's constant, and hides no remainder


@pytest.mark.parametrize("recipe", ["scorecard", "logistic", "xgboost", "svm", "rf:trees=30", "pca+nb"])
def test_reasons_speak_for_the_decision_and_a_planted_driver_leads_them(recipe):
    model = fsclf.train(recipe, risks(1500))
    rows = risks(100, seed=1).assign(debt=np.repeat([2.5, -2.5], 50))
    scored = fsclf.predict(model, rows, explain=5).to_frame()
    assert (scored.reason_1[:50] == "debt").mean() > 0.8
    support = scored.filter(like="contribution_").mul(np.where(scored.predicted == "bad", 1, -1), axis=0)
    assert not (support <= 0).any(axis=None)
    assert not (support.diff(axis=1) > 0).any(axis=None)
    np.testing.assert_array_equal(support.isna(), scored.filter(like="reason_").isna())


def test_a_value_is_the_cell_as_the_file_has_it(cli, tmp_path):
    fsclf.train("logistic", risks(800)).save(tmp_path / "model")
    cells = {"age": "0.10", "debt": "+2.50", "cash": "-1.0", "size": "0", "region": "North"}
    text = pd.DataFrame([cells]).to_csv(index=False)
    (row,) = frame(cli("predict", tmp_path / "model", "--explain", 2, stdin=text).out, dtype=str).itertuples()
    assert (row.predicted, row.reason_1, row.value_1) == ("bad", "debt", "+2.50")
    assert row.value_2 == cells[row.reason_2]


def test_a_typical_row_has_no_reasons():
    model = fsclf.train("svm", risks(300))
    assert np.abs(contributions(model, model.profile.typical[None])[1]).max() < 1e-9
